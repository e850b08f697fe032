//! From a finding on the source's grid to a GeoJSON feature.

use geo::{
    BooleanOps, Coord, CoordsIter, MapCoords, MultiPolygon, Orient, Translate, orient::Direction,
};
use geojson::{Geometry, GeometryValue};
use geoloupe_core::{Bbox, Feature, Finding, LonLat, Pixel, Point, Properties, rounded};
use geoloupe_imagery::Grid;

use crate::Scope;

/// About a millimetre. Drone imagery is finer than the usual six decimals.
const DECIMALS: i32 = 8;

/// A finding as it leaves the program.
pub fn feature(scope: &Scope, id: String, finding: &Finding<Pixel>, pass: u8) -> Feature {
    let grid = scope.source.grid();
    let scale = grid.scale_at(finding.bounds.centre()).filter(|_| finding.outline.is_some());
    let shape = place(&finding.shape(), grid);
    let corners = shape.iter().flat_map(CoordsIter::coords_iter).map(|at| LonLat::new(at.x, at.y));
    let point = grid.place(finding.point()).map(LonLat::wrapped);
    let point =
        point.map(|at| geo::Point::new(rounded(at.lon, DECIMALS), rounded(at.lat, DECIMALS)));
    Feature {
        id,
        bbox: Bbox::enclosing(corners).map(Into::into),
        geometry: point.map(|point| Geometry::new(GeometryValue::from(&point))),
        outline: shape.map(outline_geometry),
        properties: Properties {
            name: finding.name.clone(),
            description: finding.description.clone(),
            confidence: finding.confidence.map(|confidence| rounded(confidence, 3)),
            reasoning: finding.reasoning.clone(),
            pass,
            area_m2: scale.map(|scale| rounded(finding.area() * scale.x * scale.y, 2)),
            pixel_box: scope
                .source
                .about()
                .is_one_image
                .then(|| finding.bounds.to_array().map(|value| rounded(value, 2))),
            ..Properties::new(finding.finder, &finding.category)
        },
    }
}

fn place(shape: &MultiPolygon, grid: &Grid) -> Option<MultiPolygon> {
    let place = |Coord { x, y }| {
        grid.place(Point::new(x, y)).map(|at| Coord { x: at.lon, y: at.lat }).ok_or(())
    };
    shape.try_map_coords(place).ok()
}

/// A shape in longitude and latitude, split at the antimeridian and wound as RFC 7946 asks.
pub fn outline_geometry(mut shape: MultiPolygon) -> Geometry {
    if shape.coords_iter().any(|at| at.x.abs() > 180.0) {
        let world = geo::Rect::new((-180.0, -90.0), (180.0, 90.0)).to_polygon();
        let turned = |turn: f64| shape.translate(turn, 0.0).intersection(&world);
        shape = [0.0, -360.0, 360.0].into_iter().flat_map(turned).collect();
    }
    let tidy = |at: Coord| Coord {
        x: rounded(at.x, DECIMALS).clamp(-180.0, 180.0),
        y: rounded(at.y, DECIMALS),
    };
    let shape = shape.map_coords(tidy).orient(Direction::Default);
    Geometry::new(match &shape.0[..] {
        [polygon] => GeometryValue::from(polygon),
        _ => GeometryValue::from(&shape),
    })
}
