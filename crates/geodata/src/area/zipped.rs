//! The zipped formats: KMZ, Shapefile, and a GeoPackage with its log.

use std::io::{Cursor, Read};

use shapefile::dbase::{
    self, FieldValue,
    encoding::{DynEncoding, EncodingRs},
};
use zip::ZipArchive;

use super::{AreaError, MAX_AREA_BYTES, Naming, Shape, VectorLayer, geopackage, kml};
use crate::{Crs, decode_text, text::guess_encoding};

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8], naming: &Naming) -> Result<Vec<VectorLayer>, AreaError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(AreaError::invalid("zip"))?;
    let names: Vec<String> =
        archive.file_names().flatten().map(|name| name.to_lowercase()).collect();
    let mut budget = MAX_AREA_BYTES;
    let mut layers = Vec::new();
    if names.iter().any(|name| name == "mimetype") {
        return Err(AreaError::OtherSpreadsheet);
    }
    // macOS adds a hidden twin of each file.
    let shown = || names.iter().enumerate().filter(|(_, name)| !name.contains("__macosx"));
    let layer_of = |stem: &str| stem.rsplit('/').next().unwrap_or_default().to_owned();
    let shapefiles: Vec<_> =
        shown().filter_map(|(_, name)| name.strip_suffix(".shp")).map(layer_of).collect();
    let chosen = naming.layers(&shapefiles);
    for (index, name) in shown() {
        match name.rsplit_once('.') {
            Some((_, "gpkg")) => {
                let log = names.iter().position(|other| *other == format!("{name}-wal"));
                let log = log.map(|log| unzip(&mut archive, log, &mut { budget })).transpose()?;
                let file = unzip(&mut archive, index, &mut budget)?;
                layers.extend(geopackage::read(&file, Some(&log.unwrap_or_default()), naming)?);
            }
            Some((_, "kml")) => {
                layers.push(kml::read(
                    &decode_text(&unzip(&mut archive, index, &mut budget)?),
                    naming,
                )?);
            }
            Some((stem, "shp")) if chosen.contains(&layer_of(stem)) => {
                let part = |extension: &str| {
                    names.iter().position(|other| *other == format!("{stem}.{extension}"))
                };
                let mut text_of = |extension| {
                    let bytes = part(extension).map(|part| unzip(&mut archive, part, &mut budget));
                    bytes.transpose().map(|bytes| bytes.as_deref().map(decode_text))
                };
                let crs = text_of("prj")?.map_or(Ok(Crs::wgs84()), |text| text.parse())?;
                let encoding = text_of("cpg")?.as_deref().and_then(DynEncoding::from_name);
                // The shapes are whole without their table, which may be too large or unreadable.
                let table =
                    part("dbf").and_then(|dbf| unzip(&mut archive, dbf, &mut { budget }).ok());
                let rows =
                    table.and_then(|table| rows_in(&table, encoding, naming)).unwrap_or_default();
                layers.push((from_shapefile(unzip(&mut archive, index, &mut budget)?, rows)?, crs));
            }
            _ => {}
        }
    }
    if layers.is_empty() { Err(AreaError::UnknownFormat) } else { Ok(layers) }
}

/// What the table says of one shape.
#[derive(Default)]
struct Row {
    id: Option<String>,
    /// Its shape stays in the file until that is repacked.
    is_deleted: bool,
}

/// Opens a table in the encoding that its `.cpg` file names, or else its header.
fn open_table(table: &[u8], named: Option<DynEncoding>) -> Option<dbase::File<Cursor<&[u8]>>> {
    let open_as = |encoding| dbase::File::open_with_encoding(Cursor::new(table), encoding).ok();
    if let Some(encoding) = named {
        return open_as(encoding);
    }
    // Byte 29 names the code page. 0 names none, and 0x57 whichever one the writer's Windows had.
    let marked =
        (![0, 0x57].contains(table.get(29)?)).then(|| dbase::File::open(Cursor::new(table)));
    marked.and_then(Result::ok).or_else(|| {
        let header_length = u16::from_le_bytes([table[8], table[9]]);
        open_as(EncodingRs::from(guess_encoding(table.get(header_length.into()..)?)).into())
    })
}

fn rows_in(table: &[u8], encoding: Option<DynEncoding>, naming: &Naming) -> Option<Vec<Row>> {
    let mut table = open_table(table, encoding)?;
    let field = naming.field(table.fields().iter().map(dbase::FieldInfo::name));
    let field = field.and_then(|name| table.field_index(name));
    let row = |index| {
        let mut record = table.record(index)?;
        let is_deleted = record.is_deleted().ok()?;
        let id = match field.and_then(|field| record.read_field(field).ok()) {
            Some(FieldValue::Character(text)) => text,
            Some(FieldValue::Numeric(number)) => number.map(|number| number.to_string()),
            Some(FieldValue::Integer(number)) => Some(number.to_string()),
            _ => None,
        };
        Some(Row { id, is_deleted })
    };
    Some((0..).map_while(row).collect())
}

fn from_shapefile(bytes: Vec<u8>, rows: Vec<Row>) -> Result<Vec<Shape>, AreaError> {
    let shapes =
        shapefile::ShapeReader::new(Cursor::new(bytes)).and_then(shapefile::ShapeReader::read);
    let shapes = shapes.map_err(AreaError::invalid("Shapefile"))?;
    let mut rows = rows.into_iter();
    let shape = |shape: shapefile::Shape| {
        let Row { id, is_deleted } = rows.next().unwrap_or_default();
        (!is_deleted).then(|| Shape { id, parts: shape.try_into().into_iter().collect() })
    };
    Ok(shapes.into_iter().filter_map(shape).collect())
}

fn unzip(archive: &mut Archive, index: usize, budget: &mut u64) -> Result<Vec<u8>, AreaError> {
    let mut bytes = Vec::new();
    let file = archive.by_index(index).map_err(AreaError::invalid("zip"))?;
    file.take(*budget + 1).read_to_end(&mut bytes).map_err(AreaError::invalid("zip"))?;
    *budget = budget.checked_sub(bytes.len() as u64).ok_or(AreaError::TooLarge)?;
    Ok(bytes)
}
