//! The stand-in place on the map of an image that has no position: its corner is at 0°, 0°.

use crate::{Mercator, Pixel, Point, Rect};

/// The zoom whose 256 px tiles show the image pixel for pixel.
pub const ZOOM: u8 = 19;
const WORLD_PIXELS: f64 = (256_u64 << ZOOM) as f64;

/// Where a pixel is shown.
pub fn place(pixel: Point<Pixel>) -> Point<Mercator> {
    Point::new(0.5 + pixel.x / WORLD_PIXELS, 0.5 + pixel.y / WORLD_PIXELS)
}

/// The pixel shown at a point of the map.
pub fn pixel(point: Point<Mercator>) -> Point<Pixel> {
    pixels(Rect::around(point, 0.0, 0.0)).centre()
}

/// The pixels shown in a part of the map.
pub fn pixels(area: Rect<Mercator>) -> Rect<Pixel> {
    [area.x - 0.5, area.y - 0.5, area.width, area.height].map(|v| v * WORLD_PIXELS).into()
}
