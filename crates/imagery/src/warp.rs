//! Reading a source as if it lay on another grid.

use geoloupe_core::{Pixel, Point, Rect, Size};
use image::RgbaImage;

use crate::{Grid, ImageryError, Patch, Source, error::blocking};

/// Projections are followed exactly at this many steps a side, and interpolated between.
const MESH: usize = 16;
/// An upright mapping that is off by less than this many target pixels needs no warp.
const TOLERANCE: f64 = 0.1;

/// The pixels of `source` in a window of `grid`, scaled to `size`.
pub async fn warp(
    source: &dyn Source,
    grid: &Grid,
    window: Rect<Pixel>,
    size: Size,
) -> Result<Patch, ImageryError> {
    let blank = || Ok(RgbaImage::new(size.width, size.height).into());
    let unit = |node: usize| {
        Point::new(
            (node % (MESH + 1)) as f64 / MESH as f64,
            (node / (MESH + 1)) as f64 / MESH as f64,
        )
    };
    let nodes =
        (0..(MESH + 1).pow(2)).map(|node| grid.carry(window.point_at(unit(node)), source.grid()));
    let Some(mesh) = nodes.collect::<Option<Vec<_>>>() else { return blank() };
    let Some(bounds) = Rect::enclosing(mesh.iter().copied()) else { return blank() };
    let Some(visible) = bounds.intersection(source.grid().extent()) else { return blank() };
    let target = Rect::of(size);
    let shrink = (bounds.area() / target.area()).sqrt();
    let is_upright = mesh.iter().enumerate().all(|(node, at)| {
        let expected = bounds.point_at(unit(node));
        (expected.x - at.x).hypot(expected.y - at.y) <= TOLERANCE * shrink
    });
    if is_upright {
        return source.read(bounds, size).await;
    }
    // A turned window's box holds up to twice its area.
    let step = (shrink / 1.4).max(1.0);
    let region = visible.grown(step, step).snapped();
    let mut patch =
        source.read(region, Size::nearest(region.width / step, region.height / step)).await?;
    blocking(move || {
        let read = Rect::of(patch.image.dimensions().into());
        let on_image = |at: &Point<Pixel>| {
            [
                (at.x - region.x) * read.width / region.width,
                (at.y - region.y) * read.height / region.height,
            ]
        };
        let mesh: Vec<_> = mesh.iter().map(on_image).collect();
        patch.image = RgbaImage::from_fn(size.width, size.height, |x, y| {
            let along = |pixel: u32, span: f64| (f64::from(pixel) + 0.5) / span * MESH as f64;
            let at = between(along(x, target.width), along(y, target.height), |x, y| {
                mesh[y * (MESH + 1) + x]
            });
            sample(&patch.image, at).into()
        });
        Ok(patch)
    })
    .await
}

/// Bilinear interpolation between the values at whole positions.
fn between<const N: usize>(x: f64, y: f64, at: impl Fn(usize, usize) -> [f64; N]) -> [f64; N] {
    let column = x as usize;
    let row = y as usize;
    let mix = |a: [f64; N], b: [f64; N], t: f64| std::array::from_fn(|i| a[i] + (b[i] - a[i]) * t);
    let across = |row| mix(at(column, row), at(column + 1, row), x - column as f64);
    mix(across(row), across(row + 1), y - row as f64)
}

fn sample(image: &RgbaImage, [x, y]: [f64; 2]) -> [u8; 4] {
    if !Rect::of(image.dimensions().into()).holds(Point::new(x, y)) {
        return [0; 4];
    }
    // Weighted by alpha, so that no-data does not darken the edge.
    let [red, green, blue, alpha] = between((x - 0.5).max(0.0), (y - 0.5).max(0.0), |x, y| {
        let pixel = image[((x as u32).min(image.width() - 1), (y as u32).min(image.height() - 1))];
        let [red, green, blue, alpha] = pixel.0.map(f64::from);
        [red * alpha, green * alpha, blue * alpha, alpha]
    });
    [red / alpha, green / alpha, blue / alpha, alpha].map(|value| (value + 0.5) as u8)
}
