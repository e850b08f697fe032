//! GeoJSON and Esri's JSON, read as leniently as GIS tools read it: open rings and odd members pass.

use geo::{Contains, Coord, Geometry, LineString, Point, Polygon, Winding};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{AreaError, Naming, Shape, VectorLayer};
use crate::Crs;

/// A collection whose features are still text. Parsed all at once, they take twenty times the room.
#[derive(Deserialize)]
struct Collection<'a> {
    #[serde(default)]
    crs: Value,
    #[serde(default, rename = "spatialReference")]
    reference: Value,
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
        let Some(Collection { crs, mut reference, features }) = collection else {
            return from_value(&serde_json::from_str(text).map_err(invalid)?, naming);
        };
        let mut shapes = Vec::with_capacity(features.len());
        for feature in features {
            let feature: Value = serde_json::from_str(feature.get()).map_err(invalid)?;
            if reference.is_null() {
                reference = feature["geometry"]["spatialReference"].clone();
            }
            gather(&feature, naming, &mut shapes)?;
        }
        Ok((shapes, Crs::of_esri(&reference).transpose()?.map_or_else(|| crs_named(&crs), Ok)?))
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
    let holders = [value, &value["geometry"], &value["features"][0]["geometry"]];
    let esri = holders.into_iter().find_map(|holder| Crs::of_esri(&holder["spatialReference"]));
    let crs = esri.transpose()?.map_or_else(|| crs_named(&value["crs"]), Ok)?;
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
    let properties = value.get("attributes").unwrap_or(&value["properties"]);
    let mut parts = Vec::with_capacity(1);
    gather_parts(value.get("geometry").unwrap_or(value), &mut parts)?;
    let names =
        properties.as_object().into_iter().flat_map(|members| members.keys().map(String::as_str));
    let field = naming.field(names).map_or(&Value::Null, |name| &properties[name]);
    let ids = match (naming.prefers_names, naming.wanted) {
        (_, Some(_)) => [field; 3],
        (true, None) => [field, &properties["id"], &value["id"]],
        (false, None) => [&properties["id"], &value["id"], field],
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
    let line = |positions: &Value| {
        let positions = positions
            .as_array()?
            .iter()
            .map(|at| Some(Coord { x: at[0].as_f64()?, y: at[1].as_f64()? }));
        positions.collect::<Option<LineString>>()
    };
    let lines = |lines: &Value| -> Vec<LineString> {
        lines.as_array().into_iter().flatten().filter_map(line).collect()
    };
    match kind_of(value).as_str() {
        "linestring" => parts.extend(line(coordinates).map(Geometry::from)),
        "multilinestring" => parts.extend(lines(coordinates).into_iter().map(Geometry::from)),
        "" if value["curveRings"].is_array() => {
            return Err(AreaError::invalid("Esri JSON")(
                "it has curves. Export it without true curves",
            ));
        }
        "" if value["rings"].is_array() => parts.extend(esri_polygons(lines(&value["rings"]))),
        "" if value["paths"].is_array() => {
            parts.extend(lines(&value["paths"]).into_iter().map(Geometry::from));
        }
        "" if value["x"].is_number() => {
            parts.extend(point(&serde_json::json!([value["x"], value["y"]])));
        }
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

/// Esri winds an outer ring clockwise, and lists holes beside the outer rings.
fn esri_polygons(rings: Vec<LineString>) -> impl Iterator<Item = Geometry> {
    let (outer, holes): (Vec<_>, Vec<_>) = rings
        .into_iter()
        .map(|ring| Polygon::new(ring, Vec::new()))
        .partition(|ring| ring.exterior().is_cw());
    let mut polygons = outer;
    for hole in holes {
        match polygons
            .iter_mut()
            .find(|polygon| hole.exterior().coords().take(3).any(|at| polygon.contains(at)))
        {
            Some(polygon) => polygon.interiors_push(hole.into_inner().0),
            None => polygons.push(hole),
        }
    }
    polygons.into_iter().map(Geometry::from)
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
