//! The sources on offer.

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use geoloupe_core::api::{Placement, SourceInfo};

use super::Shared;
use crate::error::Result;

/// The imagery on offer.
#[utoipa::path(
    get, path = "/sources",
    responses((status = 200, description = "Those given with `--imagery` first", body = Vec<SourceInfo>)),
)]
pub(super) async fn list(State(server): Shared) -> Result<Json<Vec<SourceInfo>>> {
    server.library.refresh_all(&server.engine).await;
    server.library.list().map(Json)
}

/// One source.
#[utoipa::path(
    get, path = "/sources/{id}",
    responses((status = 200, description = "The source", body = SourceInfo)),
)]
pub(super) async fn show(
    State(server): Shared,
    Path(id): Path<String>,
) -> Result<Json<SourceInfo>> {
    server.library.refresh(&server.engine, &id).await?;
    server.library.info(&id).map(Json)
}

/// Places an uploaded image. Its searches move with it.
#[utoipa::path(
    patch, path = "/sources/{id}",
    request_body = Placement,
    responses((status = 200, description = "The source", body = SourceInfo)),
)]
pub(super) async fn place(
    State(server): Shared,
    Path(id): Path<String>,
    Json(placement): Json<Placement>,
) -> Result<Json<SourceInfo>> {
    server.place(&id, placement).await.map(Json)
}

/// Deletes an upload.
#[utoipa::path(
    delete, path = "/sources/{id}",
    responses((status = 204, description = "It is gone")),
)]
pub(super) async fn remove(State(server): Shared, Path(id): Path<String>) -> Result<StatusCode> {
    server.library.uploads.remove(&id).map(|()| StatusCode::NO_CONTENT)
}
