//! Starting a search.

use geoloupe_core::{
    api::{Estimate, SearchInfo, SearchRequest, SourceKind},
    pointing::is_pointing,
    words,
};
use gloo_net::http::Method;
use leptos::prelude::*;

use crate::{
    api::{self, Answer, problem},
    glue::text_of,
    model::sources,
    state::State,
};

/// A few cells of local imagery cost only seconds, and are not worth a question.
fn is_large(estimate: &Estimate) -> bool {
    let has_cost = estimate.calls > 0 || estimate.download_mb > 0.0;
    estimate.cells > if has_cost { 1 } else { 4 }
}

/// Whether a follow-up is about the last result, wherever the map has moved since.
fn narrows_the_last(query: &str) -> bool {
    let has = |any: &[&str]| words(query).iter().any(|word| any.contains(&word.as_str()));
    has(&["one", "those", "them"]) && !has(&["here"])
}

impl State {
    /// Searches the drawn area, or else the view, for the draft's words.
    pub fn submit(self) {
        let words = self.draft.read_untracked().query.clone();
        if self.pin.read_untracked().is_some() && is_pointing(&words) {
            return self.point_out(words);
        }
        self.begin(async move {
            let request = self.aimed(self.with_examples(self.draft.get_untracked())).await?;
            let estimate: Estimate = api::send(Method::POST, "/api/estimates", &request).await?;
            self.suits_hybrid.set(estimate.suits_hybrid);
            if (request.thorough && estimate.model.is_some()) || is_large(&estimate) {
                self.pending.set(Some((request, estimate)));
                return Ok(());
            }
            self.launch("/api/searches", &request).await
        });
    }

    pub fn submit_words(self, query: String) {
        self.draft.write().query = query;
        self.submit();
    }

    /// One at a time, so that a double click does not spend a budget twice.
    pub fn begin(self, task: impl Future<Output = Answer<()>> + 'static) {
        if self.is_starting.get_untracked() {
            return;
        }
        self.problem.set(None);
        self.pending.set(None);
        self.is_starting.set(true);
        self.attempt(async move {
            let result = task.await;
            self.is_starting.set(false);
            result
        });
    }

    pub async fn launch(self, route: &str, request: &SearchRequest) -> Answer<()> {
        let search: SearchInfo = api::send(Method::POST, route, request).await?;
        Self::push_address(Some(search.id.clone()));
        self.examples.set(Vec::new());
        self.set_pin(None);
        // Out of the search box, so that the review keys work.
        super::keys::focus("results");
        self.watch(search).await?;
        self.load_history().await
    }

    pub(super) async fn aimed(self, mut request: SearchRequest) -> Answer<SearchRequest> {
        request.parent = self.search_id.get_untracked();
        request.known = self.register.get_untracked().map(|register| (*register.records).clone());
        if request.parent.is_some() && narrows_the_last(&request.query) {
            return Ok(request);
        }
        let source = self.source.get_untracked().ok_or_else(|| problem("there is no imagery here. Pick a source at the top of the map, or drop a file on it"))?;
        let (area, view) = (self.area.get_untracked(), self.view.get_untracked());
        match area {
            _ if sources::is_unplaced(&source) => {
                request.window = view
                    .and_then(sources::Viewport::stage_window)
                    .map(geoloupe_core::Rect::to_array);
            }
            Some(area) => request.area = serde_json::to_value(area).ok(),
            None if source.kind == SourceKind::Direct => {}
            // The blank around a file is no part of what the user means.
            None => {
                request.bbox = view.map(|view| {
                    source.bbox.and_then(|own| view.bbox.intersection(own)).unwrap_or(view.bbox)
                });
            }
        }
        if let (SourceKind::Direct, Some(map)) = (source.kind, self.map.get_untracked()) {
            let capture = api::parse(&text_of(map.capture()).await);
            request.capture = Some(capture.map_err(|_| {
                problem("this imagery could not be captured. Check that its tiles load")
            })?);
        }
        // Elsewhere the server would draw the town afresh, which is not what the map shows.
        if source.kind == SourceKind::Synthetic
            && request
                .bbox
                .zip(source.bbox)
                .is_some_and(|(view, town)| view.intersection(town).is_none())
        {
            return Err(problem(
                "the sample town is not in view. Pick it again at the top of the map to go there",
            ));
        }
        Ok(SearchRequest { source: Some(source.id), ..request })
    }
}
