//! A scene whose markers are too small to see in pass 1, and a model that really looks for them.

use axum::response::Response;
use image::{Rgb, RgbImage, RgbaImage};

use super::model::{Call, reply, says, thing, zoom};

pub const SIZE: (u32, u32) = (3600, 2000);
/// The middles, in pixels: the corners, and two whose crops overlap.
pub const MARKERS: [(u32, u32); 6] =
    [(12, 12), (3588, 12), (3588, 1988), (12, 1988), (1700, 900), (1790, 900)];
/// Each marker is 8 px wide, and lies on a blue plate that shows from afar.
const PLATE: u32 = 30;

pub fn scene() -> RgbImage {
    let mut image =
        RgbImage::from_raw(SIZE.0, SIZE.1, [90, 110, 80].repeat((SIZE.0 * SIZE.1) as usize))
            .unwrap();
    for (half, colour) in [(PLATE, [20, 20, 230]), (4, [255, 0, 0])] {
        for (x, y) in MARKERS {
            for row in y.saturating_sub(half)..SIZE.1.min(y + half) {
                (x.saturating_sub(half)..SIZE.0.min(x + half))
                    .for_each(|column| image[(column, row)] = Rgb(colour));
            }
        }
    }
    image
}

/// Boxes `[x, y, width, height]`, in fractions, around the patches of one strong channel.
pub fn blobs(image: &RgbaImage, channel: usize) -> Vec<[f64; 4]> {
    let mut found: Vec<[u32; 4]> = Vec::new();
    for (index, pixel) in (0..).zip(image.chunks_exact(4)) {
        if pixel[channel] > 140 && pixel[1] < 70 {
            let x = index % image.width();
            let y = index / image.width();
            match found
                .iter_mut()
                .find(|blob| x + 8 >= blob[0] && x <= blob[2] + 8 && y <= blob[3] + 8)
            {
                Some(blob) => *blob = [blob[0].min(x), blob[1], blob[2].max(x + 1), y + 1],
                None => found.push([x, y, x + 1, y + 1]),
            }
        }
    }
    let width = f64::from(image.width());
    let height = f64::from(image.height());
    found
        .into_iter()
        .map(|blob| blob.map(f64::from))
        .map(|[a, b, c, d]| [a / width, b / height, (c - a) / width, (d - b) / height])
        .collect()
}

/// Reports the markers that it can make out, and else asks to see the plates closer.
pub fn look(call: &Call) -> Response {
    let is_clear = |blob: &[f64; 4]| blob[2] * f64::from(call.image.width()) >= 8.0;
    let markers: Vec<_> = blobs(&call.image, 0)
        .into_iter()
        .filter(is_clear)
        .map(|blob| thing("marker", blob))
        .collect();
    let around = |[x, y, width, height]: [f64; 4]| {
        zoom([x - width * 1.5, y - height * 1.5, width * 4.0, height * 4.0])
    };
    let zooms: Vec<_> = if markers.is_empty() {
        blobs(&call.image, 2).into_iter().map(around).collect()
    } else {
        Vec::new()
    };
    says(&reply(&markers, &zooms))
}
