//! Pictures for the page: map tiles, the crops that were looked at, and thumbnails.

use std::time::Duration;

use axum::{
    extract::{Path, Query, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use geoloupe_core::{
    Mercator, Pixel, Point, Rect, Scale, Size,
    api::{SourceKind, stage},
};
use geoloupe_imagery::{Grid, Patch, Source, Tile, jpeg, png, warp};
use geoloupe_search::{ASSUMED_METRES_PER_PIXEL, Extent};
use serde::Deserialize;

use super::Shared;
use crate::error::{Error, Result, blocking};

const DEEPEST_ZOOM: u8 = 26;
const THUMBNAIL_SIDE: u32 = 128;
const CROP_SIDE: u32 = 320;
/// A browser has only six connections, and small pictures from a hung service must not hold them.
const SERVICE_WAIT: Duration = Duration::from_secs(4);

/// A map tile.
#[utoipa::path(
    get, path = "/sources/{id}/tiles/{zoom}/{x}/{y}",
    responses((status = 200, description = "The tile", content_type = "image/*"), (status = 204, description = "No imagery there")),
)]
pub(super) async fn tile(
    State(server): Shared,
    Path((id, zoom, x, y)): Path<(String, u8, u32, u32)>,
) -> Result<Response> {
    if zoom > DEEPEST_ZOOM || x.max(y) >> zoom > 0 {
        return Err(Error::NotFound(format!("there is no tile {zoom}/{x}/{y}")));
    }
    let (side, bounds) = (server.library.info(&id)?.tile_size, Tile { zoom, x, y }.bounds());
    let size = Size::from((side, side));
    let read = async || {
        draw(server.library.source(&id, &Extent::Whole).await?.as_ref(), bounds, size).await
    };
    let mut patch = read().await;
    let has_failed = !patch.as_ref().is_ok_and(|patch| patch.gaps.is_empty());
    if has_failed && server.library.refresh(&server.engine, &id).await? {
        patch = read().await;
    }
    let patch = patch?;
    if patch.is_blank() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    picture(patch).await
}

async fn draw(source: &dyn Source, bounds: Rect<Mercator>, size: Size) -> Result<Patch> {
    Ok(if source.grid().is_placed() {
        let grid = Grid::mercator(
            Rect::of(size),
            Point::new(bounds.x, bounds.y),
            f64::from(size.width) / bounds.width,
        );
        warp(source, &grid, Rect::of(size), size).await?
    } else {
        source.read(stage::pixels(bounds), size).await?
    })
}

#[derive(Deserialize, utoipa::IntoParams)]
pub(super) struct Window {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

/// A small picture of a region's `window`.
#[utoipa::path(
    get, path = "/searches/{id}/crop",
    params(Window),
    responses((status = 200, description = "The picture", content_type = "image/*"), (status = 204, description = "No imagery there")),
)]
pub(super) async fn crop(
    State(server): Shared,
    Path(id): Path<String>,
    Query(window): Query<Window>,
) -> Result<Response> {
    let source = server.source_of(&id).await?;
    let asked = [window.x, window.y, window.width, window.height];
    let window = Rect::from(asked)
        .intersection(source.grid().extent())
        .filter(|_| asked.iter().all(|value| value.is_finite()));
    fitted(
        source.as_ref(),
        window.ok_or_else(|| Error::refused("that window is off the imagery"))?,
        CROP_SIDE,
    )
    .await
}

/// A square around a feature, with some of its surroundings.
#[utoipa::path(
    get, path = "/searches/{id}/features/{feature}/thumbnail",
    responses((status = 200, description = "The picture", content_type = "image/*"), (status = 204, description = "No imagery there")),
)]
pub(super) async fn thumbnail(
    State(server): Shared,
    Path((id, feature)): Path<(String, String)>,
) -> Result<Response> {
    // A provisional feature may be withdrawn while its row is still on the page.
    let Ok(feature) = server.store.feature(&id, &feature) else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let source = match server.source_of(&id).await {
        // Its imagery has been replaced, and would show something else.
        Err(Error::Conflict(_)) => return Ok(StatusCode::NO_CONTENT.into_response()),
        source => source?,
    };
    let bounds = source
        .grid()
        .bounds_of(&feature)
        .ok_or_else(|| Error::NotFound("the feature is off the imagery".to_owned()))?;
    let Scale { x, y } = scale_at(source.as_ref(), bounds);
    let metres = ((bounds.width * x).max(bounds.height * y) * 1.8).max(12.0).max(32.0 * x);
    fitted(source.as_ref(), Rect::around(bounds.centre(), metres / x, metres / y), THUMBNAIL_SIDE)
        .await
}

async fn fitted(source: &dyn Source, window: Rect<Pixel>, side: u32) -> Result<Response> {
    let size = scale_at(source, window).fitted(window, side);
    let patience =
        if source.about().kind == SourceKind::Service { SERVICE_WAIT } else { Duration::MAX };
    match tokio::time::timeout(patience, source.read(window, size)).await {
        Ok(patch) => picture(patch?).await,
        Err(_) => Ok(StatusCode::NO_CONTENT.into_response()),
    }
}

fn scale_at(source: &dyn Source, window: Rect<Pixel>) -> Scale {
    source.grid().scale_at(window.centre()).unwrap_or(Scale::square(ASSUMED_METRES_PER_PIXEL))
}

async fn picture(patch: Patch) -> Result<Response> {
    // A picture with gaps may be whole the next time.
    let keep = if patch.gaps.is_empty() { "private, max-age=3600" } else { "no-store" };
    let (kind, bytes) = blocking(move || {
        let is_opaque = patch.image.as_chunks::<4>().0.iter().all(|pixel| pixel[3] >= Patch::VALID);
        Ok(if is_opaque {
            ("image/jpeg", jpeg(&patch.image)?)
        } else {
            ("image/png", png(&patch.image)?)
        })
    })
    .await?;
    Ok(([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, keep)], bytes).into_response())
}
