use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{Advice, Pixel, Rect, Size};
use image::RgbaImage;

use crate::{About, Grid, ImageryError, Patch, Source, digest, pixels::fill_from, warp};

/// Placed images as one source, on the grid of the sharpest. Where they overlap, it shows.
pub struct Mosaic {
    about: About,
    grid: Grid,
    /// Colour before grey, and then the sharpest first.
    parts: Vec<Part>,
}

struct Part {
    source: Arc<dyn Source>,
    /// On the mosaic's grid.
    bounds: Rect<Pixel>,
    /// The mosaic's pixels to each of its own.
    coarseness: f64,
}

impl Mosaic {
    /// Fails if a source has no position, or lies beyond the sharpest one's projection.
    pub fn new(name: &str, mut sources: Vec<Arc<dyn Source>>) -> Result<Self, ImageryError> {
        // Rounded, so that a projection's slow change of scale does not reorder equal files.
        let metres =
            |source: &Arc<dyn Source>| source.grid().metres_per_pixel().unwrap_or(f64::MAX);
        sources.sort_by_key(|source| {
            (source.about().nature, (metres(source).ln() * 20.0).round() as i64)
        });
        let first =
            sources.first().ok_or_else(|| ImageryError::NoImages { name: name.to_owned() })?;
        let lattice = first.grid().clone();
        let finest = metres(first);
        let mut about = About { is_one_image: false, ..About::image(name) };
        let mut parts = Vec::new();
        let mut credits = Vec::new();
        for source in sources {
            let part_about = source.about();
            let bounds = source.grid().carry_window(source.grid().extent(), &lattice);
            let bounds = bounds.ok_or_else(|| ImageryError::Unplaceable {
                name: part_about.name.clone(),
                // A world file gives a scale, but no position without a coordinate system.
                cause: if part_about
                    .warnings
                    .iter()
                    .any(|text| text.contains(Advice::GiveCrs.for_command_line()))
                {
                    format!("it names no coordinate system. {}", Advice::GiveCrs)
                } else {
                    format!(
                        "it has no position beside the other files of {name}. Search it on its own"
                    )
                },
            })?;
            if !part_about.attribution.is_empty() && !credits.contains(&part_about.attribution) {
                credits.push(part_about.attribution.clone());
            }
            about.adopt_warnings(part_about);
            parts.push(Part { coarseness: (metres(&source) / finest).max(1.0), source, bounds });
        }
        about.attribution = credits.join("; ");
        let extent = parts.iter().fold(lattice.extent(), |extent, part| extent.union(part.bounds));
        Ok(Self { about, grid: lattice.with_extent(extent.snapped()), parts })
    }

    fn parts_in(&self, window: Rect<Pixel>) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| part.bounds.shared_area(window) > 0.0)
    }
}

#[async_trait]
impl Source for Mosaic {
    fn about(&self) -> &About {
        &self.about
    }

    fn grid(&self) -> &Grid {
        &self.grid
    }

    async fn read(&self, window: Rect<Pixel>, size: Size) -> Result<Patch, ImageryError> {
        let mut patch = Patch::from(RgbaImage::new(size.width, size.height));
        for part in self.parts_in(window) {
            match warp(part.source.as_ref(), &self.grid, window, size).await {
                Ok(read) if read.is_blank() => {}
                Ok(read) => {
                    patch.coarseness = part.coarseness;
                    if fill_from(&mut patch.image, &read.image) {
                        break;
                    }
                }
                Err(error) => patch.note_gap(error.to_string()),
            }
        }
        Ok(patch)
    }

    async fn fingerprint(&self, window: Rect<Pixel>) -> Result<String, ImageryError> {
        let mut prints = Vec::new();
        for Part { source, bounds, .. } in self.parts_in(window) {
            // Rounded, since machines differ in a projection's last digits.
            let place = bounds.to_array().map(|pixels| (pixels * 10.0).round() as i64);
            prints.push(format!("{place:?}{}", source.fingerprint(source.grid().extent()).await?));
        }
        Ok(digest(prints))
    }

    async fn is_current(&self) -> bool {
        let checks = self.parts.iter().map(|part| part.source.is_current());
        !futures::future::join_all(checks).await.contains(&false)
    }

    async fn coarseness_in(&self, window: Rect<Pixel>) -> f64 {
        self.parts_in(window).next().map_or(1.0, |part| part.coarseness)
    }
}
