//! Moving a result's threshold, without searching again.

use std::collections::HashSet;

use geoloupe_core::{AnalystKind, Feature, Finder, Review, Status, api::SearchInfo};
use geoloupe_detector::USUAL_THRESHOLD;
use geoloupe_engine::{Error, Result, blocking_in_place};

use crate::Service;

impl Service {
    /// Replaces the finds that no person has touched by those from this confidence up. A search by
    /// example or by words first learns from its accepted and rejected finds.
    pub async fn rerank(&self, id: &str, threshold: Option<f64>) -> Result<SearchInfo> {
        if threshold.is_some_and(|threshold| !(0.05..=0.95).contains(&threshold)) {
            return Err(Error::refused("`threshold` must be from 0.05 to 0.95"));
        }
        let _turn = self.studies.ranking.lock().await;
        let report = self.store.search(id)?.report;
        let threshold = threshold.or(report.threshold).unwrap_or(USUAL_THRESHOLD);
        let mut finds = match report.analyst_kind() {
            _ if report.status == Status::Running => {
                return Err(Error::Conflict("the search is still running. Wait for it".to_owned()));
            }
            _ if report.before.is_some() => {
                return Err(Error::refused(
                    "a comparison of two dates has no threshold to move. Search again with another least confidence",
                ));
            }
            Some(AnalystKind::Example) => self.ranked_by_example(id, threshold).await?,
            Some(AnalystKind::Builtin) if report.threshold.is_some() => {
                blocking_in_place(|| self.stored_finds(id))?
            }
            Some(AnalystKind::Text) if report.threshold.is_some() => {
                self.ranked_by_words(id).await?
            }
            _ => {
                return Err(Error::refused(
                    "that is not a search by example, and it kept no finds under its threshold",
                ));
            }
        };
        finds.retain(|find| {
            find.properties.source == Finder::Example
                || find.properties.confidence >= Some(threshold)
        });
        if self.store.spec(id)?.is_some_and(|spec| spec.traces()) {
            self.engine.trace(&self.scope_of(id).await?, &mut finds, &|_| {}).await?;
        }
        let references = self.references_of(id, &[]).await?;
        blocking_in_place(|| {
            let listed: HashSet<_> =
                self.store.features(id)?.into_iter().map(|one| one.id).collect();
            let rejections = self.earlier_rejections(id)?;
            let repeats = finds.iter().filter(|find| !listed.contains(&find.id));
            let repeats = repeats.filter(|find| rejections.apply_to(find));
            let repeats: Vec<_> = repeats.map(|find| find.id.clone()).collect();
            self.store.revise(id, &references, |revision| {
                revision.report.threshold = Some(threshold);
                revision.replace_finds(finds)?;
                repeats.iter().try_for_each(|id| revision.reject_if_pending(id))
            })?;
            self.store.search(id)
        })
    }

    /// Each find is moved towards the verdicts on those that look like it.
    async fn ranked_by_words(&self, id: &str) -> Result<Vec<Feature>> {
        let mut finds = blocking_in_place(|| self.stored_finds(id))?;
        let is_judged = |find: &Feature| find.properties.review != Review::Pending;
        if finds.iter().any(|find| is_judged(find) || find.properties.first_confidence.is_some()) {
            let scope = self.scope_of(id).await?.probed().await;
            self.engine.text.learn_from_reviews(&scope, &mut finds).await?;
        }
        Ok(finds)
    }

    /// The local analysts' finds, also those under the threshold.
    fn stored_finds(&self, id: &str) -> Result<Vec<Feature>> {
        let mut finds = self.store.features(id)?;
        finds.extend(self.store.withdrawn_features(id)?);
        let mut ids = HashSet::new();
        finds.retain(|Feature { id, properties, .. }| {
            ids.insert(id.clone()) && [Finder::Builtin, Finder::Text].contains(&properties.source)
        });
        Ok(finds)
    }
}
