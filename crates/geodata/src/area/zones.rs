//! Named polygons to total the finds by: districts or parcels.

use std::collections::HashMap;

use geo::{
    Area as _, BoundingRect, Contains, Coord, CoordsIter, InteriorPoint, MapCoords, MultiPolygon,
    indexed::IntervalTreeMultiPolygon,
};
use geoloupe_core::{LonLat, counted, listed};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};
use serde_json::{Value, json};

use super::{
    Area, AreaError, MAX_VERTICES, MAX_ZONES, ReadOptions, VectorLayer, close_lines, json,
    naming::Naming,
    polygons::{gather_polygons, tidy},
    read_layers, unproject, warning,
};

const MAX_NAME_LETTERS: usize = 200;
/// A zone is sampled at up to this many points each way, to tell how much of it was seen.
const SAMPLES_A_SIDE: u32 = 24;
/// With many zones, each gets fewer points.
const MAX_SAMPLES: usize = 400_000;

/// Zones in longitude and latitude. Polygons with the same name are one zone.
pub struct Zones {
    all: Vec<Zone>,
    boxes: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
    /// Longitudes run on across the antimeridian from this one.
    first_longitude: f64,
    /// The field that the names come from, if the file has a likely one.
    pub field: Option<String>,
    /// All of the file's fields.
    pub fields: Vec<String>,
    /// What the user should know of how it was read.
    pub warnings: Vec<String>,
}

struct Zone {
    name: String,
    shape: MultiPolygon,
    /// The polygons one by one, since those of one name may overlap.
    parts: Vec<IntervalTreeMultiPolygon<f64>>,
    square_degrees: f64,
}

impl Zones {
    /// Reads any file that an area can be. `field` holds the names, if the user says which.
    pub fn read(bytes: &[u8], field: Option<&str>) -> Result<Self, AreaError> {
        Self::read_with(
            bytes,
            &ReadOptions { field: field.map(str::to_owned), ..ReadOptions::default() },
        )
    }

    /// As [`Self::read`], with a choice of layers.
    pub fn read_with(bytes: &[u8], options: &ReadOptions) -> Result<Self, AreaError> {
        let naming = Naming { prefers_names: true, ..options.naming() };
        Self::from_layers(read_layers(bytes, &naming)?, naming)
    }

    /// From a GeoJSON collection.
    pub fn from_geojson(value: &Value, field: Option<&str>) -> Result<Self, AreaError> {
        let naming = Naming { prefers_names: true, wanted: field, ..Naming::default() };
        Self::from_layers(vec![json::from_value(value, &naming)?], naming)
    }

    /// A collection that reads back as the same zones.
    pub fn to_geojson(&self) -> Value {
        let feature = |zone: &Zone| {
            let geometry = geojson::Geometry::new(geojson::GeometryValue::from(&zone.shape));
            json!({ "type": "Feature", "geometry": geometry, "properties": { "name": zone.name } })
        };
        json!({ "type": "FeatureCollection", "features": self.all.iter().map(feature).collect::<Vec<_>>() })
    }

    /// The name of the zone that holds a place. Where zones overlap, that of the smallest.
    pub fn name_at(&self, place: LonLat) -> Option<&str> {
        let at = [place.near(self.first_longitude).lon, place.lat];
        let near = self.boxes.locate_in_envelope_intersecting(AABB::from_point(at));
        let holding = near.map(|entry| &self.all[entry.data]).filter(|zone| zone.holds(at.into()));
        let smallest = holding.min_by_key(|zone| (zone.square_degrees.to_bits(), &zone.name));
        smallest.map(|zone| zone.name.as_str())
    }

    /// Each zone's name in the file's order, and some places spread evenly over it.
    pub fn samples(&self) -> impl Iterator<Item = (&str, Vec<LonLat>)> {
        let side = ((MAX_SAMPLES / self.all.len()).isqrt() as u32).min(SAMPLES_A_SIDE);
        self.all.iter().map(move |zone| (zone.name.as_str(), zone.samples(side)))
    }

    /// All of their ground, as an area to search.
    pub fn area(&self) -> Result<Area, AreaError> {
        let polygons: Vec<_> = self.all.iter().flat_map(|zone| zone.shape.clone()).collect();
        if polygons.iter().map(CoordsIter::coords_count).sum::<usize>() > MAX_VERTICES {
            return Err(AreaError::TooManyVertices);
        }
        Area::from_polygons(polygons, None)
    }

    fn from_layers(mut layers: Vec<VectorLayer>, naming: Naming) -> Result<Self, AreaError> {
        close_lines(&mut layers);
        let mut warnings = Vec::from_iter(warning(&layers, &naming, "the zones"));
        let (field, fields) = (naming.chosen.into_inner(), naming.fields.into_inner());
        let listing = if fields.is_empty() { "none".to_owned() } else { listed(&fields, "and") };
        if let (Some(wanted), None) = (naming.wanted, &field) {
            return Err(AreaError::NoField { wanted: wanted.to_owned(), fields: listing });
        }
        if layers.iter().map(|(shapes, _)| shapes.len()).sum::<usize>() > MAX_ZONES {
            return Err(AreaError::TooManyZones);
        }
        let mut named: Vec<(String, MultiPolygon)> = Vec::new();
        let mut places = HashMap::new();
        let (mut number, mut unnamed, mut shapeless) = (0, 0, 0);
        let mut first_longitude = None;
        for (shapes, crs) in layers {
            for shape in shapes {
                number += 1;
                let mut polygons = Vec::new();
                gather_polygons(shape.parts, &mut polygons);
                let polygons =
                    MultiPolygon(polygons).try_map_coords(|coord| unproject(&crs, coord))?;
                let Some(corner) = polygons.coords_iter().next() else {
                    shapeless += 1;
                    continue;
                };
                let lon = *first_longitude.get_or_insert(corner.x);
                let name =
                    shape.id.map(|id| id.trim().chars().take(MAX_NAME_LETTERS).collect::<String>());
                let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| {
                    unnamed += 1;
                    format!("Zone {number}")
                });
                let place = *places.entry(name.clone()).or_insert_with(|| {
                    named.push((name, MultiPolygon::empty()));
                    named.len() - 1
                });
                named[place].1.0.extend(polygons.iter().map(|polygon| tidy(polygon, lon)));
            }
        }
        if unnamed > 0 {
            let count = counted(unnamed, "zone");
            warnings.push(format!(
                "Numbered for want of a name: {count}. The fields of the zones are: {listing}."
            ));
        }
        if shapeless > 0 {
            warnings
                .push(format!("Left out for want of a polygon: {}.", counted(shapeless, "zone")));
        }
        let zones: Vec<_> = named.into_iter().map(|(name, shape)| Zone::new(name, shape)).collect();
        let entry = |(index, zone): (usize, &Zone)| {
            let bounds = zone.shape.bounding_rect()?;
            Some(GeomWithData::new(
                Rectangle::from_corners(bounds.min().into(), bounds.max().into()),
                index,
            ))
        };
        let boxes = RTree::bulk_load(zones.iter().enumerate().filter_map(entry).collect());
        let first_longitude = first_longitude.ok_or(AreaError::NoPolygon)?;
        Ok(Self { all: zones, boxes, first_longitude, field, fields, warnings })
    }
}

impl Zone {
    fn new(name: String, shape: MultiPolygon) -> Self {
        let parts = shape.iter().map(|part| IntervalTreeMultiPolygon::new(&part.clone().into()));
        Self { name, parts: parts.collect(), square_degrees: shape.unsigned_area(), shape }
    }

    fn holds(&self, at: Coord) -> bool {
        self.parts.iter().any(|part| part.contains(&at))
    }

    fn samples(&self, side: u32) -> Vec<LonLat> {
        let Some(bounds) = self.shape.bounding_rect() else { return Vec::new() };
        let along = |step: u32| (f64::from(step) + 0.5) / f64::from(side);
        let lattice = (0..side * side).map(|index| Coord {
            x: bounds.min().x + bounds.width() * along(index % side),
            y: bounds.min().y + bounds.height() * along(index / side),
        });
        let mut inside: Vec<_> = lattice.filter(|at| self.holds(*at)).collect();
        if inside.is_empty() {
            inside.extend(self.shape.interior_point().map(Coord::from));
        }
        inside.into_iter().map(|at| LonLat::new(at.x, at.y)).collect()
    }
}
