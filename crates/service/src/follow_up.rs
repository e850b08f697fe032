//! What a search takes over from those that it follows up: their words, finds and reviews.

use std::{collections::HashSet, sync::Arc};

use geoloupe_core::{Feature, Review, Status, api::SearchInfo, counted, median};
use geoloupe_engine::{EarlierResult, Order, Result};
use geoloupe_imagery::Source;
use geoloupe_search::Turn;
use parking_lot::Mutex;

use crate::Service;

/// Earlier turns say little about the present one.
const MAX_THREAD: usize = 8;

impl Service {
    /// A search and those that it follows up, latest first. The line ends where one was deleted.
    fn lineage(&self, mut next: Option<String>) -> Result<Vec<SearchInfo>> {
        let mut searches = Vec::new();
        while let Some(search) = next.and_then(|id| self.store.search(&id).ok()) {
            next = self.store.request_without_area(&search.id)?.parent;
            searches.push(search);
            next.take_if(|_| searches.len() == MAX_THREAD);
        }
        Ok(searches)
    }

    pub(crate) fn add_thread(&self, order: &mut Order, parent: Option<String>) -> Result<()> {
        let here =
            order.area().map_or_else(|| order.source.grid().bbox(), |area| Some(area.bbox()));
        for SearchInfo { id, bbox, report, .. } in self.lineage(parent)? {
            let features = self.store.features(&id)?.into_iter().map(|feature| feature.properties);
            let kept = features.filter(geoloupe_core::Properties::counts);
            let median_area_m2 = median(kept.filter_map(|feature| feature.area_m2));
            let question = report.inquiry.map(|inquiry| inquiry.question);
            let turn =
                Turn { query: report.query, summary: report.summary, median_area_m2, question };
            order.thread.insert(0, turn);
            // A summary of somewhere else would mislead.
            let is_here =
                here.zip(bbox).is_none_or(|(here, there)| here.intersection(there).is_some());
            order.scene = order.scene.take().or(report.scene.filter(|_| is_here));
        }
        Ok(())
    }

    /// None unless it saw all of its area, in the image that is there now.
    pub(crate) fn earlier_result(
        &self,
        id: &str,
        imagery: &dyn Source,
    ) -> Result<Option<Arc<EarlierResult>>> {
        let SearchInfo { report, source, .. } = self.store.search(id)?;
        if report.status != Status::Complete || self.check_unmoved(id, &source, imagery).is_err() {
            return Ok(None);
        }
        let (features, unsure) = (self.store.features(id)?, self.store.withdrawn_features(id)?);
        Ok(Some(Arc::new(EarlierResult { report, features, unsure })))
    }

    /// What was rejected in the searches before this one. A later verdict on an object wins.
    pub(crate) fn earlier_rejections(&self, id: &str) -> Result<Rejections> {
        let source = self.store.search(id)?.source;
        let mut rejected: Vec<Feature> = Vec::new();
        for search in self.lineage(self.store.request_without_area(id)?.parent)?.into_iter().rev() {
            if search.bbox.is_none() && search.source != source {
                continue;
            }
            for feature in self.store.features(&search.id)? {
                rejected.retain(|earlier| !is_same(earlier, &feature));
                rejected.extend(
                    Some(feature).filter(|feature| feature.properties.review == Review::Rejected),
                );
            }
            // A find that was renamed or moved is found again as it first was.
            rejected.extend(self.store.rejected_as_found(&search.id)?);
        }
        Ok(Rejections { rejected, repeated: Mutex::default() })
    }
}

/// Earlier rejections, and the finds of a running search that repeat them.
pub(crate) struct Rejections {
    rejected: Vec<Feature>,
    repeated: Mutex<HashSet<String>>,
}

impl Rejections {
    /// True only the first time for each find, since a person may then take the rejection back.
    pub(crate) fn apply_to(&self, find: &Feature) -> bool {
        self.rejected.iter().any(|earlier| is_same(earlier, find))
            && self.repeated.lock().insert(find.id.clone())
    }

    pub(crate) fn warning(&self) -> Option<String> {
        let count = Some(self.repeated.lock().len()).filter(|count| *count > 0)?;
        Some(format!("Rejected here too, as in the search before: {}.", counted(count, "find")))
    }
}

fn is_same(a: &Feature, b: &Feature) -> bool {
    a.properties.category == b.properties.category && a.coincides_with(b)
}
