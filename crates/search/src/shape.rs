//! An area's polygons on a source's grid, indexed so that a detailed boundary costs little.

use std::sync::{Arc, OnceLock};

use geo::{
    Area, BooleanOps, BoundingRect, Contains, Coord, Intersects, Line, LinesIter, MultiPolygon,
    Orient, indexed::IntervalTreeMultiPolygon, orient::Direction,
};
use geoloupe_core::{Pixel, Point, Rect};
use rstar::{AABB, RTree};
use serde::{Deserialize, Serialize};

/// Clones share the polygons and their indexes. In JSON it is just the polygons.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "MultiPolygon", into = "MultiPolygon")]
pub(crate) struct IndexedArea(Arc<Indexed>);

/// Each index is built when it is first needed.
struct Indexed {
    polygons: MultiPolygon,
    interior: OnceLock<IntervalTreeMultiPolygon<f64>>,
    edges: OnceLock<RTree<rstar::primitives::Line<[f64; 2]>>>,
}

impl From<MultiPolygon> for IndexedArea {
    fn from(polygons: MultiPolygon) -> Self {
        Self(Arc::new(Indexed { polygons, interior: OnceLock::new(), edges: OnceLock::new() }))
    }
}

impl From<IndexedArea> for MultiPolygon {
    fn from(shape: IndexedArea) -> Self {
        shape.polygons().clone()
    }
}

impl std::fmt::Debug for IndexedArea {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.polygons().fmt(formatter)
    }
}

impl IndexedArea {
    pub(crate) fn polygons(&self) -> &MultiPolygon {
        &self.0.polygons
    }

    pub(crate) fn cut_to(&self, rect: Rect<Pixel>) -> Self {
        self.polygons().intersection(&rect.to_polygon()).into()
    }

    pub(crate) fn area_in(&self, rect: Rect<Pixel>) -> f64 {
        area_within(self.polygons(), rect)
    }

    pub(crate) fn holds(&self, point: Point<Pixel>) -> bool {
        // The index counts windings, so a hole must run the other way round.
        let index = || IntervalTreeMultiPolygon::new(&self.polygons().orient(Direction::Default));
        let interior = self.0.interior.get_or_init(index);
        interior.contains(&Coord { x: point.x, y: point.y })
    }

    pub(crate) fn touches(&self, rect: Rect<Pixel>) -> bool {
        let edge = |line: Line| rstar::primitives::Line::new(line.start.into(), line.end.into());
        let all = || RTree::bulk_load(self.polygons().lines_iter().map(edge).collect());
        let min = [rect.x, rect.y];
        let max = [rect.right(), rect.bottom()];
        let is_crossed = || {
            (self.0.edges.get_or_init(all))
                .locate_in_envelope_intersecting(AABB::from_corners(min, max))
                .any(|edge| geo::Rect::new(min, max).intersects(&Line::new(edge.from, edge.to)))
        };
        self.holds(rect.centre()) || is_crossed()
    }
}

/// The area of the polygons' part in `rect`. Clipping is slow, and often not needed.
pub(crate) fn area_within(polygons: &MultiPolygon, rect: Rect<Pixel>) -> f64 {
    if polygons.bounding_rect().is_some_and(|bounds| rect.contains(bounds.into())) {
        polygons.unsigned_area()
    } else {
        polygons.intersection(&rect.to_polygon()).unsigned_area()
    }
}

#[cfg(test)]
mod tests {
    use geo::Polygon;

    use super::*;

    #[test]
    fn a_hole_is_no_part_of_the_area() {
        let ring = |rect: [f64; 4]| Rect::<Pixel>::from(rect).to_polygon().exterior().clone();
        let frame = Polygon::new(ring([0.0, 0.0, 90.0, 90.0]), vec![ring([30.0; 4])]);
        let shape = IndexedArea::from(MultiPolygon::from(frame));
        assert_eq!(
            [10.0, 45.0, 95.0].map(|x| shape.holds(Point::new(x, 45.0))),
            [true, false, false]
        );
        let touches = |x: f64| shape.touches(Rect::new(x, 40.0, 10.0, 10.0));
        assert_eq!([5.0, 28.0, 40.0, 88.0, 100.0].map(touches), [true, true, false, true, false]);
    }
}
