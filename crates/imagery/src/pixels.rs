//! Copying between images, a row at a time.

use geoloupe_core::Size;
use image::RgbaImage;

use crate::Patch;

/// Copies `piece` to `(x, y)`. What falls outside is left out.
pub(crate) fn paste(image: &mut RgbaImage, piece: &RgbaImage, x: i64, y: i64) {
    let width = i64::from(image.width());
    let piece_width = i64::from(piece.width());
    let left = x.max(0);
    let right = (x + piece_width).min(width);
    if right <= left {
        return;
    }
    let bytes = (right - left) as usize * 4;
    for row in y.max(0)..(y + i64::from(piece.height())).min(image.height().into()) {
        let from = ((row - y) * piece_width + left - x) as usize * 4;
        let to = (row * width + left) as usize * 4;
        image.as_mut()[to..to + bytes].copy_from_slice(&piece.as_raw()[from..from + bytes]);
    }
}

/// The part of `image` from `(x, y)`, of `size` or as much as there is.
pub(crate) fn crop(image: &RgbaImage, x: u32, y: u32, size: Size) -> RgbaImage {
    let width = size.width.min(image.width().saturating_sub(x));
    let mut piece = RgbaImage::new(width, size.height.min(image.height().saturating_sub(y)));
    paste(&mut piece, image, -i64::from(x), -i64::from(y));
    piece
}

/// Fills what `image` lacks from an image of the same size. Says whether it is now full.
pub(crate) fn fill_from(image: &mut RgbaImage, beneath: &RgbaImage) -> bool {
    let mut full = true;
    for (pixel, other) in image.pixels_mut().zip(beneath.pixels()) {
        if other[3] > pixel[3] {
            *pixel = *other;
        }
        full &= pixel[3] >= Patch::VALID;
    }
    full
}
