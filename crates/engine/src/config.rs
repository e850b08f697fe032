//! What an engine is made with.

use std::{path::PathBuf, time::Duration};

use geoloupe_core::{
    Prices,
    api::{AnalystChoice, ReplyLimits},
};
use geoloupe_net::AllowedHost;
use geoloupe_vision::{Grounding, Settings};
use url::Url;

const DEFAULT_MAX_CALLS: u32 = 20;
/// The largest budget of model requests that a search can have.
pub const MOST_CALLS: u32 = 10_000;
/// The usual Overpass server, for OpenStreetMap's data.
pub const OVERPASS_URL: &str = "https://overpass-api.de/api/interpreter";
/// The usual Photon server, for place names.
pub const PLACES_URL: &str = "https://photon.komoot.io";
/// The usual GDELT server, for headlines.
pub const NEWS_URL: &str = "https://api.gdeltproject.org/api/v2/doc/doc";

/// The settings that all of an [`Engine`](crate::Engine)'s searches share.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "they are switches")]
pub struct Config {
    /// Who looks, unless an order says otherwise.
    pub analyst: AnalystChoice,
    /// An ONNX net or its manifest, in place of the built-in detector's.
    pub weights: Option<PathBuf>,
    /// In place of a local analyst's own threshold, unless an order says otherwise.
    pub min_confidence: Option<f64>,
    /// A folder with DINOv2's `model.safetensors`. Without one it is downloaded when needed.
    pub example_model: Option<PathBuf>,
    /// Where the downloaded nets are kept, if not in Hugging Face's cache.
    pub models_dir: Option<PathBuf>,
    /// Whether finds that have only a box are outlined, unless an order says otherwise.
    pub trace: bool,
    /// The side in metres of the cells that a large area is cut into.
    pub cell_size: Option<f64>,
    /// The vision model's name. Its key is read from `GEOLOUPE_API_KEY` or `OPENAI_API_KEY`.
    pub model: Option<String>,
    /// The vision model's OpenAI-compatible server.
    pub base_url: Option<String>,
    /// How the vision model is asked.
    pub model_settings: Settings,
    /// How much the vision model may write and think.
    pub reply_limits: ReplyLimits,
    /// What its tokens cost. None is free for a server on this machine, and else [`Prices::ASSUMED`].
    pub prices: Option<Prices>,
    /// The budget of model requests for each search. None is 20, which a request may raise.
    pub max_calls: Option<u32>,
    /// Whether a search may spend a call on a summary of the scene.
    pub allows_scene_summary: bool,
    /// Whether to reach nothing but this machine.
    pub offline: bool,
    /// Private hosts that a redirect, or model settings that are saved later, may name.
    pub allowed_hosts: Vec<AllowedHost>,
    /// Whether those model settings, and pasted addresses, may also name any server on this machine.
    pub allows_local_models: bool,
    /// Whether finds are compared with OpenStreetMap, unless an order says otherwise.
    pub osm: bool,
    /// The Overpass server for that comparison.
    pub overpass_url: Url,
    /// A GeoJSON extract of OpenStreetMap, in place of the Overpass server.
    pub osm_file: Option<PathBuf>,
    /// The Photon server for place names. None looks up no names.
    pub places_url: Option<Url>,
    /// The GDELT server for headlines about the place. None looks up no news.
    pub news_url: Option<Url>,
    /// Where saved examples, settings, unfinished searches and the cache are kept.
    pub data_dir: PathBuf,
}

impl Default for Config {
    fn default() -> Self {
        #[expect(clippy::expect_used, reason = "the addresses are constants")]
        let url = |text| Url::parse(text).expect("a valid URL");
        Self {
            analyst: AnalystChoice::Auto,
            weights: None,
            min_confidence: None,
            example_model: None,
            models_dir: None,
            trace: false,
            cell_size: None,
            model: None,
            base_url: None,
            model_settings: Settings {
                grounding: Grounding::Boxes,
                box_format: None,
                image_side: None,
                timeout: Duration::from_mins(2),
                concurrency: 4,
            },
            reply_limits: ReplyLimits::default(),
            prices: None,
            max_calls: None,
            allows_scene_summary: true,
            offline: false,
            allowed_hosts: Vec::new(),
            allows_local_models: false,
            osm: false,
            overpass_url: url(OVERPASS_URL),
            osm_file: None,
            places_url: Some(url(PLACES_URL)),
            news_url: None,
            data_dir: dirs::data_local_dir()
                .map_or_else(|| ".geoloupe".into(), |data| data.join("geoloupe")),
        }
    }
}

impl Config {
    /// The budget of a search that asks for no other.
    pub fn usual_calls(&self) -> u32 {
        self.max_calls.unwrap_or(DEFAULT_MAX_CALLS)
    }
}
