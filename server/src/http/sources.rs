//! The sources on offer.

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use geoloupe_core::api::{Placement, SourceInfo};

use super::{Shared, problem::Result};

/// The imagery on offer.
#[utoipa::path(
    get, path = "/sources",
    responses((status = 200, description = "Those given with `--imagery` first", body = Vec<SourceInfo>)),
)]
pub(super) async fn list(State(service): Shared) -> Result<Json<Vec<SourceInfo>>> {
    Ok(Json(service.sources().await?))
}

/// One source.
#[utoipa::path(
    get, path = "/sources/{id}",
    responses((status = 200, description = "The source", body = SourceInfo)),
)]
pub(super) async fn show(
    State(service): Shared,
    Path(id): Path<String>,
) -> Result<Json<SourceInfo>> {
    Ok(Json(service.source(&id).await?))
}

/// Places an uploaded image. Its searches move with it.
#[utoipa::path(
    patch, path = "/sources/{id}",
    request_body = Placement,
    responses((status = 200, description = "The source", body = SourceInfo)),
)]
pub(super) async fn place(
    State(service): Shared,
    Path(id): Path<String>,
    Json(placement): Json<Placement>,
) -> Result<Json<SourceInfo>> {
    Ok(Json(service.place(&id, placement).await?))
}

/// Deletes an upload.
#[utoipa::path(
    delete, path = "/sources/{id}",
    responses((status = 204, description = "It is gone")),
)]
pub(super) async fn remove(State(service): Shared, Path(id): Path<String>) -> Result<StatusCode> {
    service.remove_upload(&id)?;
    Ok(StatusCode::NO_CONTENT)
}
