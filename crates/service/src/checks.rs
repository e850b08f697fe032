//! Checking a random sample of a result.

use geoloupe_core::{
    Status,
    api::SearchInfo,
    sample::{Check, Sample},
};
use geoloupe_engine::{Error, References, Result, blocking_in_place, draw_sample};

use crate::Service;

impl Service {
    /// A fresh sample. Nothing is stored.
    pub async fn sample(&self, id: &str) -> Result<Sample> {
        let report = self.store.search(id)?.report;
        if report.status == Status::Running {
            return Err(Error::Conflict("the search is still running. Wait for it".to_owned()));
        }
        let features = blocking_in_place(|| self.store.features(id))?;
        draw_sample(&self.scope_of(id).await?, &report, &features).await
    }

    /// Keeps what a person made of a sample, in place of any earlier check.
    pub fn keep_check(&self, id: &str, check: Check) -> Result<SearchInfo> {
        if !check.is_possible() {
            return Err(Error::refused(
                "a check needs at least one find and one patch, and no part may be more than its whole",
            ));
        }
        self.store.revise(id, &References::default(), |revision| {
            if revision.report.status == Status::Running {
                return Err(Error::Conflict("the search is still running. Wait for it".to_owned()));
            }
            revision.report.check = Some(check);
            Ok(())
        })?;
        self.store.search(id)
    }
}
