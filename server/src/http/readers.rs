//! Turning the user's files into the GeoJSON that a search takes.

use axum::{
    Json,
    body::{Body, Bytes},
    extract::{FromRequest, Multipart, Query, Request, State},
    http::header,
    response::{IntoResponse, Response},
};
use geoloupe_core::api::{TableChoices, ZonesInfo};
use geoloupe_engine::{Error, blocking_in_place};
use geoloupe_geodata::{LayerChoice, ReadOptions, Register, bundle};
use serde::Deserialize;
use tokio_util::io::ReaderStream;

use super::{
    Shared,
    problem::{HttpError, Result},
};

/// A file as the body, or in a form with those that belong with it, such as a Shapefile's parts.
pub(super) struct Files(Bytes);

impl<S: Send + Sync> FromRequest<S> for Files {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> std::result::Result<Self, Response> {
        let kind = request.headers().get(header::CONTENT_TYPE);
        if !kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/form-data")) {
            return Bytes::from_request(request, state)
                .await
                .map(Self)
                .map_err(IntoResponse::into_response);
        }
        let mut form =
            Multipart::from_request(request, state).await.map_err(IntoResponse::into_response)?;
        let mut files = Vec::new();
        while let Some(part) = form.next_field().await.map_err(IntoResponse::into_response)? {
            let name = part.file_name().unwrap_or_default().to_owned();
            files.push((name, part.bytes().await.map_err(IntoResponse::into_response)?));
        }
        if let [(_, only)] = &files[..] {
            return Ok(Self(only.clone()));
        }
        let refused = |error| {
            HttpError::from(Error::refused(format!("the set of files {error}"))).into_response()
        };
        blocking_in_place(|| bundle(&files)).map(|archive| Self(archive.into())).map_err(refused)
    }
}

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct Layer {
    /// The layer to read, of a file that has several.
    layer: Option<String>,
}

impl From<Layer> for ReadOptions {
    fn from(Layer { layer }: Layer) -> Self {
        Self { layers: LayerChoice::new(layer), ..Self::default() }
    }
}

/// The headings of a table, to pick a register's `columns` and `id` from.
#[utoipa::path(
    post, path = "/columns",
    request_body(description = "The file", content_type = "application/octet-stream"),
    responses((status = 200, description = "None if it is no table", body = Vec<String>)),
)]
pub(super) async fn columns(Files(body): Files) -> Json<Vec<String>> {
    Json(blocking_in_place(|| Register::columns_of(&body)))
}

/// Turns any area file into a GeoJSON geometry in WGS 84.
#[utoipa::path(
    post, path = "/areas",
    params(Layer),
    request_body(description = "The file", content_type = "application/octet-stream"),
    responses((status = 200, description = "The geometry, perhaps with a `warning`", body = Object)),
)]
pub(super) async fn read_area(
    State(service): Shared,
    Query(layer): Query<Layer>,
    Files(body): Files,
) -> Result<Json<geojson::Geometry>> {
    Ok(Json(service.read_area(body, layer.into()).await?))
}

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct RegisterDetails {
    /// What to call it in reports.
    name: Option<String>,
    /// False gives only `{id, name, count, warning}`, without the records.
    features: Option<bool>,
    /// A table's columns of east and north, parted by a comma; or the one that holds both.
    columns: Option<String>,
    /// The column or field that names each record.
    id: Option<String>,
    /// The coordinate system, such as `EPSG:25832`.
    crs: Option<String>,
    /// The layer or sheet.
    layer: Option<String>,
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
    Files(body): Files,
) -> Result<Response> {
    let RegisterDetails { name, features, columns, id, crs, layer } = details;
    let info = service
        .keep_register(name.as_deref(), body, TableChoices { columns, id, crs, layer })
        .await?;
    if features == Some(false) {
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
    params(ZoneField, Layer),
    request_body(description = "The file", content_type = "application/octet-stream"),
    responses((status = 200, description = "The zones, and the file's fields", body = ZonesInfo)),
)]
pub(super) async fn read_zones(
    State(service): Shared,
    Query(ZoneField { field }): Query<ZoneField>,
    Query(layer): Query<Layer>,
    Files(body): Files,
) -> Result<Json<ZonesInfo>> {
    Ok(Json(service.read_zones(body, ReadOptions { field, ..layer.into() }).await?))
}
