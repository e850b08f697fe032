//! One of SAM's masks: its measures, and its outline on the source's grid.

use std::f64::consts::PI;

use contour::ContourBuilder;
use geo::{Area, Coord, MapCoords, MultiPolygon, Simplify, Validation};
use geoloupe_core::{Pixel, Point, Rect};

/// A mask's side, in cells.
pub(super) const CELLS: usize = 112;
const FEWEST_CELLS: usize = 6;
/// In cells.
const SIMPLIFY: f64 = 0.15;
/// A hole of less than this share of the object is noise.
const LEAST_HOLE: f64 = 0.05;

/// The largest connected part of a mask.
#[derive(Clone)]
pub(crate) struct Mask {
    /// What SAM saw.
    pub(crate) window: Rect<Pixel>,
    /// SAM's own estimate of its IoU with the object.
    pub(crate) quality: f64,
    /// How little it changes with the cut-off, from 0 to 1.
    pub(crate) stability: f64,
    /// The share of SAM's mask that this part is.
    pub(crate) wholeness: f64,
    /// Whether it was made from other masks, and not drawn by SAM.
    pub(crate) is_derived: bool,
    pub(crate) bounds: Rect<Pixel>,
    /// Column and row of each cell.
    cells: Vec<[u8; 2]>,
    /// The first column and row of `logits`, which cover the cells and a rim around them.
    corner: [usize; 2],
    columns: usize,
    logits: Vec<f32>,
}

/// How a mask is spread, on ground whose cells are square.
pub(crate) struct Spread {
    /// Along its main direction, in cells.
    pub(crate) length: f64,
    pub(crate) elongation: f64,
    /// 1 for an ellipse, 0.95 for a rectangle, and less for what has arms or gaps.
    pub(crate) compactness: f64,
}

impl Mask {
    pub(super) fn new(window: Rect<Pixel>, logits: &[f32], quality: f64) -> Option<Self> {
        let cells = largest_part(logits);
        let span = |axis: usize| {
            let along = cells.iter().map(|cell| usize::from(cell[axis]));
            Some((along.clone().min()?, along.max()? + 1))
        };
        let ((left, right), (top, bottom)) =
            span(0).zip(span(1)).filter(|_| cells.len() >= FEWEST_CELLS)?;
        let [x, y, far_x, far_y] =
            [left, top, right, bottom].map(|edge| edge as f64 / CELLS as f64);
        let corner = [left, top].map(|edge| edge.saturating_sub(1));
        let [end_x, end_y] = [right, bottom].map(|edge| (edge + 1).min(CELLS));
        let rows = logits.chunks(CELLS).take(end_y).skip(corner[1]);
        let above = |least: f32| logits.iter().filter(|logit| **logit > least).count() as f64;
        Some(Self {
            window,
            quality,
            stability: above(1.0) / above(-1.0),
            wholeness: cells.len() as f64 / above(0.0),
            is_derived: false,
            bounds: window.stitch(Rect::between(x, y, far_x, far_y)),
            cells,
            corner,
            columns: end_x - corner[0],
            logits: rows.flat_map(|row| &row[corner[0]..end_x]).copied().collect(),
        })
    }

    /// The width and height of a cell, in source pixels.
    pub(crate) fn cell(&self) -> [f64; 2] {
        [self.window.width, self.window.height].map(|side| side / CELLS as f64)
    }

    /// In source pixels.
    pub(crate) fn area(&self) -> f64 {
        self.cells.len() as f64 * self.cell()[0] * self.cell()[1]
    }

    /// The middle of each of its cells, in cells.
    pub(super) fn cells(&self) -> impl Iterator<Item = Coord> {
        self.cells.iter().map(|[x, y]| Coord { x: f64::from(*x) + 0.5, y: f64::from(*y) + 0.5 })
    }

    /// The middles of at most `most` cells, evenly picked.
    pub(crate) fn points(&self, most: usize) -> impl Iterator<Item = Point<Pixel>> {
        let middle = |along: u8| (f64::from(along) + 0.5) / CELLS as f64;
        let picked = self.cells.iter().step_by(self.cells.len().div_ceil(most));
        picked.map(move |[x, y]| self.window.point_at(Point::new(middle(*x), middle(*y))))
    }

    pub(crate) fn holds(&self, point: Point<Pixel>) -> bool {
        let [width, height] = self.cell();
        let x = ((point.x - self.window.x) / width) as usize;
        let y = ((point.y - self.window.y) / height) as usize;
        let logit = || {
            self.logits.get(
                y.checked_sub(self.corner[1])? * self.columns + x.checked_sub(self.corner[0])?,
            )
        };
        self.bounds.holds(point) && logit().is_some_and(|logit| *logit > 0.0)
    }

    /// How long its border with the window's edge is, against the root of its area.
    pub(crate) fn cut_share(&self) -> f64 {
        let is_outer = |along: &&u8| [0, CELLS - 1].contains(&usize::from(**along));
        self.cells.iter().flatten().filter(is_outer).count() as f64
            / (self.cells.len() as f64).sqrt()
    }

    pub(crate) fn spread(&self) -> Spread {
        let count = self.cells.len() as f64;
        let points = || self.cells.iter().map(|cell| cell.map(f64::from));
        let mean = |of: &dyn Fn([f64; 2]) -> f64| points().map(of).sum::<f64>() / count;
        let [x, y] = [mean(&|at| at[0]), mean(&|at| at[1])];
        let across = mean(&|at| (at[0] - x).powi(2)) + 1.0 / 12.0;
        let down = mean(&|at| (at[1] - y).powi(2)) + 1.0 / 12.0;
        let skew = mean(&|at| (at[0] - x) * (at[1] - y));
        let gap = ((across - down) / 2.0).hypot(skew);
        let [major, minor] = [gap, -gap].map(|gap| across.midpoint(down) + gap);
        let (sine, cosine) = ((2.0 * skew).atan2(across - down) / 2.0).sin_cos();
        let along = || points().map(|at| at[0] * cosine + at[1] * sine);
        Spread {
            length: along().fold(f64::MIN, f64::max) - along().fold(f64::MAX, f64::min) + 1.0,
            elongation: (major / minor).sqrt(),
            compactness: count / (4.0 * PI * (major * minor).sqrt()),
        }
    }

    /// Where the logits cross zero, which is finer than the cells.
    pub(crate) fn outline(&self) -> Option<MultiPolygon> {
        let logits: Vec<_> = self.logits.iter().copied().map(f64::from).collect();
        let builder = ContourBuilder::new(self.columns, logits.len() / self.columns, true);
        let parts = builder.contours(&logits, &[0.0]).ok()?.pop()?.into_inner().0;
        let part =
            parts.into_iter().max_by(|a, b| a.unsigned_area().total_cmp(&b.unsigned_area()))?;
        let least = part.unsigned_area() * LEAST_HOLE;
        let (outer, mut holes) = part.into_inner();
        holes.retain(|hole| geo::Polygon::new(hole.clone(), Vec::new()).unsigned_area() >= least);
        let part = geo::Polygon::new(outer, holes);
        let part = Some(part.simplify(SIMPLIFY)).filter(Validation::is_valid).unwrap_or(part);
        let [width, height] = self.cell();
        let placed = |Coord { x, y }| Coord {
            x: self.window.x + (x + self.corner[0] as f64) * width,
            y: self.window.y + (y + self.corner[1] as f64) * height,
        };
        Some(part.map_coords(placed).into())
    }
}

/// In reading order.
fn largest_part(logits: &[f32]) -> Vec<[u8; 2]> {
    let mut open: Vec<_> = logits.iter().map(|logit| *logit > 0.0).collect();
    let mut largest = Vec::new();
    for start in 0..open.len() {
        if !std::mem::take(&mut open[start]) {
            continue;
        }
        let mut part = vec![start];
        let mut next = 0;
        while let Some(&cell) = part.get(next) {
            let near = |along: usize| along.saturating_sub(1)..CELLS.min(along + 2);
            for y in near(cell / CELLS) {
                let others = near(cell % CELLS).map(|x| y * CELLS + x);
                part.extend(others.filter(|other| std::mem::take(&mut open[*other])));
            }
            next += 1;
        }
        if part.len() > largest.len() {
            largest = part;
        }
    }
    largest.sort_unstable();
    largest.into_iter().map(|cell| [(cell % CELLS) as u8, (cell / CELLS) as u8]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slanted_bar_is_measured_along_itself_and_a_stray_speck_is_dropped() {
        let logit = |cell: usize| {
            let [x, y] = [cell % CELLS, cell / CELLS].map(|along| along as f32 + 0.5 - 50.0);
            let [along, across] = [x + y, x - y].map(|sum| sum.abs() / 2.0_f32.sqrt());
            if cell < 9 { 5.0 } else { (30.0 - along).min(10.0 - across) }
        };
        let logits: Vec<_> = (0..CELLS * CELLS).map(logit).collect();
        let mask = Mask::new(Rect::new(1000.0, 0.0, 224.0, 224.0), &logits, 0.9).unwrap();
        let Spread { length, elongation, compactness } = mask.spread();
        assert!(
            (length - 60.0).abs() < 1.5 && (elongation - 3.0).abs() < 0.15,
            "{length} {elongation}"
        );
        assert!((compactness - 0.955).abs() < 0.02, "{compactness}");
        assert!((mask.outline().unwrap().unsigned_area() / 4800.0 - 1.0).abs() < 0.02);
        assert!(mask.holds(Point::new(1100.0, 100.0)) && !mask.holds(Point::new(1140.0, 60.0)));
        assert_eq!(mask.bounds.centre(), Point::new(1100.0, 100.0));
    }
}
