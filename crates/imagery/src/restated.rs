//! A source's pixels with another place or credit, as for a browser's canvas or a screenshot.

use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{LonLat, Pixel, Rect, Size, api::Placement};

use crate::{About, Georef, Grid, ImageryError, Patch, Source};

/// A source with this credit in place of its own.
pub fn credited(source: Arc<dyn Source>, attribution: &str) -> Arc<dyn Source> {
    let about = About { attribution: attribution.to_owned(), ..source.about().clone() };
    described(source, about)
}

pub(crate) fn described(source: Arc<dyn Source>, about: About) -> Arc<dyn Source> {
    Arc::new(Restated { about, grid: source.grid().clone(), source })
}

/// A source's pixels with no position, and perhaps a scale.
pub fn unplaced(source: Arc<dyn Source>, metres_per_pixel: Option<f64>) -> Arc<dyn Source> {
    let grid = Grid::unplaced(source.grid().extent(), metres_per_pixel);
    let about = About { warnings: Vec::new(), ..source.about().clone() };
    Arc::new(Restated { about, source, grid })
}

/// A source's pixels, put where the user says.
pub fn placed(
    source: Arc<dyn Source>,
    placement: Placement,
) -> Result<Arc<dyn Source>, ImageryError> {
    let name = source.about().name.clone();
    let refuse = |cause: &str| Err(ImageryError::Unplaceable { name, cause: cause.to_owned() });
    let extent = source.grid().extent();
    let on_map = |place: &LonLat| place.lon.abs() <= 540.0 && place.lat.abs() <= 85.06;
    let swapped = "a position is off the map: give [longitude, latitude] in degrees";
    let grid = match placement {
        Placement::Corners(corners) if !corners.iter().all(on_map) => return refuse(swapped),
        Placement::Corners(corners) => {
            let georef = Georef::from_corners(Size::nearest(extent.width, extent.height), corners);
            let Some(grid) = georef.and_then(|georef| Grid::placed(extent, georef)) else {
                return refuse(
                    "`corners` must be the top left, top right, bottom right and bottom left, in that order",
                );
            };
            grid
        }
        Placement::View { centre, .. } if !on_map(&centre) => return refuse(swapped),
        Placement::View { centre, zoom } if (0.0..=26.0).contains(&zoom) => {
            Grid::centred(extent, centre, 256.0 * zoom.exp2())
        }
        Placement::View { .. } => return refuse("the zoom must be from 0 to 26"),
        Placement::Scale(metres) if (1e-4..=1e5).contains(&metres) => {
            Grid::unplaced(extent, Some(metres))
        }
        Placement::Scale(_) => {
            return refuse("the scale must be a positive number of metres per pixel");
        }
    };
    Ok(Arc::new(Restated { about: source.about().clone(), grid, source }))
}

struct Restated {
    about: About,
    source: Arc<dyn Source>,
    grid: Grid,
}

#[async_trait]
impl Source for Restated {
    fn about(&self) -> &About {
        &self.about
    }

    fn grid(&self) -> &Grid {
        &self.grid
    }

    async fn read(&self, window: Rect<Pixel>, size: Size) -> Result<Patch, ImageryError> {
        self.source.read(window, size).await
    }

    async fn fingerprint(&self, window: Rect<Pixel>) -> Result<String, ImageryError> {
        self.source.fingerprint(window).await
    }

    async fn is_current(&self) -> bool {
        self.source.is_current().await
    }

    fn download_bytes(&self, pixels: f64, coarseness: f64) -> f64 {
        self.source.download_bytes(pixels, coarseness)
    }

    async fn coarseness_in(&self, window: Rect<Pixel>) -> f64 {
        self.source.coarseness_in(window).await
    }
}
