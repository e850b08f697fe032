use std::{
    io,
    sync::{Arc, LazyLock},
};

use rten::ThreadPool;
use tokio::{
    runtime::{Builder, Runtime},
    sync::{Semaphore, SemaphorePermit},
};

use crate::DetectorError;

/// On a smaller input, threads spend much of their time waiting for each other.
const LEAST_PIXELS_TO_SHARE: usize = 320_000;

/// Nets that run at once, over all searches. It bounds memory, and is first come, first served.
static TURNS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores()));
static BULK: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores()));
/// An allocator keeps what a thread has freed for that thread, so nets stay on a few of their own.
static THREADS: LazyLock<io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_current_thread().max_blocking_threads(cores()).build());

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(2, usize::from)
}

/// One thread for the caller's net, unless the input is large and a core has no net to run.
pub(crate) fn single_thread(pixels: usize) -> Option<Arc<ThreadPool>> {
    thread_local!(static SINGLE: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1)));
    let is_worth_sharing = pixels >= LEAST_PIXELS_TO_SHARE && TURNS.available_permits() > 0;
    (!is_worth_sharing).then(|| SINGLE.with(Arc::clone))
}

/// Large searches wait here first, so that a small one never finds a queue of their windows.
pub(crate) async fn give_way(is_bulk: bool) -> Option<SemaphorePermit<'static>> {
    if is_bulk { BULK.acquire().await.ok() } else { None }
}

/// Runs a net off the async threads, once it is its turn.
pub(crate) async fn in_turn<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, DetectorError> + Send + 'static,
) -> Result<T, DetectorError> {
    let threads = THREADS.as_ref().map_err(failed)?;
    let turn = TURNS.acquire().await;
    let running = threads.spawn_blocking(move || {
        // The work keeps its turn even if the caller stops waiting for it.
        let _turn = turn;
        work()
    });
    running.await.map_err(failed)?
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, DetectorError> + Send + 'static,
) -> Result<T, DetectorError> {
    tokio::task::spawn_blocking(work).await.map_err(failed)?
}

fn failed(cause: impl std::fmt::Display) -> DetectorError {
    DetectorError::Failed(cause.to_string())
}
