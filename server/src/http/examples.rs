//! Searches by example: re-ranking by the user's verdicts, and saving the examples.

use std::{num::NonZeroUsize, sync::Arc};

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use geoloupe_core::{
    Feature, Finder, Pixel, Rect, Review, Status,
    api::{Reranking, SavedExamples, SearchInfo},
};
use geoloupe_detector::{ByExample, USUAL_THRESHOLD, Verdicts};
use geoloupe_imagery::Source;
use geoloupe_search::Scope;
use lru::LruCache;
use parking_lot::{Mutex, MutexGuard};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Server, Shared};
use crate::{
    engine::Job,
    error::{Error, Result, blocking},
};

const KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(7);

pub(super) struct Studies {
    /// The latest searches by example. An older one is studied again when it is needed.
    jobs: Mutex<LruCache<String, Arc<Job>>>,
    /// Rankings take turns, so that a slow one cannot undo a later one.
    ranking: tokio::sync::Mutex<()>,
}

impl Default for Studies {
    fn default() -> Self {
        Self { jobs: Mutex::new(LruCache::new(KEPT)), ranking: tokio::sync::Mutex::default() }
    }
}

impl Studies {
    pub(super) fn jobs(&self) -> MutexGuard<'_, LruCache<String, Arc<Job>>> {
        self.jobs.lock()
    }
}

/// Learns from the accepted and rejected finds of a search by example, and replaces the rest.
#[utoipa::path(
    post, path = "/searches/{id}/rerank",
    request_body = Reranking,
    responses((status = 200, description = "The search", body = SearchInfo)),
)]
pub(super) async fn rerank(
    State(server): Shared,
    Path(id): Path<String>,
    Json(reranking): Json<Reranking>,
) -> Result<Json<SearchInfo>> {
    if reranking.threshold.is_some_and(|threshold| !(0.05..=0.95).contains(&threshold)) {
        return Err(Error::refused("`threshold` must be from 0.05 to 0.95"));
    }
    let (job, examples) = server.studied(&id).await?;
    let _turn = server.studies.ranking.lock().await;
    let stored = server.store.search(&id)?.report.threshold;
    let threshold = reranking.threshold.or(stored).unwrap_or(USUAL_THRESHOLD);
    let (scope, before) = (&job.search.scope, server.store.features(&id)?);
    let findings = examples.rerank(verdicts(scope, &before), threshold).await?;
    let withdrawn = server.store.withdrawn_features(&id)?;
    let placed =
        |feature: &'_ Feature| Some((feature.id.clone(), scope.source.grid().bounds_of(feature)?));
    let mut earlier: Vec<(String, Rect<Pixel>)> = (before.iter().chain(&withdrawn))
        .filter(|feature| feature.properties.source != Finder::Osm)
        .filter_map(placed)
        .collect();
    let mut features = Vec::new();
    for finding in findings.into_iter().filter(|finding| scope.holds(finding.point())) {
        // A find that is listed already keeps its id, and so its review.
        let (at, bounds) = (finding.point(), finding.bounds);
        let same = earlier
            .iter()
            .position(|(_, listed)| listed.holds(at) || bounds.holds(listed.centre()));
        let id = same.map_or_else(
            || format!("4-{:.0}-{:.0}", at.y.abs(), at.x.abs()),
            |index| earlier.remove(index).0,
        );
        features.push(geoloupe_search::feature(scope, id, &finding, 2));
    }
    let references = server.references_of(&id, &[]).await?;
    server.store.revise(&id, &references, |revision| {
        revision.report.threshold = Some(threshold);
        revision.replace_finds(features)
    })?;
    server.store.search(&id).map(Json)
}

fn verdicts(scope: &Scope, features: &[Feature]) -> Verdicts {
    let judged = |review: Review| {
        let given = features.iter().filter(|feature| feature.properties.review == review);
        given
            .filter_map(|feature| scope.source.grid().bounds_of(feature))
            .map(Rect::centre)
            .collect()
    };
    Verdicts { accepted: judged(Review::Accepted), rejected: judged(Review::Rejected) }
}

/// The saved examples. A search for one's name finds its like.
#[utoipa::path(
    get, path = "/examples",
    responses((status = 200, description = "By name", body = Vec<SavedExamples>)),
)]
pub(super) async fn list(State(server): Shared) -> Result<Json<Vec<SavedExamples>>> {
    blocking(move || Ok(Json(server.engine.list_examples()))).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Saving {
    /// The id of a search by example.
    search: String,
    /// False refuses, with 409, to replace examples of the same name.
    replace: Option<bool>,
}

/// Saves a search's examples, and the verdicts on its finds, under a name.
#[utoipa::path(
    put, path = "/examples/{name}",
    request_body = Saving,
    responses((status = 200, description = "What was saved", body = SavedExamples)),
)]
pub(super) async fn save(
    State(server): Shared,
    Path(name): Path<String>,
    Json(Saving { search, replace }): Json<Saving>,
) -> Result<Json<SavedExamples>> {
    if let (Some(saved), Some(false)) = (server.engine.examples_replaced_by(&name)?, replace) {
        return Err(Error::Conflict(format!("examples are already saved as “{saved}”")));
    }
    let (job, examples) = server.studied(&search).await?;
    let lesson =
        examples.lesson(verdicts(&job.search.scope, &server.store.features(&search)?)).await?;
    server.engine.save_examples(&name, &lesson).map(Json)
}

/// Forgets saved examples.
#[utoipa::path(
    delete, path = "/examples/{name}",
    responses((status = 204, description = "They are gone")),
)]
pub(super) async fn remove(State(server): Shared, Path(name): Path<String>) -> Result<StatusCode> {
    server.engine.forget_examples(&name).map(|()| StatusCode::NO_CONTENT)
}

impl Server {
    async fn studied(&self, id: &str) -> Result<(Arc<Job>, Arc<ByExample>)> {
        let SearchInfo { report, source, .. } = self.store.search(id)?;
        let not_by_example = || Error::refused("that is not a search by example");
        if report.analyst != ByExample::NAME {
            return Err(not_by_example());
        }
        if report.status == Status::Running {
            return Err(Error::Conflict("the search is still running. Wait for it".to_owned()));
        }
        // A job holds the imagery as it was, which may have been replaced or placed since.
        self.library.refresh(&self.engine, &source).await?;
        let now = self.source_of(id).await?;
        let corners = |source: &Arc<dyn Source>| source.grid().footprint(source.grid().extent());
        let kept = self.studies.jobs().get(id).cloned();
        let job = match kept.filter(|job| corners(&job.order.source) == corners(&now)) {
            Some(job) => job,
            None => Arc::new(self.engine.prepare(self.order_of(id).await?).await?),
        };
        self.engine.study(&job, &|_| {}).await?;
        self.studies.jobs().put(id.to_owned(), job.clone());
        job.examples.clone().map(|examples| (job, examples)).ok_or_else(not_by_example)
    }
}
