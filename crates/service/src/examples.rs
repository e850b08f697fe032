//! Searches by example: ranking again by the user's verdicts, and saving the examples.

use std::{num::NonZeroUsize, sync::Arc};

use geoloupe_core::{
    AnalystKind, Feature, Finder, Pixel, Rect, Review, Status,
    api::{SavedExamples, SearchInfo},
};
use geoloupe_detector::{ByExample, USUAL_THRESHOLD, Verdicts};
use geoloupe_engine::{Error, Job, Result, blocking};
use geoloupe_imagery::Source;
use geoloupe_search::Scope;
use lru::LruCache;
use parking_lot::{Mutex, MutexGuard};

use crate::Service;

const KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(7);

pub(crate) struct Studies {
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
    pub(crate) fn jobs(&self) -> MutexGuard<'_, LruCache<String, Arc<Job>>> {
        self.jobs.lock()
    }
}

impl Service {
    /// Learns from the accepted and rejected finds of a search by example, and replaces the rest.
    pub async fn rerank(&self, id: &str, threshold: Option<f64>) -> Result<SearchInfo> {
        if threshold.is_some_and(|threshold| !(0.05..=0.95).contains(&threshold)) {
            return Err(Error::refused("`threshold` must be from 0.05 to 0.95"));
        }
        let (job, examples) = self.studied(id).await?;
        let _turn = self.studies.ranking.lock().await;
        let stored = self.store.search(id)?.report.threshold;
        let threshold = threshold.or(stored).unwrap_or(USUAL_THRESHOLD);
        let scope = &job.search.scope;
        let before = self.store.features(id)?;
        let findings = examples.rerank(verdicts(scope, &before), threshold).await?;
        let withdrawn = self.store.withdrawn_features(id)?;
        let placed = |feature: &'_ Feature| {
            Some((feature.id.clone(), scope.source.grid().bounds_of(feature)?))
        };
        let mut earlier: Vec<(String, Rect<Pixel>)> = (before.iter().chain(&withdrawn))
            .filter(|feature| feature.properties.source != Finder::Osm)
            .filter_map(placed)
            .collect();
        let mut features = Vec::new();
        for finding in findings.into_iter().filter(|finding| scope.holds(finding.point())) {
            // A find that is listed already keeps its id, and so its review.
            let at = finding.point();
            let bounds = finding.bounds;
            let same = earlier
                .iter()
                .position(|(_, listed)| listed.holds(at) || bounds.holds(listed.centre()));
            let id = same.map_or_else(
                || format!("4-{:.0}-{:.0}", at.y.abs(), at.x.abs()),
                |index| earlier.remove(index).0,
            );
            features.push(geoloupe_search::feature(scope, id, &finding, 2));
        }
        let rejections = self.earlier_rejections(id)?;
        let is_new = |find: &&Feature| before.iter().all(|listed| listed.id != find.id);
        let repeats = features.iter().filter(is_new).filter(|find| rejections.apply_to(find));
        let repeats: Vec<_> = repeats.map(|find| find.id.clone()).collect();
        let references = self.references_of(id, &[]).await?;
        self.store.revise(id, &references, |revision| {
            revision.report.threshold = Some(threshold);
            revision.replace_finds(features)?;
            repeats.iter().try_for_each(|id| revision.reject_if_pending(id))
        })?;
        self.store.search(id)
    }

    /// The saved examples, by name.
    pub async fn saved_examples(self: Arc<Self>) -> Result<Vec<SavedExamples>> {
        blocking(move || Ok(self.engine.list_examples())).await
    }

    /// Saves a search's examples, and the verdicts on its finds, under a name.
    pub async fn save_examples(
        &self,
        id: &str,
        name: &str,
        replace: bool,
    ) -> Result<SavedExamples> {
        if let Some(saved) = self.engine.examples_replaced_by(name)?.filter(|_| !replace) {
            return Err(Error::Conflict(format!("examples are already saved as “{saved}”")));
        }
        let (job, examples) = self.studied(id).await?;
        let lesson =
            examples.lesson(verdicts(&job.search.scope, &self.store.features(id)?)).await?;
        self.engine.save_examples(name, &lesson)
    }

    async fn studied(&self, id: &str) -> Result<(Arc<Job>, Arc<ByExample>)> {
        let SearchInfo { report, source, .. } = self.store.search(id)?;
        let not_by_example = || Error::refused("that is not a search by example");
        if report.analyst_kind() != Some(AnalystKind::Example) {
            return Err(not_by_example());
        }
        if report.status == Status::Running {
            return Err(Error::Conflict("the search is still running. Wait for it".to_owned()));
        }
        // A job holds the imagery as it was, which may have been replaced or placed since.
        self.registry.refresh(&self.engine, &source).await?;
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
