//! Searching one search's cells on the workers behind a broker.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use geoloupe_core::Bbox;
use geoloupe_engine::{Result, SearchSpec, WorkerPool};
use geoloupe_imagery::Source;
use geoloupe_search::{CallGate, CellExecutor, CellResult, Search, Task, WorkerEvent};
use tokio::sync::{Mutex, mpsc};
use tokio_util::sync::DropGuard;

use super::{
    Broker,
    dispatcher::Dispatcher,
    wire::{CellJob, JobHeader},
};

/// Cells of one search in the queue. Searches take turns by this many, and it bounds its workers.
const AT_ONCE: usize = 128;

struct NatsExecutor {
    dispatcher: Arc<Dispatcher>,
    source: Arc<dyn Source>,
    header: JobHeader,
    news: Mutex<mpsc::UnboundedReceiver<WorkerEvent>>,
    _listening: DropGuard,
}

#[async_trait]
impl WorkerPool for Broker {
    async fn connect(
        &self,
        spec: SearchSpec,
        search: &Search,
        near: Option<Bbox>,
    ) -> Result<Arc<dyn CellExecutor>> {
        let (sender, news) = mpsc::unbounded_channel();
        let source = search.scope.source.clone();
        let (dispatcher, listening) = Dispatcher::open(self.clone(), sender).await?;
        let name = Path::new(&source.about().name).file_name().unwrap_or_default();
        let header = JobHeader {
            spec,
            context: search.context.clone(),
            imagery: name.to_string_lossy().into_owned(),
            extent: source.grid().extent().to_array(),
            near,
        };
        Ok(Arc::new(NatsExecutor {
            dispatcher,
            source,
            header,
            news: news.into(),
            _listening: listening,
        }))
    }
}

impl NatsExecutor {
    async fn hand_out(&self, task: Task) -> Result<CellResult> {
        let number = task.number;
        let fingerprint = self.source.fingerprint(task.plot.window).await?;
        let job = CellJob { header: self.header.clone(), task, fingerprint };
        self.dispatcher.hand_out(number, serde_json::to_vec(&job)?).await
    }
}

#[async_trait]
impl CellExecutor for NatsExecutor {
    fn at_once(&self) -> usize {
        AT_ONCE
    }

    async fn search(&self, task: Task, gate: Arc<dyn CallGate>) -> CellResult {
        self.dispatcher.gate.get_or_init(|| gate);
        self.hand_out(task).await.unwrap_or_else(|error| CellResult::failed(error.to_string()))
    }

    async fn close(&self) {
        self.dispatcher.clear().await;
    }

    async fn news(&self) -> WorkerEvent {
        match self.news.lock().await.recv().await {
            Some(news) => news,
            None => std::future::pending().await,
        }
    }
}
