//! Masks that SAM did not draw: around some points, and parts of another.

use std::ops::RangeInclusive;

use geo::{Area, Coord, MinimumRotatedRect, MultiPoint, Vector2DOps};
use geoloupe_core::{Pixel, Point, Rect};

use super::mask::{CELLS, Mask};

/// What stands for SAM's estimate, on a mask that it did not draw.
const UNKNOWN_QUALITY: f64 = 0.2;
/// A block fills this share of the rectangle around it.
const LEAST_FILL: f64 = 0.8;
const MOST_SLICES: f64 = 8.0;

fn cell_middles() -> impl Iterator<Item = Coord> {
    (0..CELLS * CELLS)
        .map(|cell| Coord { x: (cell % CELLS) as f64 + 0.5, y: (cell / CELLS) as f64 + 0.5 })
}

impl Mask {
    /// `logit` is given the middle of each cell, in cells.
    fn derived(window: Rect<Pixel>, logit: impl Fn(Coord) -> f32, quality: f64) -> Option<Self> {
        let mut mask = Self::new(window, &cell_middles().map(logit).collect::<Vec<_>>(), quality)?;
        mask.is_derived = true;
        Some(mask)
    }

    /// The ground of the patches with these middles, rounded off.
    pub(crate) fn around(
        window: Rect<Pixel>,
        middles: &[Point<Pixel>],
        [width, height]: [f64; 2],
    ) -> Option<Self> {
        let reach = Rect::enclosing(middles.iter().copied())?.grown(width, height);
        let logit = |cell: Coord| {
            let at = window.point_at(Point::new(cell.x / CELLS as f64, cell.y / CELLS as f64));
            let tent = |apart: f64| (1.0 - apart.abs()).max(0.0);
            let cover = |middle: &Point<Pixel>| {
                tent((at.x - middle.x) / width) * tent((at.y - middle.y) / height)
            };
            let covered = if reach.holds(at) { middles.iter().map(cover).sum() } else { 0.0 };
            (covered as f32 - 0.45) * 8.0
        };
        Self::derived(window, logit, UNKNOWN_QUALITY)
    }

    /// Its part in `other`, if most of it lies outside.
    pub(crate) fn cut_to(&self, other: &Self) -> Option<Self> {
        let logit = |cell: Coord| {
            let at = self.window.point_at(Point::new(cell.x / CELLS as f64, cell.y / CELLS as f64));
            if other.holds(at) && self.holds(at) { 4.0 } else { -4.0 }
        };
        let part = Self::derived(self.window, logit, self.quality);
        part.filter(|part| part.area() < 0.7 * self.area())
    }

    /// If it is a block of several rectangles side by side, each of them. `lengths` are in cells.
    pub(crate) fn slices(&self, lengths: RangeInclusive<f64>, elongation: f64) -> Vec<Self> {
        let Some(block) = self.cells().collect::<MultiPoint>().minimum_rotated_rect() else {
            return Vec::new();
        };
        let corners = &block.exterior().0;
        let sides = [corners[1] - corners[0], corners[3] - corners[0]];
        let is_full = self.cells().count() as f64 >= LEAST_FILL * block.unsigned_area();
        let mut slices = Vec::new();
        for [along, across] in [sides, [sides[1], sides[0]]] {
            let [length, width] = [along, across].map(Vector2DOps::magnitude);
            let count = (width * elongation / length).round();
            if !is_full || !lengths.contains(&length) || !(2.0..=MOST_SLICES).contains(&count) {
                continue;
            }
            for index in 0..count as u8 {
                let middle = corners[0] + along / 2.0 + across * ((f64::from(index) + 0.5) / count);
                let depth = |cell: Coord, side: Coord, extent: f64| {
                    extent / 2.0 - ((cell - middle).dot_product(side) / side.magnitude()).abs()
                };
                let logit = |cell| {
                    8.0 * depth(cell, along, length).min(depth(cell, across, width / count)) as f32
                };
                slices.extend(Self::derived(self.window, logit, self.quality));
            }
        }
        slices
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_of_three_courts_is_cut_into_three_and_one_court_is_left_whole() {
        let block = |width: f64| {
            let logit = |cell: Coord| if cell.x < width && cell.y < 36.0 { 5.0 } else { -5.0 };
            Mask::new(
                Rect::new(0.0, 0.0, 112.0, 112.0),
                &cell_middles().map(logit).collect::<Vec<_>>(),
                0.9,
            )
            .unwrap()
        };
        let mut middles: Vec<_> =
            block(51.0).slices(22.0..=40.0, 2.1).iter().map(|one| one.bounds.centre().x).collect();
        middles.sort_by(f64::total_cmp);
        assert_eq!(middles.iter().map(|x| (x / 17.0) as u8).collect::<Vec<_>>(), [0, 1, 2]);
        assert!(block(18.0).slices(22.0..=40.0, 2.1).is_empty());
    }
}
