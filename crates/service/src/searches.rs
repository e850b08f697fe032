//! Starting, listing and ending searches.

use std::{sync::Arc, time::Duration};

use geoloupe_core::{
    Cells, Report, Status,
    api::{Estimate, Placement, SearchInfo, SearchRequest},
};
use geoloupe_engine::{CellFolder, Error, Result, names::new_id};
use jiff::Timestamp;

use crate::{Service, edit::short_text, runs::search_threads};

impl Service {
    /// The history, newest first, without the totals of zones.
    pub fn searches(&self) -> Result<Vec<SearchInfo>> {
        let mut searches = self.store.searches()?;
        // With thousands of zones they would be most of the list.
        for totals in searches.iter_mut().map(|search| &mut search.report.totals) {
            if totals.iter().any(|total| total.zone.is_some()) {
                totals.clear();
            }
        }
        Ok(searches)
    }

    /// One search, as it stands now.
    pub fn search(&self, id: &str) -> Result<SearchInfo> {
        self.store.search(id)
    }

    /// The request that runs a search again. It follows up no search that has been deleted.
    pub fn request(&self, id: &str) -> Result<SearchRequest> {
        let mut request = self.store.request(id)?;
        request.parent.take_if(|parent| self.store.search(parent).is_err());
        Ok(request)
    }

    /// What a search would take. Nothing is spent or stored.
    pub async fn estimate(self: Arc<Self>, mut request: SearchRequest) -> Result<Estimate> {
        on_search_threads(async move {
            let (order, _) = self.order(&mut request).await?;
            let job = self.engine.prepare_promptly(order).await?;
            let suits_hybrid = self.engine.suits_hybrid(job.order, &job.search.scope);
            Ok(Estimate { suits_hybrid, ..job.plan.estimate })
        })
        .await
    }

    /// Stores a search and sets it running. It goes on whether or not anyone listens.
    pub async fn start(self: Arc<Self>, request: SearchRequest) -> Result<SearchInfo> {
        on_search_threads(self.admit(request)).await
    }

    async fn admit(self: Arc<Self>, mut request: SearchRequest) -> Result<SearchInfo> {
        let place = self.runs.admit()?;
        let (order, capture_file) = self.order(&mut request).await?;
        let job = self.engine.prepare_promptly(order).await?;
        job.check_budget()?;
        let search = &job.search;
        let cells = job
            .plan
            .has_cells()
            .then(|| Cells { total: job.plan.estimate.cells, ..Cells::default() });
        if let (Some(capture), Some(file)) = (request.capture.take(), capture_file) {
            let source = search.scope.source.clone();
            let placement = capture.corners.map(Placement::Corners);
            request.source =
                Some(self.registry.uploads.keep_capture(&file, source, placement).await?);
        }
        let report = Report { cells, ..job.opening_report() };
        let info = SearchInfo {
            id: new_id(),
            title: report.title().to_owned(),
            created: Timestamp::now().strftime("%FT%TZ").to_string(),
            source: request.source.clone().unwrap_or_default(),
            bbox: search.scope.source.grid().bbox_of(search.scope.window),
            revision: 0,
            report,
        };
        let position = self.image_position(&info.source, search.scope.source.as_ref());
        self.store.add_search(&info, &request, &job.spec, position.as_deref())?;
        self.launch(info.id.clone(), job, Some(place));
        Ok(info)
    }

    /// How a search stands once it has ended, or after `longest` if it has not.
    pub async fn wait_for(self: &Arc<Self>, id: &str, longest: Duration) -> Result<SearchInfo> {
        let ended = async {
            let mut waiter = self.waiter(id);
            while self.store.search(id)?.report.status == Status::Running {
                waiter.wait(self).await?;
            }
            Ok::<_, Error>(())
        };
        tokio::time::timeout(longest, ended).await.unwrap_or(Ok(()))?;
        self.store.search(id)
    }

    /// Sets a search's title.
    pub fn rename(&self, id: &str, title: &str) -> Result<SearchInfo> {
        self.store.rename(id, &short_text("title", title)?)
    }

    /// Stops a search. What it has found stays.
    pub async fn cancel(&self, id: &str) -> Result<SearchInfo> {
        self.runs.stop(id).await;
        match self.store.search(id)? {
            info if info.report.status == Status::Running => Err(Error::Conflict(
                "another server on this data folder runs that search. Cancel it there".to_owned(),
            )),
            info => Ok(info),
        }
    }

    /// Stops a search, and deletes it with its reviews.
    pub async fn delete(&self, id: &str) -> Result<()> {
        self.runs.stop(id).await;
        let source = self.store.search(id)?.source;
        self.store.delete_search(id)?;
        CellFolder::remove(&self.engine.config.data_dir, id);
        self.studies.jobs().pop(id);
        self.registry.uploads.release(&source)
    }
}

/// Fitting a detailed area takes a while, which must not hold up other requests.
async fn on_search_threads<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    search_threads().spawn(work).await.map_err(Error::failed_to("prepare the search"))?
}
