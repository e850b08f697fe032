//! How much of the area was seen, and how closely, measured on a lattice of points.

use std::collections::BTreeMap;

use geoloupe_core::{Coverage, CoverageLevel, Pixel, Point, Rect, rounded};
use geoloupe_imagery::Patch;
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::Scope;

const POINTS_A_SIDE: u32 = 128;

pub(crate) struct CoverageGrid {
    /// Each point in the area, and the closest that it was seen, in source pixels.
    points: Vec<(Point<Pixel>, Option<f64>)>,
}

/// Whether an image of `window` holds imagery at a point.
pub(crate) fn is_valid_at(image: &RgbaImage, window: Rect<Pixel>, point: Point<Pixel>) -> bool {
    let index = |offset: f64, span: f64, pixels: u32| {
        ((offset / span * f64::from(pixels)) as u32).min(pixels - 1)
    };
    let x = index(point.x - window.x, window.width, image.width());
    window.holds(point)
        && image[(x, index(point.y - window.y, window.height, image.height()))][3] >= Patch::VALID
}

impl CoverageGrid {
    pub(crate) fn over(scope: &Scope) -> Self {
        let along = |index: u32| (f64::from(index) + 0.5) / f64::from(POINTS_A_SIDE);
        let all = (0..POINTS_A_SIDE.pow(2)).map(|index| {
            scope
                .window
                .point_at(Point::new(along(index % POINTS_A_SIDE), along(index / POINTS_A_SIDE)))
        });
        let mut points: Vec<_> =
            all.clone().filter(|point| scope.holds(*point)).map(|point| (point, None)).collect();
        // Small plots far apart can all fall between the points.
        if points.is_empty() {
            points.extend(scope.inner_points().map(|point| (point, None)));
        }
        Self { points }
    }

    /// The numbers of the points that an image of `window` shows.
    pub(crate) fn shown_by(&self, image: &RgbaImage, window: Rect<Pixel>) -> Vec<usize> {
        let shown = |index: &usize| {
            window.holds(self.points[*index].0) && is_valid_at(image, window, self.points[*index].0)
        };
        (0..self.points.len()).filter(shown).collect()
    }

    pub(crate) fn mark_seen(&mut self, shown: &[usize], coarseness: f64) {
        for &index in shown {
            let best = &mut self.points[index].1;
            *best = Some(best.map_or(coarseness, |before| before.min(coarseness)));
        }
    }

    pub(crate) fn seen(&self, scope: &Scope) -> Vec<Swath> {
        let mut counts = BTreeMap::new();
        for coarseness in self.points.iter().filter_map(|(_, best)| *best) {
            let metres = scope.scale.map(|scale| scale.mean() * coarseness);
            // Two significant digits, so that a sweep's slightly uneven windows are one level.
            let level = metres.map(|metres| {
                (rounded(metres, 1 - metres.log10().floor() as i32) * 1e3).round() as u64
            });
            *counts.entry(level).or_insert(0.0) += 1.0;
        }
        let each = scope.pixels() / self.points.len().max(1) as f64;
        let swath = |(millimetres, count)| Swath { millimetres, pixels: count * each };
        counts.into_iter().map(swath).collect()
    }
}

/// Ground that was seen at best at one resolution.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Swath {
    millimetres: Option<u64>,
    pixels: f64,
}

pub(crate) fn coverage(scope: &Scope, swaths: &[Swath]) -> Coverage {
    let all = scope.pixels().max(f64::MIN_POSITIVE);
    let share = |pixels: f64| rounded((pixels / all).min(1.0) * scope.on_imagery, 4);
    let mut levels = BTreeMap::new();
    for swath in swaths {
        *levels.entry(swath.millimetres).or_insert(0.0) += swath.pixels;
    }
    let seen = levels.values().fold(0.0, |sum, pixels| sum + pixels);
    let mut coverage = Coverage { share: share(seen), ..Coverage::default() };
    let mut closer = 0.0;
    for (level, pixels) in levels {
        let metres_per_pixel = level.map(|level| level as f64 / 1e3);
        if closer * 2.0 < seen {
            coverage.metres_per_pixel = metres_per_pixel;
        }
        closer += pixels;
        coverage.levels.push(CoverageLevel { metres_per_pixel, share: share(pixels) });
    }
    coverage
}
