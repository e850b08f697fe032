//! Windows that are square on the ground, and lie on the imagery.

use std::ops::Range;

use geoloupe_core::{Pixel, Point, Rect};
use geoloupe_search::Scope;

/// The side of a real pixel of the imagery, in metres.
pub(crate) fn real_pixel(scope: &Scope) -> f64 {
    scope.finest_metres_per_pixel().unwrap_or(scope.working_scale().mean())
}

/// A square of this many metres, moved onto the imagery. It shrinks where the imagery is smaller.
pub(crate) fn square_around(scope: &Scope, centre: Point<Pixel>, metres: f64) -> Rect<Pixel> {
    let scale = scope.working_scale();
    let extent = scope.source.grid().extent();
    let metres = metres.min((extent.width * scale.x).max(extent.height * scale.y));
    let start = |middle: f64, side: f64, first: f64, length: f64| {
        (middle - side / 2.0).min(first + length - side).max(first).round()
    };
    let [width, height] = [metres / scale.x, metres / scale.y].map(|side| side.round().max(1.0));
    let x = start(centre.x, width, extent.x, extent.width);
    Rect::new(x, start(centre.y, height, extent.y, extent.height), width, height)
}

/// One axis of a source, cut into patches, which are grouped into overlapping windows.
///
/// It depends only on the source and the size of a patch, so every search shares its windows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    origin: f64,
    /// Source pixels to a patch.
    pub(crate) step: f64,
    patches: i64,
}

impl Axis {
    /// The patches that a window is there for, and those that it shares with each neighbour.
    const CORE: i64 = 16;
    const MARGIN: i64 = 1;

    /// The step is stretched a little, so that whole patches fill the axis.
    pub(crate) fn new(origin: f64, length: f64, step: f64) -> Self {
        let patches = (length / step).round().max(1.0);
        Self { origin, step: length / patches, patches: patches as i64 }
    }

    /// A position in patches.
    pub(crate) fn along(self, pixel: f64) -> f64 {
        (pixel - self.origin) / self.step
    }

    pub(crate) fn pixel(self, along: f64) -> f64 {
        self.origin + along * self.step
    }

    /// The patches that a span of pixels meets.
    pub(crate) fn patches_in(self, from: f64, to: f64) -> Range<i64> {
        let first = (self.along(from).floor() as i64).clamp(0, self.patches - 1);
        first..(self.along(to).ceil() as i64).clamp(first + 1, self.patches)
    }

    /// The windows whose cores hold these patches: each core, and all that the window shows.
    pub(crate) fn windows(self, patches: &Range<i64>) -> Vec<(Range<i64>, Range<i64>)> {
        // A last core of a few patches joins the one before it.
        let last = ((self.patches - 3) / Self::CORE).max(0);
        let index = |patch: i64| (patch / Self::CORE).min(last);
        let window = |index: i64| {
            let end = if index == last { self.patches } else { (index + 1) * Self::CORE };
            let shown_end = (end + Self::MARGIN).min(self.patches);
            // A narrow window would show too little to be understood.
            let shown_start = (index * Self::CORE - Self::MARGIN).min(shown_end - 12).max(0);
            (index * Self::CORE..end, shown_start..shown_end)
        };
        (index(patches.start)..=index(patches.end - 1)).map(window).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn every_patch_is_in_one_core_and_no_window_leaves_the_imagery(length in 1.0..3000.0_f64) {
            let axis = Axis::new(-7.0, length, 16.0);
            let mut next = 0;
            for (core, shown) in axis.windows(&axis.patches_in(-100.0, 4000.0)) {
                prop_assert_eq!(core.start, next);
                prop_assert!((0..=core.start).contains(&shown.start) && shown.end >= core.end);
                prop_assert!(shown.end <= axis.patches && shown.end - shown.start <= 19);
                next = core.end;
            }
            prop_assert!((axis.pixel(next as f64) + 7.0 - length).abs() < 1e-6);
        }
    }
}
