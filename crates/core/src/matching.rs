//! Deciding whether two sightings are one object. Every such rule is here.
//!
//! Findings of one search are compared by their overlap. Features of different searches or rankings
//! may have been outlined or moved since, and are compared by their points.

use geo::{Area, BooleanOps, MultiPolygon};

use crate::{Bbox, Entry, Feature, Finding, Pixel, Rect};

/// Boxes that overlap this much show one object.
const SAME_IOU: f64 = 0.5;
/// A model's box from afar can be this many times too large, or too small.
const LOOSE_AREA_RATIO: f64 = 25.0;

/// Whether two boxes overlap enough to show one object.
pub(crate) fn boxes_agree<S: Copy>(a: Rect<S>, b: Rect<S>) -> bool {
    a.iou(b) >= SAME_IOU
}

/// Whether the boxes of two different analysts are on one object: either lies mostly in the other,
/// and neither is far larger.
pub fn boxes_roughly_agree(a: Rect<Pixel>, b: Rect<Pixel>) -> bool {
    let smaller = a.area().min(b.area());
    a.shared_area(b) >= smaller * 0.6 && a.area().max(b.area()) <= smaller * 12.0
}

impl Feature {
    /// Whether both stand for one object: each has its point in the other's box. A bare point has no
    /// box, and need only lie in that of the other.
    pub fn coincides_with(&self, other: &Self) -> bool {
        let holds = |outer: &Self, inner: &Self| match (outer.bbox, inner.place()) {
            (Some(bbox), Some(place)) => Bbox::try_from(bbox).is_ok_and(|bbox| bbox.holds(place)),
            _ => (outer.properties.pixel_box.zip(inner.properties.pixel_box)).is_some_and(
                |(outer, inner)| Rect::<Pixel>::from(outer).holds(Rect::from(inner).centre()),
            ),
        };
        match (holds(self, other), holds(other, self)) {
            (true, false) => other.is_bare_point(),
            (false, true) => self.is_bare_point(),
            (both, _) => both,
        }
    }

    fn is_bare_point(&self) -> bool {
        let has_box = self
            .bbox
            .is_some_and(|[west, south, east, north]| (east - west).abs() > 0.0 && north > south);
        !has_box
            && self.properties.pixel_box.is_none_or(|[.., width, height]| width * height <= 0.0)
    }
}

/// Whether both show the whole of one object.
pub(crate) fn are_same(a: &Finding<Pixel>, b: &Finding<Pixel>) -> bool {
    if !boxes_agree(a.bounds, b.bounds) {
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

#[cfg(test)]
mod tests {
    use crate::{Feature, Finder, Properties};

    fn boxed(pixel_box: [f64; 4]) -> Feature {
        let properties =
            Properties { pixel_box: Some(pixel_box), ..Properties::new(Finder::User, "boat") };
        Feature { id: String::new(), bbox: None, geometry: None, properties, outline: None }
    }

    #[test]
    fn a_point_is_the_object_that_holds_it_and_a_small_box_in_a_corner_is_not() {
        let large = boxed([0.0, 0.0, 100.0, 100.0]);
        for (other, is_same) in [
            ([10.0, 10.0, 100.0, 100.0], true),
            ([10.0, 10.0, 0.0, 0.0], true),
            ([10.0, 10.0, 5.0, 5.0], false),
            ([110.0, 10.0, 0.0, 0.0], false),
        ] {
            assert_eq!(large.coincides_with(&boxed(other)), is_same, "{other:?}");
            assert_eq!(boxed(other).coincides_with(&large), is_same, "{other:?}");
        }
    }
}
