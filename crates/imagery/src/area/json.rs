//! GeoJSON, read as leniently as GIS tools read it: open rings and odd members pass.

use geo::{Coord, Geometry, LineString, Polygon};
use serde::Deserialize;
use serde_json::Value;

use super::{AreaError, Layer};
use crate::Crs;

/// One text, or a sequence of them.
pub(super) fn from_text(text: &str) -> Result<Vec<Layer>, AreaError> {
    // Python writes these for missing numbers in properties, which are not read anyway.
    let text = ["-Infinity", "Infinity", "NaN"]
        .iter()
        .fold(text.replace('\u{1e}', " "), |text, word| text.replace(word, "null"));
    let values = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
    values.map(|value| from_value(&value.map_err(AreaError::invalid("GeoJSON"))?)).collect()
}

pub(super) fn from_value(value: &Value) -> Result<Layer, AreaError> {
    let named = &value["crs"]["properties"];
    let crs = match (named["name"].as_str(), named["code"].as_u64()) {
        (Some(name), _) => name.parse()?,
        (None, Some(code)) => Crs::from_code(code as u32)?,
        (None, None) => Crs::wgs84(),
    };
    let mut shapes = Vec::new();
    gather(value, &mut shapes)?;
    Ok((shapes, crs))
}

type Rings = Vec<Vec<Vec<f64>>>;

fn gather(value: &Value, shapes: &mut Vec<Geometry>) -> Result<(), AreaError> {
    let invalid = AreaError::invalid("GeoJSON");
    match value["type"].as_str().map(|kind| kind.trim().to_lowercase()).as_deref() {
        Some("polygon") => {
            shapes.push(polygon(&Rings::deserialize(&value["coordinates"]).map_err(invalid)?)?);
        }
        Some("multipolygon") => {
            for rings in Vec::<Rings>::deserialize(&value["coordinates"]).map_err(invalid)? {
                shapes.push(polygon(&rings)?);
            }
        }
        Some("feature") => gather(&value["geometry"], shapes)?,
        _ => {
            let members = [&value["features"], &value["geometries"], value]
                .into_iter()
                .find_map(Value::as_array);
            members.into_iter().flatten().try_for_each(|member| gather(member, shapes))?;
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
