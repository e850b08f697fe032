//! The sources on offer.

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use geoloupe_core::api::{Placement, SourceInfo};

use super::Shared;
use crate::error::Result;

pub(super) async fn list(State(server): Shared) -> Result<Json<Vec<SourceInfo>>> {
    server.library.list().map(Json)
}

pub(super) async fn show(
    State(server): Shared,
    Path(id): Path<String>,
) -> Result<Json<SourceInfo>> {
    server.library.info(&id).map(Json)
}

pub(super) async fn place(
    State(server): Shared,
    Path(id): Path<String>,
    Json(placement): Json<Placement>,
) -> Result<Json<SourceInfo>> {
    server.library.uploads.place(&id, placement).await.map(Json)
}

pub(super) async fn remove(State(server): Shared, Path(id): Path<String>) -> Result<StatusCode> {
    server.library.uploads.remove(&id).await.map(|()| StatusCode::NO_CONTENT)
}
