//! Keeping squared neighbours apart. Units are the net's pixels.

use geo::{
    Area, BooleanOps, Coord, CoordsIter, MultiPolygon, Orient, Polygon, Validation, Vector2DOps,
    orient::Direction,
};

/// A wall moves back by this much at most. A deeper overlap is cut out instead.
const FARTHEST_MOVE: f64 = 3.5;
/// Left between neighbours, so that rounding their coordinates cannot make them cross.
const GAP: f64 = 0.03;
const MOST_MOVES: usize = 4;

/// The largest part of `shape` that is clear of `other`. Moving a wall back keeps the corners
/// square, where cutting would add slivers.
pub(super) fn cleared(shape: &Polygon, other: &MultiPolygon) -> Option<Polygon> {
    let mut shape = shape.orient(Direction::Default);
    for _ in 0..MOST_MOVES {
        let Some(overlap) = largest(shape.intersection(other)) else { return Some(shape) };
        let Some(moved) = with_wall_behind(&shape, &overlap) else { break };
        shape = moved;
    }
    largest(shape.difference(other))
}

pub(super) fn largest(parts: MultiPolygon) -> Option<Polygon> {
    parts.into_iter().max_by(|a, b| a.unsigned_area().total_cmp(&b.unsigned_area()))
}

/// Moves the wall that gives up the least ground to get behind the overlap.
fn with_wall_behind(shape: &Polygon, overlap: &Polygon) -> Option<Polygon> {
    let move_of = |(index, wall): (usize, geo::Line)| {
        let along = wall.delta().try_normalize()?;
        let length = wall.delta().magnitude();
        let mut depth: f64 = 0.0;
        for point in overlap.exterior_coords_iter().map(|point| point - wall.start) {
            let inward = point.dot_product(along.left());
            let is_behind =
                inward > -GAP && (-1.0..length + 1.0).contains(&point.dot_product(along));
            depth = depth.max(is_behind.then_some(inward + GAP)?);
        }
        (depth <= FARTHEST_MOVE).then(|| (depth * length, index, along.left() * depth))
    };
    let moves = shape.exterior().lines().enumerate().filter_map(move_of);
    let (_, index, shift) = moves.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut corners: Vec<Coord> = shape.exterior().0[1..].to_vec();
    for at in [index + corners.len() - 1, index].map(|at| at % corners.len()) {
        corners[at] = corners[at] + shift;
    }
    let moved = Polygon::new(corners.into(), shape.interiors().to_vec());
    (moved.signed_area() > 0.0 && moved.is_valid()).then_some(moved)
}

#[cfg(test)]
mod tests {
    use geo::wkt;

    use super::*;

    #[test]
    fn a_shallow_overlap_moves_a_wall_and_a_deep_one_is_cut_out() {
        let house = wkt!(POLYGON((0. 0., 30. 0., 30. 20., 0. 20., 0. 0.)));
        let shallow = wkt!(MULTIPOLYGON(((29. 5., 50. 4., 51. 15., 29.5 16., 29. 5.))));
        let deep = wkt!(MULTIPOLYGON(((20. 10., 50. 10., 50. 30., 20. 30., 20. 10.))));
        for (other, corners, area) in [(shallow, 4, 580.0), (deep, 6, 500.0)] {
            let left = cleared(&house, &other).unwrap();
            assert_eq!(left.exterior().0.len(), corners + 1);
            assert!((left.unsigned_area() - area).abs() < 1.0, "{left:?}");
            assert!(left.intersection(&other).unsigned_area() < 1e-6);
        }
    }
}
