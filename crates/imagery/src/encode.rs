//! Images as files and as `data:` URLs.

use base64::{
    Engine,
    engine::general_purpose::{STANDARD, STANDARD_NO_PAD},
};
use image::{
    RgbaImage,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};

use crate::{ImageryError, Patch};

/// High, since what is sought may be a few pixels wide.
const JPEG_QUALITY: u8 = 90;

/// A JPEG file, black where there is no imagery.
pub fn jpeg(image: &RgbaImage) -> Result<Vec<u8>, ImageryError> {
    let pixels = image.as_chunks::<4>().0.iter();
    let opaque: Vec<_> =
        pixels.map(|pixel| if pixel[3] >= Patch::VALID { *pixel } else { [0; 4] }).collect();
    let side = |pixels: u32| u16::try_from(pixels).map_err(ImageryError::processing);
    let mut bytes = Vec::new();
    // Several times faster than the `image` crate's, and a model waits for it in every pass.
    let encoder = jpeg_encoder::Encoder::new(&mut bytes, JPEG_QUALITY);
    let width = side(image.width())?;
    let height = side(image.height())?;
    encoder
        .encode(opaque.as_flattened(), width, height, jpeg_encoder::ColorType::Rgba)
        .map_err(ImageryError::processing)?;
    Ok(bytes)
}

/// An image as a JPEG in a `data:` URL.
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

/// The file in a base64 `data:` URL.
pub fn data_url_bytes(data_url: &str) -> Result<Vec<u8>, ImageryError> {
    let refuse = |cause: &str| ImageryError::Capture(cause.to_owned());
    let parts = data_url.split_once(";base64,").filter(|(head, _)| head.starts_with("data:"));
    let (_, text) = parts.ok_or_else(|| refuse("`image` must be a base64 `data:` URL"))?;
    let text: Vec<u8> = text.bytes().filter(|c| !c.is_ascii_whitespace() && *c != b'=').collect();
    STANDARD_NO_PAD.decode(text).map_err(|_| refuse("`image` is not valid base64"))
}
