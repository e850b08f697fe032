//! Turning the user's files into the GeoJSON that a search takes.

use axum::{
    Json,
    body::{Body, Bytes},
    extract::{Query, State},
    http::header,
    response::{IntoResponse, Response},
};
use geoloupe_core::api::ZonesInfo;
use serde::Deserialize;
use tokio_util::io::ReaderStream;

use super::{Shared, problem::Result};

/// Turns any area file into a GeoJSON geometry in WGS 84.
#[utoipa::path(
    post, path = "/areas",
    request_body(description = "The file", content_type = "application/octet-stream"),
    responses((status = 200, description = "The geometry, perhaps with a `warning`", body = Object)),
)]
pub(super) async fn read_area(
    State(service): Shared,
    body: Bytes,
) -> Result<Json<geojson::Geometry>> {
    Ok(Json(service.read_area(body).await?))
}

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct RegisterDetails {
    /// What to call it in reports.
    name: Option<String>,
    /// False gives only `{id, name, count, warning}`, without the records.
    features: Option<bool>,
}

/// Keeps a register's file, for `register`, and turns it into GeoJSON, for `known`.
#[utoipa::path(
    post, path = "/registers",
    params(RegisterDetails),
    request_body(description = "The file", content_type = "application/octet-stream"),
    responses((status = 200, description = "A FeatureCollection with the register's `id`, `name` and `count`, and perhaps a `warning`", body = Object)),
)]
pub(super) async fn read_register(
    State(service): Shared,
    Query(details): Query<RegisterDetails>,
    body: Bytes,
) -> Result<Response> {
    let info = service.keep_register(details.name.as_deref(), body).await?;
    if details.features == Some(false) {
        return Ok(Json(info).into_response());
    }
    let file = tokio::fs::File::from_std(service.register_as_geojson(&info).await?);
    let body = Body::from_stream(ReaderStream::with_capacity(file, 1 << 18));
    Ok(([(header::CONTENT_TYPE, "application/json")], body).into_response())
}

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct ZoneField {
    /// The field that holds the names. Without it, a likely one is taken.
    field: Option<String>,
}

/// Turns any area file into named polygons in WGS 84, for `zones`.
#[utoipa::path(
    post, path = "/zones",
    params(ZoneField),
    request_body(description = "The file", content_type = "application/octet-stream"),
    responses((status = 200, description = "The zones, and the file's fields", body = ZonesInfo)),
)]
pub(super) async fn read_zones(
    State(service): Shared,
    Query(ZoneField { field }): Query<ZoneField>,
    body: Bytes,
) -> Result<Json<ZonesInfo>> {
    Ok(Json(service.read_zones(body, field).await?))
}
