//! Going on with a search in cells: when asked to, and when its server has stopped.

use std::sync::Arc;

use geoloupe_core::{
    Status,
    api::{SearchInfo, SearchRequest},
};
use geoloupe_engine::{Error, Job, Result};

use crate::Service;

impl Service {
    /// Searches the cells that failed or were not reached, perhaps with a larger budget.
    pub async fn resume(self: &Arc<Self>, id: &str, max_calls: Option<u32>) -> Result<SearchInfo> {
        let report = self.store.search(id)?.report;
        if report.cells.is_none() || matches!(report.status, Status::Complete | Status::Running) {
            return Err(Error::Conflict(
                "only a search in cells that has ended unfinished can be resumed".to_owned(),
            ));
        }
        let place = self.runs.admit()?;
        // Its last run may still hold the stored cells.
        self.runs.stop(id).await;
        let request = self.store.request(id)?;
        if max_calls > request.max_calls.or(Some(self.engine.usual_calls())) {
            self.store.set_request(id, &SearchRequest { max_calls, ..request })?;
        }
        let job = self.job_of(id).await?;
        self.store.reopen(id)?;
        self.clone().launch(id.to_owned(), job, Some(place));
        self.store.search(id)
    }

    async fn job_of(&self, id: &str) -> Result<Job> {
        self.engine.prepare_promptly(self.order_of(id).await?).await
    }

    /// Takes over the searches in cells whose server has died, and ends the others.
    pub async fn adopt_abandoned(self: &Arc<Self>) -> Result<()> {
        if self.runs.is_closing() {
            return Ok(());
        }
        for id in self.store.claim_abandoned()? {
            match self.job_of(&id).await {
                Ok(job) => self.clone().launch(id, job, None),
                Err(error) => self.store.cut_short(&id, &error.to_string())?,
            }
        }
        Ok(())
    }
}
