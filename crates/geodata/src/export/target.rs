//! Whether a result may be written to a path.

use std::{fs::File, io::Read, path::Path};

use geoloupe_core::listed;
use rusqlite::{Connection, OpenFlags};

use super::{ExportError, Result, table};

/// Refuses to replace a GeoPackage that holds anything but an earlier result.
pub fn check_replaceable(path: &Path) -> Result<()> {
    let mut start = [0; 15];
    let is_read =
        path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    if !is_read || &start != b"SQLite format 3" {
        return Ok(());
    }
    let refuse = |cause| ExportError::NotReplaceable { path: path.display().to_string(), cause };
    let layers = other_layers(path)
        .map_err(|error| refuse(format!("is a database whose layers cannot be listed: {error}")))?;
    if !layers.is_empty() {
        return Err(refuse(format!(
            "holds other layers, which would be lost: {}",
            listed(&layers, "and")
        )));
    }
    let columns =
        added_columns(path).map_err(|error| refuse(format!("cannot be read: {error}")))?;
    if !columns.is_empty() {
        return Err(refuse(format!(
            "holds other columns, which would be lost: {}",
            listed(&columns, "and")
        )));
    }
    Ok(())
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

/// The columns that someone has added to an earlier result.
fn added_columns(path: &Path) -> rusqlite::Result<Vec<String>> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let sql = "SELECT name FROM pragma_table_info('features')
        WHERE NOT pk AND name NOT IN (SELECT column_name FROM gpkg_geometry_columns)";
    let mut names: Vec<String> =
        database.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
    names.retain(|name| !table::is_written(name));
    Ok(names)
}
