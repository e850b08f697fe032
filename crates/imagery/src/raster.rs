use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{Pixel, Rect, Size};

use crate::{
    About, Grid, ImageryError, Patch, Source,
    error::blocking,
    fingerprint::Content,
    pyramid::{Pixels, Pyramid},
};

/// One image as a source.
pub(crate) struct Raster {
    pub(crate) about: About,
    pub(crate) grid: Grid,
    pub(crate) pixels: Arc<dyn Pixels>,
    pub(crate) content: Arc<Content>,
    /// The bands and the layer that the user chose.
    pub(crate) choices: Vec<String>,
}

/// Decoded pixels as a source with no position.
pub fn from_pixels(name: &str, image: image::RgbaImage) -> Arc<dyn Source> {
    let content = Arc::new(Content::Memory { digest: crate::digest([image.as_raw()]) });
    let pixels = Arc::new(Pyramid::new(Box::new(image), Vec::new()));
    Arc::new(Raster {
        about: About::image(name),
        grid: Grid::unplaced(Rect::of(pixels.size()), None),
        pixels,
        content,
        choices: Vec::new(),
    })
}

#[async_trait]
impl Source for Raster {
    fn about(&self) -> &About {
        &self.about
    }

    fn grid(&self) -> &Grid {
        &self.grid
    }

    async fn read(&self, window: Rect<Pixel>, size: Size) -> Result<Patch, ImageryError> {
        let pixels = self.pixels.clone();
        blocking(move || pixels.read(window, size).map(Patch::from)).await
    }

    async fn fingerprint(&self, _window: Rect<Pixel>) -> Result<String, ImageryError> {
        let content = self.content.clone();
        let name = self.about.name.clone();
        let read = move || content.digest().map_err(|cause| ImageryError::Open { name, cause });
        let bytes = blocking(read).await?;
        Ok(self.choices.iter().fold(bytes, |so_far, choice| crate::digest([&so_far, choice])))
    }

    async fn is_current(&self) -> bool {
        self.content.is_unchanged().await
    }

    fn download_bytes(&self, pixels: f64, coarseness: f64) -> f64 {
        let Content::Remote { length, .. } = *self.content else { return 0.0 };
        let overview = coarseness.max(1.0).log2().floor().exp2();
        length as f64 * pixels / self.grid.extent().area() / overview.powi(2)
    }
}
