//! The HTTP API and the page. A handler parses, calls the service, and formats its answer.

mod body;
mod checks;
mod events;
mod examples;
mod export;
mod features;
mod guard;
mod images;
mod models;
mod openapi;
mod page;
mod problem;
mod readers;
mod searches;
mod settings;
mod sources;
mod upload;

use std::sync::Arc;

use axum::{
    Router,
    extract::{DefaultBodyLimit, State},
    middleware,
};
use geoloupe_service::Service;
pub use guard::Guard;
pub use page::has_page;

/// Of any body but an upload's. It holds a large capture, or the largest area.
const MAX_BODY_BYTES: usize = 32 << 20;

type Shared = State<Arc<Service>>;

pub fn router(service: Arc<Service>, guard: Guard) -> Router {
    openapi::routes()
        .merge(page::routes(&service))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(guard), guard::admit))
        .layer(middleware::map_response(problem::explain))
        .with_state(service)
}
