//! Where to search, from the files that GIS tools save.

mod geopackage;
mod json;
mod kml;
mod register;
mod table;
mod zipped;

use geo::{
    Area as _, Coord, CoordsIter, Geometry, LineString, MapCoords, MultiPolygon, Polygon, Winding,
    unary_union,
};
use geoloupe_core::{Bbox, LonLat};
pub use register::Register;
use serde_json::Value;

use crate::{Crs, CrsError, decode_text};

/// The largest area file, and the largest file inside a zipped one.
pub const MAX_AREA_BYTES: u64 = 32 << 20;
const MAX_VERTICES: usize = 200_000;
const MAX_RECORDS: usize = 500_000;
/// Of collections within collections.
const MAX_NESTING: usize = 8;

/// Why an area cannot be used. Each reads on from the name of the file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum AreaError {
    #[error("is empty")]
    Empty,
    #[error("is past the limit of {} MB; simplify it, or save only the polygons needed", MAX_AREA_BYTES >> 20)]
    TooLarge,
    #[error("is past the limit of {MAX_VERTICES} vertices; simplify it")]
    TooManyVertices,
    #[error("is not GeoJSON, KML, KMZ, a GeoPackage or a zipped Shapefile")]
    UnknownFormat,
    #[error("is not valid {format}: {cause}")]
    Invalid { format: &'static str, cause: String },
    #[error("holds no polygon; draw one around the place to search")]
    NoPolygon,
    #[error(
        "has latitude {0}, outside ±90. Latitude and longitude look swapped: longitude comes first"
    )]
    Swapped(f64),
    #[error(
        "holds the position {0}, {1}, which does not fit its coordinate system. Save it with its coordinate system, or as WGS 84"
    )]
    OffTheGlobe(f64, f64),
    #[error(
        "is not a CSV file with columns called latitude and longitude (or lat and lon, y and x, or WKT), nor GeoJSON, KML, a GeoPackage or a zipped Shapefile"
    )]
    NoCoordinates,
    #[error("is past the limit of {MAX_RECORDS} records; keep only those of this area")]
    TooManyRecords,
    #[error("holds no record with a position")]
    NoRecord,
    #[error("cannot be placed: {0}")]
    Crs(#[from] CrsError),
}

impl AreaError {
    fn invalid<E: std::fmt::Display>(format: &'static str) -> impl Fn(E) -> Self + Copy {
        move |error| Self::Invalid { format, cause: error.to_string().chars().take(200).collect() }
    }
}

/// Shapes, and the system that their coordinates are in.
type Layer = (Vec<Shape>, Crs);

/// One feature of a file.
struct Shape {
    id: Option<String>,
    /// Points and polygons. Empty if it has neither.
    parts: Vec<Geometry>,
}

/// The field that best names a record, among these.
fn id_field<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let rank = |name: &str| {
        let name = name.trim().to_lowercase();
        let is_id = name.ends_with("_id") || name.ends_with(" id") || name.starts_with("id_");
        let usual = ["id", "", "ref", "reference", "identifier", "number", "no", "name", "address"];
        usual.iter().position(|usual| if usual.is_empty() { is_id } else { *usual == name })
    };
    names
        .into_iter()
        .filter_map(|name| Some((rank(name)?, name)))
        .min_by_key(|own| own.0)
        .map(|own| own.1)
}

/// Reads a file by what its bytes are.
fn read_layers(bytes: &[u8]) -> Result<Vec<Layer>, AreaError> {
    match bytes {
        _ if bytes.len() as u64 > MAX_AREA_BYTES => Err(AreaError::TooLarge),
        [b'P', b'K', 3 | 5, ..] => zipped::read(bytes),
        _ if bytes.starts_with(b"SQLite format 3") => geopackage::read(bytes),
        _ => match decode_text(bytes).trim() {
            "" => Err(AreaError::Empty),
            text if text.starts_with('<') => Ok(vec![kml::read(text)?]),
            text if text.starts_with(['{', '[', '\u{1e}']) => json::from_text(text),
            _ => Err(AreaError::UnknownFormat),
        },
    }
}

/// Polygons in longitude and latitude. Longitudes run on across the antimeridian.
#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    shape: MultiPolygon,
    bbox: Bbox,
}

impl Area {
    /// Reads a file by what its bytes are.
    pub fn read(bytes: &[u8]) -> Result<Self, AreaError> {
        Self::from_layers(read_layers(bytes)?)
    }

    /// From a GeoJSON geometry, Feature or collection.
    pub fn from_geojson(value: &Value) -> Result<Self, AreaError> {
        Self::from_layers(vec![json::from_value(value)?])
    }

    /// The box around it.
    pub fn bbox(&self) -> Bbox {
        self.bbox
    }

    /// The polygons.
    pub fn shape(&self) -> &MultiPolygon {
        &self.shape
    }

    fn from_layers(layers: Vec<Layer>) -> Result<Self, AreaError> {
        let mut polygons = Vec::new();
        for (shapes, crs) in layers {
            let mut own = Vec::new();
            gather_polygons(shapes.into_iter().flat_map(|shape| shape.parts), &mut own);
            if own.iter().chain(&polygons).map(CoordsIter::coords_count).sum::<usize>()
                > MAX_VERTICES
            {
                return Err(AreaError::TooManyVertices);
            }
            for polygon in own {
                polygons.push(polygon.try_map_coords(|coord| unproject(&crs, coord))?);
            }
        }
        let lon = polygons
            .iter()
            .find_map(|polygon| polygon.coords_iter().next())
            .map_or(0.0, |first| first.x);
        let mut polygons: Vec<_> = polygons.iter().map(|polygon| tidy(polygon, lon)).collect();
        polygons.retain(|polygon| polygon.unsigned_area() > 0.0);
        let shape =
            if polygons.len() == 1 { MultiPolygon(polygons) } else { unary_union(&polygons) };
        let bbox = Bbox::enclosing(shape.coords_iter().map(|coord| LonLat::new(coord.x, coord.y)));
        Ok(Self { bbox: bbox.ok_or(AreaError::NoPolygon)?, shape })
    }
}

impl From<Bbox> for Area {
    fn from(bbox: Bbox) -> Self {
        let ring: LineString = bbox.corners().map(<[f64; 2]>::from).into_iter().collect();
        Self { shape: Polygon::new(ring, Vec::new()).into(), bbox }
    }
}

fn gather_polygons(shapes: impl IntoIterator<Item = Geometry>, polygons: &mut Vec<Polygon>) {
    for shape in shapes {
        match shape {
            Geometry::Polygon(polygon) => polygons.push(polygon),
            Geometry::MultiPolygon(many) => polygons.extend(many),
            Geometry::GeometryCollection(many) => gather_polygons(many.0, polygons),
            _ => {}
        }
    }
}

fn unproject(crs: &Crs, Coord { x, y }: Coord) -> Result<Coord, AreaError> {
    match crs.unproject([x, y]) {
        Some(place) => Ok(Coord { x: place.lon, y: place.lat }),
        None if crs.is_geographic() && x.abs() <= 90.0 && y.abs() <= 180.0 => {
            Err(AreaError::Swapped(y))
        }
        None => Err(AreaError::OffTheGlobe(x, y)),
    }
}

/// Winds the rings one way, and brings them to the side of the antimeridian that `lon` is on.
fn tidy(polygon: &Polygon, lon: f64) -> Polygon {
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
