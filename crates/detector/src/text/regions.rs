//! Finding the things that are measured rather than counted, in one window of a sweep.

use contour::ContourBuilder;
use geo::{Area, BoundingRect, Contains, Coord, MapCoords, Polygon, Simplify, Validation};
use geoloupe_core::{Pixel, Point, Rect};
use geoloupe_imagery::Patch;
use image::{RgbaImage, imageops};

use super::{
    candidate::probability,
    field::{Field, Lattice},
    objects::Hunt,
};
use crate::{DetectorError, turns::in_turn};

/// The side of a cell, in pixels of the window's image. A patch is four cells wide.
const CELL: u32 = 4;
/// The margin from which ground is the thing, in hundredths of a cosine.
const LEAST_MARGIN: f64 = -0.4;
/// Margins spread this often to neighbours of a like colour, which puts edges where the image has them.
const ROUNDS: usize = 20;
const REACH: i32 = 2;
const COLOUR_SIGMA: f64 = 12.0;
/// Smaller pieces and holes, in cells, are noise.
const LEAST_CELLS: f64 = 40.0;
const NO_DATA_MARGIN: f64 = -3.0;

impl Hunt {
    /// Each piece on the image of `window`, with its confidence.
    pub(super) async fn regions(
        &self,
        window: Rect<Pixel>,
        image: &RgbaImage,
    ) -> Result<Vec<(Polygon, f64)>, DetectorError> {
        let mut fields = Vec::new();
        for level in &self.target.levels {
            let lattice = Lattice::new(&self.scope, *level);
            fields.push(
                Field::of(&self.nets, &self.scope, &self.contest, lattice, window, |_| true)
                    .await?,
            );
        }
        let [columns, rows] = [image.width(), image.height()].map(|side| side.div_ceil(CELL));
        let cells = imageops::thumbnail(image, columns, rows);
        in_turn(move || {
            let margin = |(x, y, _): (u32, u32, _)| {
                let at = Point::new(
                    (f64::from(x) + 0.5) / f64::from(columns),
                    (f64::from(y) + 0.5) / f64::from(rows),
                );
                let fits = fields.iter().map(|field| field.at(window.point_at(at)));
                fits.map(|fit| fit.map_or(NO_DATA_MARGIN, |fit| fit.margin)).sum::<f64>()
                    / fields.len() as f64
            };
            Ok(pieces(
                &spread(cells.enumerate_pixels().map(margin).collect(), &cells),
                columns as usize,
                window,
            ))
        })
        .await
    }
}

fn spread(mut margins: Vec<f64>, cells: &RgbaImage) -> Vec<f64> {
    let neighbours = |(x, y, cell): (u32, u32, &image::Rgba<u8>)| -> Vec<(usize, f64)> {
        let offsets =
            (-REACH..=REACH).flat_map(|down| (-REACH..=REACH).map(move |across| (across, down)));
        let weighted = offsets.filter_map(|(across, down)| {
            let (x, y) = (x.checked_add_signed(across)?, y.checked_add_signed(down)?);
            let other = cells
                .get_pixel_checked(x, y)
                .filter(|other| other[3].min(cell[3]) >= Patch::VALID)?;
            let apart: f64 =
                (0..3).map(|band| (f64::from(cell[band]) - f64::from(other[band])).powi(2)).sum();
            Some((
                (y * cells.width() + x) as usize,
                (-apart / 2.0 / COLOUR_SIGMA.powi(2)).exp() + 0.01,
            ))
        });
        weighted.collect()
    };
    let links: Vec<_> = cells.enumerate_pixels().map(neighbours).collect();
    for _ in 0..ROUNDS {
        let mixed = |links: &Vec<(usize, f64)>| {
            let total: f64 = links.iter().map(|(_, weight)| weight).sum();
            let sum: f64 = links.iter().map(|(other, weight)| margins[*other] * weight).sum();
            if links.is_empty() { NO_DATA_MARGIN } else { sum / total }
        };
        margins = links.iter().map(mixed).collect();
    }
    margins
}

fn pieces(margins: &[f64], columns: usize, window: Rect<Pixel>) -> Vec<(Polygon, f64)> {
    let rows = margins.len() / columns;
    let contours = ContourBuilder::new(columns, rows, true).contours(margins, &[LEAST_MARGIN]);
    let parts = contours.into_iter().flatten().flat_map(|contour| contour.into_inner().0);
    let piece = |part: Polygon| {
        let (outer, mut holes) = part.into_inner();
        holes.retain(|hole| Polygon::new(hole.clone(), Vec::new()).unsigned_area() >= LEAST_CELLS);
        let part =
            Some(Polygon::new(outer, holes)).filter(|part| part.unsigned_area() >= LEAST_CELLS)?;
        let part = Some(part.simplify(0.4)).filter(Validation::is_valid).unwrap_or(part);
        let bounds = part.bounding_rect()?;
        let middle = |index: usize| Coord {
            x: (index % columns) as f64 + 0.5,
            y: (index / columns) as f64 + 0.5,
        };
        let is_inside =
            |index: &usize| bounds.contains(&middle(*index)) && part.contains(&middle(*index));
        let inside: Vec<_> =
            (0..margins.len()).step_by(3).filter(is_inside).map(|index| margins[index]).collect();
        let mean = inside.iter().sum::<f64>() / inside.len().max(1) as f64;
        let placed = |Coord { x, y }| {
            let at = window.point_at(Point::new(x / columns as f64, y / rows as f64));
            Coord { x: at.x, y: at.y }
        };
        Some((part.map_coords(placed), probability(3.0 * (mean - LEAST_MARGIN) - 1.0)))
    };
    parts.filter_map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edge_moves_to_where_the_colour_changes() {
        let cells =
            RgbaImage::from_fn(40, 20, |x, _| [if x < 18 { 20 } else { 160 }, 90, 90, 255].into());
        let margins =
            cells.enumerate_pixels().map(|(x, ..)| if x < 20 { 2.0 } else { -2.0 }).collect();
        let found = pieces(&spread(margins, &cells), 40, Rect::new(100.0, 0.0, 160.0, 80.0));
        let [(lake, confidence)] = &found[..] else { panic!("{found:?}") };
        assert!((lake.unsigned_area() / (72.0 * 80.0) - 1.0).abs() < 0.04, "{lake:?}");
        assert!(*confidence > 0.9);
    }
}
