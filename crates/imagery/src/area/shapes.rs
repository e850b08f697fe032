//! KML, and the zipped formats: KMZ and Shapefile.

use std::io::{Cursor, Read};

use geo::{Geometry, GeometryCollection};
use kml::{Kml, KmlReader};
use zip::ZipArchive;

use super::{AreaError, Layer, MAX_AREA_BYTES};
use crate::{Crs, decode_text};

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Only the polygons are parsed, so that no style or extension can make the file unreadable.
pub(super) fn from_kml(text: &str) -> Result<Layer, AreaError> {
    let invalid = AreaError::invalid("KML");
    let text = text.replace("<kml:", "<").replace("</kml:", "</");
    if !text.contains("<kml") {
        return Err(AreaError::UnknownFormat);
    }
    if !text.contains("</kml>") {
        return Err(AreaError::invalid("KML")("it is cut short"));
    }
    let mut shapes = Vec::new();
    for (start, _) in text.match_indices("<Polygon") {
        let Some((inside, _)) = text[start..].split_once("</Polygon>") else { continue };
        // People put a space after the commas of a position, and Google Earth lets them.
        let element = format!("{}</Polygon>", inside.replace(", ", ","));
        let polygon: Kml = KmlReader::from_string(&element).read().map_err(invalid)?;
        shapes.extend(GeometryCollection::try_from(polygon).map_err(invalid)?);
    }
    Ok((shapes, Crs::wgs84()))
}

pub(super) fn from_zip(bytes: &[u8]) -> Result<Vec<Layer>, AreaError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(AreaError::invalid("zip"))?;
    let names: Vec<String> =
        archive.file_names().flatten().map(|name| name.to_lowercase()).collect();
    let mut budget = MAX_AREA_BYTES;
    let mut layers = Vec::new();
    // macOS adds a hidden twin of each file.
    for (index, name) in names.iter().enumerate().filter(|(_, name)| !name.contains("__macosx")) {
        match name.rsplit_once('.') {
            Some((_, "kml")) => {
                layers.push(from_kml(&decode_text(&unzip(&mut archive, index, &mut budget)?))?);
            }
            Some((stem, "shp")) => {
                let crs = match names.iter().position(|other| *other == format!("{stem}.prj")) {
                    Some(prj) => decode_text(&unzip(&mut archive, prj, &mut budget)?).parse()?,
                    None => Crs::wgs84(),
                };
                layers.push((from_shapefile(unzip(&mut archive, index, &mut budget)?)?, crs));
            }
            _ => {}
        }
    }
    if layers.is_empty() { Err(AreaError::UnknownFormat) } else { Ok(layers) }
}

fn from_shapefile(bytes: Vec<u8>) -> Result<Vec<Geometry>, AreaError> {
    let shapes =
        shapefile::ShapeReader::new(Cursor::new(bytes)).and_then(shapefile::ShapeReader::read);
    let shapes = shapes.map_err(AreaError::invalid("Shapefile"))?;
    Ok(shapes.into_iter().filter_map(|shape| shape.try_into().ok()).collect())
}

fn unzip(archive: &mut Archive, index: usize, budget: &mut u64) -> Result<Vec<u8>, AreaError> {
    let mut bytes = Vec::new();
    let file = archive.by_index(index).map_err(AreaError::invalid("zip"))?;
    file.take(*budget + 1).read_to_end(&mut bytes).map_err(AreaError::invalid("zip"))?;
    *budget = budget.checked_sub(bytes.len() as u64).ok_or(AreaError::TooLarge)?;
    Ok(bytes)
}
