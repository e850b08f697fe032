//! The HTTP API and the page.

mod body;
mod edit;
mod events;
mod examples;
mod export;
mod features;
mod follow_up;
mod guard;
mod images;
mod openapi;
mod orders;
mod page;
mod placing;
mod problem;
mod readers;
mod repair;
mod resume;
mod runs;
mod searches;
mod settings;
mod sources;
mod stored;
mod upload;

use std::sync::Arc;

use axum::{
    Router,
    extract::{DefaultBodyLimit, State},
    middleware,
};
pub use guard::Guard;
pub use page::has_page;
pub use runs::Limits;
use runs::Runs;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::{engine::Engine, error::Result, library::Library, registers::Registers, store::Store};

/// Of any body but an upload's. It holds a large capture, or the largest area.
const MAX_BODY_BYTES: usize = 32 << 20;
const CHORES_AT_ONCE: usize = 4;

pub struct Server {
    pub engine: Engine,
    /// Cancelled when the server is to stop.
    pub closing: CancellationToken,
    store: Arc<Store>,
    library: Library,
    registers: Registers,
    runs: Runs,
    /// Turns at the slow requests that are not searches.
    chores: Semaphore,
    studies: examples::Studies,
}

type Shared = State<Arc<Server>>;

impl Server {
    pub async fn open(engine: Engine, imagery: &[String], limits: Limits) -> Result<Self> {
        let store = Arc::new(Store::open(&engine.options.data_dir())?);
        let library = Library::open(&engine, store.clone(), imagery).await?;
        let registers = Registers::open(
            engine.options.data_dir().join("registers"),
            &store.registers_in_use()?,
        );
        let server = Self {
            registers,
            engine,
            closing: CancellationToken::new(),
            store,
            library,
            runs: Runs::new(limits),
            chores: Semaphore::new(CHORES_AT_ONCE),
            studies: examples::Studies::default(),
        };
        server.repair().await?;
        Ok(server)
    }

    /// Stops the searches, each with what it has found, and then the listener.
    pub async fn close(&self) {
        self.runs.stop_all().await;
        self.closing.cancel();
    }
}

pub fn router(server: Arc<Server>, guard: Guard) -> Router {
    openapi::routes()
        .merge(page::routes(&server))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(guard), guard::admit))
        .layer(middleware::map_response(problem::explain))
        .with_state(server)
}
