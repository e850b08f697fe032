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
use geoloupe_search::{Scope, summary};
use lru::LruCache;
use parking_lot::{Mutex, MutexGuard};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Server, Shared};
use crate::{
    engine::{Job, tallies},
    error::{Error, Result, blocking},
};

const KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(7);

/// The latest searches by example. An older one is studied again when it is needed.
pub(super) struct Studies(Mutex<LruCache<String, Arc<Job>>>);

impl Default for Studies {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(KEPT)))
    }
}

impl Studies {
    pub(super) fn jobs(&self) -> MutexGuard<'_, LruCache<String, Arc<Job>>> {
        self.0.lock()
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
    let mut report = server.store.search(&id)?.report;
    let threshold = reranking.threshold.or(report.threshold).unwrap_or(USUAL_THRESHOLD);
    if !(0.05..=0.95).contains(&threshold) {
        return Err(Error::refused("`threshold` must be from 0.05 to 0.95"));
    }
    let turn = server.chores.acquire().await;
    let (job, examples) = server.studied(&id).await?;
    let (scope, before) = (&job.search.scope, server.store.features(&id)?);
    let findings = examples.rerank(verdicts(scope, &before), threshold).await?;
    let placed = |own: &'_ Feature| Some((own.id.clone(), scope.source.grid().bounds_of(own)?));
    let mut earlier: Vec<(String, Rect<Pixel>)> = before
        .iter()
        .filter(|own| own.properties.source != Finder::Osm)
        .filter_map(placed)
        .collect();
    let mut features = Vec::new();
    for finding in findings.into_iter().filter(|finding| scope.holds(finding.point())) {
        // A find that is listed already keeps its id, and so its review.
        let (at, bounds) = (finding.point(), finding.bounds);
        let same = earlier.iter().position(|(_, own)| own.holds(at) || bounds.holds(own.centre()));
        let id = same.map_or_else(
            || format!("4-{:.0}-{:.0}", at.y.abs(), at.x.abs()),
            |index| earlier.swap_remove(index).0,
        );
        features.push(geoloupe_search::feature(scope, id, &finding, 2));
    }
    server.engine.look_up(&job, &|_| {}).await;
    job.references.compare(&mut features, &|_| {});
    drop(turn);
    blocking(move || {
        server.store.replace_found(&id, &features)?;
        let mut kept = server.store.features(&id)?;
        kept.retain(|own| own.properties.review != Review::Rejected);
        let compared = tallies(&kept);
        kept.retain(|own| own.properties.source != Finder::Osm);
        (report.threshold, report.summary) =
            (Some(threshold), summary(report.status, &kept) + &compared);
        server.store.set_report(&id, &report).map(Json)
    })
    .await
}

fn verdicts(scope: &Scope, features: &[Feature]) -> Verdicts {
    let judged = |review: Review| {
        let own = features.iter().filter(|own| own.properties.review == review);
        own.filter_map(|own| scope.source.grid().bounds_of(own)).map(Rect::centre).collect()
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
    Json(Saving { search }): Json<Saving>,
) -> Result<Json<SavedExamples>> {
    server.engine.examples_path(&name)?;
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
        let report = self.store.search(id)?.report;
        let not_by_example = || Error::refused("that is not a search by example");
        if report.analyst != ByExample::NAME {
            return Err(not_by_example());
        }
        if report.status == Status::Running {
            return Err(Error::Conflict("the search is still running. Wait for it".to_owned()));
        }
        let kept = self.studies.jobs().get(id).cloned();
        let job = match kept {
            Some(job) => job,
            None => Arc::new(self.job_of(id).await?),
        };
        self.engine.study(&job, &|_| {}).await?;
        self.studies.jobs().put(id.to_owned(), job.clone());
        job.examples.clone().map(|examples| (job, examples)).ok_or_else(not_by_example)
    }
}
