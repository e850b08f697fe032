//! The sample town: drawn by this code, so the true place of everything in it is known.

mod grain;
mod layout;
mod sketch;
mod things;

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use geoloupe_core::{EARTH_CIRCUMFERENCE_M, LonLat, Pixel, Point, Rect, Size, api::SourceKind};
use sketch::Sketch;

use crate::{About, Grid, ImageryError, Patch, Source, error::blocking};

/// The grid's step. The town is drawn afresh for each read, so it stays sharp beyond this.
const METRES_PER_PIXEL: f32 = 0.05;
const WIDTH_M: f32 = 420.0;
const HEIGHT_M: f32 = 290.0;
/// How far to the right and down the earlier date shows everything.
const EARLIER_OFFSET_M: [f32; 2] = [1.4, -0.9];

/// One thing in the town, and where it truly is.
#[derive(Clone, Debug)]
pub struct Planted {
    /// As searches name it.
    pub category: &'static str,
    /// Its corners on the town's grid.
    pub outline: Vec<Point<Pixel>>,
}

impl Planted {
    /// The box around it.
    pub fn bounds(&self) -> Rect<Pixel> {
        Rect::enclosing(self.outline.iter().copied()).unwrap_or(Rect::new(0.0, 0.0, 0.0, 0.0))
    }
}

/// A synthetic aerial photo of a small town.
pub struct Town {
    about: About,
    grid: Grid,
    seed: u64,
    is_earlier: bool,
    sketch: OnceLock<Arc<Sketch>>,
}

impl Town {
    /// In the open Atlantic, so that nobody takes it for a real place.
    pub const HOME: LonLat = LonLat::new(-30.0, 35.0);

    /// The sample town, with its middle at `centre`.
    pub fn at(centre: LonLat) -> Self {
        Self::variant(centre, 0)
    }

    /// Another town for each seed. Seed 0 is the sample town.
    pub fn variant(centre: LonLat, seed: u64) -> Self {
        let step = f64::from(METRES_PER_PIXEL);
        let extent = Rect::of(Size::nearest(f64::from(WIDTH_M) / step, f64::from(HEIGHT_M) / step));
        let world = EARTH_CIRCUMFERENCE_M * centre.lat.clamp(-85.0, 85.0).to_radians().cos() / step;

        let about = About {
            attribution: "Synthetic imagery drawn by geoloupe: not a real place".to_owned(),
            kind: SourceKind::Synthetic,
            is_one_image: false,
            ..About::image("Sample town (synthetic)")
        };
        Self {
            about,
            grid: Grid::centred(extent, centre, world),
            seed,
            is_earlier: false,
            sketch: OnceLock::new(),
        }
    }

    /// The same town some years earlier, in warmer light and placed a little off, as real imagery
    /// is. Some of its pools, arrays and houses are not built yet, and a few others still stand.
    pub fn earlier(self) -> Self {
        let about = About { name: "Sample town, earlier (synthetic)".to_owned(), ..self.about };
        Self { about, is_earlier: true, sketch: OnceLock::new(), ..self }
    }

    /// The ground truth, for tests and training. It is not part of [`Source`], so no analyst can
    /// reach it.
    pub fn planted(&self) -> &[Planted] {
        self.sketch().planted()
    }

    fn sketch(&self) -> &Arc<Sketch> {
        self.sketch.get_or_init(|| Arc::new(layout::lay_out(self.seed, self.is_earlier)))
    }
}

#[async_trait]
impl Source for Town {
    fn about(&self) -> &About {
        &self.about
    }

    fn grid(&self) -> &Grid {
        &self.grid
    }

    async fn read(&self, window: Rect<Pixel>, size: Size) -> Result<Patch, ImageryError> {
        let sketch = self.sketch().clone();
        let mut metres = window.to_array().map(|pixels| pixels as f32 * METRES_PER_PIXEL);
        let is_earlier = self.is_earlier;
        if is_earlier {
            metres[0] -= EARLIER_OFFSET_M[0];
            metres[1] -= EARLIER_OFFSET_M[1];
        }
        blocking(move || {
            let mut image = sketch.render(metres, size)?;
            grain::photograph(&mut image, metres);
            for pixel in image.pixels_mut().filter(|_| is_earlier) {
                pixel.0 =
                    [pixel[0].saturating_add(8), pixel[1], pixel[2].saturating_sub(8), pixel[3]];
            }
            Ok(image.into())
        })
        .await
    }

    async fn fingerprint(&self, _window: Rect<Pixel>) -> Result<String, ImageryError> {
        Ok(format!("{}town {}", if self.is_earlier { "earlier " } else { "" }, self.seed))
    }
}
