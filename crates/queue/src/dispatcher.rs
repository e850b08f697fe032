//! Where workers' notes arrive, and the cells that are handed out are watched over.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use async_nats::Subscriber;
use futures::StreamExt;
use geoloupe_engine::{Error, Result, names::new_id};
use geoloupe_search::{CallGate, CellResult, WorkerEvent};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    Broker, DEADLINE, HEARTBEAT,
    wire::{self, WorkerMessage},
};

/// A cell that has been begun this often is taken to be what stops its workers.
const MOST_ATTEMPTS: u32 = 5;
/// How long the queue may be still before anything is made of it.
const PATIENCE: Duration = Duration::from_secs(6);

pub(super) struct Dispatcher {
    broker: Broker,
    run: String,
    pub(super) gate: OnceLock<Arc<dyn CallGate>>,
    news: mpsc::UnboundedSender<WorkerEvent>,
    state: Mutex<State>,
}

struct State {
    open: HashMap<usize, Open>,
    /// When any worker was last at work, for any search.
    last_busy: Instant,
    has_begun: bool,
    /// The latest reason that a worker gave, unless one has begun a cell since.
    declined: Option<String>,
    /// Set once it is clear that no worker will do it.
    refusal: Option<String>,
}

/// A cell that is handed out.
struct Open {
    job: Vec<u8>,
    attempts: u32,
    /// By attempt, then by index.
    pieces: HashMap<String, BTreeMap<usize, String>>,
    result: oneshot::Sender<CellResult>,
}

impl Dispatcher {
    /// It listens until the guard is dropped.
    pub(super) async fn open(
        broker: Broker,
        news: mpsc::UnboundedSender<WorkerEvent>,
    ) -> Result<(Arc<Self>, DropGuard)> {
        let run = new_id();
        let subscribe = async |subject: String| {
            let subscribed = broker.client.subscribe(subject).await;
            subscribed
                .map_err(|error| Error::Upstream(format!("cannot listen for workers: {error}")))
        };
        let notes = subscribe(wire::notes_subject(&run)).await?;
        let busy = subscribe(wire::BUSY_SUBJECT.to_owned()).await?;
        let state = State {
            open: HashMap::new(),
            last_busy: Instant::now(),
            has_begun: false,
            declined: None,
            refusal: None,
        };
        let dispatcher =
            Arc::new(Self { broker, run, gate: OnceLock::new(), news, state: state.into() });
        let stop = CancellationToken::new();
        tokio::spawn(
            stop.clone().run_until_cancelled_owned(dispatcher.clone().attend(notes, busy)),
        );
        Ok((dispatcher, stop.drop_guard()))
    }

    /// Queues a job, and waits for its result.
    pub(super) async fn hand_out(&self, cell: usize, job: Vec<u8>) -> Result<CellResult> {
        if job.len() > self.broker.client.server_info().max_payload {
            return Err(Error::refused(
                "its boundary is too detailed for a NATS message. Simplify the area",
            ));
        }
        let (result, ended) = oneshot::channel();
        {
            let mut state = self.state.lock();
            if let Some(refusal) = &state.refusal {
                return Err(Error::refused(refusal));
            }
            state.open.insert(
                cell,
                Open { job: job.clone(), attempts: 0, pieces: HashMap::new(), result },
            );
        }
        self.publish(job).await;
        ended
            .await
            .map_err(|_| Error::refused(self.state.lock().refusal.clone().unwrap_or_default()))
    }

    /// Takes back the cells that are still in the queue.
    pub(super) async fn clear(&self) {
        let purge = async {
            let stream = self.broker.stream().await.ok()?;
            stream.purge().filter(wire::jobs_subject(&self.run)).await.ok()
        };
        tokio::time::timeout(HEARTBEAT, purge).await.ok();
    }

    async fn attend(self: Arc<Self>, mut notes: Subscriber, mut busy: Subscriber) {
        let answering = async {
            while let Some(message) = notes.next().await {
                let Ok(note) = serde_json::from_slice(&message.payload) else { continue };
                let answer = if self.answer(note).await { wire::YES } else { wire::NO };
                if let Some(reply) = message.reply {
                    self.broker.client.publish(reply, answer.into()).await.ok();
                }
            }
        };
        let hearing = async {
            while busy.next().await.is_some() {
                self.state.lock().last_busy = Instant::now();
            }
        };
        let watching = async {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
                self.watch().await;
            }
        };
        tokio::join!(answering, hearing, watching);
    }

    async fn answer(&self, note: WorkerMessage) -> bool {
        match note {
            WorkerMessage::Begin { cell } => self.begin(cell),
            WorkerMessage::Call => match self.gate.get() {
                Some(gate) => gate.grant().await,
                None => false,
            },
            WorkerMessage::Decline { worker, cause } => {
                self.warn(format!("The worker {worker} cannot help: {cause}."));
                self.state.lock().declined = Some(cause);
                true
            }
            WorkerMessage::Piece { cell, attempt, index, count, text } => {
                let mut state = self.state.lock();
                let Some(open) = state.open.get_mut(&cell) else { return false };
                let pieces = open.pieces.entry(attempt).or_default();
                pieces.insert(index, text);
                if pieces.len() == count {
                    let text: String = pieces.values().map(String::as_str).collect();
                    let unreadable =
                        |error| CellResult::failed(format!("its result is unreadable: {error}"));
                    state.close(cell, serde_json::from_str(&text).unwrap_or_else(unreadable));
                }
                true
            }
        }
    }

    fn begin(&self, cell: usize) -> bool {
        let mut state = self.state.lock();
        (state.last_busy, state.has_begun, state.declined) = (Instant::now(), true, None);
        let Some(open) = state.open.get_mut(&cell) else { return false };
        open.attempts += 1;
        if open.attempts > MOST_ATTEMPTS {
            let cause = format!("{MOST_ATTEMPTS} workers stopped while searching it");
            state.close(cell, CellResult::failed(cause));
            return false;
        }
        self.news.send(WorkerEvent::Started(cell)).is_ok()
    }

    /// When no worker is busy: gives up if those that there are have declined, and else makes sure
    /// that the queue still holds the open cells.
    async fn watch(&self) {
        {
            let mut state = self.state.lock();
            // A dead worker's cell is worth waiting for.
            let patience = if state.has_begun { PATIENCE + DEADLINE } else { PATIENCE };
            if state.last_busy.elapsed() < patience || state.open.is_empty() {
                return;
            }
            if let Some(cause) = state.declined.take() {
                state.refusal = Some(format!("no worker can search it: {cause}"));
                return state.open.clear();
            }
        }
        self.warn(
            "No worker is taking cells. Start one with `geoloupe worker --nats URL`.".to_owned(),
        );
        if self.is_queue_empty().await == Some(true) {
            let jobs: Vec<_> =
                self.state.lock().open.values().map(|open| open.job.clone()).collect();
            for job in jobs {
                self.publish(job).await;
            }
        }
    }

    async fn is_queue_empty(&self) -> Option<bool> {
        let stream = self.broker.stream().await.ok()?;
        let mut subjects = stream.info_with_subjects(wire::jobs_subject(&self.run)).await.ok()?;
        Some(subjects.next().await.is_none())
    }

    /// A job that does not arrive is sent again by [`Self::watch`].
    async fn publish(&self, job: Vec<u8>) {
        let sent = self.broker.jetstream.publish(wire::jobs_subject(&self.run), job.into()).await;
        if let Err(error) = async { sent?.await }.await {
            tracing::debug!(%error, "a cell did not reach the queue");
        }
    }

    fn warn(&self, text: String) {
        self.news.send(WorkerEvent::Warning(text)).ok();
    }
}

impl State {
    fn close(&mut self, cell: usize, result: CellResult) {
        if let Some(open) = self.open.remove(&cell) {
            open.result.send(result).ok();
        }
    }
}
