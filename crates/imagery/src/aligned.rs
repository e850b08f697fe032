//! Imagery of an earlier date, read as if it lay on the grid of the later.

use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{Pixel, Rect, Size};

use crate::{About, Grid, ImageryError, Patch, Source, digest, warp};

/// Images with no position are taken to show the same ground if their shapes differ by less.
const SAME_SHAPE: f64 = 0.02;

struct Aligned {
    about: About,
    grid: Grid,
    earlier: Arc<dyn Source>,
    offset: [f64; 2],
}

/// `earlier` on the grid of `later`. It shows a thing `offset` pixels right of and below where
/// `later` does, and that is undone.
pub fn aligned(
    earlier: Arc<dyn Source>,
    later: &dyn Source,
    offset: [f64; 2],
) -> Result<Arc<dyn Source>, ImageryError> {
    let shape = |source: &dyn Source| source.grid().extent().width / source.grid().extent().height;
    let refuse = |cause: String| Err(ImageryError::unusable(&earlier.about().name, cause));
    let other = &later.about().name;
    match (earlier.grid().is_placed(), later.grid().is_placed()) {
        (true, false) => return refuse(format!("it has a position, and {other} has none")),
        (false, true) => {
            return refuse(format!("it has no position, so it cannot be laid over {other}"));
        }
        (false, false) if (shape(earlier.as_ref()) / shape(later) - 1.0).abs() > SAME_SHAPE => {
            return refuse(format!(
                "neither it nor {other} has a position, and they differ in shape, so they cannot show the same ground"
            ));
        }
        _ => {}
    }
    let about = About { is_one_image: later.about().is_one_image, ..earlier.about().clone() };
    Ok(Arc::new(Aligned { about, grid: later.grid().clone(), earlier, offset }))
}

impl Aligned {
    fn shifted(&self, window: Rect<Pixel>) -> Rect<Pixel> {
        Rect::new(window.x + self.offset[0], window.y + self.offset[1], window.width, window.height)
    }

    /// The box around a window, on the earlier imagery's own grid.
    fn on_earlier(&self, window: Rect<Pixel>) -> Rect<Pixel> {
        let (window, theirs) = (self.shifted(window), self.earlier.grid());
        self.grid
            .carry_window(window, theirs)
            .unwrap_or_else(|| theirs.extent().stitch(self.grid.extent().relative(window)))
    }

    /// Our pixels to each of the earlier imagery's.
    fn ratio(&self, window: Rect<Pixel>) -> f64 {
        let small = Rect::around(window.centre(), 8.0, 8.0);
        let scales = self
            .earlier
            .grid()
            .scale_at(self.on_earlier(small).centre())
            .zip(self.grid.scale_at(small.centre()));
        match scales.filter(|_| self.grid.is_placed()) {
            Some((theirs, ours)) => theirs.mean() / ours.mean(),
            None => small.width / self.on_earlier(small).width,
        }
    }
}

#[async_trait]
impl Source for Aligned {
    fn about(&self) -> &About {
        &self.about
    }

    fn grid(&self) -> &Grid {
        &self.grid
    }

    async fn read(&self, window: Rect<Pixel>, size: Size) -> Result<Patch, ImageryError> {
        let patch = if self.grid.is_placed() {
            warp(self.earlier.as_ref(), &self.grid, self.shifted(window), size).await?
        } else {
            self.earlier.read(self.on_earlier(window), size).await?
        };
        Ok(Patch { coarseness: (patch.coarseness * self.ratio(window)).max(1.0), ..patch })
    }

    async fn fingerprint(&self, window: Rect<Pixel>) -> Result<String, ImageryError> {
        let theirs = self.on_earlier(window);
        Ok(digest([self.earlier.fingerprint(theirs).await?, format!("{:.1?}", theirs.to_array())]))
    }

    async fn is_current(&self) -> bool {
        self.earlier.is_current().await
    }

    fn download_bytes(&self, pixels: f64, coarseness: f64) -> f64 {
        let ratio = self.ratio(self.grid.extent());
        self.earlier.download_bytes(pixels / ratio.powi(2), coarseness / ratio)
    }

    async fn coarseness_in(&self, window: Rect<Pixel>) -> f64 {
        (self.earlier.coarseness_in(self.on_earlier(window)).await * self.ratio(window)).max(1.0)
    }
}
