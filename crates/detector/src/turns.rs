use std::sync::LazyLock;

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::DetectorError;

/// Nets that run at once, over all searches. It bounds memory, and is first come, first served.
static TURNS: LazyLock<Semaphore> = LazyLock::new(one_a_core);
static BULK: LazyLock<Semaphore> = LazyLock::new(one_a_core);

fn one_a_core() -> Semaphore {
    Semaphore::new(std::thread::available_parallelism().map_or(2, usize::from))
}

/// Large searches wait here first, so that a small one never finds a queue of their windows.
pub(crate) async fn give_way(is_bulk: bool) -> Option<SemaphorePermit<'static>> {
    if is_bulk { BULK.acquire().await.ok() } else { None }
}

/// Runs a net off the async threads, once it is its turn.
pub(crate) async fn in_turn<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, DetectorError> + Send + 'static,
) -> Result<T, DetectorError> {
    let turn = TURNS.acquire().await;
    blocking(move || {
        // The work keeps its turn even if the caller stops waiting for it.
        let _turn = turn;
        work()
    })
    .await
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, DetectorError> + Send + 'static,
) -> Result<T, DetectorError> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| DetectorError::Failed(error.to_string()))?
}
