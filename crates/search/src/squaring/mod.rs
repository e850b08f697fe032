//! Outlines of built things, as a mapper would draw them.

mod overlap;
mod ring;
mod traced;
mod walls;

use geo::{Area, BooleanOps, BoundingRect, MapCoords, MultiPolygon, Polygon, Validation, coord};
use geoloupe_core::{Entry, Finding, Pixel, Rect};

pub use traced::tidied;

use crate::Scope;

/// Smaller holes and stray parts, in the net's pixels, are the mask's noise.
const LEAST_PART: f64 = 80.0;

/// Between the source's pixels, which may be oblong, and the square ones that a find was seen in.
#[derive(Clone, Copy)]
struct Frame {
    pixel: geo::Coord,
}

impl Frame {
    fn of(scope: &Scope, entry: &Entry) -> Self {
        let scale = scope.working_scale();
        let metres = entry.look.coarseness * scale.mean();
        Self { pixel: coord! { x: metres / scale.x, y: metres / scale.y } }
    }

    fn enter(self, shape: &MultiPolygon) -> MultiPolygon {
        shape.map_coords(|at| coord! { x: at.x / self.pixel.x, y: at.y / self.pixel.y })
    }

    fn leave(self, shape: &MultiPolygon) -> MultiPolygon {
        shape.map_coords(|at| coord! { x: at.x * self.pixel.x, y: at.y * self.pixel.y })
    }
}

/// The entry's finding with straight walls and right angles. None if it has no outline.
pub(crate) fn squared(scope: &Scope, entry: &Entry) -> Option<Finding<Pixel>> {
    let frame = Frame::of(scope, entry);
    let parts = frame.enter(entry.finding.outline.as_ref()?);
    let least = parts.iter().map(Area::unsigned_area).fold(0.0, f64::max).min(LEAST_PART);
    let parts = parts.iter().filter(|part| part.unsigned_area() >= least).map(squared_part);
    let outline = parts.map(MultiPolygon::from).reduce(|all, part| all.union(&part))?;
    let mut outline = frame.leave(&outline);
    let extent = scope.source.grid().extent();
    if !extent.contains(outline.bounding_rect()?.into()) {
        outline = overlap::largest(outline.intersection(&extent.to_polygon()))?.into();
    }
    with_outline(&entry.finding, outline)
}

/// A squared finding of the entry, less what it shares with `other`. None if they share nothing.
pub(crate) fn cleared(
    scope: &Scope,
    entry: &Entry,
    finding: &Finding<Pixel>,
    other: &Finding<Pixel>,
) -> Option<Finding<Pixel>> {
    finding.bounds.intersection(other.bounds)?;
    let frame = Frame::of(scope, entry);
    let other = frame.enter(other.outline.as_ref()?);
    let parts = frame.enter(finding.outline.as_ref()?);
    if parts.intersection(&other).0.is_empty() {
        return None;
    }
    let parts = parts.iter().filter_map(|part| overlap::cleared(part, &other)).collect();
    with_outline(finding, frame.leave(&parts))
}

fn squared_part(part: &Polygon) -> Polygon {
    let outer = ring::squared(part.exterior());
    let holes = part.interiors().iter().map(ring::squared);
    let holes = holes.filter(|hole| hole.unsigned_area() >= LEAST_PART);
    let holed =
        Polygon::new(outer.exterior().clone(), holes.map(|hole| hole.into_inner().0).collect());
    if holed.is_valid() { holed } else { part.clone() }
}

fn with_outline(finding: &Finding<Pixel>, outline: MultiPolygon) -> Option<Finding<Pixel>> {
    let bounds = Rect::from(outline.bounding_rect()?);
    Some(Finding { bounds, outline: Some(outline), ..finding.clone() })
}
