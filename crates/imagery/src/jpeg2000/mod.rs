//! JPEG 2000, a tile at a time. The decoder is safe Rust, and the file's own coarser resolutions
//! serve as overviews.

mod boxes;
mod codestream;

use std::sync::Arc;

use boxes::Boxes;
use codestream::Codestream;
use geoloupe_core::{Pixel, Rect, Size};
use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};
use image::RgbaImage;
use parking_lot::Mutex;

use crate::{
    About, ImageryError, Nature,
    colour::{Colouring, Hints, Samples, Stretch},
    file_bytes::Bytes,
    formats::Decoded,
    pyramid::{Layer, Pixels, Pyramid, Spooled},
};

/// A tile is decoded whole, at some eight bytes to a sample.
const MAX_TILE_SAMPLES: u64 = 105_000_000;
/// Larger tiles are decoded one at a time, and kept in a temporary file.
const SMALL_TILE_PIXELS: u64 = 5_000_000;

pub(crate) fn is_one(start: &[u8]) -> bool {
    start.starts_with(b"\0\0\0\x0cjP  ") || start.starts_with(codestream::MAGIC)
}

pub(crate) fn open(
    file: &Arc<dyn Bytes>,
    hints: &Hints,
    about: &mut About,
) -> Result<Decoded, ImageryError> {
    let name = about.name.clone();
    let Boxes { data, placing, is_ycbcr } = Boxes::read(file.as_ref(), &name)?;
    let stream = Arc::new(Codestream::index(file, data, &name)?);
    let fits = |halvings: &u32| {
        pixels_of(stream.tile_at(*halvings)) * stream.bands as u64 <= MAX_TILE_SAMPLES
    };
    let finest = (0..=stream.halvings).find(fits).ok_or_else(|| {
        ImageryError::needs_converting(&name, "it is stored in tiles too large to read by window")
    })?;
    if finest > 0 {
        let Size { width, height } = stream.tile_at(0);
        about.warnings.push(format!(
            "{name} is stored in tiles of {width}×{height} pixels, too large to read by window, so it \
             was read at 1/{} of its resolution. For all of it, convert it with \
             `gdal_translate -of COG INPUT OUTPUT.tif`.",
            1 << finest
        ));
    }
    if stream.bands < 3 {
        about.nature = Nature::Grey;
    }
    let mut colouring = Colouring {
        count: stream.bands,
        bands: hints.choose(stream.bands, stream.bands == 3 || stream.bits == 8, about)?,
        alpha: [2, 4].contains(&stream.bands).then(|| stream.bands - 1),
        nodata: hints.nodata,
        is_ycbcr: stream.bands >= 3 && (is_ycbcr || stream.has_subsampled_colour),
        stretch: Stretch::between(0.0, 255.0),
    };
    // Halving blurs the edge of an alpha band, which would then pass for infrared.
    let preview = stream.halvings.min(finest + 2).max(finest);
    let looks =
        stream.tile_count().min(if stream.bits > 8 || colouring.alpha.is_some() { 9 } else { 1 });
    let looked = (0..looks).map(|look| (2 * look + 1) * stream.tile_count() / (2 * looks));
    colouring.calibrate(looked.map(|tile| samples(&stream, tile, preview)))?;
    let colouring = Arc::new(colouring);
    let level = |halvings| -> Box<dyn Layer> {
        let level = Resolution { stream: stream.clone(), halvings, colouring: colouring.clone() };
        if pixels_of(level.block_size()) > SMALL_TILE_PIXELS {
            Box::new(Spooled::new(level))
        } else {
            Box::new(level)
        }
    };
    let pyramid = Pyramid::new(level(finest), (finest + 1..=stream.halvings).map(level).collect());
    Ok(Decoded { pixels: Box::new(AtFullSize { pyramid, size: stream.size }), placing })
}

/// Positions refer to the file's own pixels, also where it is read at a coarser resolution.
struct AtFullSize {
    pyramid: Pyramid,
    size: Size,
}

impl Pixels for AtFullSize {
    fn size(&self) -> Size {
        self.size
    }

    fn read(&self, window: Rect<Pixel>, size: Size) -> Result<RgbaImage, ImageryError> {
        let factor = (f64::from(self.size.width) / f64::from(self.pyramid.size().width)).round();
        self.pyramid.read(window.to_array().map(|pixels| pixels / factor).into(), size)
    }
}

fn pixels_of(size: Size) -> u64 {
    u64::from(size.width) * u64::from(size.height)
}

fn samples(stream: &Codestream, tile: u32, halvings: u32) -> Result<Samples, ImageryError> {
    static LARGE_TILE: Mutex<()> = Mutex::new(());
    let _turn =
        (pixels_of(stream.tile_at(halvings)) > SMALL_TILE_PIXELS).then(|| LARGE_TILE.lock());
    let (bytes, full) = stream.alone(tile)?;
    let target = [full.width, full.height].map(|side| side >> halvings);
    // The decoder halves as often as both sides allow, and a sliver at the edge allows too few.
    let allowed = if target.contains(&0) { 0 } else { halvings };
    let settings = DecodeSettings {
        target_resolution: (allowed > 0).then_some(target.into()),
        ..DecodeSettings::default()
    };
    let failed = |error: hayro_jpeg2000::DecodeError| {
        ImageryError::needs_converting(&stream.name, error.to_string())
    };
    let image = Image::from_codestream(&bytes, stream.bands as u8, &settings).map_err(failed)?;
    let mut context = DecoderContext::default();
    let decoded = image.decode(&mut context).map_err(failed)?;
    let planes: Vec<_> =
        decoded.components().iter().map(hayro_jpeg2000::ComponentData::samples).collect();
    let [width, height] =
        [full.width, full.height].map(|side| side.div_ceil(1 << halvings) as usize);
    let (stride, step) = (image.width() as usize, 1 << (halvings - allowed));
    let values =
        (0..height).flat_map(|y| (0..width).map(move |x| (y * stride + x) * step)).flat_map(
            |index| planes.iter().map(move |plane| plane.get(index).copied().unwrap_or_default()),
        );
    Ok(if stream.bits == 8 {
        Samples::Bytes(values.map(|value| (value + 0.5) as u8).collect())
    } else {
        Samples::Floats(values.map(f32::round).collect())
    })
}

struct Resolution {
    stream: Arc<Codestream>,
    halvings: u32,
    colouring: Arc<Colouring>,
}

impl Layer for Resolution {
    fn size(&self) -> Size {
        let Size { width, height } = self.stream.size;
        (width.div_ceil(1 << self.halvings), height.div_ceil(1 << self.halvings)).into()
    }

    fn block_size(&self) -> Size {
        self.stream.tile_at(self.halvings)
    }

    fn decode(&self, column: u32, row: u32) -> Result<RgbaImage, ImageryError> {
        let (size, block) = (self.size(), self.block_size());
        let samples =
            samples(&self.stream, row * size.width.div_ceil(block.width) + column, self.halvings)?;
        let width = block.width.min(size.width - column * block.width);
        let mut image = RgbaImage::new(width, block.height.min(size.height - row * block.height));
        self.colouring.paint(&samples, &mut image);
        Ok(image)
    }
}
