//! The sources on offer.

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use geoloupe_core::api::{FileChoices, OfferRequest, Offers, Placement, SourceInfo};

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

/// Chooses an upload's bands or its layer.
#[utoipa::path(
    put, path = "/sources/{id}/choices",
    request_body = FileChoices,
    responses((status = 200, description = "The source", body = SourceInfo)),
)]
pub(super) async fn choose(
    State(service): Shared,
    Path(id): Path<String>,
    Json(choices): Json<FileChoices>,
) -> Result<Json<SourceInfo>> {
    Ok(Json(service.choose_in_upload(&id, choices).await?))
}

/// Lists the layers or scenes at an address, or the scenes of a place.
#[utoipa::path(
    post, path = "/offers",
    request_body = OfferRequest,
    responses((status = 200, description = "What was found", body = Offers)),
)]
pub(super) async fn offers(
    State(service): Shared,
    Json(request): Json<OfferRequest>,
) -> Result<Json<Offers>> {
    Ok(Json(service.offers(&request).await?))
}

/// Adds a layer or a scene to the sources.
#[utoipa::path(
    post, path = "/links",
    request_body = OfferRequest,
    responses((status = 201, description = "The source", body = SourceInfo)),
)]
pub(super) async fn link(
    State(service): Shared,
    Json(request): Json<OfferRequest>,
) -> Result<(StatusCode, Json<SourceInfo>)> {
    Ok((StatusCode::CREATED, Json(service.keep_link(request).await?)))
}
