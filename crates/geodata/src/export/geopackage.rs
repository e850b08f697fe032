use std::fs;

use geo::{Geometry, MultiPolygon};
use geoloupe_core::GeometryKind;
use geozero::{CoordDimensions, ToWkb};
use rusqlite::{Connection, params_from_iter, types::Value as Cell};
use serde_json::Value;

use super::{
    Export, ExportError, Result, WGS84,
    table::{Kind, Table},
};

pub(super) fn write(export: &Export) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().map_err(ExportError::failed_to("make a temporary folder"))?;
    let path = folder.path().join("features.gpkg");
    let mut database = Connection::open(&path)?;
    database.execute_batch(include_str!("geopackage.sql"))?;
    let transaction = database.transaction()?;
    fill(&transaction, export)?;
    transaction.commit()?;
    drop(database);
    fs::read(path).map_err(ExportError::failed_to("read the GeoPackage back"))
}

fn fill(database: &Connection, export: &Export) -> Result<()> {
    // A layer of one type opens in QGIS without a question. Only a user's own points break that.
    let promote = |shape| {
        if let Geometry::Polygon(one) = shape {
            Geometry::from(MultiPolygon::from(one))
        } else {
            shape
        }
    };
    let shapes: Vec<_> =
        export.features.iter().map(|feature| export.shape_of(feature).map(promote)).collect();
    let kind = match export.geometry {
        GeometryKind::Point => "POINT",
        GeometryKind::Outline
            if shapes.iter().any(|shape| matches!(shape, Some(Geometry::Point(_)))) =>
        {
            "GEOMETRY"
        }
        GeometryKind::Outline => "MULTIPOLYGON",
    };
    let column = |(name, kind): &(&str, Kind)| match kind {
        Kind::Text => format!("{name} TEXT"),
        Kind::Real => format!("{name} REAL"),
        Kind::Integer => format!("{name} INTEGER"),
    };
    let table = Table::of(export);
    let columns = table.columns.iter().map(column).collect::<Vec<_>>().join(", ");
    database.execute(&format!("CREATE TABLE features (fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, geom {kind}, {columns})"), [])?;
    database.execute(
        "INSERT INTO gpkg_contents (table_name, data_type, identifier, description, srs_id) VALUES ('features', 'features', 'features', ?, ?)",
        (serde_json::to_string(&export.report)?, WGS84),
    )?;
    database.execute(
        "INSERT INTO gpkg_geometry_columns VALUES ('features', 'geom', ?, ?, 0, 0)",
        (kind, WGS84),
    )?;

    let mut insert = database.prepare(&format!(
        "INSERT INTO features VALUES (NULL, ?{})",
        ", ?".repeat(table.columns.len())
    ))?;
    for (feature, shape) in export.features.iter().zip(shapes) {
        let blob =
            shape.map(|shape| shape.to_gpkg_wkb(CoordDimensions::xy(), Some(WGS84), Vec::new()));
        let blob = blob.transpose().map_err(ExportError::failed_to("encode a geometry"))?;
        insert.execute(params_from_iter(
            [blob.into()].into_iter().chain(table.row(feature).into_iter().map(cell)),
        ))?;
    }
    Ok(())
}

fn cell(value: Value) -> Cell {
    match value {
        Value::String(text) => text.into(),
        number => number.as_i64().map_or_else(|| number.as_f64().into(), Cell::from),
    }
}
