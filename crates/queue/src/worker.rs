//! The worker's side: taking cells, and searching them in the imagery that its operator named.

use std::{
    num::NonZeroUsize,
    sync::Arc,
    time::{Duration, Instant},
};

use async_nats::{
    Client,
    jetstream::{AckKind, Message},
};
use async_trait::async_trait;
use futures::StreamExt;
use geoloupe_engine::{Engine, Error, Result, SAMPLE, names::new_id};
use geoloupe_imagery::{FileOptions, Source};
use geoloupe_search::{CallGate, CellResult, Extent, Scope, Search};
use lru::LruCache;

use super::{
    Broker, DEADLINE, HEARTBEAT,
    wire::{self, CellJob, JobHeader, WorkerMessage},
};

/// Well under the usual limit of a message, even once it is escaped.
const PIECE_LETTERS: usize = 200_000;
/// Tries of a request, a second apart. They outlast a broker's restart.
const TRIES: u32 = 15;
const RUNS_KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(3);

/// A process that takes cells from the queue and searches them.
pub struct Worker {
    engine: Engine,
    broker: Broker,
    name: String,
    imagery: Vec<String>,
    options: FileOptions,
    /// For each search, the sources that could be its own. They keep their fingerprints.
    sources: LruCache<String, Vec<Arc<dyn Source>>>,
}

/// The coordinator of one search.
#[derive(Clone)]
struct CoordinatorLink {
    client: Client,
    subject: String,
}

impl CoordinatorLink {
    /// None if it does not answer.
    async fn ask(&self, note: &WorkerMessage, tries: u32) -> Option<bool> {
        let note = serde_json::to_vec(note).ok()?;
        for left in (0..tries).rev() {
            match self.client.request(self.subject.clone(), note.clone().into()).await {
                Ok(answer) => return Some(answer.payload == wire::YES),
                Err(_) if left > 0 => tokio::time::sleep(Duration::from_secs(1)).await,
                Err(_) => {}
            }
        }
        None
    }

    async fn deliver(&self, cell: usize, result: &CellResult) -> Option<()> {
        let letters: Vec<_> = serde_json::to_string(result).ok()?.chars().collect();
        let attempt = new_id();
        let count = letters.len().div_ceil(PIECE_LETTERS);
        for (index, text) in letters.chunks(PIECE_LETTERS).map(String::from_iter).enumerate() {
            self.ask(
                &WorkerMessage::Piece { cell, attempt: attempt.clone(), index, count, text },
                TRIES,
            )
            .await?;
        }
        Some(())
    }
}

#[async_trait]
impl CallGate for CoordinatorLink {
    async fn grant(&self) -> bool {
        self.ask(&WorkerMessage::Call, TRIES).await == Some(true)
    }
}

impl Worker {
    /// `imagery` names all that it may read, and `name` is what warnings call it.
    pub fn new(
        engine: Engine,
        broker: Broker,
        name: String,
        mut imagery: Vec<String>,
        options: FileOptions,
    ) -> Self {
        imagery.push(SAMPLE.to_owned());
        Self { engine, broker, name, imagery, options, sources: LruCache::new(RUNS_KEPT) }
    }

    /// Works until `stop`, and then hands back the cell that it holds.
    /// Searches cells until `stop` resolves.
    pub async fn run(mut self, stop: impl Future<Output = ()>) {
        let mut stop = std::pin::pin!(stop);
        loop {
            let message = tokio::select! { () = &mut stop => return, next = self.next() => next };
            let Some(message) = message else { continue };
            let client = self.broker.client.clone();
            let (answer, is_stopping) = tokio::select! {
                () = &mut stop => (AckKind::Nak(None), true),
                () = keep_alive(&client, &message) => continue,
                answer = self.take(&message) => (answer, false),
            };
            // If this is lost the job comes again, and the coordinator says that it is not needed.
            message.ack_with(answer).await.ok();
            tokio::time::timeout(HEARTBEAT, self.broker.client.flush()).await.ok();
            if is_stopping {
                return;
            }
        }
    }

    async fn next(&self) -> Option<Message> {
        let pull = async {
            let consumer = self.broker.consumer().await.ok()?;
            let batch = consumer.batch().max_messages(1).expires(HEARTBEAT);
            batch.messages().await.ok()?.next().await?.ok()
        };
        let started = Instant::now();
        let message = tokio::time::timeout(3 * HEARTBEAT, pull).await.ok().flatten();
        if message.is_none() {
            // A broker that refuses at once is not asked again at once.
            tokio::time::sleep(HEARTBEAT.saturating_sub(started.elapsed())).await;
        }
        message
    }

    async fn take(&mut self, message: &Message) -> AckKind {
        let run = message.subject.rsplit('.').next().unwrap_or_default().to_owned();
        let client = self.broker.client.clone();
        let coordinator = CoordinatorLink { client, subject: wire::notes_subject(&run) };
        let (job, search) = match self.accept(&run, &message.payload).await {
            Ok(accepted) => accepted,
            Err(error) => {
                let cause = error.to_string();
                tracing::warn!(run, cause, "a cell was declined");
                let note = WorkerMessage::Decline { worker: self.name.clone(), cause };
                return match coordinator.ask(&note, 1).await {
                    Some(_) => AckKind::Nak(Some(HEARTBEAT)),
                    None => orphaned(message),
                };
            }
        };
        let cell = job.task.number;
        let started = Instant::now();
        match coordinator.ask(&WorkerMessage::Begin { cell }, 1).await {
            None => return orphaned(message),
            Some(false) => return AckKind::Ack,
            Some(true) => tracing::info!(run, cell, "a cell began"),
        }
        let work = async {
            let result = search.search_cell(job.task, Arc::new(coordinator.clone())).await;
            coordinator.deliver(cell, &result).await
        };
        beat(&self.broker.client).await;
        let delivered = work.await;
        let seconds = started.elapsed().as_secs_f32();
        let is_delivered = delivered.is_some();
        tracing::info!(run, cell, seconds, is_delivered, "a cell ended");
        if is_delivered { AckKind::Ack } else { orphaned(message) }
    }

    /// Refuses a job that this worker would do differently from its coordinator, or not at all.
    async fn accept(&mut self, run: &str, payload: &[u8]) -> Result<(CellJob, Search)> {
        let job: CellJob = serde_json::from_slice(payload).map_err(|_| {
            Error::refused("it cannot read the job. Run one version of geoloupe everywhere")
        })?;
        let source = self.source(run, &job).await?;
        let scope = Scope { source, plot: job.task.plot.clone() };
        let search =
            self.engine.search_for(&job.header.spec, job.header.context.clone(), scope).await?;
        Ok((job, search))
    }

    async fn source(&mut self, run: &str, job: &CellJob) -> Result<Arc<dyn Source>> {
        let JobHeader { imagery: name, extent, near, .. } = &job.header;
        if !self.sources.contains(run) {
            let area = near.map_or(Extent::Whole, |bbox| Extent::Area(bbox.into()));
            let mut sources = Vec::new();
            let mut is_whole = true;
            for text in &self.imagery {
                match self.engine.readings_of(text, &self.options, &area, name).await {
                    Ok(readings) => sources.extend(readings),
                    Err(error) => {
                        tracing::warn!(%error, "imagery cannot be opened");
                        is_whole = false;
                    }
                }
            }
            sources.retain(|source| source.grid().extent() == (*extent).into());
            if is_whole || !sources.is_empty() {
                self.sources.put(run.to_owned(), sources);
            }
        }
        let sources = self.sources.get(run).cloned().unwrap_or_default();
        for source in &sources {
            if source.fingerprint(job.task.plot.window).await? == job.fingerprint {
                return Ok(source.clone());
            }
        }
        Err(Error::refused(if sources.is_empty() {
            format!("it does not have the imagery {name}. Start it with --imagery")
        } else {
            format!("its imagery differs from {name}. Give it the same files with --imagery")
        }))
    }
}

async fn beat(client: &Client) {
    client.publish(wire::BUSY_SUBJECT, "".into()).await.ok();
}

/// Extends the job's deadline, and tells coordinators that a worker is busy.
async fn keep_alive(client: &Client, message: &Message) {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        message.ack_with(AckKind::Progress).await.ok();
        beat(client).await;
    }
}

/// The coordinator is silent. It may be reconnecting, so the job is dropped only on a later try;
/// a coordinator that comes back after that sends it again.
fn orphaned(message: &Message) -> AckKind {
    let tries = message.info().map_or(0, |info| info.delivered);
    if tries > 3 { AckKind::Term } else { AckKind::Nak(Some(DEADLINE / 2)) }
}
