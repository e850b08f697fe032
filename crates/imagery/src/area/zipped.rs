//! The zipped formats: KMZ and Shapefile.

use std::io::{Cursor, Read};

use shapefile::dbase::{self, FieldValue};
use zip::ZipArchive;

use super::{AreaError, Layer, MAX_AREA_BYTES, Shape, id_field, kml};
use crate::{Crs, decode_text};

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Layer>, AreaError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(AreaError::invalid("zip"))?;
    let names: Vec<String> =
        archive.file_names().flatten().map(|name| name.to_lowercase()).collect();
    let mut budget = MAX_AREA_BYTES;
    let mut layers = Vec::new();
    // macOS adds a hidden twin of each file.
    for (index, name) in names.iter().enumerate().filter(|(_, name)| !name.contains("__macosx")) {
        match name.rsplit_once('.') {
            Some((_, "kml")) => {
                layers.push(kml::read(&decode_text(&unzip(&mut archive, index, &mut budget)?))?);
            }
            Some((stem, "shp")) => {
                let crs = match names.iter().position(|other| *other == format!("{stem}.prj")) {
                    Some(prj) => decode_text(&unzip(&mut archive, prj, &mut budget)?).parse()?,
                    None => Crs::wgs84(),
                };
                let table = names.iter().position(|other| *other == format!("{stem}.dbf"));
                // The shapes are whole without their table, which may be too large or unreadable.
                let table = table.and_then(|dbf| unzip(&mut archive, dbf, &mut { budget }).ok());
                let ids = table.and_then(ids_in).unwrap_or_default();
                layers.push((from_shapefile(unzip(&mut archive, index, &mut budget)?, ids)?, crs));
            }
            _ => {}
        }
    }
    if layers.is_empty() { Err(AreaError::UnknownFormat) } else { Ok(layers) }
}

fn ids_in(table: Vec<u8>) -> Option<Vec<Option<String>>> {
    let mut reader = dbase::ReaderBuilder::new()
        .with_encoding(dbase::UnicodeLossy)
        .build(Cursor::new(table))
        .ok()?;
    let field = id_field(reader.fields().iter().map(dbase::FieldInfo::name))?.to_owned();
    let id = |record: dbase::Record| match record.get(&field)? {
        FieldValue::Character(text) => text.clone(),
        FieldValue::Numeric(number) => number.map(|number| number.to_string()),
        FieldValue::Integer(number) => Some(number.to_string()),
        _ => None,
    };
    Some(reader.read().ok()?.into_iter().map(id).collect())
}

fn from_shapefile(bytes: Vec<u8>, ids: Vec<Option<String>>) -> Result<Vec<Shape>, AreaError> {
    let shapes =
        shapefile::ShapeReader::new(Cursor::new(bytes)).and_then(shapefile::ShapeReader::read);
    let shapes = shapes.map_err(AreaError::invalid("Shapefile"))?;
    let mut ids = ids.into_iter();
    let shape = |shape: shapefile::Shape| Shape {
        id: ids.next().flatten(),
        parts: shape.try_into().into_iter().collect(),
    };
    Ok(shapes.into_iter().map(shape).collect())
}

fn unzip(archive: &mut Archive, index: usize, budget: &mut u64) -> Result<Vec<u8>, AreaError> {
    let mut bytes = Vec::new();
    let file = archive.by_index(index).map_err(AreaError::invalid("zip"))?;
    file.take(*budget + 1).read_to_end(&mut bytes).map_err(AreaError::invalid("zip"))?;
    *budget = budget.checked_sub(bytes.len() as u64).ok_or(AreaError::TooLarge)?;
    Ok(bytes)
}
