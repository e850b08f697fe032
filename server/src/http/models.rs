//! The nets that are downloaded.

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use geoloupe_core::api::ModelInfo;

use super::{Shared, problem::Result};

/// The downloadable nets, with the progress of any download.
#[utoipa::path(
    get, path = "/models",
    responses((status = 200, description = "The nets", body = Vec<ModelInfo>)),
)]
pub(super) async fn list(State(service): Shared) -> Json<Vec<ModelInfo>> {
    Json(service.models())
}

/// Starts to download a net onto the server.
#[utoipa::path(
    post, path = "/models/{name}/download",
    responses((status = 202, description = "The net", body = ModelInfo)),
)]
pub(super) async fn download(
    State(service): Shared,
    Path(name): Path<String>,
) -> Result<(StatusCode, Json<ModelInfo>)> {
    Ok((StatusCode::ACCEPTED, Json(service.download_model(&name)?)))
}
