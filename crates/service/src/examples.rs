//! Searches by example: ranking again by the user's verdicts, and saving the examples.

use std::{collections::HashMap, num::NonZeroUsize, sync::Arc};

use geoloupe_core::{
    AnalystKind, Feature, Finder, Pixel, Rect, Review, Status,
    api::{SavedExamples, SearchInfo},
};
use geoloupe_detector::{ByExample, Verdicts};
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
        let (job, examples) = self.studied(id).await?;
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
        let traced =
            before.iter().chain(&withdrawn).filter(|find| find.properties.area_m2.is_some());
        let mut outlined: HashMap<_, _> =
            traced.map(|find| (find.id.clone(), find.clone())).collect();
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
            let mut feature = geoloupe_search::feature(scope, id, &finding, 2);
            if let Some(traced) = outlined.remove(&feature.id) {
                feature.take_shape_of(traced);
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
        if self.store.search(id)?.report.analyst_kind() == Some(AnalystKind::Text) {
            let (order, finds) = (self.order_of(id).await?, self.store.features(id)?);
            return self
                .engine
                .save_examples(name, &self.engine.lesson_from_finds(order, &finds).await?);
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
