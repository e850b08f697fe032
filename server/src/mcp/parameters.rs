//! What the tools take. Each member's comment is shown to the assistant.

use geoloupe_engine::{Error, Result};
use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

const USUAL_PAGE: usize = 25;
const LARGEST_PAGE: usize = 100;

/// Reads a parameter as the service's own type, which knows the allowed values.
pub(super) fn converted<T: DeserializeOwned>(given: impl Serialize) -> Result<T> {
    let mut value = serde_json::to_value(given)?;
    if let Some(members) = value.as_object_mut() {
        members.retain(|_, member| !member.is_null());
    }
    serde_json::from_value(value).map_err(|error| Error::refused(error.to_string()))
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewSearch {
    /// What to find, or a question, such as "how many houses have solar panels?".
    query: String,
    /// An id from `list_sources`. A follow-up needs none.
    source: Option<String>,
    /// The id of a source of an earlier date, to find what is new or gone.
    before: Option<String>,
    /// Where to search: west, south, east and north, in degrees. Without it, all of the source.
    bbox: Option<[f64; 4]>,
    /// In place of `bbox`: a GeoJSON polygon.
    area: Option<Map<String, Value>>,
    /// In place of `bbox`: x, y, width and height in the source's pixels.
    window: Option<[f64; 4]>,
    /// `auto`, `builtin` and `text` need no model. With `vision` and `hybrid`, you are the model
    /// unless one is configured: see `next_prompt`.
    analyst: Option<String>,
    /// The most requests to the vision model.
    max_calls: Option<u32>,
    /// The id of the search that this one follows up.
    parent: Option<String>,
    /// Outline every find that has only a box.
    trace: Option<bool>,
    /// Named polygons to total the finds by, as a GeoJSON feature collection.
    zones: Option<Map<String, Value>>,
    /// The property of `zones` that holds their names.
    zone_field: Option<String>,
    /// A register to compare the finds with, as the text of a CSV or GeoJSON file.
    known: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OneSearch {
    /// The search's id.
    pub search: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Watch {
    /// The search's id.
    pub search: String,
    /// How long to wait, from 0 to 50. The default is 25.
    pub wait_seconds: Option<u8>,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FindFilter {
    /// Such as `solar_panel`.
    category: Option<String>,
    /// `pending`, `accepted` or `rejected`.
    review: Option<String>,
    /// From 0 to 1.
    min_confidence: Option<f64>,
    /// In square metres.
    min_area: Option<f64>,
    /// In square metres.
    max_area: Option<f64>,
    /// Against the register: `matched`, `ambiguous` or `unmatched`.
    known: Option<String>,
    /// Between two dates: `new`, `gone`, `same` or `uncertain`.
    change: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Page {
    /// How many to skip.
    pub offset: Option<usize>,
    /// How many to give, from 1 to 100. The default is 25.
    limit: Option<usize>,
}

impl Page {
    pub(super) fn of<'a, T>(&self, all: &'a [T]) -> Result<&'a [T]> {
        let limit = self.limit.unwrap_or(USUAL_PAGE);
        if !(1..=LARGEST_PAGE).contains(&limit) {
            return Err(Error::refused(format!("`limit` must be from 1 to {LARGEST_PAGE}")));
        }
        let rest = all.get(self.offset.unwrap_or(0)..).unwrap_or_default();
        Ok(&rest[..limit.min(rest.len())])
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Finds {
    /// The search's id.
    pub search: String,
    #[serde(default)]
    pub filter: FindFilter,
    #[serde(default)]
    pub page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Totals {
    /// The search's id.
    pub search: String,
    #[serde(default)]
    pub page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Verdict {
    /// The search's id.
    pub search: String,
    /// The finds' ids.
    pub finds: Vec<String>,
    /// `accepted`, `rejected`, or `pending` to take a verdict back.
    pub review: Option<String>,
    /// Another category for them.
    pub category: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Export {
    /// The search's id.
    pub search: String,
    /// `geojson`, `csv`, `kml`, `gpkg`, `shp`, `fgb`, `xlsx`, `osm`, or `report` for a page of HTML.
    pub format: String,
    /// `point`, or `outline`, which is the default.
    pub geometry: Option<String>,
    #[serde(default)]
    pub filter: FindFilter,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Reply {
    /// The number that `next_prompt` gave.
    pub prompt: u64,
    /// Your reply, in the form that the prompt asks for.
    pub reply: Value,
}
