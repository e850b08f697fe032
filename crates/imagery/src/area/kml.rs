//! The polygons of a KML file. Nothing else is read, so no style or extension can spoil it.

use geo::{Coord, LineString, Polygon};
use quick_xml::{Reader, events::Event};

use super::{AreaError, Layer};
use crate::Crs;

pub(super) fn read(text: &str) -> Result<Layer, AreaError> {
    let invalid = |cause: &dyn std::fmt::Display| AreaError::invalid("KML")(cause);
    if !text.contains("<kml") {
        return Err(AreaError::UnknownFormat);
    }
    let (mut reader, mut shapes) = (Reader::from_str(text), Vec::new());
    let (mut exterior, mut holes, mut is_outer) = (LineString::empty(), Vec::new(), None);
    loop {
        match reader.read_event().map_err(|error| invalid(&error))? {
            Event::Start(tag) => match (tag.local_name().as_ref(), is_outer) {
                (b"outerBoundaryIs", _) => is_outer = Some(true),
                (b"innerBoundaryIs", _) => is_outer = Some(false),
                (b"coordinates", Some(is_outer)) => {
                    let span = reader.read_to_end(tag.name()).map_err(|error| invalid(&error))?;
                    let ring = text.get(span.start as usize..span.end as usize).and_then(ring);
                    let ring =
                        ring.ok_or_else(|| invalid(&"a position is not `longitude,latitude`"))?;
                    if is_outer { exterior = ring } else { holes.push(ring) }
                }
                _ => {}
            },
            Event::End(tag) if tag.local_name().as_ref() == b"Polygon" => {
                shapes.push(Polygon::new(exterior, holes).into());
                (exterior, holes, is_outer) = (LineString::empty(), Vec::new(), None);
            }
            Event::End(tag) if tag.local_name().as_ref() == b"kml" => {
                return Ok((shapes, Crs::wgs84()));
            }
            Event::Eof => return Err(invalid(&"it is cut short")),
            _ => {}
        }
    }
}

/// People put spaces around the commas of a position, and Google Earth lets them.
fn ring(text: &str) -> Option<LineString> {
    let text = text.trim().trim_start_matches("<![CDATA[").trim_end_matches("]]>");
    let tight = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
    let position = |word: &str| {
        let mut numbers = word.split(',').map(str::parse);
        Some(Coord { x: numbers.next()?.ok()?, y: numbers.next()?.ok()? })
    };
    tight.split_whitespace().map(position).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::{Area, AreaError};

    const SQUARE: &str = "<k:Polygon><k:outerBoundaryIs><k:LinearRing><k:coordinates>
        10, 50, 0 11, 50, 0 11, 51, 0 10, 51, 0</k:coordinates></k:LinearRing></k:outerBoundaryIs></k:Polygon>";

    #[test]
    fn only_real_polygons_count() {
        let text = format!(
            "<kml><!-- {} -->{SQUARE}<Point><coordinates>1,2</coordinates></Point></kml>",
            SQUARE.replace("10", "9")
        );
        assert_eq!(Area::read(text.as_bytes()).unwrap().bbox().to_string(), "10,50,11,51");
        assert!(matches!(
            Area::read(&text.as_bytes()[..text.len() - 6]),
            Err(AreaError::Invalid { .. })
        ));
    }

    proptest! {
        #[test]
        fn a_damaged_file_is_refused_or_still_on_earth(at in 0..SQUARE.len(), damage in r"[<>/, .e0-9-]|NaN|inf") {
            let text = format!("<kml>{}{damage}{}</kml>", &SQUARE[..at], &SQUARE[at + 1..]);
            prop_assert!(Area::read(text.as_bytes()).map_or(true, |area| area.bbox().centre().lat.abs() <= 90.5));
        }
    }
}
