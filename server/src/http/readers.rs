//! Turning the user's files into the GeoJSON that a search takes.

use axum::{Json, body::Bytes, extract::State};
use geoloupe_imagery::{Area, Register};
use geoloupe_search::outline_geometry;
use serde_json::Value;

use super::Shared;
use crate::error::{Error, Result, blocking};

/// Turns any area file into a GeoJSON geometry in WGS 84.
#[utoipa::path(
    post, path = "/areas",
    request_body(description = "The file", content_type = "application/octet-stream"),
    responses((status = 200, description = "The geometry, perhaps with a `warning`", body = Object)),
)]
pub(super) async fn read_area(
    State(server): Shared,
    body: Bytes,
) -> Result<Json<geojson::Geometry>> {
    let _turn = server.chores.acquire().await;
    let area = blocking(move || {
        Area::read(&body).map_err(|error| Error::refused(format!("the area file {error}")))
    })
    .await?;
    let warning =
        area.warning().map(|text| [("warning".to_owned(), text.into())].into_iter().collect());
    Ok(Json(geojson::Geometry {
        foreign_members: warning,
        ..outline_geometry(area.shape().clone())
    }))
}

/// Turns a register's file into GeoJSON, for `known`.
#[utoipa::path(
    post, path = "/registers",
    request_body(description = "The file", content_type = "application/octet-stream"),
    responses((status = 200, description = "A FeatureCollection, perhaps with a `warning`", body = Object)),
)]
pub(super) async fn read_register(State(server): Shared, body: Bytes) -> Result<Json<Value>> {
    let _turn = server.chores.acquire().await;
    let read = move || {
        Register::read(&body).map_err(|error| Error::refused(format!("the register {error}")))
    };
    let register = blocking(read).await?;
    let mut collection = register.to_geojson();
    if let Some(warning) = register.warning {
        collection["warning"] = warning.into();
    }
    Ok(Json(collection))
}
