//! Whether a result may be written to a path, and in which format.

use std::{fs::File, io::Read, path::Path};

use clap::ValueEnum;
use geoloupe_core::listed;
use rusqlite::{Connection, OpenFlags};

use super::Format;
use crate::error::{Error, Result};

/// Extensions that name formats which are not written. GeoJSON under such a name would not open.
const OTHER_FORMATS: &str = "shp shx dbf shz osm pbf fgb xlsx xls ods tsv kmz zip gz gpx gml xml dxf dwg \
    gdb tab mif parquet geoparquet topojson sqlite db mbtiles pmtiles pdf html htm docx svg tif tiff \
    png jpg jpeg";

impl Format {
    /// By the path's extension. A name that implies no format gets GeoJSON.
    pub fn of_name(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if OTHER_FORMATS.split(' ').any(|other| other == extension) {
            return Err(Error::refused(format!(
                "geoloupe does not write .{extension} files. End the name in .geojson, .gpkg, .csv or .kml"
            )));
        }
        Ok(Self::from_str(&extension, true).unwrap_or_default())
    }
}

/// Refuses to replace a GeoPackage that holds anything but an earlier result.
pub fn check_replaceable(path: &Path) -> Result<()> {
    let mut start = [0; 15];
    let is_read =
        path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    if !is_read || &start != b"SQLite format 3" {
        return Ok(());
    }
    let refuse = |cause: String| {
        Error::refused(format!("{} {cause}. Write the result to a new file", path.display()))
    };
    let layers = other_layers(path)
        .map_err(|error| refuse(format!("is a database whose layers cannot be listed: {error}")))?;
    if layers.is_empty() {
        return Ok(());
    }
    Err(refuse(format!("holds other layers, which would be lost: {}", listed(&layers, "and"))))
}

/// A result is one layer, called `features`, whose description is its report.
fn other_layers(path: &Path) -> rusqlite::Result<Vec<String>> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let sql = "SELECT name FROM sqlite_schema
        WHERE type IN ('table', 'view')
        AND name NOT GLOB 'gpkg_*' AND name NOT GLOB 'rtree_*' AND name NOT GLOB 'sqlite_*'
        AND name NOT IN (
            SELECT table_name FROM gpkg_contents
            WHERE table_name = 'features' AND description GLOB '{\"query\":*'
        )";
    database.prepare(sql)?.query_map([], |row| row.get(0))?.collect()
}
