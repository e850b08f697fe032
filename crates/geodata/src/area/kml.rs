//! The points, lines and polygons of a KML file, and their names. Nothing else is read, so no style or
//! extension can spoil it.

use geo::{Coord, Geometry, LineString, Polygon};
use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};

use super::{AreaError, Naming, Shape, VectorLayer};
use crate::Crs;

/// What a `coordinates` element is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Point,
    Line,
    Exterior,
    Hole,
}

/// A placemark, as far as it has been read.
#[derive(Default)]
struct Placemark {
    fields: Vec<(String, String)>,
    parts: Vec<Geometry>,
    exterior: Option<LineString>,
    holes: Vec<LineString>,
    open: Option<Part>,
}

fn invalid(cause: impl std::fmt::Display) -> AreaError {
    AreaError::invalid("KML")(cause)
}

pub(super) fn read(text: &str, naming: &Naming) -> Result<VectorLayer, AreaError> {
    if !text.contains("<kml") {
        return Err(AreaError::UnknownFormat);
    }
    let mut reader = Reader::from_str(text);
    let mut shapes = Vec::new();
    let mut mark = Placemark::default();
    let mut field = String::new();
    loop {
        match reader.read_event().map_err(invalid)? {
            Event::Start(tag) => {
                let mut content = || {
                    let span = reader.read_to_end(tag.name()).map_err(invalid)?;
                    Ok::<_, AreaError>(unescaped(&text[span.start as usize..span.end as usize]))
                };
                match tag.local_name().as_ref() {
                    b"Placemark" => mark.fields.clear(),
                    b"Point" => mark.open = Some(Part::Point),
                    b"LineString" | b"LinearRing" if mark.open.is_none() => {
                        mark.open = Some(Part::Line);
                    }
                    b"outerBoundaryIs" => mark.open = Some(Part::Exterior),
                    b"innerBoundaryIs" => mark.open = Some(Part::Hole),
                    b"coordinates" if mark.open.is_some() => mark.place(&content()?)?,
                    b"name" => mark.fields.push(("name".to_owned(), content()?)),
                    b"SimpleData" => mark.fields.push((name_of(&tag), content()?)),
                    b"Data" => field = name_of(&tag),
                    b"value" => mark.fields.push((field.clone(), content()?)),
                    _ => {}
                }
            }
            Event::End(tag) => match tag.local_name().as_ref() {
                b"Point" | b"LineString" => mark.open = None,
                b"LinearRing" if mark.open == Some(Part::Line) => mark.open = None,
                b"Polygon" => mark.close_polygon(),
                b"Placemark" => shapes.push(std::mem::take(&mut mark).into_shape(naming)),
                b"kml" => {
                    shapes.extend((!mark.parts.is_empty()).then(|| mark.into_shape(naming)));
                    return Ok((shapes, Crs::wgs84()));
                }
                _ => {}
            },
            Event::Eof => return Err(invalid("it is cut short")),
            _ => {}
        }
    }
}

impl Placemark {
    fn place(&mut self, coordinates: &str) -> Result<(), AreaError> {
        let wrong = || invalid("a position is not `longitude,latitude`");
        match (self.open, ring(coordinates)) {
            (Some(Part::Exterior), ring) => self.exterior = Some(ring.ok_or_else(wrong)?),
            (Some(Part::Hole), ring) => self.holes.push(ring.ok_or_else(wrong)?),
            (Some(Part::Line), line) => self.parts.extend(line.map(Geometry::from)),
            (_, point) => {
                self.parts.extend(point.and_then(|line| line.points().next()).map(Geometry::from));
            }
        }
        Ok(())
    }

    fn close_polygon(&mut self) {
        let holes = std::mem::take(&mut self.holes);
        self.parts
            .extend(self.exterior.take().map(|exterior| Polygon::new(exterior, holes).into()));
        self.open = None;
    }

    fn into_shape(self, naming: &Naming) -> Shape {
        let name = naming.field(self.fields.iter().map(|(name, _)| name.as_str()));
        let field = self.fields.iter().find(|(field_name, _)| Some(field_name.as_str()) == name);
        Shape { id: field.map(|(_, value)| value.clone()), parts: self.parts }
    }
}

fn name_of(tag: &BytesStart<'_>) -> String {
    let name = tag.try_get_attribute("name").ok().flatten();
    name.map(|name| String::from_utf8_lossy(&name.value).into_owned()).unwrap_or_default()
}

fn unescaped(text: &str) -> String {
    let text = text.trim();
    match text.strip_prefix("<![CDATA[") {
        Some(rest) => rest.trim_end_matches("]]>").to_owned(),
        None => quick_xml::escape::unescape(text).map_or_else(|_| text.to_owned(), Into::into),
    }
}

/// People put spaces around the commas of a position, and Google Earth lets them.
fn ring(text: &str) -> Option<LineString> {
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
            prop_assert!(Area::read(text.as_bytes()).map_or(true, |area| area.bbox().centre().lat.abs() <= 90.0));
        }
    }
}
