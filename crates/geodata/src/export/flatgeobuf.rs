use flatgeobuf::{ColumnType, FgbCrs, FgbWriter, FgbWriterOptions, GeometryType};
use geo::Geometry;
use geoloupe_core::GeometryKind;
use geozero::{ColumnValue, PropertyProcessor};
use serde_json::Value;

use super::{
    Export, ExportError, Result, WGS84,
    table::{Kind, Table},
};

const STEP: &str = "write FlatGeobuf";

pub(super) fn write(export: &Export) -> Result<Vec<u8>> {
    let shapes = export.placed_shapes()?;
    let kind = match export.geometry {
        GeometryKind::Point => GeometryType::Point,
        GeometryKind::Outline if shapes.iter().any(|one| matches!(one, Geometry::Point(_))) => {
            GeometryType::Unknown
        }
        GeometryKind::Outline => GeometryType::MultiPolygon,
    };
    let report = serde_json::to_string(&export.report)?;
    let options = FgbWriterOptions {
        write_index: !shapes.is_empty(),
        detect_type: false,
        crs: FgbCrs { code: WGS84, ..FgbCrs::default() },
        description: Some(&export.report.summary),
        metadata: Some(&report),
        ..FgbWriterOptions::default()
    };
    let mut writer = FgbWriter::create_with_options("features", kind, options)
        .map_err(ExportError::failed_to(STEP))?;
    let table = Table::of(export);
    for (name, kind) in &table.columns {
        let kind = match kind {
            Kind::Text => ColumnType::String,
            Kind::Real => ColumnType::Double,
            Kind::Integer => ColumnType::Long,
        };
        writer.add_column(name, kind, |_, column| column.nullable = true);
    }
    for (feature, shape) in export.features.iter().zip(shapes) {
        let row = table.row(feature);
        let mut filled = Ok(());
        let added = writer.add_feature_geom(shape, |record| {
            let mut cells = table.columns.iter().zip(&row).enumerate();
            filled = cells.try_for_each(|(index, ((name, kind), value))| {
                cell(*kind, value)
                    .map_or(Ok(()), |cell| record.property(index, name, &cell).map(drop))
            });
        });
        added.and(filled).map_err(ExportError::failed_to(STEP))?;
    }
    let mut bytes = Vec::new();
    writer.write(&mut bytes).map_err(ExportError::failed_to(STEP))?;
    Ok(bytes)
}

fn cell(kind: Kind, value: &Value) -> Option<ColumnValue<'_>> {
    match kind {
        Kind::Text => value.as_str().map(ColumnValue::String),
        Kind::Real => value.as_f64().map(ColumnValue::Double),
        Kind::Integer => value.as_i64().map(ColumnValue::Long),
    }
}
