use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{Pixel, Rect, Size};

use crate::{About, Grid, ImageryError, Patch, Source, error::blocking, pyramid::Pyramid};

/// One image as a source.
pub(crate) struct Raster {
    pub(crate) about: About,
    pub(crate) grid: Grid,
    pub(crate) pyramid: Arc<Pyramid>,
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
}
