//! Keeping what a net made of a window, so that other words or another click cost little.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    num::NonZeroUsize,
    sync::Arc,
};

use geoloupe_core::{Pixel, Rect, Size};
use geoloupe_imagery::{Patch, Source};
use image::RgbaImage;
use lru::LruCache;
use parking_lot::Mutex;
use rten::Value;
use tokio::sync::OnceCell;

use crate::DetectorError;

/// What a net is shown where there is no imagery.
const NO_DATA: f32 = 0.5;

/// The pixels of one window.
pub(crate) struct Window(pub(crate) RgbaImage);

impl Window {
    /// None where there is no imagery.
    pub(crate) async fn read(
        source: &dyn Source,
        window: Rect<Pixel>,
        size: Size,
    ) -> Result<Option<Self>, DetectorError> {
        let read = source.read(window, size).await;
        let patch = read.map_err(|error| DetectorError::Failed(error.to_string()))?;
        Ok((!patch.is_blank()).then_some(Self(patch.image)))
    }

    /// Red, green and blue planes from 0 to 1, as a batch of one.
    pub(crate) fn planes(&self) -> Result<Value, DetectorError> {
        let pixels = self.0.as_chunks::<4>().0;
        let value = |pixel: &[u8; 4], band: usize| {
            if pixel[3] < Patch::VALID { NO_DATA } else { f32::from(pixel[band]) / 255.0 }
        };
        let planes: Vec<_> =
            (0..3).flat_map(|band| pixels.iter().map(move |pixel| value(pixel, band))).collect();
        Value::from_shape([1, 3, self.0.height() as usize, self.0.width() as usize], planes)
            .map_err(|error| DetectorError::Failed(error.to_string()))
    }
}

/// The latest results, by their windows' pixels. So imagery that was replaced is never mistaken.
pub(crate) struct WindowCache<T>(Mutex<LruCache<u64, Arc<OnceCell<Arc<T>>>>>);

impl<T> WindowCache<T> {
    pub(crate) fn new(kept: NonZeroUsize) -> Self {
        Self(Mutex::new(LruCache::new(kept)))
    }

    pub(crate) async fn get_or_make<F: Future<Output = Result<T, DetectorError>>>(
        &self,
        window: Window,
        make: impl FnOnce(Window) -> F,
    ) -> Result<Arc<T>, DetectorError> {
        let mut hasher = DefaultHasher::new();
        (window.0.width(), window.0.as_raw()).hash(&mut hasher);
        let slot = self.0.lock().get_or_insert(hasher.finish(), Arc::default).clone();
        slot.get_or_try_init(|| async { make(window).await.map(Arc::new) }).await.cloned()
    }
}
