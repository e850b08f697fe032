//! The feature tables of a GeoPackage.

use std::io::Write;

use geo::Geometry;
use geozero::{GeomProcessor, GeozeroGeometry, ToGeo, error::GeozeroError, wkb::GpkgWkb};
use rusqlite::{Connection, Row};

use super::{AreaError, MAX_NESTING, Naming, Shape, VectorLayer};
use crate::Crs;

const FORMAT: &str = "GeoPackage";
const TABLES: &str =
    "SELECT table_name, column_name, organization, organization_coordsys_id, definition
    FROM gpkg_geometry_columns JOIN gpkg_spatial_ref_sys USING (srs_id)
    JOIN sqlite_master ON name = table_name AND type = 'table'";

pub(super) fn read(bytes: &[u8], naming: &Naming) -> Result<Vec<VectorLayer>, AreaError> {
    let invalid = AreaError::invalid(FORMAT);
    // A file rather than memory, because QGIS saves in WAL mode. SQLite's own files go with the folder.
    let folder = tempfile::tempdir().map_err(AreaError::invalid(FORMAT))?;
    let path = folder.path().join("area.gpkg");
    std::fs::File::create(&path)
        .and_then(|mut file| file.write_all(bytes))
        .map_err(AreaError::invalid(FORMAT))?;
    let database = Connection::open(path).map_err(invalid)?;
    let tables: Vec<(String, String, String, i64, String)> =
        rows(&database, TABLES, |row| row.try_into()).map_err(invalid)?;
    let layer =
        |(table, column, authority, code, definition): (String, String, String, i64, String)| {
            let crs = match u32::try_from(code) {
                Ok(code) if authority.eq_ignore_ascii_case("epsg") => {
                    Crs::from_code(code).or_else(|_| definition.parse())?
                }
                _ if definition == "undefined" => Crs::wgs84(),
                _ => definition.parse()?,
            };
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
        Ok(Shape { id, parts: geometry.transpose()?.into_iter().collect() })
    };
    rows(database, &query, |row| row.try_into()).map_err(invalid)?.into_iter().map(shape).collect()
}

/// geozero allocates whatever a count says, and recurses without limit. A dry run meets the end of
/// a blob that lies about a count.
fn decode(blob: Vec<u8>) -> Result<Geometry, GeozeroError> {
    let blob = GpkgWkb(blob);
    blob.process_geom(&mut Depth(0))?;
    blob.to_geo()
}

struct Depth(usize);

impl GeomProcessor for Depth {
    fn geometrycollection_begin(
        &mut self,
        _size: usize,
        _index: usize,
    ) -> Result<(), GeozeroError> {
        self.0 += 1;
        if self.0 > MAX_NESTING { Err(GeozeroError::GeometryFormat) } else { Ok(()) }
    }

    fn geometrycollection_end(&mut self, _index: usize) -> Result<(), GeozeroError> {
        self.0 -= 1;
        Ok(())
    }
}

fn rows<T>(
    database: &Connection,
    query: &str,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    database.prepare(query)?.query_map([], read)?.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_blob_that_lies_about_its_size_or_nests_without_end_is_refused() {
        let blob = |body: Vec<u8>| [b"GP\0\x01\0\0\0\0".to_vec(), body].concat();
        let collection = |count: u32| [&[1, 7, 0, 0, 0][..], &count.to_le_bytes()].concat();
        assert!(super::decode(blob(collection(0))).is_ok());
        assert!(super::decode(blob(collection(u32::MAX))).is_err());
        assert!(super::decode(blob(collection(1).repeat(200_000))).is_err());
    }
}
