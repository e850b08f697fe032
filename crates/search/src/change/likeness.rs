//! Whether the ground under a find looks the same on both dates.

use geo::{Distance, Euclidean, MultiPolygon};
use geoloupe_core::{Pixel, Point, Rect, Size};

use super::plane::{Edges, shifts};
use crate::Scope;

/// A find is looked at about this many pixels long, unless the imagery is coarser.
const LENGTH: f64 = 28.0;
/// Roofs lean differently on each date, and the offset varies from place to place.
const SLACK_M: f64 = 1.0;
const SLACK_SHARE: f64 = 0.1;
/// Its own edge belongs to it, up to this many pixels outside its outline.
const RIM: f64 = 1.5;
const LEAST_SEEN: f64 = 0.8;

/// From -1 to 1. None if one date does not show it.
pub(super) async fn between(
    scopes: [&Scope; 2],
    bounds: Rect<Pixel>,
    shape: &MultiPolygon,
) -> Option<f64> {
    // Both are read as coarsely as the coarser, so that sharpness is no difference.
    let coarsest = scopes[0].coarseness.max(scopes[1].coarseness);
    let step = (bounds.width.max(bounds.height) / LENGTH).max(coarsest);
    let slack =
        (SLACK_M / scopes[0].working_scale().mean()).max(SLACK_SHARE * bounds.area().sqrt());
    let reach = ((slack / step).round() as usize).clamp(1, 4);
    let margin = (reach as f64 + RIM + 2.0) * step;
    let window = bounds.grown(margin, margin);
    let size = Size::nearest(window.width / step, window.height / step);
    let [ours, theirs] = scopes.map(|scope| Edges::read(scope.source.as_ref(), window, size));
    let (ours, theirs) = futures::join!(ours, theirs);
    let (ours, theirs) = ours.zip(theirs)?;
    let is_on_it = |index: &usize| {
        let along = |at: usize, side: usize| (at as f64 + 0.5) / side as f64;
        let at = window.point_at(Point::new(
            along(index % ours.width, ours.width),
            along(index / ours.width, ours.height),
        ));
        ours.has(*index) && Euclidean.distance(&geo::Point::new(at.x, at.y), shape) <= RIM * step
    };
    let at: Vec<_> = (0..ours.width * ours.height).filter(is_on_it).collect();
    let seen = at.iter().filter(|index| theirs.has(**index)).count();
    let best = || shifts(reach).map(|shift| ours.correlation(&theirs, &at, shift)).reduce(f64::max);
    (seen > 0 && seen as f64 >= LEAST_SEEN * at.len() as f64).then(best).flatten()
}
