//! Decoded blocks, kept in one bounded cache for all images.

use std::sync::{
    Arc, LazyLock,
    atomic::{AtomicU64, Ordering},
};

use geoloupe_core::{Pixel, Rect};
use image::RgbaImage;
use lru::LruCache;
use parking_lot::{Mutex, MutexGuard};

use super::Layer;
use crate::{
    ImageryError,
    pixels::{crop, paste},
};

const CACHE_BYTES: usize = 96 << 20;
/// Strips are cached in slices this wide, or one window of a wide file would flush the cache.
const SLICE_WIDTH: u32 = 8192;

/// The layer, and the top left of the slice.
type Key = (u64, u32, u32);

struct Cache {
    slices: LruCache<Key, Arc<RgbaImage>>,
    bytes: usize,
}

fn cache() -> MutexGuard<'static, Cache> {
    static CACHE: LazyLock<Mutex<Cache>> =
        LazyLock::new(|| Mutex::new(Cache { slices: LruCache::unbounded(), bytes: 0 }));
    CACHE.lock()
}

impl Cache {
    fn put(&mut self, key: Key, slice: Arc<RgbaImage>) {
        self.bytes += slice.len();
        self.bytes -= self.slices.put(key, slice).map_or(0, |old| old.len());
        // The newest stays whatever its size, or each read of it would decode it again.
        while self.bytes > CACHE_BYTES
            && self.slices.len() > 1
            && let Some((_, oldest)) = self.slices.pop_lru()
        {
            self.bytes -= oldest.len();
        }
    }
}

/// A layer, read through the cache.
pub(super) struct Blocks {
    id: u64,
    layer: Box<dyn Layer>,
}

impl Blocks {
    pub(super) fn new(layer: Box<dyn Layer>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), layer }
    }

    pub(super) fn layer(&self) -> &dyn Layer {
        self.layer.as_ref()
    }

    /// The pixels of `region`, which is whole pixels inside the layer.
    pub(super) fn assemble(&self, region: Rect<Pixel>) -> Result<RgbaImage, ImageryError> {
        let [left, top, right, bottom] =
            [region.x, region.y, region.right(), region.bottom()].map(|edge| edge as u32);
        let block = self.layer.block_size();
        let mut image = RgbaImage::new(right - left, bottom - top);
        for row in top / block.height..bottom.div_ceil(block.height) {
            for column in left / block.width..right.div_ceil(block.width) {
                let x = column * block.width;
                let y = row * block.height;
                let first = left.saturating_sub(x) / SLICE_WIDTH * SLICE_WIDTH;
                let mut decoded = None;
                for start in (first..block.width.min(right - x)).step_by(SLICE_WIDTH as usize) {
                    let slice = self.slice([column, row], start, &mut decoded)?;
                    let across = i64::from(x + start) - i64::from(left);
                    paste(&mut image, &slice, across, i64::from(y) - i64::from(top));
                }
            }
        }
        Ok(image)
    }

    fn slice(
        &self,
        [column, row]: [u32; 2],
        start: u32,
        decoded: &mut Option<Arc<RgbaImage>>,
    ) -> Result<Arc<RgbaImage>, ImageryError> {
        let block = self.layer.block_size();
        let key = (self.id, column * block.width + start, row * block.height);
        if let Some(slice) = cache().slices.get(&key) {
            return Ok(slice.clone());
        }
        let whole = match decoded {
            Some(whole) => whole,
            None => decoded.insert(Arc::new(self.layer.decode(column, row)?)),
        };
        let slice = if whole.width() <= SLICE_WIDTH {
            whole.clone()
        } else {
            Arc::new(crop(whole, start, 0, (SLICE_WIDTH, whole.height()).into()))
        };
        cache().put(key, slice.clone());
        Ok(slice)
    }
}
