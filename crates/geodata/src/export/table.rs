//! The columns that all formats but GeoJSON and OpenStreetMap's share.

use std::collections::BTreeSet;

use geoloupe_core::Feature;
use serde_json::{Value, json};

use super::Export;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Real,
    Integer,
}

pub(super) type Column<'a> = (&'a str, Kind);

/// Every table starts with these.
pub(super) const COLUMNS: [Column; 21] = [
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

/// These follow where some feature has a value, and then those of relations.
const OPTIONAL: [Column; 5] = [
    ("zone", Kind::Text),
    ("kwp", Kind::Real),
    ("colour", Kind::Text),
    ("rank", Kind::Integer),
    ("change", Kind::Text),
];

/// A result as rows. Each value is null, a string or a number.
pub(super) struct Table<'a> {
    export: &'a Export,
    pub(super) columns: Vec<Column<'a>>,
}

impl<'a> Table<'a> {
    pub(super) fn of(export: &'a Export) -> Self {
        let finds = || export.features.iter().map(|feature| &feature.properties);
        let has_values = [
            finds().any(|find| find.zone.is_some()),
            finds().any(|find| find.kwp.is_some()),
            finds().any(|find| find.colour.is_some()),
            finds().any(|find| find.rank.is_some()),
            finds().any(|find| find.change.is_some()),
        ];
        let optional =
            OPTIONAL.into_iter().zip(has_values).filter(|(_, has)| *has).map(|(column, _)| column);
        let related: BTreeSet<_> = finds().flat_map(|find| find.related.keys()).collect();
        let related =
            related.into_iter().filter_map(|name| Some((name.as_str(), related_kind(name)?)));
        Self { export, columns: COLUMNS.into_iter().chain(optional).chain(related).collect() }
    }

    pub(super) fn row(&self, feature: &Feature) -> Vec<Value> {
        let properties = json!(feature.properties);
        let place = feature.place();
        let report = &self.export.report;
        let value = |(name, _): &Column| match (*name, &properties[name]) {
            ("id", _) => json!(feature.id),
            ("longitude", _) => json!(place.map(|place| place.lon)),
            ("latitude", _) => json!(place.map(|place| place.lat)),
            ("search_status", _) => json!(report.status),
            ("attribution", _) => json!(report.attribution.join("; ")),
            (_, Value::Bool(value)) => json!(u8::from(*value)),
            (_, list @ Value::Array(_)) => json!(list.to_string()),
            (_, value) => value.clone(),
        };
        self.columns.iter().map(value).collect()
    }
}

/// The type of a relation's column. None for any other name, so that these are safe in SQL and XML.
fn related_kind(name: &str) -> Option<Kind> {
    let endings = [("_count", Kind::Integer), ("_area_m2", Kind::Real)];
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    endings.into_iter().find(|(ending, _)| is_plain && name.ends_with(ending)).map(|(_, kind)| kind)
}

/// Whether some result could have a column of this name.
pub(super) fn is_written(name: &str) -> bool {
    let category = name.strip_suffix("_count").or(name.strip_suffix("_area_m2"));
    COLUMNS.iter().chain(&OPTIONAL).any(|(written, _)| *written == name)
        || category.and_then(geoloupe_core::categories::named).is_some()
}

/// A JSON value as the text of a table's cell: empty for null, and a string without quotes.
pub fn cell_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        number => number.to_string(),
    }
}
