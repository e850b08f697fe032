//! The searches that this process is running.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::{Duration, Instant},
};

use geoloupe_core::Event;
use geoloupe_search::Search;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio_util::sync::CancellationToken;

use super::Server;
use crate::error::{Error, Result};

const MAX_RUNNING: usize = 64;
/// How often a search that another process runs is checked on.
const POLL: Duration = Duration::from_millis(500);

pub(super) struct Runs {
    running: Mutex<HashMap<String, Run>>,
    places: Arc<Semaphore>,
}

#[derive(Clone)]
struct Run {
    cancel: CancellationToken,
    /// Changes with each event, and closes at the end.
    news: watch::Receiver<()>,
}

impl Default for Runs {
    fn default() -> Self {
        Self { running: Mutex::default(), places: Arc::new(Semaphore::new(MAX_RUNNING)) }
    }
}

impl Runs {
    /// Room for one more search.
    pub(super) fn admit(&self) -> Result<OwnedSemaphorePermit> {
        let full = |_| {
            Error::Busy(format!(
                "{MAX_RUNNING} searches are running already. Wait for one to end, or cancel one"
            ))
        };
        self.places.clone().try_acquire_owned().map_err(full)
    }

    /// Cancels a search, and waits until its last event is stored.
    pub(super) async fn stop(&self, id: &str) {
        let Some(mut run) = self.running().get(id).cloned() else { return };
        run.cancel.cancel();
        while run.news.changed().await.is_ok() {}
    }

    pub(super) async fn stop_all(&self) {
        self.places.close();
        let ids: Vec<_> = self.running().keys().cloned().collect();
        futures::future::join_all(ids.iter().map(|id| self.stop(id))).await;
    }

    fn running(&self) -> MutexGuard<'_, HashMap<String, Run>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Wakes a listener when a search may have more events.
pub(super) struct Bell(Option<watch::Receiver<()>>);

impl Bell {
    pub(super) async fn wait(&mut self, server: &Server) -> Result<()> {
        let Some(news) = &mut self.0 else {
            tokio::time::sleep(POLL).await;
            return server.store.close_abandoned();
        };
        // A person's edit is stored without a ring.
        if let Ok(Err(_ended)) = tokio::time::timeout(POLL, news.changed()).await {
            self.0 = None;
        }
        Ok(())
    }
}

impl Server {
    pub(super) fn bell(&self, id: &str) -> Bell {
        Bell(self.runs.running().get(id).map(|run| run.news.clone()))
    }

    /// Runs a search that is already in the store, whether or not anyone listens.
    pub(super) fn start(self: Arc<Self>, id: String, search: Search, place: OwnedSemaphorePermit) {
        let ((ring, news), cancel) = (watch::channel(()), CancellationToken::new());
        self.runs.running().insert(id.clone(), Run { cancel: cancel.clone(), news });
        tokio::spawn(async move {
            let work = tokio::spawn(self.clone().follow(id.clone(), search, cancel, ring.clone()));
            if let Err(cause) =
                work.await.unwrap_or_else(|_| Err("the program met a fault of its own".to_owned()))
            {
                tracing::warn!(search = id, cause, "a search was cut short");
                self.store.cut_short(&id, &cause).ok();
            }
            self.runs.running().remove(&id);
            drop((ring, place));
        });
    }

    async fn follow(
        self: Arc<Self>,
        id: String,
        mut search: Search,
        cancel: CancellationToken,
        ring: watch::Sender<()>,
    ) -> std::result::Result<(), String> {
        let (started, fault) = (Instant::now(), OnceLock::new());
        cancel.run_until_cancelled(self.engine.add_context(&mut search)).await;
        let listener = |event: Event| {
            if fault.get().is_none()
                && let Err(error) = self.store.record(&id, started.elapsed(), &event)
            {
                fault.get_or_init(|| error.to_string());
                cancel.cancel();
            }
            ring.send_replace(());
        };
        let finished = search.run(&listener, &cancel).await;
        let (report, seconds) = (finished.report, started.elapsed().as_secs_f32());
        tracing::info!(search = id, status = ?report.status, features = finished.features.len(), calls = report.calls, seconds, "a search ended");
        fault.into_inner().map_or(Ok(()), Err)
    }
}
