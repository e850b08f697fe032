//! The columns that CSV, KML and GeoPackage share.

use geoloupe_core::Feature;
use serde_json::{Value, json};

use super::Export;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Real,
    Integer,
}

pub(super) const COLUMNS: [(&str, Kind); 21] = [
    ("id", Kind::Text),
    ("name", Kind::Text),
    ("category", Kind::Text),
    ("longitude", Kind::Real),
    ("latitude", Kind::Real),
    ("confidence", Kind::Real),
    ("area_m2", Kind::Real),
    ("review", Kind::Text),
    ("description", Kind::Text),
    ("reasoning", Kind::Text),
    ("purpose", Kind::Text),
    ("pass", Kind::Integer),
    ("source", Kind::Text),
    ("verified", Kind::Integer),
    ("pixel_box", Kind::Text),
    // These formats have no place for the `search` member, and a row may be copied on its own.
    ("search_status", Kind::Text),
    ("attribution", Kind::Text),
    ("known", Kind::Text),
    ("known_id", Kind::Text),
    ("osm", Kind::Text),
    ("osm_id", Kind::Text),
];

/// Each value is null, a string or a number.
pub(super) fn row(export: &Export, feature: &Feature) -> [Value; COLUMNS.len()] {
    let properties = json!(feature.properties);
    let place = feature.place();
    COLUMNS.map(|(name, _)| match (name, &properties[name]) {
        ("id", _) => json!(feature.id),
        ("longitude", _) => json!(place.map(|place| place.lon)),
        ("latitude", _) => json!(place.map(|place| place.lat)),
        ("search_status", _) => json!(export.report.status),
        ("attribution", _) => json!(export.report.attribution.join("; ")),
        (_, Value::Bool(value)) => json!(u8::from(*value)),
        (_, list @ Value::Array(_)) => json!(list.to_string()),
        (_, value) => value.clone(),
    })
}

/// A JSON value as the text of a table's cell: empty for null, and a string without quotes.
pub fn cell_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        number => number.to_string(),
    }
}
