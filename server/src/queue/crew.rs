//! The coordinator's side: handing out cells, and taking their results.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::{Duration, Instant},
};

use async_nats::Subscriber;
use async_trait::async_trait;
use futures::StreamExt;
use geoloupe_core::Bbox;
use geoloupe_imagery::Source;
use geoloupe_search::{CellResult, Crew, News, Search, Task, Teller};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    Broker, DEADLINE, HEARTBEAT,
    wire::{self, CellJob, Charter, Note},
};
use crate::{
    engine::Spec,
    error::{Error, Result},
    files::new_id,
};

/// Cells of one search in the queue. Searches take turns by this many, and it bounds its workers.
const AT_ONCE: usize = 128;
/// A cell that has been begun this often is taken to be what stops its workers.
const MOST_ATTEMPTS: u32 = 5;
/// How long the queue may be still before anything is made of it.
const PATIENCE: Duration = Duration::from_secs(6);

pub struct NatsCrew {
    desk: Arc<Desk>,
    source: Arc<dyn Source>,
    charter: Charter,
    news: tokio::sync::Mutex<mpsc::UnboundedReceiver<News>>,
    _listening: DropGuard,
}

/// Where workers' notes arrive.
struct Desk {
    broker: Broker,
    run: String,
    teller: OnceLock<Arc<dyn Teller>>,
    news: mpsc::UnboundedSender<News>,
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

impl NatsCrew {
    pub async fn hire(
        broker: Broker,
        spec: Spec,
        search: &Search,
        near: Option<Bbox>,
    ) -> Result<Self> {
        let (run, source) = (new_id(), search.scope.source.clone());
        let subscribe = async |subject: String| {
            let subscribed = broker.client.subscribe(subject).await;
            subscribed
                .map_err(|error| Error::Upstream(format!("cannot listen for workers: {error}")))
        };
        let notes = subscribe(wire::notes_subject(&run)).await?;
        let busy = subscribe(wire::BUSY_SUBJECT.to_owned()).await?;
        let (sender, news) = mpsc::unbounded_channel();
        let state = State {
            open: HashMap::new(),
            last_busy: Instant::now(),
            has_begun: false,
            declined: None,
            refusal: None,
        };
        let desk = Arc::new(Desk {
            broker,
            run,
            teller: OnceLock::new(),
            news: sender,
            state: state.into(),
        });
        let stop = CancellationToken::new();
        tokio::spawn(stop.clone().run_until_cancelled_owned(desk.clone().attend(notes, busy)));
        let name = Path::new(&source.about().name).file_name().unwrap_or_default();
        let charter = Charter {
            spec,
            context: search.context.clone(),
            imagery: name.to_string_lossy().into_owned(),
            extent: source.grid().extent().to_array(),
            near,
        };
        Ok(Self { desk, source, charter, news: news.into(), _listening: stop.drop_guard() })
    }

    /// Takes back the cells that are still in the queue.
    pub async fn dismiss(&self) {
        let purge = async {
            let stream = self.desk.broker.stream().await.ok()?;
            stream.purge().filter(wire::jobs_subject(&self.desk.run)).await.ok()
        };
        tokio::time::timeout(HEARTBEAT, purge).await.ok();
    }

    async fn hand_out(&self, task: Task) -> Result<CellResult> {
        let (number, fingerprint) = (task.number, self.source.fingerprint(task.plot.window).await?);
        let job =
            serde_json::to_vec(&CellJob { charter: self.charter.clone(), task, fingerprint })?;
        if job.len() > self.desk.broker.client.server_info().max_payload {
            return Err(Error::refused(
                "its boundary is too detailed for a NATS message. Simplify the area",
            ));
        }
        let (result, ended) = oneshot::channel();
        {
            let mut state = self.desk.state();
            if let Some(refusal) = &state.refusal {
                return Err(Error::refused(refusal));
            }
            let open = Open { job: job.clone(), attempts: 0, pieces: HashMap::new(), result };
            state.open.insert(number, open);
        }
        self.desk.publish(job).await;
        ended
            .await
            .map_err(|_| Error::refused(self.desk.state().refusal.clone().unwrap_or_default()))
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

    async fn news(&self) -> News {
        match self.news.lock().await.recv().await {
            Some(news) => news,
            None => std::future::pending().await,
        }
    }
}

impl Desk {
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
                self.state().last_busy = Instant::now();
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

    async fn answer(&self, note: Note) -> bool {
        match note {
            Note::Begin { cell } => self.begin(cell),
            Note::Call => match self.teller.get() {
                Some(teller) => teller.grant().await,
                None => false,
            },
            Note::Decline { worker, cause } => {
                self.warn(format!("The worker {worker} cannot help: {cause}."));
                self.state().declined = Some(cause);
                true
            }
            Note::Piece { cell, attempt, index, count, text } => {
                let mut state = self.state();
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
        let mut state = self.state();
        (state.last_busy, state.has_begun, state.declined) = (Instant::now(), true, None);
        let Some(open) = state.open.get_mut(&cell) else { return false };
        open.attempts += 1;
        if open.attempts > MOST_ATTEMPTS {
            let cause = format!("{MOST_ATTEMPTS} workers stopped while searching it");
            state.close(cell, CellResult::failed(cause));
            return false;
        }
        self.news.send(News::Started(cell)).is_ok()
    }

    /// When no worker is busy: gives up if those that there are have declined, and else makes sure
    /// that the queue still holds the open cells.
    async fn watch(&self) {
        {
            let mut state = self.state();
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
            let jobs: Vec<_> = self.state().open.values().map(|open| open.job.clone()).collect();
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
        self.news.send(News::Warning(text)).ok();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn close(&mut self, cell: usize, result: CellResult) {
        if let Some(open) = self.open.remove(&cell) {
            open.result.send(result).ok();
        }
    }
}
