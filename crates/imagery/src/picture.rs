//! PNG, JPEG and WebP: images that can only be decoded whole.

use std::io::Cursor;

use geoloupe_core::Size;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage};

use crate::{
    ImageryError,
    pixels::crop,
    pyramid::{Layer, Pyramid},
    tone::Stretch,
};

const MAX_PIXELS: u64 = 100_000_000;
const BLOCK_SIDE: u32 = 512;

/// Decodes a file's bytes to upright pixels.
pub fn decode_picture(name: &str, bytes: &[u8]) -> Result<RgbaImage, ImageryError> {
    let name = name.to_owned();
    let failed = |error: ImageError| match error {
        ImageError::Unsupported(_) | ImageError::Limits(_) => {
            ImageryError::NeedsConverting { name: name.clone(), cause: error.to_string() }
        }
        _ => ImageryError::Damaged { name: name.clone(), cause: error.to_string() },
    };
    let Some(format) = format_of(bytes) else { return Err(ImageryError::UnknownFormat { name }) };
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder = reader.into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        let cause = format!(
            "its {width}×{height} pixels are past the limit of {} million for a file that is not \
             tiled",
            MAX_PIXELS / 1_000_000
        );
        return Err(ImageryError::NeedsConverting { name, cause });
    }
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err(ImageryError::Damaged {
            name,
            cause: "its image data does not end".to_owned(),
        });
    }
    let orientation = decoder.orientation().map_err(failed)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(failed)?;
    image.apply_orientation(orientation);
    Ok(to_bytes(image))
}

pub(crate) fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled)
}

/// The decoder would fill a cut file with grey. The last scan must reach the end marker.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut at = 2;
    while let Some(&[0xFF, marker, high, low]) = bytes.get(at..at + 4) {
        match marker {
            0xDA => break,
            0xFF => at += 1,
            _ => at += 2 + usize::from(u16::from_be_bytes([high, low])),
        }
    }
    bytes.get(at..).is_some_and(|scans| scans.windows(2).any(|pair| pair == [0xFF, 0xD9]))
}

/// Sixteen-bit files seldom use their whole range.
fn to_bytes(image: DynamicImage) -> RgbaImage {
    if image.color().bytes_per_pixel() == image.color().channel_count() {
        return image.into_rgba8();
    }
    let deep = image.into_rgba16();
    let seen = deep.pixels().step_by(deep.len() / 400_000 + 1).filter(|pixel| pixel[3] > 0);
    let stretch = Stretch::fit(seen.flat_map(|pixel| [0, 1, 2].map(|band| pixel[band].into())));
    RgbaImage::from_fn(deep.width(), deep.height(), |x, y| {
        let [red, green, blue, alpha] = deep[(x, y)].0;
        let [red, green, blue] = [red, green, blue].map(|value| stretch.apply(value.into()));
        [red, green, blue, (alpha >> 8) as u8].into()
    })
}

pub(crate) fn pyramid_of(image: RgbaImage) -> Pyramid {
    Pyramid::new(Box::new(image), Vec::new())
}

impl Layer for RgbaImage {
    fn size(&self) -> Size {
        self.dimensions().into()
    }

    fn block_size(&self) -> Size {
        (BLOCK_SIDE, BLOCK_SIDE).into()
    }

    fn decode(&self, column: u32, row: u32) -> Result<RgbaImage, ImageryError> {
        Ok(crop(self, column * BLOCK_SIDE, row * BLOCK_SIDE, self.block_size()))
    }
}
