//! Reading any window of a large image in bounded memory.

mod blocks;
mod overview;
mod spool;

use std::sync::Arc;

use blocks::Blocks;
use geoloupe_core::{Pixel, Rect, Size};
use image::RgbaImage;
use parking_lot::Mutex;
pub(crate) use spool::Spooled;

use crate::{ImageryError, resample};

/// A read that would decode more pixels than this makes an overview first.
const DIRECT_READ_PIXELS: f64 = 8e6;

/// One resolution of an image, stored in equal blocks.
pub(crate) trait Layer: Send + Sync {
    fn size(&self) -> Size;

    fn block_size(&self) -> Size;

    /// Blocks at the right and the bottom may be smaller.
    fn decode(&self, column: u32, row: u32) -> Result<RgbaImage, ImageryError>;
}

/// An image, read by window. It blocks.
pub(crate) trait Pixels: Send + Sync {
    fn size(&self) -> Size;

    /// What lies off the image is transparent.
    fn read(&self, window: Rect<Pixel>, size: Size) -> Result<RgbaImage, ImageryError>;
}

struct Level {
    blocks: Blocks,
    /// Full-resolution pixels to each of its own, across and down.
    factor: [f64; 2],
    /// Made when first needed.
    coarser: Mutex<Option<Arc<Level>>>,
}

/// An image with its overviews. Those that its file lacks are made on demand.
pub(crate) struct Pyramid {
    full: Arc<Level>,
    /// Finest first.
    overviews: Vec<Arc<Level>>,
}

impl Pyramid {
    pub(crate) fn new(full: Box<dyn Layer>, overviews: Vec<Box<dyn Layer>>) -> Self {
        let whole = Rect::of(full.size());
        let level = |layer: Box<dyn Layer>| {
            let extent = Rect::of(layer.size());
            Level::new(layer, [whole.width / extent.width, whole.height / extent.height])
        };
        let mut overviews: Vec<_> = overviews.into_iter().map(level).collect();
        overviews.sort_by(|a, b| a.factor[0].total_cmp(&b.factor[0]));
        Self { full: level(full), overviews }
    }
}

impl Pixels for Pyramid {
    fn size(&self) -> Size {
        self.full.blocks.layer().size()
    }

    fn read(&self, window: Rect<Pixel>, size: Size) -> Result<RgbaImage, ImageryError> {
        let target = Rect::of(size);
        let shrink = (window.width / target.width).min(window.height / target.height);
        let fine_enough = self.overviews.iter().rfind(|level| level.factor[0] <= shrink * 1.01);
        let mut level = fine_enough.unwrap_or(&self.full).clone();
        loop {
            let [x, y] = level.factor;
            let on_level =
                Rect::new(window.x / x, window.y / y, window.width / x, window.height / y);
            // The filter reaches one target pixel past the window.
            let reach = on_level
                .grown(on_level.width / target.width + 1.0, on_level.height / target.height + 1.0);
            let extent = Rect::of(level.blocks.layer().size());
            let Some(region) = reach.snapped().intersection(extent) else {
                return Ok(RgbaImage::new(size.width, size.height));
            };
            // A strip is decoded across the whole file, however narrow the window.
            let decoded =
                region.width.max(level.blocks.layer().block_size().width.into()) * region.height;
            if decoded > DIRECT_READ_PIXELS && shrink / x >= f64::from(overview::STEP) * 0.9 {
                level = level.coarser()?;
                continue;
            }
            let inside = Rect::new(
                on_level.x - region.x,
                on_level.y - region.y,
                on_level.width,
                on_level.height,
            );
            return resample(&level.blocks.assemble(region)?, inside, size);
        }
    }
}

impl Level {
    fn new(layer: Box<dyn Layer>, factor: [f64; 2]) -> Arc<Self> {
        Arc::new(Self { blocks: Blocks::new(layer), factor, coarser: Mutex::default() })
    }

    fn coarser(&self) -> Result<Arc<Self>, ImageryError> {
        let mut slot = self.coarser.lock();
        if let Some(level) = &*slot {
            return Ok(level.clone());
        }
        let factor = self.factor.map(|factor| factor * f64::from(overview::STEP));
        let layer = overview::of(self.blocks.layer())?;
        Ok(slot.insert(Self::new(Box::new(layer), factor)).clone())
    }
}
