//! Searches by example: ranking again by the user's verdicts, and saving the examples.

use std::{num::NonZeroUsize, sync::Arc};

use geoloupe_core::{
    AnalystKind, Feature, Finder, Rect, Review, Status,
    api::{SavedExamples, SearchInfo},
};
use geoloupe_engine::{Error, Job, Result, blocking};
use geoloupe_imagery::Source;
use geoloupe_search::{Scope, Verdicts};
use lru::LruCache;
use parking_lot::{Mutex, MutexGuard};

use crate::Service;

const KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(7);

pub(crate) struct Studies {
    /// The latest searches by example. An older one is studied again when it is needed.
    jobs: Mutex<LruCache<String, Arc<Job>>>,
    /// Rankings take turns, so that a slow one cannot undo a later one.
    pub(crate) ranking: tokio::sync::Mutex<()>,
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
    /// The finds from this confidence up, once the accepted and rejected ones are learned from.
    pub(crate) async fn ranked_by_example(&self, id: &str, threshold: f64) -> Result<Vec<Feature>> {
        let job = self.studied(id).await?;
        let learner = job.search.analyst.learner().ok_or_else(not_by_example)?;
        let scope = &job.search.scope;
        let mut earlier = self.store.features(id)?;
        let findings = learner.rerank(verdicts(scope, &earlier), threshold).await?;
        earlier.extend(self.store.withdrawn_features(id)?);
        earlier.retain(|feature| feature.properties.source != Finder::Osm);
        let mut features = Vec::new();
        for finding in findings.into_iter().filter(|finding| scope.holds(finding.point())) {
            let at = finding.point();
            // After the ids of the three passes.
            let new_id = format!("4-{:.0}-{:.0}", at.y.abs(), at.x.abs());
            let mut feature = geoloupe_search::feature(scope, new_id, &finding, 2);
            // A find that is listed already keeps its id, and so its review, and any outline.
            if let Some(index) = earlier.iter().position(|listed| listed.coincides_with(&feature)) {
                let listed = earlier.remove(index);
                feature.id.clone_from(&listed.id);
                if listed.properties.area_m2.is_some() {
                    feature.take_shape_of(listed);
                }
            }
            features.push(feature);
        }
        Ok(features)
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
        let finds = self.store.features(id)?;
        let lesson = if self.store.search(id)?.report.analyst_kind() == Some(AnalystKind::Text) {
            self.engine.lesson_from_finds(self.order_of(id).await?, &finds).await?
        } else {
            let job = self.studied(id).await?;
            let learned = job.learned_examples(verdicts(&job.search.scope, &finds)).await?;
            learned.ok_or_else(not_by_example)?
        };
        self.engine.save_examples(name, &lesson)
    }

    async fn studied(&self, id: &str) -> Result<Arc<Job>> {
        let SearchInfo { report, source, .. } = self.store.search(id)?;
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
        self.engine.get_ready(&job, &|_| {}).await?;
        self.studies.jobs().put(id.to_owned(), job.clone());
        Ok(job)
    }
}

fn not_by_example() -> Error {
    Error::refused("that is not a search by example")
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
