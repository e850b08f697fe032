//! Moving a result's threshold, without searching again.

use std::collections::HashSet;

use geoloupe_core::{AnalystKind, Feature, Finder, Status, api::SearchInfo};
use geoloupe_detector::USUAL_THRESHOLD;
use geoloupe_engine::{Error, Result, blocking_in_place};

use crate::Service;

impl Service {
    /// Replaces the finds that no person has touched by those from this confidence up. A search by
    /// example first learns from its accepted and rejected finds.
    pub async fn rerank(&self, id: &str, threshold: Option<f64>) -> Result<SearchInfo> {
        if threshold.is_some_and(|threshold| !(0.05..=0.95).contains(&threshold)) {
            return Err(Error::refused("`threshold` must be from 0.05 to 0.95"));
        }
        let _turn = self.studies.ranking.lock().await;
        let report = self.store.search(id)?.report;
        let threshold = threshold.or(report.threshold).unwrap_or(USUAL_THRESHOLD);
        let finds = match report.analyst_kind() {
            _ if report.status == Status::Running => {
                return Err(Error::Conflict("the search is still running. Wait for it".to_owned()));
            }
            Some(AnalystKind::Example) => self.ranked_by_example(id, threshold).await?,
            Some(AnalystKind::Builtin) if report.threshold.is_some() => {
                blocking_in_place(|| self.stored_finds_from(id, threshold))?
            }
            _ => {
                return Err(Error::refused(
                    "that is not a search by example, and it kept no finds under its threshold",
                ));
            }
        };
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

    fn stored_finds_from(&self, id: &str, threshold: f64) -> Result<Vec<Feature>> {
        let mut finds = self.store.features(id)?;
        finds.extend(self.store.withdrawn_features(id)?);
        let mut ids = HashSet::new();
        finds.retain(|Feature { id, properties, .. }| {
            ids.insert(id.clone())
                && properties.source == Finder::Builtin
                && properties.confidence.is_some_and(|confidence| confidence >= threshold)
        });
        Ok(finds)
    }
}
