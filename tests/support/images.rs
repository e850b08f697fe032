//! Images to search.

use std::io::Cursor;

use image::RgbImage;
use tiff::{
    encoder::{TiffEncoder, colortype::RGB8},
    tags::Tag,
};

/// Grass, and nothing else.
pub fn lawn(width: u32, height: u32) -> RgbImage {
    RgbImage::from_pixel(width, height, [90, 110, 80].into())
}

/// `corner` is the top left, in the units of `epsg`, which is 3857 or 4326.
pub fn geotiff(image: &RgbImage, epsg: u16, corner: [f64; 2], step: f64) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut page = encoder.new_image::<RGB8>(image.width(), image.height()).unwrap();
    let (model, key) = if epsg == 4326 { (2, 2048) } else { (1, 3072) };
    page.encoder()
        .write_tag(Tag::GeoKeyDirectoryTag, &[1, 1, 0, 2, 1024, 0, 1, model, key, 0, 1, epsg][..])
        .unwrap();
    page.encoder().write_tag(Tag::ModelPixelScaleTag, &[step, step, 0.0][..]).unwrap();
    page.encoder()
        .write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner[0], corner[1], 0.0][..])
        .unwrap();
    page.write_data(image).unwrap();
    bytes.into_inner()
}
