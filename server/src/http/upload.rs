//! Receiving an image, straight to disk.

use std::path::Path;

use axum::{
    Json,
    body::Bytes,
    extract::{FromRequest, Multipart, Query, Request, State},
    http::{StatusCode, header},
};
use futures::{Stream, TryStreamExt};
use geoloupe_core::{api::SourceInfo, sidecar};
use geoloupe_engine::Error;
use geoloupe_imagery::member_name;
use serde::Deserialize;
use tokio::{fs::File, io::AsyncWriteExt};

use super::{Shared, problem::Result};

const MAX_UPLOAD_BYTES: u64 = 64 << 30;
const MAX_PARTS: usize = 2000;
/// What the image is called on disk. The user's own name for it never becomes a path.
const STEM: &str = "image";

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct Details {
    name: Option<String>,
    crs: Option<String>,
}

/// Uploads an image: as the body, or in a form with its sidecars.
#[utoipa::path(
    post, path = "/sources",
    params(Details), request_body(description = "The file", content_type = "application/octet-stream"),
    responses((status = 201, description = "The source", body = SourceInfo)),
)]
pub(super) async fn receive(
    State(service): Shared,
    Query(details): Query<Details>,
    request: Request,
) -> Result<(StatusCode, Json<SourceInfo>)> {
    let [length, kind] = [header::CONTENT_LENGTH, header::CONTENT_TYPE].map(|name| {
        request
            .headers()
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
            .to_owned()
    });
    if length.parse().is_ok_and(|length: u64| length > MAX_UPLOAD_BYTES) {
        return Err(too_large().into());
    }
    let landing = service.upload_folder()?;
    let mut room = MAX_UPLOAD_BYTES;
    let mut images = Vec::new();
    if kind.starts_with("multipart/form-data") {
        let mut form = Multipart::from_request(request, &())
            .await
            .map_err(|rejection| Error::refused(rejection.body_text()))?;
        let mut names = Vec::new();
        for count in 0.. {
            let Some(part) = form.next_field().await.map_err(broken)? else { break };
            if count == MAX_PARTS {
                return Err(not_one_image().into());
            }
            let Some(name) = part.file_name().map(str::to_owned) else { continue };
            save(part, &landing.path().join(member_name(&name)), &mut room).await?;
            names.push(name);
        }
        let is_mosaic = |name: &String| sidecar::split(name).1.eq_ignore_ascii_case(".vrt");
        // A VRT finds its parts by the names that they were saved under.
        if names.iter().any(is_mosaic) {
            names.retain(is_mosaic);
        }
        for name in names {
            let file = file_for(&name);
            let renamed = tokio::fs::rename(
                landing.path().join(member_name(&name)),
                landing.path().join(&file),
            );
            renamed.await.map_err(|_| not_one_image())?;
            if !sidecar::is_name(&file) {
                images.push((file, name));
            }
        }
    } else {
        let name = details.name.clone().unwrap_or_else(|| "Uploaded image".to_owned());
        save(
            request.into_body().into_data_stream(),
            &landing.path().join(file_for(&name)),
            &mut room,
        )
        .await?;
        images.push((file_for(&name), name));
    }
    let [(file, own_name)] = &images[..] else {
        return Err(not_one_image().into());
    };
    let name: String = details
        .name
        .as_ref()
        .unwrap_or(own_name)
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or_default()
        .chars()
        .take(200)
        .collect();
    Ok((StatusCode::CREATED, Json(service.keep_upload(landing, file, &name, details.crs).await?)))
}

/// Keeps only the extension, by which sidecars are found.
fn file_for(name: &str) -> String {
    let ending = sidecar::split(name).1.to_lowercase();
    let is_plain = (2..=14).contains(&ending.len())
        && ending.chars().all(|c| c.is_ascii_alphanumeric() || c == '.');
    format!("{STEM}{}", if is_plain { &ending } else { ".bin" })
}

async fn save<E: std::fmt::Display>(
    chunks: impl Stream<Item = std::result::Result<Bytes, E>>,
    path: &Path,
    room: &mut u64,
) -> Result<()> {
    let unwritable = Error::failed_to("store the upload");
    let mut file = tokio::io::BufWriter::with_capacity(
        1 << 20,
        File::create(path).await.map_err(&unwritable)?,
    );
    let mut chunks = std::pin::pin!(chunks.map_err(broken));
    while let Some(chunk) = chunks.try_next().await? {
        *room = room.checked_sub(chunk.len() as u64).ok_or_else(too_large)?;
        file.write_all(&chunk).await.map_err(&unwritable)?;
    }
    Ok(file.flush().await.map_err(&unwritable)?)
}

fn not_one_image() -> Error {
    Error::refused(
        "upload one image at a time, with its world file and .prj if it has them; or a VRT with its sheets",
    )
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::refused(format!("the upload broke off: {cause}. Send it again"))
}

fn too_large() -> Error {
    Error::TooLarge(format!(
        "the upload is past the limit of {} GB. Give the file to `geoloupe serve --imagery`",
        MAX_UPLOAD_BYTES >> 30
    ))
}
