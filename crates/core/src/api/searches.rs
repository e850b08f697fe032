//! Asking for a search.

use serde::{Deserialize, Serialize};

use super::ReasoningEffort;
use crate::{Bbox, Event, LonLat, Prices, Report, counted, priced_calls};

/// Who should look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum AnalystChoice {
    /// `Vision` if a model is configured, else `Builtin`, or `Text` for things that it lacks.
    #[default]
    Auto,
    /// A vision model.
    Vision,
    /// The embedded detector.
    Builtin,
    /// Nets on this machine propose, and the model judges.
    Hybrid,
    /// Nets on this machine, for any words.
    Text,
}

/// An image of a view, sent by the client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Capture {
    /// A PNG, JPEG or WebP data URL.
    pub image: String,
    /// Top left, top right, bottom right, bottom left.
    #[serde(default)]
    pub corners: Option<[LonLat; 4]>,
}

/// The body of `POST /api/searches`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SearchRequest {
    /// What to find. Empty describes the view.
    pub query: String,
    /// A source's id. Beside a capture it only gives the credits.
    pub source: Option<String>,
    /// The id of a source of an earlier date, to compare with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// The numbers of the source's red, green and blue bands, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bands: Option<[u16; 3]>,
    /// The source's layer, if its file has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layer: Option<String>,
    /// Where to search.
    pub bbox: Option<Bbox>,
    /// Where to search, as GeoJSON.
    pub area: Option<serde_json::Value>,
    /// Where to search, as `[x, y, width, height]` in the source's pixels.
    pub window: Option<[f64; 4]>,
    /// An image to search, in place of a source.
    pub capture: Option<Capture>,
    /// Who should look, if not the server's default.
    pub analyst: Option<AnalystChoice>,
    /// Sweep all of the area closely.
    pub thorough: bool,
    /// The budget of model requests. It cannot pass a `--max-calls` given to the server.
    pub max_calls: Option<u32>,
    /// The most tokens of one reply of the model, its thinking included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u32>,
    /// How long the model may think.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<ReasoningEffort>,
    /// The id of the search that this one follows up.
    pub parent: Option<String>,
    /// Spend one more call on a summary of the scene.
    pub scene_summary: bool,
    /// With marks, look closely at every find.
    pub refine: bool,
    /// In place of a local analyst's own threshold, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_confidence: Option<f64>,
    /// Give an outline and an area to every find that has only a box.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<bool>,
    /// Examples to find more of, each `[x, y, width, height]` in the source's pixels.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub like: Vec<[f64; 4]>,
    /// Examples to find more of, each `[west, south, east, north]`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub like_bbox: Vec<Bbox>,
    /// A register to compare the finds with: GeoJSON, or the text of a CSV file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<serde_json::Value>,
    /// In place of `known`: the id of a register that the server keeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub register: Option<String>,
    /// How many metres a record may lie from its object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_within: Option<f64>,
    /// Compare the finds with OpenStreetMap, or not, whatever the server's default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub osm: Option<bool>,
    /// Named polygons to total the finds by, as GeoJSON. They are also the area, unless one is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zones: Option<serde_json::Value>,
    /// The property of `zones` that holds their names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone_field: Option<String>,
    /// The peak power of a square metre of solar panel, in kilowatts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kwp_per_m2: Option<f64>,
}

/// What a search would take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Estimate {
    /// Who would look.
    pub analyst: String,
    /// The vision model, if one takes part.
    pub model: Option<String>,
    /// The size of the area, if the imagery has a scale.
    pub area_km2: Option<f64>,
    /// Windows in the sweep.
    pub windows: usize,
    /// Cells that the area is cut into, or 1.
    pub cells: usize,
    /// Roughly what must be downloaded, if none of it is cached.
    pub download_mb: f64,
    /// Model requests that are sure to be made. Zooms may add more, up to `max_calls`.
    pub calls: u32,
    /// The budget of model requests.
    pub max_calls: u32,
    /// What the model's tokens cost, if one takes part and is not free.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prices: Option<Prices>,
    /// Roughly what `calls` cost at those prices, in US dollars.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
    /// From the server only: whether the `hybrid` analyst could take this query.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub suits_hybrid: bool,
    /// How the query is understood, as a sentence.
    #[serde(default)]
    pub reading: String,
}

impl std::fmt::Display for Estimate {
    /// `2.5 km² in 12 cells: 180 windows, about 45 MB to download, no model calls`.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let area = self.area_km2.map_or("the image".to_owned(), |km2| format!("{km2:.2} km²"));
        let cells =
            if self.cells > 1 { format!(" in {} cells", self.cells) } else { String::new() };
        let download = match self.download_mb {
            ..=0.0 => "nothing".to_owned(),
            size @ ..1000.0 => format!("about {:.0} MB", size.ceil()),
            size => format!("about {:.1} GB", size / 1000.0),
        };
        let calls = match self.calls {
            0 => "no model calls".to_owned(),
            calls => format!("at least {}", priced_calls(calls, "model call", self.prices)),
        };
        let windows = counted(self.windows, "window");
        write!(formatter, "{area}{cells}: {windows}, {download} to download, {calls}")
    }
}

/// A search in the history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SearchInfo {
    /// For use in routes.
    pub id: String,
    /// The query, until it is renamed.
    pub title: String,
    /// When it began, in RFC 3339.
    pub created: String,
    /// The id of its source.
    pub source: String,
    /// Where it looked; none for an image with no position.
    pub bbox: Option<Bbox>,
    /// The id of its latest event. It grows with every change, reviews included.
    #[serde(default)]
    pub revision: u32,
    /// Its state or outcome.
    #[serde(flatten)]
    pub report: Report,
}

/// What has happened in a search since an earlier revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Changes {
    /// The id of the last of these events, to ask from next time.
    pub revision: u32,
    /// Each is `{event, data}`, as in the stream.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<Object>))]
    pub events: Vec<Event>,
}

/// A register that the server keeps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RegisterInfo {
    /// For the `register` member of a search.
    pub id: String,
    /// For people.
    pub name: String,
    /// How many of its records have a position.
    pub count: usize,
    /// What the user should know of how it was placed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}
