//! Changing what a result's figures assume, without searching again.

use geoloupe_core::{
    Status,
    api::{Assumptions, SearchInfo, SearchRequest},
};
use geoloupe_engine::{Error, Result, blocking_in_place, check_kwp_per_m2};

use crate::Service;

impl Service {
    /// Works out every peak power again, and with them the result, its totals and its answer.
    pub async fn assume(
        &self,
        id: &str,
        Assumptions { kwp_per_m2 }: Assumptions,
    ) -> Result<SearchInfo> {
        check_kwp_per_m2(kwp_per_m2)?;
        let references = self.references_of(id, &[]).await?;
        blocking_in_place(|| {
            self.store.revise(id, &references, |revision| {
                let has_ended = revision.report.status != Status::Running;
                let inquiry = revision.report.inquiry.as_mut().filter(|_| has_ended).ok_or_else(|| {
                    Error::Conflict("that search has no estimates of power yet. Wait for it, or run it again".to_owned())
                })?;
                inquiry.kwp_per_m2 = kwp_per_m2;
                revision.recount();
                Ok(())
            })?;
            // So that running it again, and its follow-ups, assume the same.
            let request = SearchRequest { kwp_per_m2: Some(kwp_per_m2), ..self.store.request(id)? };
            self.store.set_request(id, &request)?;
            self.store.search(id)
        })
    }
}
