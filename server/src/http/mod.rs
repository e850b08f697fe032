//! The HTTP API and the page.

mod edit;
mod events;
mod export;
mod features;
mod guard;
mod images;
mod orders;
mod page;
mod problem;
mod runs;
mod searches;
mod settings;
mod sources;
mod upload;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    middleware,
    routing::{get, post, put},
};
pub use guard::Guard;
pub use page::has_page;
use runs::Runs;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::{engine::Engine, error::Result, library::Library, store::Store};

/// Of any body but an upload's. It holds a large capture, or the largest area.
const MAX_BODY_BYTES: usize = 32 << 20;

pub struct Server {
    pub engine: Engine,
    /// Cancelled when the server is to stop.
    pub closing: CancellationToken,
    store: Arc<Store>,
    library: Library,
    runs: Runs,
}

type Shared = State<Arc<Server>>;

impl Server {
    pub async fn open(engine: Engine, imagery: &[String]) -> Result<Self> {
        let store = Arc::new(Store::open(&engine.options.data_dir())?);
        let library = Library::open(&engine, store.clone(), imagery).await?;
        Ok(Self {
            engine,
            closing: CancellationToken::new(),
            store,
            library,
            runs: Runs::default(),
        })
    }

    /// Stops the searches, each with what it has found, and then the listener.
    pub async fn close(&self) {
        self.runs.stop_all().await;
        self.closing.cancel();
    }
}

pub fn router(server: Arc<Server>, guard: Guard) -> Router {
    let api = Router::new()
        .route(
            "/health",
            get(async || Json(json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") }))),
        )
        .route("/setup", get(settings::setup))
        .route("/model", put(settings::save).delete(settings::forget))
        .route("/model/test", post(settings::test))
        .route("/places", get(settings::places))
        .route("/areas", post(orders::read_area))
        .route(
            "/sources",
            get(sources::list).merge(post(upload::receive).layer(DefaultBodyLimit::disable())),
        )
        .route("/sources/{id}", get(sources::show).patch(sources::place).delete(sources::remove))
        .route("/sources/{id}/tiles/{z}/{x}/{y}", get(images::tile))
        .route("/estimates", post(searches::estimate))
        .route("/searches", get(searches::list).post(searches::create))
        .route(
            "/searches/{id}",
            get(searches::show).patch(searches::rename).delete(searches::remove),
        )
        .route("/searches/{id}/cancel", post(searches::cancel))
        .route("/searches/{id}/request", get(searches::request))
        .route("/searches/{id}/events", get(events::stream))
        .route("/searches/{id}/export", get(export::download))
        .route("/searches/{id}/report", get(export::report))
        .route("/searches/{id}/crop", get(images::crop))
        .route(
            "/searches/{id}/features",
            get(features::list).post(features::add).patch(features::edit_many),
        )
        .route(
            "/searches/{id}/features/{feature}",
            get(features::show).patch(features::edit).delete(features::remove),
        )
        .route("/searches/{id}/features/{feature}/thumbnail", get(images::thumbnail));
    Router::new()
        .nest("/api", api)
        .merge(page::routes(&server))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(guard), guard::admit))
        .layer(middleware::map_response(problem::explain))
        .with_state(server)
}
