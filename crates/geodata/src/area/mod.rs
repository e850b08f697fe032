//! Reading the files that GIS tools save, as an area to search, a register or zones.

mod bundle;
mod columns;
mod curves;
mod geopackage;
mod json;
mod kml;
mod naming;
mod polygons;
mod register;
mod table;
mod workbook;
mod zipped;
mod zones;

pub use bundle::{bundle, companions};
use geo::{Coord, Distance, Euclidean, Geometry, Length, LineString, Polygon};
use naming::Naming;
pub use polygons::Area;
pub use register::Register;
pub use zones::Zones;

use crate::{Crs, CrsError, LayerChoice, decode_text};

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
    #[error("is one part of a Shapefile. Give its .shp, .dbf and .prj files together")]
    PartOfShapefile,
    #[error("is an old or an OpenDocument spreadsheet. Save it as .xlsx or CSV")]
    OtherSpreadsheet,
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
        "is not a CSV file or a workbook with columns called latitude and longitude (or lat and lon, y and x, or WKT), nor GeoJSON, KML, a GeoPackage or a zipped Shapefile"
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

/// What the user says of a file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The layers to read, of a file that has several.
    pub layers: LayerChoice,
    /// The field that names each zone or record.
    pub field: Option<String>,
    /// A table's columns of east and north, parted by a comma; or the one that holds both.
    pub columns: Option<String>,
    /// Overrides the file's coordinate system.
    pub crs: Option<Crs>,
}

impl ReadOptions {
    fn naming(&self) -> Naming<'_> {
        Naming { wanted: self.field.as_deref(), layers: self.layers.clone(), ..Naming::default() }
    }
}

/// Shapes, and the system that their coordinates are in.
type VectorLayer = (Vec<Shape>, Crs);

/// One feature of a file.
struct Shape {
    id: Option<String>,
    /// Points, lines and polygons.
    parts: Vec<Geometry>,
}

/// Reads a file by what its bytes are.
fn read_layers(bytes: &[u8], naming: &Naming) -> Result<Vec<VectorLayer>, AreaError> {
    match bytes {
        _ if bytes.len() as u64 > MAX_AREA_BYTES => Err(AreaError::TooLarge),
        [b'P', b'K', 3 | 5, ..] => zipped::read(bytes, naming),
        [0, 0, 0x27, 0x0a, ..] => Err(AreaError::PartOfShapefile),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Err(AreaError::OtherSpreadsheet),
        _ if bytes.starts_with(b"SQLite format 3") => geopackage::read(bytes, None, naming),
        _ => match decode_text(bytes).trim() {
            "" => Err(AreaError::Empty),
            text if text.starts_with('<') => Ok(vec![kml::read(text, naming)?]),
            text if text.starts_with(['{', '[', '\u{1e}']) => json::from_text(text, naming),
            _ => Err(AreaError::UnknownFormat),
        },
    }
}

/// All that the user should know of how a file was read.
fn warning(layers: &[VectorLayer], naming: &Naming, name: &str) -> Option<String> {
    let datum = layers.iter().find_map(|(_, crs)| crs.datum_warning(name, "Save it as WGS 84"));
    let notes = naming.notes.take().into_iter().map(|note| format!("The file of {name} {note}."));
    Some(datum.into_iter().chain(notes).collect::<Vec<_>>().join(" "))
        .filter(|text| !text.is_empty())
}

/// In a file with no polygon, a line that comes back to its start was drawn as one.
fn close_lines(layers: &mut [VectorLayer]) {
    fn ring(line: &LineString) -> Option<Geometry> {
        let gap = Euclidean.distance(line.points().next()?, line.points().next_back()?);
        // By hand, the last click never quite meets the first.
        let is_closed = line.0.len() > 3 && gap <= 0.02 * Euclidean.length(line);
        is_closed.then(|| Polygon::new(line.clone(), Vec::new()).into())
    }
    let mut parts: Vec<_> = layers
        .iter_mut()
        .flat_map(|(shapes, _)| shapes)
        .flat_map(|shape| &mut shape.parts)
        .collect();
    if parts.iter().any(|part| matches!(part, Geometry::Polygon(_) | Geometry::MultiPolygon(_))) {
        return;
    }
    for part in &mut parts {
        let closed = match &**part {
            Geometry::LineString(line) => ring(line),
            Geometry::MultiLineString(lines) => {
                lines.iter().map(ring).collect::<Option<_>>().map(Geometry::GeometryCollection)
            }
            _ => None,
        };
        if let Some(closed) = closed {
            **part = closed;
        }
    }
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
