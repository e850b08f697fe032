//! Stored searches: starting, resuming, reviewing and exporting them, and the imagery on offer.
//!
//! A front end parses its input, calls one method of [`Service`], and formats the answer. Several
//! services may share one data folder.

mod assumptions;
mod checks;
mod downloads;
mod edit;
mod events;
mod examples;
mod follow_up;
mod marked;
mod models;
mod orders;
mod outlining;
mod pictures;
mod placing;
mod ranking;
mod registers;
mod registry;
mod repair;
mod resume;
mod review;
mod runs;
mod searches;
mod setup;
mod sources;
mod store;
mod stored;

use std::sync::Arc;

pub use downloads::Download;
use geoloupe_engine::{Engine, Result};
use geoloupe_imagery::FileOptions;
pub use pictures::{Picture, ThumbnailOptions};
use registers::Registers;
use registry::SourceRegistry;
pub use runs::Limits;
use runs::Runs;
use store::Store;
pub use store::StoredEvent;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

const SLOW_REQUESTS_AT_ONCE: usize = 4;

/// An engine with a history.
pub struct Service {
    /// The engine that runs its searches.
    pub engine: Engine,
    /// Cancelled once the service has closed.
    pub closing: CancellationToken,
    store: Arc<Store>,
    registry: SourceRegistry,
    registers: Registers,
    runs: Runs,
    /// Turns at the slow requests that are not searches.
    slow_requests: Semaphore,
    studies: examples::Studies,
    fetches: models::Fetches,
}

impl Service {
    /// Opens the engine's data folder, and offers `imagery` beside the uploads and the catalogue.
    pub async fn open(
        engine: Engine,
        imagery: &[String],
        options: FileOptions,
        limits: Limits,
    ) -> Result<Arc<Self>> {
        let store = Arc::new(Store::open(&engine.config.data_dir)?);
        let registry = SourceRegistry::open(&engine, store.clone(), imagery, options).await?;
        let registers =
            Registers::open(engine.config.data_dir.join("registers"), &store.registers_in_use()?);
        let service = Self {
            registers,
            engine,
            closing: CancellationToken::new(),
            store,
            registry,
            runs: Runs::new(limits),
            slow_requests: Semaphore::new(SLOW_REQUESTS_AT_ONCE),
            studies: examples::Studies::default(),
            fetches: models::Fetches::default(),
        };
        service.repair().await?;
        Ok(Arc::new(service))
    }

    /// Stops the searches, each with what it has found, and then cancels [`Self::closing`].
    pub async fn close(&self) {
        self.runs.stop_all().await;
        self.closing.cancel();
    }
}
