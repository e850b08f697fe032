//! Deciding whether two sightings are one object.

use geo::{Area, BooleanOps, MultiPolygon};

use crate::{Entry, Finding, Pixel, Rect};

/// Boxes that overlap this much show one object.
const SAME_IOU: f64 = 0.5;
/// A model's box from afar can be this many times too large, or too small.
const LOOSE_AREA_RATIO: f64 = 25.0;

/// Whether both show the whole of one object.
pub(crate) fn are_same(a: &Finding<Pixel>, b: &Finding<Pixel>) -> bool {
    if a.bounds.iou(b.bounds) < SAME_IOU {
        return false;
    }
    match (&a.outline, &b.outline) {
        // Slanted neighbours share most of their boxes and none of their outlines.
        (Some(a), Some(b)) => share_of_smaller(a, b) >= SAME_IOU,
        _ => true,
    }
}

/// Whether a window's edge cut one of them, and they agree on the ground that both looks saw.
pub(crate) fn are_pieces(a: &Entry, b: &Entry) -> bool {
    if !(a.cut || b.cut) || a.look.id() == b.look.id() {
        return false;
    }
    // Crops that only adjoin share no ground, so cut boxes reach a little across the seam.
    let outlined = a.finding.outline.is_some() && b.finding.outline.is_some();
    let reach = if a.cut && b.cut && !outlined { a.look.slack().max(b.look.slack()) } else { 0.0 };
    let Some(shared) = a.seen.grown(reach, reach).intersection(b.seen.grown(reach, reach)) else {
        return false;
    };
    let on_shared_ground = |entry: &Entry| -> MultiPolygon {
        let reach = |span: f64| if span <= 2.5 * reach { 2.0 * reach } else { 0.0 };
        let bounds = entry.finding.bounds.grown(reach(shared.width), reach(shared.height));
        match &entry.finding.outline {
            Some(outline) if outlined => outline.intersection(&shared.to_polygon()),
            _ => bounds.intersection(shared).map(Rect::to_polygon).into_iter().collect(),
        }
    };
    share_of_smaller(&on_shared_ground(a), &on_shared_ground(b)) >= SAME_IOU
}

/// Whether `closer` is a better placing of what an earlier pass boxed only roughly.
pub(crate) fn refines(closer: &Entry, rough: &Entry) -> bool {
    let new = closer.finding.bounds;
    let old = rough.finding.bounds;
    let small = new.area().min(old.area());
    let large = new.area().max(old.area());
    rough.look.pass < closer.look.pass
        && closer.seen.holds(old.centre())
        && large <= small * LOOSE_AREA_RATIO
        && share_of_smaller(&closer.finding.shape(), &rough.finding.shape()) >= SAME_IOU
}

fn share_of_smaller(a: &MultiPolygon, b: &MultiPolygon) -> f64 {
    let smaller = a.unsigned_area().min(b.unsigned_area());
    if smaller > 0.0 { a.intersection(b).unsigned_area() / smaller } else { 0.0 }
}
