//! Finding by example: marking examples, re-ranking and saving.

use geoloupe_core::{
    Bbox, Feature, LonLat, Rect,
    api::{AnalystChoice, Problem, Reranking, SavedExamples, SearchInfo, SearchRequest, stage},
    plural,
};
use gloo_net::http::Method;
use leptos::prelude::*;
use serde_json::json;

use crate::{
    api::{self, Answer, escaped},
    glue::confirm,
    model::{drawing, sources::on_stage},
    state::{State, Tool},
};

/// The box around a feature, on the map or on the stage.
fn box_of(feature: &Feature) -> Option<Bbox> {
    let staged = || Bbox::enclosing(on_stage(feature.properties.pixel_box?.into()));
    if feature.geometry.is_some() { Bbox::try_from(feature.bbox?).ok() } else { staged() }
}

impl State {
    pub fn mark_example(self, a: LonLat, b: LonLat) {
        self.next.examples.write().extend(Bbox::enclosing(drawing::rectangle(a, b)));
        self.problem.set(None);
        self.use_tool(Tool::Select);
    }

    /// Whether it has a size to go by. A bare point has none.
    pub fn can_be_example(feature: &Feature) -> bool {
        feature.outline.is_some()
            || feature.properties.pixel_box.is_some_and(|pixels| pixels[2] > 0.0)
    }

    pub fn find_more_like(self, feature: &Feature) {
        self.next.examples.write().extend(box_of(feature));
        self.submit_words(plural(&feature.properties.category));
    }

    /// Adds the marked examples to a request.
    pub(super) fn with_examples(self, mut request: SearchRequest) -> SearchRequest {
        let examples = self.next.examples.get_untracked();
        if !examples.is_empty() {
            request.analyst = Some(AnalystChoice::Auto);
        }
        if untrack(|| self.is_on_stage()) {
            let pixels = |example: &Bbox| {
                Rect::enclosing(example.corners().map(|at| stage::pixel(at.to_mercator())))
            };
            request.like = examples.iter().filter_map(pixels).map(Rect::to_array).collect();
        } else {
            request.like_bbox = examples;
        }
        request
    }

    /// Learns from the verdicts so far, and perhaps moves the threshold.
    pub async fn rerank(self, threshold: Option<f64>) -> Answer<()> {
        let Some(id) = self.open.search_id.get_untracked() else { return Ok(()) };
        let route = format!("/api/searches/{id}/rerank");
        let search: SearchInfo = api::send(Method::POST, &route, &Reranking { threshold }).await?;
        self.catch_up().await;
        if self.is_open(&id) {
            self.announcement.set(search.report.summary);
        }
        Ok(())
    }

    pub async fn load_examples(self) -> Answer<()> {
        self.saved_examples.set(api::get("/api/examples").await?);
        Ok(())
    }

    /// None if the user would rather keep the examples that have that name.
    pub async fn save_examples(self, name: &str) -> Answer<Option<SavedExamples>> {
        let route = format!("/api/examples/{}", escaped(name));
        let search = self.open.search_id.get_untracked();
        let body = |replace: bool| json!({ "search": search, "replace": replace });
        let saved = match api::send(Method::PUT, &route, &body(false)).await {
            Err(Problem { status: 409, detail, .. }) => {
                if !confirm(&format!("Other {detail}. Replace them?")) {
                    return Ok(None);
                }
                api::send(Method::PUT, &route, &body(true)).await?
            }
            answer => answer?,
        };
        self.load_examples().await.map(|()| Some(saved))
    }

    pub fn forget_examples(self, name: String) {
        if !confirm(&format!(
            "Forget “{name}”? Searches that used these examples keep their finds."
        )) {
            return;
        }
        self.attempt(async move {
            api::delete::<()>(&format!("/api/examples/{}", escaped(&name))).await?;
            self.load_examples().await
        });
    }
}
