//! GeoJSON, read as leniently as GIS tools read it: open rings and odd members pass.

use geo::{Coord, Geometry, LineString, Point, Polygon};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{AreaError, Naming, Shape, VectorLayer};
use crate::Crs;

/// A collection whose features are still text. Parsed all at once, they take twenty times the room.
#[derive(Deserialize)]
struct Collection<'a> {
    #[serde(default)]
    crs: Value,
    #[serde(borrow)]
    features: Vec<&'a RawValue>,
}

/// One text, or a sequence of them.
pub(super) fn from_text(text: &str, naming: &Naming) -> Result<Vec<VectorLayer>, AreaError> {
    let invalid = AreaError::invalid("GeoJSON");
    let text = without_non_numbers(&text.replace('\u{1e}', " "));
    let layer = |text: serde_json::Result<&RawValue>| {
        let text = text.map_err(invalid)?.get();
        let collection = text.starts_with('{').then(|| serde_json::from_str(text).ok()).flatten();
        let Some(Collection { crs, features }) = collection else {
            return from_value(&serde_json::from_str(text).map_err(invalid)?, naming);
        };
        let mut shapes = Vec::with_capacity(features.len());
        for feature in features {
            gather(&serde_json::from_str(feature.get()).map_err(invalid)?, naming, &mut shapes)?;
        }
        Ok((shapes, crs_named(&crs)?))
    };
    serde_json::Deserializer::from_str(&text).into_iter().map(layer).collect()
}

/// Python writes `NaN` and `Infinity` for missing numbers. Within a string they are only words.
fn without_non_numbers(text: &str) -> String {
    let mut is_string = false;
    let mend = |piece: &str| {
        let mended = if is_string {
            piece.to_owned()
        } else {
            ["-Infinity", "Infinity", "NaN"]
                .iter()
                .fold(piece.to_owned(), |text, word| text.replace(word, "null"))
        };
        let backslashes =
            piece.trim_end_matches('"').bytes().rev().take_while(|byte| *byte == b'\\');
        is_string ^= backslashes.count() % 2 == 0;
        mended
    };
    text.split_inclusive('"').map(mend).collect()
}

pub(super) fn from_value(value: &Value, naming: &Naming) -> Result<VectorLayer, AreaError> {
    let crs = crs_named(&value["crs"])?;
    let mut shapes = Vec::new();
    gather(value, naming, &mut shapes)?;
    Ok((shapes, crs))
}

/// From a collection's `crs` member.
fn crs_named(member: &Value) -> Result<Crs, AreaError> {
    let named = &member["properties"];
    Ok(match (named["name"].as_str(), named["code"].as_u64()) {
        (Some(name), _) => name.parse()?,
        (None, Some(code)) => Crs::from_code(code as u32)?,
        (None, None) => Crs::wgs84(),
    })
}

type Rings = Vec<Vec<Vec<f64>>>;

fn kind_of(value: &Value) -> String {
    value["type"].as_str().unwrap_or_default().trim().to_lowercase()
}

fn gather(value: &Value, naming: &Naming, shapes: &mut Vec<Shape>) -> Result<(), AreaError> {
    if let Some(members) = value["features"].as_array().or(value.as_array()) {
        return members.iter().try_for_each(|member| gather(member, naming, shapes));
    }
    let properties = &value["properties"];
    let mut parts = Vec::with_capacity(1);
    gather_parts(if kind_of(value) == "feature" { &value["geometry"] } else { value }, &mut parts)?;
    let names =
        properties.as_object().into_iter().flat_map(|members| members.keys().map(String::as_str));
    let field = naming.field(names).map_or(&Value::Null, |name| &properties[name]);
    let ids = match (naming.prefers_names, naming.wanted) {
        (true, Some(_)) => [field; 3],
        (true, None) => [field, &properties["id"], &value["id"]],
        (false, _) => [&properties["id"], &value["id"], field],
    };
    let id = ids.into_iter().find(|id| !id.is_null());
    let id = id.map(|id| id.as_str().map_or_else(|| id.to_string(), str::to_owned));
    shapes.push(Shape { id, parts });
    Ok(())
}

fn gather_parts(value: &Value, parts: &mut Vec<Geometry>) -> Result<(), AreaError> {
    let invalid = AreaError::invalid("GeoJSON");
    let coordinates = &value["coordinates"];
    // A point that is empty or damaged has no position, which must not spoil an area beside it.
    let point = |at: &Value| Some(Geometry::from(Point::new(at[0].as_f64()?, at[1].as_f64()?)));
    match kind_of(value).as_str() {
        "point" => parts.extend(point(coordinates)),
        "multipoint" => {
            parts.extend(coordinates.as_array().into_iter().flatten().filter_map(point));
        }
        "polygon" => parts.push(polygon(&Rings::deserialize(coordinates).map_err(invalid)?)?),
        "multipolygon" => {
            for rings in Vec::<Rings>::deserialize(coordinates).map_err(invalid)? {
                parts.push(polygon(&rings)?);
            }
        }
        _ => {
            for member in value["geometries"].as_array().into_iter().flatten() {
                gather_parts(member, parts)?;
            }
        }
    }
    Ok(())
}

fn polygon(rings: &Rings) -> Result<Geometry, AreaError> {
    let coord = |position: &Vec<f64>| match position[..] {
        [x, y, ..] => Ok(Coord { x, y }),
        _ => Err(AreaError::invalid("GeoJSON")("a position has fewer than two numbers")),
    };
    let mut rings =
        rings.iter().map(|ring| ring.iter().map(coord).collect::<Result<LineString, _>>());
    let exterior = rings.next().unwrap_or_else(|| Ok(LineString::empty()))?;
    Ok(Polygon::new(exterior, rings.collect::<Result<_, _>>()?).into())
}
