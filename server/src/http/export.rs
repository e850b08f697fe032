//! Downloads.

use std::io::{Cursor, Write};

use axum::{
    extract::{Path, Query, State},
    http::header,
    response::{IntoResponse, Response},
};
use geoloupe_core::{Event, Filter, GeometryKind, Status, counted};
use serde::Deserialize;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{Server, Shared};
use crate::{
    error::{Error, Result, blocking},
    export::{Export, Format, Timeline, report},
    names::slug,
};

#[derive(Default, Deserialize, utoipa::IntoParams)]
#[serde(default)]
pub(super) struct Choice {
    format: Format,
    geometry: GeometryKind,
    partial: bool,
}

/// The result, without rejected features.
#[utoipa::path(
    get, path = "/searches/{id}/export",
    params(Choice, Filter),
    responses((status = 200, description = "The file", content((Object = "application/geo+json"), ("text/csv"), ("application/vnd.google-earth.kml+xml"), ("application/geopackage+sqlite3")))),
)]
pub(super) async fn download(
    State(server): Shared,
    Path(id): Path<String>,
    Query(choice): Query<Choice>,
    Query(filter): Query<Filter>,
) -> Result<Response> {
    blocking(move || {
        let (title, export) = gather(&server, &id, &choice, &filter)?;

        Ok(attachment(
            &title,
            choice.format.extension(),
            choice.format.media_type(),
            export.to_bytes(choice.format)?,
        ))
    })
    .await
}

/// The files of `--report`, zipped.
#[utoipa::path(
    get, path = "/searches/{id}/report",
    params(Choice, Filter),
    responses((status = 200, description = "The archive", content_type = "application/zip")),
)]
pub(super) async fn report(
    State(server): Shared,
    Path(id): Path<String>,
    Query(choice): Query<Choice>,
    Query(filter): Query<Filter>,
) -> Result<Response> {
    let (title, export) = gather(&server, &id, &choice, &filter)?;
    let mut timeline = Timeline::default();
    for event in server.store.milestones(&id)? {
        timeline.note(event.at, &Event::from_wire(&event.name, &event.data)?);
    }
    let files = report::files(&export, &server.scope_of(&id).await?, &timeline).await?;
    let archive = blocking(|| zipped(files).map_err(Error::failed_to("zip the report"))).await?;
    Ok(attachment(&title, "zip", "application/zip", archive))
}

fn zipped(files: [Vec<u8>; 3]) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in report::FILES.iter().zip(files) {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(&bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn gather(server: &Server, id: &str, choice: &Choice, filter: &Filter) -> Result<(String, Export)> {
    let mut info = server.store.search(id)?;
    if info.report.status == Status::Running && !choice.partial {
        return Err(Error::Conflict(
            "the search is still running. Wait for it, or add partial=true".to_owned(),
        ));
    }
    let features = server.store.features(id)?;
    let damaged = server.store.count_features(id)?.saturating_sub(features.len());
    if damaged > 0 && info.report.status != Status::Running {
        let count = counted(damaged, "stored feature");
        info.report.warnings.push(format!("Left out, since they are damaged: {count}."));
    }
    Ok((info.title, Export::new(info.report, features, filter, choice.geometry)))
}

/// Only letters and digits of the title reach the header.
fn attachment(title: &str, extension: &str, media_type: &str, bytes: Vec<u8>) -> Response {
    let stem: String = slug(title).as_deref().unwrap_or("geoloupe").chars().take(60).collect();
    let disposition = format!("attachment; filename=\"{stem}.{extension}\"");
    ([(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition)], bytes)
        .into_response()
}
