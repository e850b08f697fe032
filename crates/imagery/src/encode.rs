use base64::{Engine, engine::general_purpose::STANDARD};
use image::{
    RgbImage, RgbaImage,
    codecs::{
        jpeg::JpegEncoder,
        png::{CompressionType, FilterType, PngEncoder},
    },
};

use crate::{ImageryError, Patch};

/// High, since what is sought may be a few pixels wide.
const JPEG_QUALITY: u8 = 90;

/// A JPEG file, black where there is no imagery.
pub fn jpeg(image: &RgbaImage) -> Result<Vec<u8>, ImageryError> {
    let mut opaque = RgbImage::new(image.width(), image.height());
    for (to, from) in opaque.pixels_mut().zip(image.pixels()) {
        if from[3] >= Patch::VALID {
            to.0.copy_from_slice(&from.0[..3]);
        }
    }
    let mut bytes = Vec::new();
    let encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
    opaque.write_with_encoder(encoder).map_err(ImageryError::processing)?;
    Ok(bytes)
}

/// The same as a `data:` URL.
pub fn jpeg_data_url(image: &RgbaImage) -> Result<String, ImageryError> {
    Ok(format!("data:image/jpeg;base64,{}", STANDARD.encode(jpeg(image)?)))
}

/// A PNG file, made quickly rather than small.
pub fn png(image: &RgbaImage) -> Result<Vec<u8>, ImageryError> {
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Sub);
    image.write_with_encoder(encoder).map_err(ImageryError::processing)?;
    Ok(bytes)
}
