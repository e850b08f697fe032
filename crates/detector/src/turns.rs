use std::sync::LazyLock;

use tokio::sync::Semaphore;

use crate::DetectorError;

/// Nets that run at once, over all searches. It bounds memory, and is first come, first served, so
/// a large search does not starve a small one.
static TURNS: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(2, usize::from)));

/// Runs a net off the async threads, once it is its turn.
pub(crate) async fn in_turn<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, DetectorError> + Send + 'static,
) -> Result<T, DetectorError> {
    let turn = TURNS.acquire().await;
    blocking(move || (work(), turn).0).await
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, DetectorError> + Send + 'static,
) -> Result<T, DetectorError> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| DetectorError::Failed(error.to_string()))?
}
