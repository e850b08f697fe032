//! How far apart two dates put the same ground.

use geoloupe_core::{Point, Rect, Size, median};
use geoloupe_imagery::Source;

use super::plane::{Edges, shifts};
use crate::Scope;

const FARTHEST_M: f64 = 8.0;
/// The resolution at which the dates are compared, unless the imagery is coarser.
const STEP_M: f64 = 0.5;
const SIDE: u32 = 192;
/// A peak must rise this far over the usual correlation. Fields and water give none.
const LEAST_PEAK: f64 = 0.08;
const PLACES: [f64; 3] = [0.5, 0.2, 0.8];

/// Where `earlier` shows a thing, from where the scope's imagery does, in pixels of their grid.
/// None if they have too little in common.
pub async fn offset(scope: &Scope, earlier: &dyn Source) -> Option<[f64; 2]> {
    let scale = scope.working_scale();
    let extent = scope.source.grid().extent();
    let metres = STEP_M.max(scale.mean() * scope.coarseness);
    // A small image is compared whole, and more finely.
    let metres = metres.min((extent.width * scale.x).max(extent.height * scale.y) / 96.0);
    let [across, down] = [metres / scale.x, metres / scale.y];
    let reach = ((FARTHEST_M / metres).ceil() as usize).clamp(3, 24);
    let mut windows = Vec::new();
    for at in PLACES.iter().flat_map(|y| PLACES.map(|x| Point::new(x, *y))) {
        let window = Rect::around(
            scope.window.point_at(at),
            f64::from(SIDE) * across,
            f64::from(SIDE) * down,
        );
        let window = Rect::around(window.clamped(extent).centre(), window.width, window.height);
        if windows.iter().all(|other| window.iou(*other) < 0.5) {
            windows.push(window);
        }
    }
    let mut found = Vec::new();
    for window in windows {
        let size = Size::from((SIDE, SIDE));
        let (later, earlier) = futures::join!(
            Edges::read(scope.source.as_ref(), window, size),
            Edges::read(earlier, window, size)
        );
        found.extend(later.zip(earlier).and_then(|(later, earlier)| peak(&later, &earlier, reach)));
    }
    let middle = |axis: usize| median(found.iter().map(|shift| shift[axis]));
    Some([middle(0)? * across, middle(1)? * down])
}

fn peak(later: &Edges, earlier: &Edges, reach: usize) -> Option<[f64; 2]> {
    let inside = |side: usize| reach..side - reach;
    let at =
        inside(later.height).flat_map(|y| inside(later.width).map(move |x| y * later.width + x));
    let at: Vec<_> =
        at.filter(|index| later.has(*index) && earlier.has(*index)).step_by(3).collect();
    let scores: Vec<_> =
        shifts(reach).map(|shift| later.correlation(earlier, &at, shift)).collect();
    let (index, best) = scores.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
    let side = 2 * reach + 1;
    let cell = [index % side, index / side];
    let is_clear = at.len() > 300 && best - median(scores.iter().copied())? > LEAST_PEAK;
    // At the rim, the true peak may lie beyond.
    (is_clear && cell.iter().all(|at| (1..side - 1).contains(at))).then(|| {
        [(0, 1), (1, side)].map(|(axis, step)| {
            let (before, after) = (scores[index - step], scores[index + step]);
            cell[axis] as f64 - reach as f64
                + (after - before) / (2.0 * (2.0 * best - before - after)).max(1e-9)
        })
    })
}
