//! Pictures of the imagery with finds outlined on them.

use geo::CoordsIter;
use geoloupe_core::{Feature, LonLat, Pixel, Point, Rect, Scale, Unit, polygons};
use geoloupe_imagery::{Grid, Source};
use geoloupe_search::{ASSUMED_METRES_PER_PIXEL, marks};
use image::RgbaImage;
use tiny_skia::{Paint, PathBuilder, PixmapMut, Stroke, Transform};

/// Ground metres to a pixel there, or those that are assumed.
pub fn scale_at(source: &dyn Source, window: Rect<Pixel>) -> Scale {
    source.grid().scale_at(window.centre()).unwrap_or(Scale::square(ASSUMED_METRES_PER_PIXEL))
}

/// A square of ground around a feature, with some of its surroundings.
pub fn surroundings(source: &dyn Source, feature: &Feature) -> Option<Rect<Pixel>> {
    let bounds = source.grid().bounds_of(feature)?;
    let Scale { x, y } = scale_at(source, bounds);
    let metres = ((bounds.width * x).max(bounds.height * y) * 1.8).max(12.0).max(32.0 * x);
    Some(Rect::around(bounds.centre(), metres / x, metres / y))
}

/// The rings of a feature's outline on a grid; or its box, or a small one around its point.
pub(crate) fn rings(grid: &Grid, feature: &Feature) -> Vec<Vec<Point<Pixel>>> {
    let located = |ring: &geo::LineString| {
        ring.coords_iter().filter_map(|at| grid.locate(LonLat::new(at.x, at.y))).collect()
    };
    if let Some(shape) = feature.outline.as_ref().and_then(polygons) {
        return shape
            .iter()
            .flat_map(|part| part.interiors().iter().chain([part.exterior()]))
            .map(located)
            .collect();
    }
    let boxed = |bounds: Rect<Pixel>| {
        if bounds.area() > 0.0 { bounds } else { bounds.grown(4.0, 4.0) }.corners().to_vec()
    };
    grid.bounds_of(feature).map(boxed).into_iter().collect()
}

/// Frames features on an image of `window`, and numbers them from 1. Gives their boxes on the image.
pub fn draw_numbers(
    image: &mut RgbaImage,
    grid: &Grid,
    window: Rect<Pixel>,
    features: &[Feature],
) -> Vec<Rect<Unit>> {
    // A feature that is off the grid keeps its number.
    let nowhere = Rect::around(Point::new(window.x, window.y), 0.0, 0.0);
    let framed = |feature| window.relative(grid.bounds_of(feature).unwrap_or(nowhere));
    let boxes: Vec<_> = features.iter().map(framed).collect();
    marks::draw_boxes(image, &boxes);
    boxes
}

/// Outlines features on an image of `window`, in yellow on a dark edge.
pub fn draw_outlines<'a>(
    image: &mut RgbaImage,
    grid: &Grid,
    window: Rect<Pixel>,
    features: impl IntoIterator<Item = &'a Feature>,
) {
    let (width, height) = image.dimensions();
    let mut path = PathBuilder::new();
    for ring in features.into_iter().flat_map(|feature| rings(grid, feature)) {
        for (index, at) in ring.into_iter().enumerate() {
            let x = ((at.x - window.x) / window.width * f64::from(width)) as f32;
            let y = ((at.y - window.y) / window.height * f64::from(height)) as f32;
            if index == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        path.close();
    }
    let Some((path, mut canvas)) = path.finish().zip(PixmapMut::from_bytes(image, width, height))
    else {
        return;
    };
    for (width, [red, green, blue, alpha]) in [(3.0, [16, 21, 28, 130]), (1.4, [255, 214, 10, 255])]
    {
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, alpha);
        canvas.stroke_path(
            &path,
            &paint,
            &Stroke { width, ..Stroke::default() },
            Transform::identity(),
            None,
        );
    }
}
