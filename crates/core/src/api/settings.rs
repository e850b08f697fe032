//! How the server is set up, and what it looks up.

use serde::{Deserialize, Serialize};

use super::{AnalystChoice, ModelOptions};
use crate::{Bbox, LonLat};

/// What the page needs to know about the server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[expect(clippy::struct_excessive_bools, reason = "they are switches")]
pub struct Setup {
    /// The configured vision model.
    pub model: Option<String>,
    /// The host that images and words go to.
    pub model_host: Option<String>,
    /// Who looks unless a request says otherwise.
    pub analyst: AnalystChoice,
    /// What the built-in detector can find.
    pub categories: Vec<String>,
    /// Whether scene summaries may be asked for.
    pub scene_summary: bool,
    /// Whether the model answers with marks.
    pub marks: bool,
    /// Whether only this machine is reached.
    pub offline: bool,
    /// The host that place names are looked up at.
    pub places_host: Option<String>,
    /// The model's base URL, without its query.
    pub base_url: Option<String>,
    /// Where OpenStreetMap is asked, if it can be: a host, or the name of an extract.
    pub osm_from: Option<String>,
    /// Whether it is asked unless a request says otherwise.
    pub osm: bool,
    /// Whether the net for examples is still to be downloaded.
    pub examples_need_download: bool,
    /// Whether finds are outlined unless a request says otherwise.
    #[serde(default)]
    pub trace: bool,
    /// The saved options of the model.
    #[serde(default)]
    pub model_options: ModelOptions,
    /// The id of the source to open on.
    pub home: String,
}

/// An answer of `GET /api/places`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[allow(missing_docs)]
pub struct Place {
    pub name: String,
    pub centre: LonLat,
    pub bbox: Option<Bbox>,
}
