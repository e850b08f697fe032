//! PNG, JPEG and WebP: images that can only be decoded whole.

use std::io::Cursor;

use geoloupe_core::Size;
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage,
    metadata::Orientation,
};

use crate::{ImageryError, colour::Stretch, pixels::crop, placing::camera::Camera, pyramid::Layer};

const MAX_PIXELS: u64 = 100_000_000;
pub(crate) const BLOCK_SIZE: Size = Size { width: 512, height: 512 };

/// Decodes a file's bytes to upright pixels.
pub fn decode_picture(name: &str, bytes: &[u8]) -> Result<RgbaImage, ImageryError> {
    let (decoder, orientation) = decoder(name, bytes)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(|error| explain(name, &error))?;
    image.apply_orientation(orientation);
    Ok(to_bytes(image))
}

/// Its size when upright, and how its stored pixels are turned to make it so.
pub(crate) fn measure(name: &str, bytes: &[u8]) -> Result<(Size, Orientation), ImageryError> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let (decoder, orientation) = decoder(name, bytes)?;
    let (width, height) = decoder.dimensions();
    let is_on_its_side =
        matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    Ok((if is_on_its_side { (height, width) } else { (width, height) }.into(), orientation))
}

/// What its camera noted.
pub(crate) fn camera(bytes: &[u8]) -> Camera {
    let Ok((mut decoder, _)) = decoder("", bytes) else { return Camera::default() };
    Camera {
        exif: decoder.exif_metadata().ok().flatten(),
        xmp: decoder.xmp_metadata().ok().flatten(),
    }
}

/// GDAL's six numbers for the upright pixels of this size, from those for the stored pixels.
pub(crate) fn upright_transform(stored: [f64; 6], size: Size, turn: Orientation) -> [f64; 6] {
    let width = f64::from(size.width);
    let height = f64::from(size.height);
    let place = |x: f64, y: f64| {
        let (column, row) = match turn {
            Orientation::NoTransforms => (x, y),
            Orientation::FlipHorizontal => (width - x, y),
            Orientation::FlipVertical => (x, height - y),
            Orientation::Rotate180 => (width - x, height - y),
            Orientation::Rotate90 => (y, width - x),
            Orientation::Rotate270 => (height - y, x),
            Orientation::Rotate90FlipH => (y, x),
            Orientation::Rotate270FlipH => (height - y, width - x),
        };
        [1, 4].map(|at| column * stored[at] + row * stored[at + 1])
    };
    let origin = place(0.0, 0.0);
    let across = place(1.0, 0.0);
    let down = place(0.0, 1.0);
    let axis = |axis: usize| {
        [stored[3 * axis] + origin[axis], across[axis] - origin[axis], down[axis] - origin[axis]]
    };
    let [a, b, c] = axis(0);
    let [d, e, f] = axis(1);
    [a, b, c, d, e, f]
}

fn explain(name: &str, error: &ImageError) -> ImageryError {
    let name = name.to_owned();
    let cause = error.to_string();
    match error {
        ImageError::Unsupported(_) | ImageError::Limits(_) => {
            ImageryError::NeedsConverting { name, cause }
        }
        _ => ImageryError::Damaged { name, cause },
    }
}

fn decoder<'a>(
    name: &str,
    bytes: &'a [u8],
) -> Result<(impl ImageDecoder + use<'a>, Orientation), ImageryError> {
    let failed = |error| explain(name, &error);
    let name = name.to_owned();
    let Some(format) = format_of(bytes) else { return Err(ImageryError::UnknownFormat { name }) };
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder = reader.into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    if (u64::from(width) * u64::from(height)).max(decoder.total_bytes() / 4) > MAX_PIXELS {
        let cause = format!(
            "its {width}×{height} pixels are past the limit of {} million (half that at 16 bits) for a \
             file that is not tiled",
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
    Ok((decoder, orientation))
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

impl Layer for RgbaImage {
    fn size(&self) -> Size {
        self.dimensions().into()
    }

    fn block_size(&self) -> Size {
        BLOCK_SIZE
    }

    fn decode(&self, column: u32, row: u32) -> Result<RgbaImage, ImageryError> {
        Ok(crop(self, column * BLOCK_SIZE.width, row * BLOCK_SIZE.height, BLOCK_SIZE))
    }
}

#[cfg(test)]
mod tests {
    use image::{ImageEncoder, Rgba, codecs::jpeg::JpegEncoder};

    use super::*;

    #[test]
    fn a_pixel_keeps_its_place_however_the_picture_is_turned() {
        let stored = [100.0, 0.5, 0.125, 900.0, 0.25, -2.0];
        let place = |t: [f64; 6], x: u32, y: u32| {
            [0, 3].map(|at| {
                t[at] + (f64::from(x) + 0.5) * t[at + 1] + (f64::from(y) + 0.5) * t[at + 2]
            })
        };
        for turn in (1..=8).filter_map(Orientation::from_exif) {
            let marked = RgbaImage::from_fn(5, 3, |x, y| Rgba([u8::from((x, y) == (1, 0)); 4]));
            let mut image = DynamicImage::from(marked);
            image.apply_orientation(turn);
            let image = image.into_rgba8();
            let (x, y, _) = image.enumerate_pixels().find(|(_, _, pixel)| pixel[0] == 1).unwrap();
            let upright = upright_transform(stored, image.size(), turn);
            assert_eq!(place(upright, x, y).to_vec(), place(stored, 1, 0), "{turn:?}");
        }
    }

    #[test]
    fn a_photo_on_its_side_is_turned_upright() {
        let stored =
            image::RgbImage::from_fn(32, 16, |x, _| [if x < 16 { 255 } else { 0 }; 3].into());
        // A TIFF directory with one entry: Orientation 6, "turn a quarter clockwise".
        let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
        let mut bytes = Vec::new();
        let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 100);
        encoder.set_exif_metadata(exif.to_vec()).unwrap();
        stored.write_with_encoder(encoder).unwrap();
        let upright = decode_picture("photo", &bytes).unwrap();
        assert_eq!(
            (measure("photo", &bytes).unwrap().0, upright.size()),
            ((16, 32).into(), (16, 32).into())
        );
        assert_eq!([upright[(8, 4)], upright[(8, 28)]], [Rgba([255; 4]), Rgba([0, 0, 0, 255])]);
    }
}
