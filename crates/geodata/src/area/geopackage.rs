//! The feature tables of a GeoPackage.

use std::fs;

use rusqlite::{Connection, Row};

use super::{AreaError, Naming, Shape, VectorLayer, curves::decode};
use crate::Crs;

const FORMAT: &str = "GeoPackage";
/// The byte of the header that is 2 while changes go to a log.
const WRITE_VERSION: usize = 18;
const TABLES: &str =
    "SELECT table_name, column_name, organization, organization_coordsys_id, definition
    FROM gpkg_geometry_columns JOIN gpkg_spatial_ref_sys USING (srs_id)
    JOIN sqlite_master ON name = table_name AND type = 'table'";

/// `log` is its `-wal` file, which is empty if it is known to have none.
pub(super) fn read(
    bytes: &[u8],
    log: Option<&[u8]>,
    naming: &Naming,
) -> Result<Vec<VectorLayer>, AreaError> {
    let invalid = AreaError::invalid(FORMAT);
    // A file rather than memory, because QGIS saves in WAL mode. SQLite's own files go with the folder.
    let folder = tempfile::tempdir().map_err(AreaError::invalid(FORMAT))?;
    let path = folder.path().join("area.gpkg");
    fs::write(&path, bytes).map_err(AreaError::invalid(FORMAT))?;
    match log {
        Some(log) => fs::write(folder.path().join("area.gpkg-wal"), log).map_err(AreaError::invalid(FORMAT))?,
        None if bytes.get(WRITE_VERSION) == Some(&2) => naming.note(
            "may be open in QGIS, which keeps the latest edits in a -wal file beside it. Give that file too, or close QGIS first".to_owned(),
        ),
        None => {}
    }
    let database = Connection::open(path).map_err(invalid)?;
    let mut tables: Vec<(String, String, String, i64, String)> =
        rows(&database, TABLES, |row| row.try_into()).map_err(invalid)?;
    let chosen = naming.layers(&tables.iter().map(|table| table.0.clone()).collect::<Vec<_>>());
    tables.retain(|table| chosen.contains(&table.0));
    let layer =
        |(table, column, authority, code, definition): (String, String, String, i64, String)| {
            let crs = Crs::of_geopackage(&authority, code, &definition)?;
            Ok((shapes(&database, &table, &column, naming)?, crs))
        };
    tables.into_iter().map(layer).collect()
}

fn shapes(
    database: &Connection,
    table: &str,
    column: &str,
    naming: &Naming,
) -> Result<Vec<Shape>, AreaError> {
    let invalid = AreaError::invalid(FORMAT);
    let quoted = |name: &str| format!("\"{}\"", name.replace('"', "\"\""));
    let all = database.prepare(&format!("SELECT * FROM {}", quoted(table))).map_err(invalid)?;
    let id = naming
        .field(all.column_names().filter(|name| *name != column))
        .map_or("NULL".to_owned(), quoted);
    let query = format!("SELECT CAST({id} AS TEXT), {} FROM {}", quoted(column), quoted(table));
    let shape = |(id, blob): (Option<String>, Option<Vec<u8>>)| {
        let geometry = blob.map(|blob| decode(blob).map_err(AreaError::invalid(FORMAT)));
        Ok(Shape { id, parts: geometry.transpose()?.unwrap_or_default() })
    };
    rows(database, &query, |row| row.try_into()).map_err(invalid)?.into_iter().map(shape).collect()
}

fn rows<T>(
    database: &Connection,
    query: &str,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    database.prepare(query)?.query_map([], read)?.collect()
}
