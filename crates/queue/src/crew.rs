//! The workers behind a broker, as the crew of one search.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use geoloupe_core::Bbox;
use geoloupe_engine::{Result, Spec, WorkerPool};
use geoloupe_imagery::Source;
use geoloupe_search::{CellResult, Crew, News, Search, Task, Teller};
use tokio::sync::{Mutex, mpsc};
use tokio_util::sync::DropGuard;

use super::{
    Broker,
    desk::Desk,
    wire::{CellJob, Charter},
};

/// Cells of one search in the queue. Searches take turns by this many, and it bounds its workers.
const AT_ONCE: usize = 128;

struct NatsCrew {
    desk: Arc<Desk>,
    source: Arc<dyn Source>,
    charter: Charter,
    news: Mutex<mpsc::UnboundedReceiver<News>>,
    _listening: DropGuard,
}

#[async_trait]
impl WorkerPool for Broker {
    async fn connect(
        &self,
        spec: Spec,
        search: &Search,
        near: Option<Bbox>,
    ) -> Result<Arc<dyn Crew>> {
        let ((sender, news), source) = (mpsc::unbounded_channel(), search.scope.source.clone());
        let (desk, listening) = Desk::open(self.clone(), sender).await?;
        let name = Path::new(&source.about().name).file_name().unwrap_or_default();
        let charter = Charter {
            spec,
            context: search.context.clone(),
            imagery: name.to_string_lossy().into_owned(),
            extent: source.grid().extent().to_array(),
            near,
        };
        Ok(Arc::new(NatsCrew { desk, source, charter, news: news.into(), _listening: listening }))
    }
}

impl NatsCrew {
    async fn hand_out(&self, task: Task) -> Result<CellResult> {
        let (number, fingerprint) = (task.number, self.source.fingerprint(task.plot.window).await?);
        let job = CellJob { charter: self.charter.clone(), task, fingerprint };
        self.desk.hand_out(number, serde_json::to_vec(&job)?).await
    }
}

#[async_trait]
impl Crew for NatsCrew {
    fn at_once(&self) -> usize {
        AT_ONCE
    }

    async fn search(&self, task: Task, teller: Arc<dyn Teller>) -> CellResult {
        self.desk.teller.get_or_init(|| teller);
        self.hand_out(task).await.unwrap_or_else(|error| CellResult::failed(error.to_string()))
    }

    async fn close(&self) {
        self.desk.clear().await;
    }

    async fn news(&self) -> News {
        match self.news.lock().await.recv().await {
            Some(news) => news,
            None => std::future::pending().await,
        }
    }
}
