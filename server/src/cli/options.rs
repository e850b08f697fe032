//! The flags that the commands share. Each is also a variable.

use std::{path::PathBuf, time::Duration};

use clap::{Args, builder::BoolishValueParser, value_parser};
use geoloupe_core::{
    Prices,
    api::{AnalystChoice, ReasoningEffort, ReplyLimits},
};
use geoloupe_engine::{Config, MOST_CALLS, NEWS_URL, OVERPASS_URL, PLACES_URL};
use geoloupe_net::AllowedHost;
use geoloupe_vision::{BoxFormat, Grounding, Settings};
use url::Url;

const LOOKING: &str = "Looking";
const MODEL: &str = "Vision model";
const OUTSIDE: &str = "Outside services and storage";

#[derive(Args, Clone)]
#[expect(clippy::struct_excessive_bools, reason = "they are switches")]
pub struct Options {
    /// Who looks: auto, vision, builtin, text or hybrid
    #[arg(long, env = "GEOLOUPE_ANALYST", default_value = "auto", value_name = "NAME", value_parser = analyst, help_heading = LOOKING)]
    pub analyst: AnalystChoice,
    /// Your own ONNX net or its manifest, in place of the built-in detector's
    #[arg(long, env = "GEOLOUPE_WEIGHTS", value_name = "FILE", help_heading = LOOKING)]
    pub weights: Option<PathBuf>,
    /// The confidence from which a local analyst's finds count, from 0 to 1. Lower shows more
    #[arg(long, env = "GEOLOUPE_MIN_CONFIDENCE", value_name = "X", value_parser = confidence, help_heading = LOOKING)]
    pub min_confidence: Option<f64>,
    /// A folder with the model.safetensors of facebook/dinov2-small, to find by example [default: downloaded]
    #[arg(long, env = "GEOLOUPE_EXAMPLE_MODEL", value_name = "DIR", help_heading = LOOKING)]
    pub example_model: Option<PathBuf>,
    /// Where the nets of `geoloupe models` are kept [default: Hugging Face's cache]
    #[arg(long, env = "GEOLOUPE_MODELS_DIR", value_name = "DIR", help_heading = LOOKING)]
    pub models_dir: Option<PathBuf>,
    /// Give an outline and an area to every find that has only a box
    #[arg(long, env = "GEOLOUPE_TRACE", value_parser = BoolishValueParser::new(), help_heading = LOOKING)]
    pub trace: bool,
    /// The side of the cells that a large area is cut into [default: up to about 750]
    #[arg(long, env = "GEOLOUPE_CELL_SIZE", value_name = "METRES", value_parser = cell_size, help_heading = LOOKING)]
    pub cell_size: Option<f64>,

    /// The vision model. Its key is read from GEOLOUPE_API_KEY, or OPENAI_API_KEY for OpenAI
    #[arg(long, env = "GEOLOUPE_MODEL", value_name = "NAME", help_heading = MODEL)]
    #[allow(clippy::doc_markdown, reason = "this is help text")]
    pub model: Option<String>,
    /// Its OpenAI-compatible server, such as http://localhost:11434/v1
    #[arg(
        long,
        env = "GEOLOUPE_BASE_URL",
        hide_env_values = true,
        value_name = "URL",
        help_heading = MODEL
    )]
    #[allow(clippy::doc_markdown, rustdoc::bare_urls, reason = "this is help text")]
    pub base_url: Option<String>,
    /// How it says where things are: boxes, or marks drawn on the image
    #[arg(
        long,
        env = "GEOLOUPE_GROUNDING",
        default_value = "boxes",
        help_heading = MODEL
    )]
    pub grounding: Grounding,
    /// How it writes boxes: normalized, pixels, xyxy1000 or yxyx1000 [default: by model]
    #[arg(long, env = "GEOLOUPE_BOX_FORMAT", value_name = "FORMAT", help_heading = MODEL)]
    pub box_format: Option<BoxFormat>,
    /// The long side of the images that it is sent [default: by model]
    #[arg(long, env = "GEOLOUPE_IMAGE_SIDE", value_name = "PIXELS", value_parser = value_parser!(u32).range(256..=4096), help_heading = MODEL)]
    pub image_side: Option<u32>,
    /// How long the model may be silent. A whole reply may take ten times as long
    #[arg(long, env = "GEOLOUPE_MODEL_TIMEOUT", default_value = "120", value_name = "SECONDS", value_parser = seconds, help_heading = MODEL)]
    pub model_timeout: Duration,
    /// The most tokens of one reply, its thinking included [default: by model]
    #[arg(long, env = "GEOLOUPE_MAX_TOKENS", value_name = "N", value_parser = value_parser!(u32).range(i64::from(*ReplyLimits::TOKENS.start())..=i64::from(*ReplyLimits::TOKENS.end())), help_heading = MODEL)]
    pub max_tokens: Option<u32>,
    /// How long it may think: none, minimal, low, medium, high or xhigh [default: its own]
    #[arg(long, env = "GEOLOUPE_REASONING_EFFORT", value_name = "LEVEL", help_heading = MODEL)]
    pub reasoning_effort: Option<ReasoningEffort>,
    /// Its US dollars for a million tokens in, and out [default: 3,15, or free on this machine]
    #[arg(long, env = "GEOLOUPE_PRICES", value_name = "IN,OUT", help_heading = MODEL)]
    pub prices: Option<Prices>,
    /// The most requests that one search may send, retries included [default: 20]
    #[arg(long, env = "GEOLOUPE_MAX_CALLS", value_name = "N", value_parser = value_parser!(u32).range(0..=i64::from(MOST_CALLS)), help_heading = MODEL)]
    pub max_calls: Option<u32>,
    /// Requests at a time
    #[arg(long, env = "GEOLOUPE_CONCURRENCY", default_value_t = 4, value_name = "N", value_parser = value_parser!(u16).range(1..=256), help_heading = MODEL)]
    pub concurrency: u16,
    /// Refuse scene summaries, which cost a call each
    #[arg(long, env = "GEOLOUPE_NO_SCENE_SUMMARY", value_parser = BoolishValueParser::new(), help_heading = MODEL)]
    pub no_scene_summary: bool,

    /// Reach nothing but this machine
    #[arg(long, env = "GEOLOUPE_OFFLINE", value_parser = BoolishValueParser::new(), help_heading = OUTSIDE)]
    pub offline: bool,
    /// A further host that a redirect, the model settings or pasted imagery may name. May be repeated
    #[arg(
        long,
        env = "GEOLOUPE_ALLOW_HOST",
        value_name = "HOST[:PORT]",
        value_delimiter = ',',
        help_heading = OUTSIDE
    )]
    pub allow_host: Vec<AllowedHost>,
    /// Compare the finds with OpenStreetMap, and add what it has
    #[arg(long, env = "GEOLOUPE_OSM", value_parser = BoolishValueParser::new(), help_heading = OUTSIDE)]
    osm: bool,
    /// The Overpass server for that
    #[arg(
        long,
        env = "GEOLOUPE_OVERPASS_URL",
        default_value = OVERPASS_URL,
        value_name = "URL",
        help_heading = OUTSIDE
    )]
    pub overpass_url: Url,
    /// A GeoJSON extract of OpenStreetMap, in place of a server. Implies --osm
    #[arg(
        long,
        env = "GEOLOUPE_OSM_FILE",
        value_name = "FILE",
        help_heading = OUTSIDE
    )]
    pub osm_file: Option<PathBuf>,
    /// The Photon server for place names
    #[arg(
        long,
        env = "GEOLOUPE_PLACES_URL",
        default_value = PLACES_URL,
        value_name = "URL",
        help_heading = OUTSIDE
    )]
    pub places_url: Url,
    /// Look up no place names
    #[arg(long, env = "GEOLOUPE_NO_PLACES", value_parser = BoolishValueParser::new(), help_heading = OUTSIDE)]
    pub no_places: bool,
    /// Tell the model the week's headlines about the place
    #[arg(long, env = "GEOLOUPE_NEWS", value_parser = BoolishValueParser::new(), help_heading = OUTSIDE)]
    pub news: bool,
    /// The GDELT server for those
    #[arg(
        long,
        env = "GEOLOUPE_NEWS_URL",
        default_value = NEWS_URL,
        value_name = "URL",
        help_heading = OUTSIDE
    )]
    pub news_url: Url,
    /// Where searches, uploads, settings and the cache are kept [default: your data folder]
    #[arg(
        long,
        env = "GEOLOUPE_DATA_DIR",
        value_name = "DIR",
        help_heading = OUTSIDE
    )]
    pub data_dir: Option<PathBuf>,
}

impl From<Options> for Config {
    fn from(options: Options) -> Self {
        Self {
            analyst: options.analyst,
            weights: options.weights,
            min_confidence: options.min_confidence,
            example_model: options.example_model,
            models_dir: options.models_dir,
            trace: options.trace,
            cell_size: options.cell_size,
            model: options.model,
            base_url: options.base_url,
            model_settings: Settings {
                grounding: options.grounding,
                box_format: options.box_format,
                image_side: options.image_side,
                timeout: options.model_timeout,
                concurrency: options.concurrency.into(),
            },
            reply_limits: ReplyLimits {
                max_tokens: options.max_tokens,
                reasoning_effort: options.reasoning_effort,
            },
            prices: options.prices,
            max_calls: options.max_calls,
            allows_scene_summary: !options.no_scene_summary,
            offline: options.offline,
            allowed_hosts: options.allow_host,
            allows_local_models: false,
            osm: options.osm || options.osm_file.is_some(),
            overpass_url: options.overpass_url,
            osm_file: options.osm_file,
            places_url: (!options.no_places).then_some(options.places_url),
            news_url: options.news.then_some(options.news_url),
            data_dir: options.data_dir.unwrap_or_else(|| Self::default().data_dir),
        }
    }
}

fn analyst(text: &str) -> Result<AnalystChoice, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "use auto, vision, builtin, text or hybrid")
}

fn cell_size(text: &str) -> Result<f64, &'static str> {
    let metres = text.parse().ok().filter(|metres| (50.0..=100_000.0).contains(metres));
    metres.ok_or("give a number of metres, from 50 to 100000")
}

fn confidence(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("give a number from 0 to 1, such as 0.3")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a positive number of seconds, up to a day")
}
