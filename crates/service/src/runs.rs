//! The searches that this process is running.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, LazyLock, OnceLock},
    time::{Duration, Instant},
};

use geoloupe_core::{Event, Review, Status};
use geoloupe_engine::{CheckpointKey, Error, Job, References, Result, blocking_in_place};
use parking_lot::Mutex;
use tokio::{
    runtime::{Handle, Runtime},
    sync::{OwnedSemaphorePermit, Semaphore, watch},
};
use tokio_util::sync::CancellationToken;

use crate::{Service, follow_up::Rejections};

/// How often a search that another process runs is checked on.
const POLL: Duration = Duration::from_millis(500);

/// Searches and their listeners have threads of their own, since they wait on the store and on the
/// cores. Other requests are answered however busy those are.
pub(crate) fn search_threads() -> Handle {
    static RUNTIME: LazyLock<Option<Runtime>> = LazyLock::new(|| Runtime::new().ok());
    RUNTIME.as_ref().map_or_else(Handle::current, |runtime| runtime.handle().clone())
}

/// How many searches a service takes at once.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Searches that run at a time.
    pub max_running: u16,
    /// Searches that may wait for their turn. More are refused.
    pub max_queued: u16,
}

pub(crate) struct Runs {
    limits: Limits,
    running: Mutex<HashMap<String, Run>>,
    /// One for each search that runs or waits.
    places: Arc<Semaphore>,
    turns: Semaphore,
}

#[derive(Clone)]
struct Run {
    cancel: CancellationToken,
    /// Changes with each event, and closes at the end.
    news: watch::Receiver<()>,
}

impl Runs {
    pub(crate) fn new(limits: Limits) -> Self {
        let [running, queued] = [limits.max_running, limits.max_queued].map(usize::from);
        let places = Arc::new(Semaphore::new(running + queued));
        Self { limits, running: Mutex::default(), places, turns: Semaphore::new(running) }
    }

    /// Room for one more search.
    pub(crate) fn admit(&self) -> Result<OwnedSemaphorePermit> {
        let Limits { max_running, max_queued } = self.limits;
        let full = |_| {
            Error::Busy(if self.is_closing() {
                "the server is stopping".to_owned()
            } else {
                format!(
                    "the limit of {max_running} running and {max_queued} queued searches is reached. Wait for one to end, or cancel one"
                )
            })
        };
        self.places.clone().try_acquire_owned().map_err(full)
    }

    /// Cancels a search, and waits until its last event is stored.
    pub(crate) async fn stop(&self, id: &str) {
        let Some(mut run) = self.running.lock().get(id).cloned() else { return };
        run.cancel.cancel();
        while run.news.changed().await.is_ok() {}
    }

    pub(crate) async fn stop_all(&self) {
        self.places.close();
        let ids: Vec<_> = self.running.lock().keys().cloned().collect();
        futures::future::join_all(ids.iter().map(|id| self.stop(id))).await;
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.places.is_closed()
    }
}

/// Wakes a listener when a search may have more events.
pub(crate) struct EventWaiter(Option<watch::Receiver<()>>);

impl EventWaiter {
    pub(crate) async fn wait(&mut self, service: &Arc<Service>) -> Result<()> {
        if service.closing.is_cancelled() {
            return Err(Error::Busy("the server is stopping".to_owned()));
        }
        let Some(news) = &mut self.0 else {
            tokio::time::sleep(POLL).await;
            // In a task of its own, so that a listener who leaves does not drop a claimed search.
            let service = service.clone();
            let adopting = tokio::spawn(async move { service.adopt_abandoned().await });
            return adopting.await.map_err(Error::failed_to("take over a search"))?;
        };
        // A person's edit is stored without a notification.
        if let Ok(Err(_ended)) = tokio::time::timeout(POLL, news.changed()).await {
            self.0 = None;
        }
        Ok(())
    }
}

impl Service {
    pub(crate) fn waiter(&self, id: &str) -> EventWaiter {
        EventWaiter(self.runs.running.lock().get(id).map(|run| run.news.clone()))
    }

    /// Runs a search that is already in the store, whether or not anyone listens. One that was
    /// admitted before a restart needs no place.
    pub(crate) fn launch(
        self: Arc<Self>,
        id: String,
        job: Job,
        place: Option<OwnedSemaphorePermit>,
    ) {
        let (notifier, news) = watch::channel(());
        let cancel = CancellationToken::new();
        self.runs.running.lock().insert(id.clone(), Run { cancel: cancel.clone(), news });
        search_threads().spawn(async move {
            let work = tokio::spawn(self.clone().follow(id.clone(), job, cancel, notifier.clone()));
            let own_fault = |_| Err(Error::Failed("the program met a fault of its own".to_owned()));
            if let Err(cause) =
                work.await.unwrap_or_else(own_fault).map_err(|error| error.to_string())
            {
                tracing::warn!(search = id, cause, "a search was cut short");
                // A full disk has no room for this either, until someone makes some.
                while self
                    .store
                    .cut_short(&id, &cause)
                    .is_err_and(|error| matches!(error, Error::Failed(_)))
                    && !self.runs.is_closing()
                {
                    tokio::time::sleep(4 * POLL).await;
                }
            }
            self.runs.running.lock().remove(&id);
            drop((notifier, place));
        });
    }

    async fn follow(
        self: Arc<Self>,
        id: String,
        mut job: Job,
        cancel: CancellationToken,
        notifier: watch::Sender<()>,
    ) -> Result<()> {
        if self.runs.turns.available_permits() == 0 {
            self.store.record(&id, Duration::ZERO, &Event::Queued {})?;
            notifier.send_replace(());
        }
        let _turn = cancel.run_until_cancelled(self.runs.turns.acquire()).await;
        if job.is_provisional {
            let prepared = cancel.run_until_cancelled(self.engine.prepare(job.order.clone())).await;
            job = prepared.transpose()?.unwrap_or(job);
        }
        let job = Arc::new(job);
        let rejections = blocking_in_place(|| self.earlier_rejections(&id))?;
        let started = Instant::now();
        let fault = OnceLock::new();
        let estimate = &job.plan.estimate;
        tracing::info!(
            search = id,
            analyst = estimate.analyst,
            km2 = estimate.area_km2,
            cells = estimate.cells,
            "a search began"
        );
        let listener = |event: Event| {
            if fault.get().is_none()
                && !matches!(event, Event::Done(_))
                && let Err(error) = self.note(&id, started.elapsed(), event, &rejections)
            {
                fault.get_or_init(|| error.to_string());
                cancel.cancel();
            }
            notifier.send_replace(());
        };
        let ended = self
            .engine
            .run(&job, Some(&CheckpointKey::ForSearch(id.clone())), &listener, &cancel)
            .await?;
        if let Some(cause) = fault.into_inner() {
            return Err(Error::Failed(cause));
        }
        let report = &ended.finished.report;
        let features = &ended.finished.features;
        if job.plan.has_cells() {
            // It stays running in the store, so that the next server goes on with it.
            if self.runs.is_closing() && report.status == Status::Cancelled {
                return Ok(());
            }
            if report.status != Status::Cancelled {
                let all = features.iter().chain(&ended.set_aside);
                let ids: HashSet<_> = all.map(|feature| feature.id.as_str()).collect();
                self.store.drop_leftovers(&id, &ids)?;
            }
        }
        if job.search.analyst.learner().is_some() {
            self.studies.jobs().put(id.clone(), job.clone());
        }
        let mut report = report.clone();
        report.warnings.extend(rejections.warning());
        if let Some(parent) =
            self.store.request_without_area(&id)?.parent.filter(|_| job.takes_over_finds())
        {
            self.store.take_over_edits(&parent, &id)?;
        }
        self.store.keep_aside(&id, &ended.finished.unsure)?;
        self.store.finish(&id, started.elapsed(), &report, &job.references)?;
        ended.stored.settle();
        let seconds = started.elapsed().as_secs_f32();
        tracing::info!(search = id, status = ?report.status, features = features.len(), calls = report.calls, seconds, "a search ended");
        Ok(())
    }

    /// Stores an event. A find that was rejected in the search before is rejected at once.
    fn note(&self, id: &str, at: Duration, event: Event, rejections: &Rejections) -> Result<()> {
        self.store.record(id, at, &event)?;
        let Event::Feature(find) = event else { return Ok(()) };
        if find.properties.review != Review::Pending || !rejections.apply_to(&find) {
            return Ok(());
        }
        self.store
            .revise(id, &References::default(), |revision| revision.reject_if_pending(&find.id))
    }
}
