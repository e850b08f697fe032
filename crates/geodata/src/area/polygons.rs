//! The polygons to search.

use geo::{
    Area as _, Coord, CoordsIter, Geometry, LineString, MapCoords, MultiPolygon, Polygon, Winding,
    unary_union,
};
use geoloupe_core::{Bbox, LonLat, counted};
use serde_json::Value;

use super::{
    AreaError, MAX_VERTICES, Naming, ReadOptions, VectorLayer, close_lines, json, read_layers,
    unproject, warning,
};

/// Polygons in longitude and latitude. Longitudes run on across the antimeridian.
#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    shape: MultiPolygon,
    bbox: Bbox,
    warning: Option<String>,
}

impl Area {
    /// Reads a file by what its bytes are.
    pub fn read(bytes: &[u8]) -> Result<Self, AreaError> {
        Self::read_with(bytes, &ReadOptions::default())
    }

    /// As [`Self::read`], with a choice of layers.
    pub fn read_with(bytes: &[u8], options: &ReadOptions) -> Result<Self, AreaError> {
        let naming = options.naming();
        Self::from_layers(read_layers(bytes, &naming)?, &naming)
    }

    /// From a GeoJSON geometry, Feature or collection.
    pub fn from_geojson(value: &Value) -> Result<Self, AreaError> {
        Self::from_layers(vec![json::from_value(value, &Naming::default())?], &Naming::default())
    }

    /// The box around it.
    pub fn bbox(&self) -> Bbox {
        self.bbox
    }

    /// The polygons.
    pub fn shape(&self) -> &MultiPolygon {
        &self.shape
    }

    /// What the user should know of how it was placed.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    fn from_layers(mut layers: Vec<VectorLayer>, naming: &Naming) -> Result<Self, AreaError> {
        close_lines(&mut layers);
        let mut polygons = Vec::new();
        let is_line = |part: &&Geometry| {
            matches!(part, Geometry::LineString(_) | Geometry::MultiLineString(_))
        };
        let lines = layers
            .iter()
            .flat_map(|(shapes, _)| shapes)
            .flat_map(|shape| &shape.parts)
            .filter(is_line)
            .count();
        if lines > 0 {
            naming
                .note(format!("also has {}. Only its polygons were used", counted(lines, "line")));
        }
        let warning = warning(&layers, naming, "the area");
        for (shapes, crs) in layers {
            let mut parts = Vec::new();
            gather_polygons(shapes.into_iter().flat_map(|shape| shape.parts), &mut parts);
            if parts.iter().chain(&polygons).map(CoordsIter::coords_count).sum::<usize>()
                > MAX_VERTICES
            {
                return Err(AreaError::TooManyVertices);
            }
            for polygon in parts {
                polygons.push(polygon.try_map_coords(|coord| unproject(&crs, coord))?);
            }
        }
        Self::from_polygons(polygons, warning)
    }

    pub(super) fn from_polygons(
        mut polygons: Vec<Polygon>,
        warning: Option<String>,
    ) -> Result<Self, AreaError> {
        let lon = polygons
            .iter()
            .find_map(|polygon| polygon.coords_iter().next())
            .map_or(0.0, |first| first.x);
        polygons = polygons.iter().map(|polygon| tidy(polygon, lon)).collect();
        polygons.retain(|polygon| polygon.unsigned_area() > 0.0);
        let shape =
            if polygons.len() == 1 { MultiPolygon(polygons) } else { unary_union(&polygons) };
        let bbox = Bbox::enclosing(shape.coords_iter().map(|coord| LonLat::new(coord.x, coord.y)));
        Ok(Self { bbox: bbox.ok_or(AreaError::NoPolygon)?, shape, warning })
    }
}

impl From<Bbox> for Area {
    fn from(bbox: Bbox) -> Self {
        let ring: LineString = bbox.corners().map(<[f64; 2]>::from).into_iter().collect();
        Self { shape: Polygon::new(ring, Vec::new()).into(), bbox, warning: None }
    }
}

pub(super) fn gather_polygons(
    shapes: impl IntoIterator<Item = Geometry>,
    polygons: &mut Vec<Polygon>,
) {
    for shape in shapes {
        match shape {
            Geometry::Polygon(polygon) => polygons.push(polygon),
            Geometry::MultiPolygon(many) => polygons.extend(many),
            Geometry::GeometryCollection(many) => gather_polygons(many.0, polygons),
            _ => {}
        }
    }
}

/// Winds the rings one way, and brings them to the side of the antimeridian that `lon` is on.
pub(super) fn tidy(polygon: &Polygon, lon: f64) -> Polygon {
    let spans_the_world = [-180.0, 180.0]
        .iter()
        .all(|edge| polygon.coords_iter().any(|coord| (coord.x - edge).abs() < 1e-9));
    let mut polygon = polygon.map_coords(|Coord { x, y }| Coord {
        x: if spans_the_world { x } else { LonLat::new(x, y).near(lon).lon },
        y,
    });
    polygon.exterior_mut(Winding::make_ccw_winding);
    polygon.interiors_mut(|holes| holes.iter_mut().for_each(Winding::make_cw_winding));
    polygon
}
