//! Reading the files that GIS tools save, as an area to search, a register or zones.

mod geopackage;
mod json;
mod kml;
mod naming;
mod polygons;
mod register;
mod table;
mod zipped;
mod zones;

use geo::{Coord, Geometry};
use naming::Naming;
pub use polygons::Area;
pub use register::Register;
pub use zones::Zones;

use crate::{Crs, CrsError, decode_text};

/// The largest area file, and the largest file inside a zipped one.
pub const MAX_AREA_BYTES: u64 = 32 << 20;
const MAX_VERTICES: usize = 200_000;
const MAX_RECORDS: usize = 500_000;
const MAX_ZONES: usize = 100_000;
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
    #[error("has no field called “{wanted}”. Its fields are: {fields}")]
    NoField { wanted: String, fields: String },
    #[error("is past the limit of {MAX_ZONES} zones; keep only those of this area")]
    TooManyZones,
    #[error("cannot be placed: {0}")]
    Crs(#[from] CrsError),
}

impl AreaError {
    fn invalid<E: std::fmt::Display>(format: &'static str) -> impl Fn(E) -> Self + Copy {
        move |error| Self::Invalid { format, cause: error.to_string().chars().take(200).collect() }
    }
}

/// Shapes, and the system that their coordinates are in.
type VectorLayer = (Vec<Shape>, Crs);

/// One feature of a file.
struct Shape {
    id: Option<String>,
    /// Points and polygons. Empty if it has neither.
    parts: Vec<Geometry>,
}

/// Reads a file by what its bytes are.
fn read_layers(bytes: &[u8], naming: &Naming) -> Result<Vec<VectorLayer>, AreaError> {
    match bytes {
        _ if bytes.len() as u64 > MAX_AREA_BYTES => Err(AreaError::TooLarge),
        [b'P', b'K', 3 | 5, ..] => zipped::read(bytes, naming),
        _ if bytes.starts_with(b"SQLite format 3") => geopackage::read(bytes, naming),
        _ => match decode_text(bytes).trim() {
            "" => Err(AreaError::Empty),
            text if text.starts_with('<') => Ok(vec![kml::read(text, naming)?]),
            text if text.starts_with(['{', '[', '\u{1e}']) => json::from_text(text, naming),
            _ => Err(AreaError::UnknownFormat),
        },
    }
}

fn datum_warning(layers: &[VectorLayer], name: &str) -> Option<String> {
    layers.iter().find_map(|(_, crs)| crs.datum_warning(name, "Save it as WGS 84"))
}

fn unproject(crs: &Crs, Coord { x, y }: Coord) -> Result<Coord, AreaError> {
    // A raster's edge may pass the pole by half a pixel. A position may not.
    match crs.unproject([x, y]).filter(|place| place.lat.abs() <= 90.0) {
        Some(place) => Ok(Coord { x: place.lon, y: place.lat }),
        None if crs.is_geographic() && x.abs() <= 90.0 && y.abs() <= 180.0 => {
            Err(AreaError::Swapped(y))
        }
        None => Err(AreaError::OffTheGlobe(x, y)),
    }
}
