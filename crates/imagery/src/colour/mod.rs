//! From a file's bands to red, green, blue and validity.

mod bands;
mod false_colour;
mod tone;

pub use bands::Bands;
pub(crate) use bands::Hints;
pub(crate) use false_colour::looks_like_false_colour;
use image::RgbaImage;
pub(crate) use tone::Stretch;

use crate::ImageryError;

/// A block's samples, pixel by pixel.
pub(crate) enum Samples {
    Bytes(Vec<u8>),
    Floats(Vec<f32>),
}

impl Samples {
    pub(crate) fn get(&self, index: usize) -> f32 {
        match self {
            Self::Bytes(values) => values.get(index).copied().map(f32::from),
            Self::Floats(values) => values.get(index).copied(),
        }
        .unwrap_or(f32::NAN)
    }

    fn count(&self) -> usize {
        match self {
            Self::Bytes(values) => values.len(),
            Self::Floats(values) => values.len(),
        }
    }
}

pub(crate) struct Colouring {
    /// Samples to a pixel.
    pub(crate) count: usize,
    /// Which bands are red, green and blue.
    pub(crate) bands: [usize; 3],
    pub(crate) alpha: Option<usize>,
    pub(crate) nodata: Option<f32>,
    pub(crate) is_ycbcr: bool,
    pub(crate) stretch: Stretch,
}

impl Colouring {
    /// Learns the range of the values from some blocks, and whether the alpha band is one.
    pub(crate) fn calibrate(
        &mut self,
        blocks: impl Iterator<Item = Result<Samples, ImageryError>>,
    ) -> Result<(), ImageryError> {
        let mut colours = Vec::new();
        let mut alphas = Vec::new();
        let mut is_deep = false;
        self.alpha = self.alpha.filter(|band| !self.bands.contains(band));
        for samples in blocks {
            let samples = samples?;
            is_deep = matches!(samples, Samples::Floats(_));
            let pixels = samples.count() / self.count;
            for start in (0..pixels).step_by((pixels / 4000) | 1).map(|pixel| pixel * self.count) {
                let colour = self.bands.map(|band| samples.get(start + band));
                let alpha = self.alpha.map(|band| samples.get(start + band));
                // The empty collar round a flight says nothing of what the band is.
                alphas.extend(alpha.filter(|alpha| *alpha > 0.0));
                if !self.is_nodata(colour) && alpha != Some(0.0) {
                    colours.extend(colour);
                }
            }
        }
        // Writers often mark near-infrared as alpha. Real alpha is nearly all off or fully on.
        let opaque = alphas.iter().copied().fold(0.0, f32::max);
        let between = alphas.iter().filter(|alpha| **alpha < opaque).count();
        self.alpha = self.alpha.filter(|_| between * 4 <= alphas.len());
        if is_deep {
            self.stretch = Stretch::fit(colours.into_iter());
        }
        Ok(())
    }

    fn is_nodata(&self, colour: [f32; 3]) -> bool {
        colour.iter().any(|value| value.is_nan())
            || colour.iter().all(|value| Some(*value) == self.nodata)
    }

    pub(crate) fn paint(&self, samples: &Samples, image: &mut RgbaImage) {
        let pixels = image.as_chunks_mut::<4>().0;
        let [red, green, blue] = self.bands;
        match samples {
            Samples::Bytes(values) => {
                let nodata = self.nodata.filter(|value| (0.0..256.0).contains(value));
                let nodata = nodata.map(|value| [value as u8; 3]);
                for (pixel, values) in pixels.iter_mut().zip(values.chunks_exact(self.count)) {
                    let raw = if self.is_ycbcr {
                        let decoded = from_ycbcr([values[0], values[1], values[2]]);
                        self.bands.map(|band| decoded.get(band).copied().unwrap_or(values[band]))
                    } else {
                        [values[red], values[green], values[blue]]
                    };
                    let alpha = if Some(raw) == nodata {
                        0
                    } else {
                        self.alpha.map_or(255, |band| values[band])
                    };
                    *pixel = [raw[0], raw[1], raw[2], alpha];
                }
            }
            Samples::Floats(values) => {
                for (pixel, values) in pixels.iter_mut().zip(values.chunks_exact(self.count)) {
                    let raw = [values[red], values[green], values[blue]];
                    let hidden =
                        self.is_nodata(raw) || self.alpha.is_some_and(|band| values[band] <= 0.0);
                    let [red, green, blue] = raw.map(|value| self.stretch.apply(value));
                    *pixel = [red, green, blue, if hidden { 0 } else { 255 }];
                }
            }
        }
    }
}

/// JFIF's conversion, in 16-bit fixed point.
fn from_ycbcr([luma, blue, red]: [u8; 3]) -> [u8; 3] {
    let blue = i32::from(blue) - 128;
    let red = i32::from(red) - 128;
    let with = |chroma: i32| (i32::from(luma) + ((chroma + 32_768) >> 16)).clamp(0, 255) as u8;
    [with(91_881 * red), with(-22_554 * blue - 46_802 * red), with(116_130 * blue)]
}
