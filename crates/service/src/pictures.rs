//! Pictures of the imagery: map tiles, the crops that were looked at, and thumbnails.

use std::{sync::Arc, time::Duration};

use geoloupe_core::{
    Feature, Mercator, Pixel, Point, Rect, Size,
    api::{SourceKind, stage},
};
use geoloupe_engine::{
    Error, Result, SAMPLE_BEFORE, blocking, blocking_in_place, earlier_as_searched,
    outlined::{draw_outlines, scale_at, surroundings},
};
use geoloupe_imagery::{Grid, Patch, Source, Tile, jpeg, png, warp};
use geoloupe_search::Extent;

use crate::{Service, orders::extent_of};

const DEEPEST_ZOOM: u8 = 26;
const THUMBNAIL_SIDE: u32 = 160;
const OUTLINED_SIDE: u32 = 640;
const TILE_SIDE: u32 = 512;
const CROP_SIDE: u32 = 320;
/// A browser has only six connections, and small pictures from a hung service must not hold them.
const SERVICE_WAIT: Duration = Duration::from_secs(4);

/// How a feature is pictured.
#[derive(Clone, Copy, Default)]
pub struct ThumbnailOptions {
    /// On the earlier of two dates.
    pub before: bool,
    /// With its outline drawn.
    pub outlined: bool,
}

/// An encoded image.
pub struct Picture {
    /// JPEG, or PNG if part of it is transparent.
    pub media_type: &'static str,
    /// The file.
    pub bytes: Vec<u8>,
    /// Whether part of it could not be read, and may be there the next time.
    pub has_gaps: bool,
}

impl Service {
    /// A map tile of a source. None where it has no imagery.
    pub async fn tile(&self, id: &str, tile: Tile) -> Result<Option<Picture>> {
        check_tile(tile)?;
        let side = self.registry.info(id)?.tile_size;
        let bounds = tile.bounds();
        let size = Size::from((side, side));
        let read = async || {
            draw(
                self.registry.source(&self.engine, id, &Extent::Whole).await?.as_ref(),
                bounds,
                size,
            )
            .await
        };
        let mut patch = read().await;
        let has_failed = !patch.as_ref().is_ok_and(|patch| patch.gaps.is_empty());
        if has_failed && self.registry.refresh(&self.engine, id).await? {
            patch = read().await;
        }
        let patch = patch?;
        if patch.is_blank() {
            return Ok(None);
        }
        picture(patch).await
    }

    /// A map tile of a search's earlier date, laid over the later as the search laid it.
    pub async fn earlier_tile(&self, id: &str, tile: Tile) -> Result<Option<Picture>> {
        check_tile(tile)?;
        let source = self.earlier_source_of(id, self.source_of(id).await?.as_ref()).await?;
        let patch = draw(source.as_ref(), tile.bounds(), (TILE_SIDE, TILE_SIDE).into()).await?;
        if patch.is_blank() { Ok(None) } else { picture(patch).await }
    }

    /// A small picture of `[x, y, width, height]` on the grid of a search's imagery. With
    /// `is_outlined` it is larger, and shows the finds.
    pub async fn crop(
        &self,
        id: &str,
        asked: [f64; 4],
        is_outlined: bool,
    ) -> Result<Option<Picture>> {
        let source = self.source_of(id).await?;
        let window = Rect::from(asked)
            .intersection(source.grid().extent())
            .filter(|_| asked.iter().all(|value| value.is_finite()));
        let window = window.ok_or_else(|| Error::refused("that window is off the imagery"))?;
        if !is_outlined {
            return fitted(source.as_ref(), window, CROP_SIDE, &[]).await;
        }
        let mut finds = blocking_in_place(|| self.store.features(id))?;
        let is_here = |bounds: Rect<Pixel>| bounds.grown(1.0, 1.0).intersection(window).is_some();
        finds.retain(|find| {
            find.properties.counts() && source.grid().bounds_of(find).is_some_and(is_here)
        });
        fitted(source.as_ref(), window, OUTLINED_SIDE, &finds).await
    }

    /// A square around a feature, with some of its surroundings. None if it cannot be shown.
    pub async fn thumbnail(
        &self,
        id: &str,
        feature: &str,
        options: ThumbnailOptions,
    ) -> Result<Option<Picture>> {
        // A provisional feature may be withdrawn while its row is still on the page.
        let Ok(feature) = self.store.feature(id, feature) else {
            return Ok(None);
        };
        let source = match self.source_of(id).await {
            // Its imagery has been replaced, and would show something else.
            Err(Error::Conflict(_)) => return Ok(None),
            source => source?,
        };
        let source = if options.before {
            self.earlier_source_of(id, source.as_ref()).await?
        } else {
            source
        };
        let window = surroundings(source.as_ref(), &feature);
        let window =
            window.ok_or_else(|| Error::NotFound("the feature is off the imagery".to_owned()))?;
        fitted(
            source.as_ref(),
            window,
            THUMBNAIL_SIDE,
            options.outlined.then_some(feature).as_slice(),
        )
        .await
    }

    pub(crate) async fn earlier_source_of(
        &self,
        id: &str,
        later: &dyn Source,
    ) -> Result<Arc<dyn Source>> {
        let before = self.store.request_without_area(id)?.before;
        let before =
            before.ok_or_else(|| Error::NotFound("that search has only one date".to_owned()))?;
        let extent = if before == SAMPLE_BEFORE {
            extent_of(&self.store.request(id)?)?
        } else {
            Extent::Whole
        };
        let before = self.registry.source(&self.engine, &before, &extent).await?;
        earlier_as_searched(before, later, &self.store.search(id)?.report)
    }
}

fn check_tile(Tile { zoom, x, y }: Tile) -> Result<()> {
    if zoom > DEEPEST_ZOOM || x.max(y) >> zoom > 0 {
        return Err(Error::NotFound(format!("there is no tile {zoom}/{x}/{y}")));
    }
    Ok(())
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

async fn fitted(
    source: &dyn Source,
    window: Rect<Pixel>,
    side: u32,
    outlined: &[Feature],
) -> Result<Option<Picture>> {
    let size = scale_at(source, window).fitted(window, side);
    let patience =
        if source.about().kind == SourceKind::Service { SERVICE_WAIT } else { Duration::MAX };
    match tokio::time::timeout(patience, source.read(window, size)).await {
        Ok(patch) => {
            let mut patch = patch?;
            draw_outlines(&mut patch.image, source.grid(), window, outlined);
            picture(patch).await
        }
        Err(_) => Ok(None),
    }
}

async fn picture(patch: Patch) -> Result<Option<Picture>> {
    blocking(move || {
        let is_opaque = patch.image.as_chunks::<4>().0.iter().all(|pixel| pixel[3] >= Patch::VALID);
        let media_type = if is_opaque { "image/jpeg" } else { "image/png" };
        let bytes = if is_opaque { jpeg(&patch.image)? } else { png(&patch.image)? };
        Ok(Some(Picture { media_type, bytes, has_gaps: !patch.gaps.is_empty() }))
    })
    .await
}
