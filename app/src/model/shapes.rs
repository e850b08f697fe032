//! Cutting and joining outlines, in degrees.

use geo::{
    Area, BooleanOps, Buffer, LineString, MultiPolygon, Polygon,
    buffer::{BufferStyle, LineJoin},
    unary_union,
};

/// Half the width of a cut: about 2 cm.
const CUT: f64 = 2e-7;
/// Half the widest gap that joining closes: about 30 cm.
const GAP: f64 = 3e-6;

fn largest_first(mut parts: Vec<Polygon>) -> Vec<Polygon> {
    parts.sort_by(|a, b| b.unsigned_area().total_cmp(&a.unsigned_area()));
    parts
}

/// The pieces, largest first. None if the line does not cut across.
pub fn split(shape: &MultiPolygon, line: &LineString) -> Option<Vec<Polygon>> {
    let mut pieces = shape.difference(&line.buffer(CUT)).0;
    pieces.retain(|piece| piece.unsigned_area() > shape.unsigned_area() / 500.0);
    (pieces.len() > shape.0.len()).then(|| largest_first(pieces))
}

pub fn merged(shapes: &[MultiPolygon]) -> MultiPolygon {
    let grown = |shape: &MultiPolygon, by: f64| {
        shape.buffer_with_style(BufferStyle::new(by).line_join(LineJoin::Miter(0.5)))
    };
    grown(&unary_union(&shapes.iter().map(|shape| grown(shape, GAP)).collect::<Vec<_>>()), -GAP)
}

/// The outer ring of the largest part, which is what a person reshapes.
pub fn main_ring(shape: MultiPolygon) -> Option<Polygon> {
    let largest = largest_first(shape.0).into_iter().next()?;
    Some(Polygon::new(largest.into_inner().0, Vec::new()))
}

/// The shape with that ring replaced. Its holes and its other parts stay.
pub fn with_main_ring(shape: MultiPolygon, ring: Polygon) -> MultiPolygon {
    let mut parts = largest_first(shape.0).into_iter();
    let holes = parts.next().map(|largest| largest.into_inner().1).unwrap_or_default();
    let holes: MultiPolygon =
        holes.into_iter().map(|hole| Polygon::new(hole, Vec::new())).collect();
    let others: MultiPolygon = parts.collect();
    if holes.0.is_empty() && others.0.is_empty() {
        ring.into()
    } else {
        ring.difference(&holes).union(&others)
    }
}

#[cfg(test)]
mod tests {
    use geo::{CoordsIter, Rect, line_string};

    use super::*;

    #[test]
    fn a_roof_that_is_split_and_merged_is_whole_again() {
        let roof: MultiPolygon = Rect::new((8.0, 47.0), (8.0003, 47.0001)).to_polygon().into();
        assert_eq!(
            split(&roof, &line_string![(x: 8.0001, y: 46.9999), (x: 8.0001, y: 47.00005)]),
            None
        );
        let pieces =
            split(&roof, &line_string![(x: 8.0001, y: 46.9999), (x: 8.0001, y: 47.0002)]).unwrap();
        assert!((pieces[0].unsigned_area() / pieces[1].unsigned_area() - 2.0).abs() < 0.02);
        let whole = merged(&pieces.into_iter().map(MultiPolygon::from).collect::<Vec<_>>());
        assert!((whole.unsigned_area() / roof.unsigned_area() - 1.0).abs() < 1e-3);
        assert!(whole.0.len() == 1 && whole.coords_count() <= 9, "{whole:?}");
    }
}
