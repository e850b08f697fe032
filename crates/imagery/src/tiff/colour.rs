//! From a file's bands to red, green, blue and validity.

use image::RgbaImage;
use tiff::tags::Tag;

use super::page::{Page, Samples};
use crate::{ImageryError, tone::Stretch};

/// Values of the `PhotometricInterpretation` tag.
const WHITE_IS_ZERO: u64 = 0;
const PALETTE: u64 = 3;
const CMYK: u64 = 5;
const YCBCR: u64 = 6;
const GDAL_METADATA: Tag = Tag::Unknown(42112);
const JPEG: u32 = 7;

pub(super) struct Colouring {
    /// Which bands are red, green and blue.
    bands: [usize; 3],
    alpha: Option<usize>,
    nodata: Option<f32>,
    palette: Vec<[u8; 3]>,
    stretch: Stretch,
}

impl Colouring {
    /// Reads the tags of `full`, and looks at the values in `preview`.
    pub(super) fn of(full: &Page, preview: &Page) -> Result<Self, ImageryError> {
        let model = full.directory.photometric;
        let subsampled = full.integers(Tag::ChromaSubsampling) != [1, 1];
        if model == CMYK
            || model > YCBCR
            || (model == YCBCR && subsampled && full.integers(Tag::Compression) != [JPEG])
        {
            let cause = format!("its colour model ({model}) is not grey, RGB, palette or JPEG");
            return Err(ImageryError::NeedsConverting { name: full.name.clone(), cause });
        }
        let metadata = full.text(GDAL_METADATA).unwrap_or_default();
        let named = |colour| band_named(&metadata, colour).filter(|band| *band < full.bands);
        let bands = match [named("Red"), named("Green"), named("Blue")] {
            [Some(red), Some(green), Some(blue)] => [red, green, blue],
            _ if full.bands >= 3 => [0, 1, 2],
            _ => [0; 3],
        };
        let extra = full.integers(Tag::ExtraSamples);
        let marked = extra.iter().position(|kind| matches!(kind, 1 | 2));
        let alpha = marked.and_then(|index| (full.bands + index).checked_sub(extra.len()));
        let map = if model == PALETTE { full.integers(Tag::ColorMap) } else { Vec::new() };
        let entries = map.len() / 3;
        let entry = |index| [0, 1, 2].map(|band| (map[band * entries + index] >> 8) as u8);
        let mut colouring = Self {
            bands,
            alpha,
            nodata: full
                .text(Tag::GdalNodata)
                .and_then(|text| text.parse::<f64>().ok())
                .map(|value| value as f32),
            palette: (0..entries).map(entry).collect(),
            stretch: Stretch::between(0.0, (full.bits.min(8) as f32).exp2() - 1.0),
        };
        colouring.calibrate(preview)?;
        Ok(colouring)
    }

    /// Also proves, at opening, that the blocks can be decoded.
    fn calibrate(&mut self, page: &Page) -> Result<(), ImageryError> {
        let blocks = page.stored_blocks();
        let count = blocks.len();
        let looks = count.min(if page.bits > 8 || self.alpha.is_some() { 37 } else { 1 });
        let mut colours = Vec::new();
        let mut alphas = Vec::new();
        let mut is_deep = false;
        for look in 0..looks {
            let (column, row) = blocks[(2 * look + 1) * count / (2 * looks)];
            let Some(samples) = page.read(column, row)? else { continue };
            is_deep = matches!(samples, Samples::Floats(_));
            let size = page.size_of(column, row);
            let pixels = size.width as usize * size.height as usize;
            for start in (0..pixels).step_by((pixels / 4000) | 1).map(|pixel| pixel * page.bands) {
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

    pub(super) fn paint(&self, page: &Page, samples: &Samples, image: &mut RgbaImage) {
        let pixels = image.as_chunks_mut::<4>().0;
        let [red, green, blue] = self.bands;
        let model = page.directory.photometric;
        match samples {
            Samples::Bytes(values) => {
                let nodata = self
                    .nodata
                    .filter(|value| (0.0..256.0).contains(value))
                    .map(|value| [value as u8; 3]);
                for (pixel, values) in pixels.iter_mut().zip(values.chunks_exact(page.bands)) {
                    let raw = [values[red], values[green], values[blue]];
                    let raw = if model == YCBCR { from_ycbcr(raw) } else { raw };
                    let alpha = if Some(raw) == nodata {
                        0
                    } else {
                        self.alpha.map_or(255, |band| values[band])
                    };
                    *pixel = [raw[0], raw[1], raw[2], alpha];
                }
            }
            Samples::Floats(values) => {
                for (pixel, values) in pixels.iter_mut().zip(values.chunks_exact(page.bands)) {
                    let raw = [values[red], values[green], values[blue]];
                    let hidden =
                        self.is_nodata(raw) || self.alpha.is_some_and(|band| values[band] <= 0.0);
                    let [red, green, blue] = raw.map(|value| self.stretch.apply(value));
                    *pixel = [red, green, blue, if hidden { 0 } else { 255 }];
                }
            }
        }
        let mut recolour = |colour: &dyn Fn(u8) -> [u8; 3]| {
            for pixel in pixels.iter_mut() {
                let colour = colour(pixel[0]);
                pixel[..3].copy_from_slice(&colour);
            }
        };
        if model == PALETTE {
            recolour(&|index| self.palette.get(usize::from(index)).copied().unwrap_or_default());
        } else if page.bits < 8 {
            recolour(&|level| [self.stretch.apply(level.into()); 3]);
        }
        if model == WHITE_IS_ZERO {
            recolour(&|level| [255 - level; 3]);
        }
    }
}

/// From GDAL's `<Item name="COLORINTERP" sample="2" role="colorinterp">Red</Item>`.
fn band_named(metadata: &str, colour: &str) -> Option<usize> {
    let ending = format!("role=\"colorinterp\">{colour}</Item>");
    let item = metadata.split("<Item").find(|item| item.contains(&ending))?;
    item.split_once("sample=\"")?.1.split_once('"')?.0.parse().ok()
}

/// JFIF's conversion, in 16-bit fixed point.
fn from_ycbcr([luma, blue, red]: [u8; 3]) -> [u8; 3] {
    let blue = i32::from(blue) - 128;
    let red = i32::from(red) - 128;
    let with = |chroma: i32| (i32::from(luma) + ((chroma + 32_768) >> 16)).clamp(0, 255) as u8;
    [with(91_881 * red), with(-22_554 * blue - 46_802 * red), with(116_130 * blue)]
}
