//! Downloads.

use axum::{
    extract::{Path, Query, State},
    http::header,
    response::{IntoResponse, Response},
};
use geoloupe_core::{Filter, GeometryKind};
use geoloupe_geodata::export::Format;
use geoloupe_service::Download;
use serde::Deserialize;

use super::{Shared, problem::Result};

#[derive(Default, Deserialize, utoipa::IntoParams)]
#[serde(default)]
pub(super) struct Choice {
    format: Format,
    geometry: GeometryKind,
    partial: bool,
    /// For a report: only its one HTML file, not zipped.
    #[serde(default)]
    html: bool,
}

/// The result, without rejected features.
#[utoipa::path(
    get, path = "/searches/{id}/export",
    params(Choice, Filter),
    responses((status = 200, description = "The file", content((Object = "application/geo+json"), ("text/csv"), ("application/vnd.google-earth.kml+xml"), ("application/geopackage+sqlite3"), ("application/zip"), ("application/vnd.flatgeobuf"), ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"), ("application/vnd.openstreetmap.data+xml")))),
)]
pub(super) async fn download(
    State(service): Shared,
    Path(id): Path<String>,
    Query(choice): Query<Choice>,
    Query(filter): Query<Filter>,
) -> Result<Response> {
    let Choice { format, geometry, partial, .. } = choice;
    Ok(attachment(service.export(id, format, geometry, filter, partial).await?))
}

/// The files of `--report`, zipped.
#[utoipa::path(
    get, path = "/searches/{id}/report",
    params(Choice, Filter),
    responses((status = 200, description = "The archive", content_type = "application/zip")),
)]
pub(super) async fn report(
    State(service): Shared,
    Path(id): Path<String>,
    Query(choice): Query<Choice>,
    Query(filter): Query<Filter>,
) -> Result<Response> {
    Ok(attachment(
        service.report(&id, choice.geometry, &filter, choice.partial, choice.html).await?,
    ))
}

fn attachment(Download { name, media_type, bytes }: Download) -> Response {
    let plain = name.replace(|letter: char| !letter.is_ascii(), "_");
    let encoded: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
    let in_any_script =
        if name.is_ascii() { String::new() } else { format!("; filename*=UTF-8''{encoded}") };
    let disposition = format!("attachment; filename=\"{plain}\"{in_any_script}");
    ([(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition)], bytes)
        .into_response()
}
