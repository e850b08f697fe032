//! Pictures for the page: map tiles, the crops that were looked at, and thumbnails.

use axum::{
    extract::{Path, Query, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use geoloupe_imagery::Tile;
use geoloupe_service::{Picture, ThumbnailOptions};
use serde::Deserialize;

use super::{Shared, problem::Result};

/// A map tile.
#[utoipa::path(
    get, path = "/sources/{id}/tiles/{zoom}/{x}/{y}",
    responses((status = 200, description = "The tile", content_type = "image/*"), (status = 204, description = "No imagery there")),
)]
pub(super) async fn tile(
    State(service): Shared,
    Path((id, zoom, x, y)): Path<(String, u8, u32, u32)>,
) -> Result<Response> {
    Ok(respond(service.tile(&id, Tile { zoom, x, y }).await?))
}

/// A map tile of a search's earlier date, moved to fit the later.
#[utoipa::path(
    get, path = "/searches/{id}/before/{zoom}/{x}/{y}",
    responses((status = 200, description = "The tile", content_type = "image/*"), (status = 204, description = "No imagery there")),
)]
pub(super) async fn earlier_tile(
    State(service): Shared,
    Path((id, zoom, x, y)): Path<(String, u8, u32, u32)>,
) -> Result<Response> {
    Ok(respond(service.earlier_tile(&id, Tile { zoom, x, y }).await?))
}

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct Window {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    /// True gives a larger picture, with the finds outlined.
    #[serde(default)]
    outlined: bool,
}

/// A small picture of a region's `window`.
#[utoipa::path(
    get, path = "/searches/{id}/crop",
    params(Window),
    responses((status = 200, description = "The picture", content_type = "image/*"), (status = 204, description = "No imagery there")),
)]
pub(super) async fn crop(
    State(service): Shared,
    Path(id): Path<String>,
    Query(window): Query<Window>,
) -> Result<Response> {
    let Window { x, y, width, height, outlined } = window;
    Ok(respond(service.crop(&id, [x, y, width, height], outlined).await?))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
pub(super) struct Showing {
    /// True draws its outline.
    #[serde(default)]
    outlined: bool,
    /// True gives the earlier of two dates.
    #[serde(default)]
    before: bool,
}

/// A square around a feature, with some of its surroundings.
#[utoipa::path(
    get, path = "/searches/{id}/features/{feature}/thumbnail",
    params(Showing),
    responses((status = 200, description = "The picture", content_type = "image/*"), (status = 204, description = "No imagery there")),
)]
pub(super) async fn thumbnail(
    State(service): Shared,
    Path((id, feature)): Path<(String, String)>,
    Query(Showing { before, outlined }): Query<Showing>,
) -> Result<Response> {
    Ok(respond(service.thumbnail(&id, &feature, ThumbnailOptions { before, outlined }).await?))
}

fn respond(picture: Option<Picture>) -> Response {
    let Some(Picture { media_type, bytes, has_gaps }) = picture else {
        return StatusCode::NO_CONTENT.into_response();
    };
    let keep = if has_gaps { "no-store" } else { "private, max-age=3600" };
    ([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, keep)], bytes).into_response()
}
