//! The five files of a Shapefile, loose or zipped.

use std::io::{Cursor, Write};

use geo::{Geometry, MultiPolygon, Rect};
use geoloupe_core::{GeometryKind, counted};
use serde_json::Value;
use shapefile::{
    ShapeWriter,
    dbase::{FieldName, FieldValue, Record, TableWriterBuilder},
};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{
    Export, ExportError, Result,
    table::{Kind, Table},
};

/// The extensions of a Shapefile's files, in the order of [`Export::shapefile_parts`].
pub const SHAPEFILE_PARTS: [&str; 5] = ["shp", "shx", "dbf", "prj", "cpg"];
const STEP: &str = "write the Shapefile";
const PROJECTION: &str = r#"GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]"#;
const MAX_TEXT_BYTES: usize = 254;
const MAX_NAME_LETTERS: usize = 10;
/// Half of the side of the square that stands for a point among polygons: about 10 cm.
const DOT_DEGREES: f64 = 1e-6;

pub(super) fn parts(export: &Export) -> Result<[Vec<u8>; 5]> {
    let [mut shapes, mut index] = [(); 2].map(|()| Cursor::new(Vec::new()));
    let mut writer = ShapeWriter::with_shx(&mut shapes, &mut index);
    for shape in export.placed_shapes()? {
        let written = match (shape, export.geometry) {
            (Geometry::Point(at), GeometryKind::Point) => {
                writer.write_shape(&shapefile::Point::from(at))
            }
            (shape, _) => writer.write_shape(&shapefile::Polygon::from(as_polygons(shape))),
        };
        written.map_err(ExportError::failed_to(STEP))?;
    }
    writer.finalize().map_err(ExportError::failed_to(STEP))?;
    drop(writer);
    Ok([shapes.into_inner(), index.into_inner(), table(export)?, PROJECTION.into(), "UTF-8".into()])
}

/// With a text file, since the format has no place for the answer or the warnings.
pub(super) fn zipped(export: &Export) -> Result<Vec<u8>> {
    let about = export.method().into_iter().map(|(name, text)| format!("{name}: {text}"));
    let about = about.chain(notes(export)).collect::<Vec<_>>().join("\r\n").into_bytes();
    let files = SHAPEFILE_PARTS.into_iter().zip(parts(export)?).chain([("txt", about)]);
    let pack = || {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (extension, bytes) in files {
            archive.start_file(format!("features.{extension}"), SimpleFileOptions::default())?;
            archive.write_all(&bytes)?;
        }
        archive.finish()
    };
    Ok(pack().map_err(ExportError::failed_to(STEP))?.into_inner())
}

/// What the format cannot hold as it is.
pub(super) fn notes(export: &Export) -> Vec<String> {
    let table = Table::of(export);
    let cells = export.features.iter().flat_map(|feature| table.row(feature));
    let cut =
        cells.filter(|cell| cell.as_str().is_some_and(|text| text.len() > MAX_TEXT_BYTES)).count();
    let is_dot = |feature: &&_| matches!(export.shape_of(feature), Some(Geometry::Point(_)));
    let dots = export.features.iter().filter(is_dot).count();
    let notes = [
        (cut > 0).then(|| {
            format!(
                "A Shapefile cuts a text at {MAX_TEXT_BYTES} bytes, which shortens {}.",
                counted(cut, "text")
            )
        }),
        (dots > 0 && export.geometry == GeometryKind::Outline).then(|| {
            format!(
                "A Shapefile cannot mix points with outlines, so tiny squares stand for {}.",
                counted(dots, "point")
            )
        }),
    ];
    notes.into_iter().flatten().collect()
}

fn as_polygons(shape: Geometry) -> MultiPolygon {
    if let Geometry::Point(at) = shape {
        let corner = |by: f64| (at.x() + by, at.y() + by);
        return Rect::new(corner(-DOT_DEGREES), corner(DOT_DEGREES)).to_polygon().into();
    }
    geoloupe_core::multipolygon(shape).unwrap_or_else(MultiPolygon::empty)
}

fn table(export: &Export) -> Result<Vec<u8>> {
    let table = Table::of(export);
    let rows: Vec<_> = export.features.iter().map(|feature| table.row(feature)).collect();
    let mut names = Vec::new();
    let mut builder = TableWriterBuilder::new();
    for (index, (name, kind)) in table.columns.iter().enumerate() {
        let name = short_name(name, &names);
        let field = FieldName::try_from(name.as_str()).map_err(ExportError::failed_to(STEP))?;
        let longest = rows.iter().filter_map(|row| row[index].as_str()).map(str::len).max();
        builder = match kind {
            Kind::Text => builder
                .add_character_field(field, longest.unwrap_or(1).clamp(1, MAX_TEXT_BYTES) as u8),
            Kind::Real => builder.add_numeric_field(field, 19, 8),
            Kind::Integer => builder.add_numeric_field(field, 9, 0),
        };
        names.push(name);
    }
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = builder.build_with_dest(&mut bytes);
    for row in &rows {
        let mut record = Record::default();
        for ((name, (_, kind)), value) in names.iter().zip(&table.columns).zip(row) {
            record.insert(name.clone(), cell(*kind, value));
        }
        writer.write_record(&record).map_err(ExportError::failed_to(STEP))?;
    }
    writer.finalize().map_err(ExportError::failed_to(STEP))?;
    drop(writer);
    Ok(bytes.into_inner())
}

fn cell(kind: Kind, value: &Value) -> FieldValue {
    let cut = |text: &str| text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned();
    match kind {
        Kind::Text => FieldValue::Character(value.as_str().map(cut)),
        Kind::Real | Kind::Integer => FieldValue::Numeric(value.as_f64()),
    }
}

/// At most ten ASCII letters, and none of those that are `taken`: `solar_n` for `solar_panel_count`.
fn short_name(name: &str, taken: &[String]) -> String {
    let ascii =
        |text: &str, most| text.chars().filter(char::is_ascii).take(most).collect::<String>();
    let stem = ascii(name.split('_').next().unwrap_or_default(), MAX_NAME_LETTERS - 3);
    let short = match name {
        "search_status" => "status".to_owned(),
        "attribution" => "credits".to_owned(),
        _ if name.ends_with("_count") => stem + "_n",
        _ if name.ends_with("_area_m2") => stem + "_m2",
        _ => ascii(name, MAX_NAME_LETTERS),
    };
    if taken.contains(&short) { format!("{}{}", ascii(&short, 7), taken.len()) } else { short }
}
