//! Starting a search.

use geoloupe_core::{
    AnalystKind,
    api::{AnalystChoice, Assumptions, Estimate, SearchInfo, SearchRequest, SourceKind},
    pointing::is_pointing,
    query::{Query, Vocabulary},
};
use gloo_net::http::Method;
use leptos::prelude::*;

use super::watch::cancel;
use crate::{
    api::{self, Answer, problem},
    glue::text_of,
    model::sources,
    state::{Choices, CostQuestion, State},
};

/// A few cells of local imagery cost the detector only seconds, and are not worth a question.
fn is_large(estimate: &Estimate) -> bool {
    let has_cost = estimate.calls > 0
        || estimate.download_mb > 0.0
        || estimate.analyst == AnalystKind::Text.name();
    estimate.cells > if has_cost { 1 } else { 4 }
}

impl State {
    /// Searches the drawn area, or else the view, for the draft's words.
    pub fn submit(self) {
        let words = self.next.draft.read_untracked().query.clone();
        if self.map.pin.read_untracked().is_some() && is_pointing(&words) {
            return self.point_out(words);
        }
        self.begin(async move {
            let choices = untrack(|| self.choices());
            let request = self.aimed(self.with_examples(self.next.draft.get_untracked())).await?;
            let estimate: Estimate = api::send(Method::POST, "/api/estimates", &request).await?;
            self.next.suits_hybrid.set(estimate.suits_hybrid);
            if (request.thorough && estimate.model.is_some()) || is_large(&estimate) {
                self.next.pending.set(Some(CostQuestion { choices, request, estimate }));
                return Ok(());
            }
            self.launch(&request).await
        });
    }

    pub fn choices(self) -> Choices {
        let source = self.map.source.get();
        let is_captured = source.as_ref().is_some_and(|source| source.kind == SourceKind::Direct);
        let area = self.next.area.get().filter(|_| !self.is_on_stage());
        Choices {
            draft: self.next.draft.get(),
            source: source.map(|source| source.id),
            view: self.map.view.get().filter(|_| area.is_none() || is_captured),
            area,
            register: self.next.register.get(),
            zones: self.next.zones.get(),
            examples: self.next.examples.get(),
            model: self.setup.read().model.clone(),
        }
    }

    pub fn submit_words(self, query: String) {
        self.next.draft.write().query = query;
        self.submit();
    }

    /// Asks something else of the open search's ground, wherever the map has moved since.
    pub fn ask_of_same_ground(self, query: String) {
        self.begin(async move {
            let request = SearchRequest { query, ..self.next.draft.get_untracked() };
            self.launch(&self.as_follow_up(request)).await
        });
    }

    /// Changes the power that the open search assumes of a square metre of panel.
    pub async fn assume(self, kwp_per_m2: f64) -> Answer<()> {
        let Some(id) = self.open.search_id.get_untracked() else { return Ok(()) };
        let route = format!("/api/searches/{id}/assumptions");
        let search: SearchInfo =
            api::send(Method::PUT, &route, &Assumptions { kwp_per_m2 }).await?;
        self.problem.set(None);
        self.announcement.set(search.report.summary);
        self.catch_up().await;
        Ok(())
    }

    /// One at a time, so that a double click does not spend a budget twice.
    pub fn begin(self, task: impl Future<Output = Answer<()>> + 'static) {
        if self.next.is_starting.get_untracked() {
            return;
        }
        self.problem.set(None);
        self.note.set(None);
        self.next.pending.set(None);
        self.next.is_starting.set(true);
        self.attempt(async move {
            let result = task.await;
            self.next.is_starting.set(false);
            result
        });
    }

    pub async fn launch(self, request: &SearchRequest) -> Answer<()> {
        let search: SearchInfo = api::send(Method::POST, "/api/searches", request).await?;
        self.stop_spending();
        Self::push_address(Some(search.id.clone()));
        self.next.examples.set(Vec::new());
        self.shows_options.set(false);
        self.set_pin(None);
        // Out of the search box, so that the review keys work.
        super::keys::focus("results");
        self.watch(search).await?;
        // The search may have found that its file was replaced.
        self.load_sources().await?;
        self.load_history().await
    }

    /// Stops the open search, which is about to be replaced, if it is still calling a model.
    fn stop_spending(self) {
        let is_spending =
            |open: &SearchInfo| untrack(|| self.is_running()) && open.report.model.is_some();
        let Some(open) = self.open.search.get_untracked().filter(is_spending) else { return };
        self.attempt(async move {
            cancel(&open.id).await?;
            self.note.set(Some(format!(
                "“{}” was stopped, so that it makes no more model calls. Its finds are in History.",
                open.title
            )));
            self.load_history().await
        });
    }

    /// Options that were remembered may have no control on the page today, and then do not count.
    fn with_offered_options(self, request: SearchRequest) -> SearchRequest {
        let setup = self.setup.read_untracked();
        let has_model = setup.model.is_some();
        let needs_model =
            |analyst| matches!(analyst, AnalystChoice::Vision | AnalystChoice::Hybrid);
        SearchRequest {
            analyst: request.analyst.filter(|analyst| has_model || !needs_model(*analyst)),
            thorough: request.thorough && has_model,
            refine: request.refine && has_model && setup.marks,
            scene_summary: request.scene_summary && has_model && setup.scene_summary,
            before: request.before.filter(|id| {
                self.map.sources.read_untracked().iter().any(|source| source.id == *id)
            }),
            osm: request.osm.filter(|_| setup.osm_from.is_some()),
            ..request
        }
    }

    /// It names no place, and so gets that of the open search.
    fn as_follow_up(self, request: SearchRequest) -> SearchRequest {
        SearchRequest {
            parent: self.open.search_id.get_untracked(),
            register: self.next.register.get_untracked().map(|register| register.id),
            ..self.with_offered_options(request)
        }
    }

    pub(super) async fn aimed(self, request: SearchRequest) -> Answer<SearchRequest> {
        let mut request = self.as_follow_up(request);
        let query = Query::read(&request.query, &Vocabulary::of_those(|_| true));
        let reading = untrack(|| self.reading_of(&request.query));
        let continues = reading.continues && reading.unknown.is_empty() && !reading.looks_again;
        let has_examples = !request.like.is_empty() || !request.like_bbox.is_empty();
        let zones = self.next.zones.get_untracked().map(|info| info.zones);
        let are_new = |zones: &_| {
            self.open.zones.read_untracked().as_ref().is_none_or(|(open, _)| open != zones)
        };
        // Such a follow-up is about the last search's area, wherever the map has moved since.
        if request.parent.is_some()
            && (query.refers_to_last_result() || (continues && !has_examples))
        {
            return Ok(SearchRequest { zones: zones.filter(are_new), ..request });
        }
        request.zones = zones.filter(|_| !untrack(|| self.is_on_stage()));
        let source = self.map.source.get_untracked().ok_or_else(|| problem("there is no imagery here. Pick a source at the top of the map, or drop a file on it"))?;
        let area = self.next.area.get_untracked();
        let view = self.map.view.get_untracked();
        match area {
            _ if sources::is_unplaced(&source) => {
                request.window = view
                    .and_then(sources::Viewport::stage_window)
                    .map(geoloupe_core::Rect::to_array);
            }
            Some(area) => request.area = serde_json::to_value(area).ok(),
            None if source.kind == SourceKind::Direct || request.zones.is_some() => {}
            // The blank around a file is no part of what the user means.
            None => {
                request.bbox = view.map(|view| {
                    source
                        .bbox
                        .and_then(|covered| view.bbox.intersection(covered))
                        .unwrap_or(view.bbox)
                });
            }
        }
        if let (SourceKind::Direct, Some(map)) = (source.kind, self.map.canvas.get_untracked()) {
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
