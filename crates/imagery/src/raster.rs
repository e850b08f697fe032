use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{Pixel, Rect, Size};

use crate::{
    About, Grid, ImageryError, Patch, Source, error::blocking, fingerprint::Content,
    pyramid::Pyramid,
};

/// One image as a source.
pub(crate) struct Raster {
    pub(crate) about: About,
    pub(crate) grid: Grid,
    pub(crate) pyramid: Arc<Pyramid>,
    pub(crate) content: Arc<Content>,
}

/// Decoded pixels as a source with no position.
pub fn from_pixels(name: &str, image: image::RgbaImage) -> Arc<dyn Source> {
    let content = Arc::new(Content::Memory { digest: crate::digest([image.as_raw()]) });
    let pyramid = Arc::new(Pyramid::new(Box::new(image), Vec::new()));
    Arc::new(Raster {
        about: About::image(name),
        grid: Grid::unplaced(Rect::of(pyramid.size()), None),
        pyramid,
        content,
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
        let pyramid = self.pyramid.clone();
        blocking(move || pyramid.read(window, size).map(Patch::from)).await
    }

    async fn fingerprint(&self, _window: Rect<Pixel>) -> Result<String, ImageryError> {
        let content = self.content.clone();
        let name = self.about.name.clone();
        blocking(move || content.digest().map_err(|cause| ImageryError::Open { name, cause })).await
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
