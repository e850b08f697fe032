//! The bodies of the HTTP API, shared by the server and the page.

use serde::{Deserialize, Serialize};

use crate::{Bbox, LonLat, Mercator, Pixel, Point, Rect, Report, Review, counted};

/// Who should look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum AnalystChoice {
    /// `Vision` if a model is configured, else `Builtin`.
    #[default]
    Auto,
    /// A vision model.
    Vision,
    /// The embedded detector.
    Builtin,
    /// The detector proposes and the model picks.
    Hybrid,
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

/// Where a user says that a plain image lies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    /// Top left, top right, bottom right, bottom left.
    Corners([LonLat; 4]),
    /// A screenshot of a web map.
    View {
        /// The place in its middle.
        centre: LonLat,
        /// On the scale of 256 px tiles, as in Google Maps and OpenStreetMap.
        zoom: f64,
    },
    /// No position, only metres per pixel.
    Scale(f64),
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
    /// The id of the search that this one follows up.
    pub parent: Option<String>,
    /// Spend one more call on a summary of the scene.
    pub scene_summary: bool,
    /// With marks, look closely at every find.
    pub refine: bool,
    /// Examples to find more of, each `[x, y, width, height]` in the source's pixels.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub like: Vec<[f64; 4]>,
    /// The same, each `[west, south, east, north]`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub like_bbox: Vec<Bbox>,
    /// A register to compare the finds with: GeoJSON, or the text of a CSV file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<serde_json::Value>,
    /// How many metres a record may lie from its object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_within: Option<f64>,
    /// Compare the finds with OpenStreetMap, or not, whatever the server's default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub osm: Option<bool>,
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
    /// From the server only: whether the `hybrid` analyst could take this query.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub suits_hybrid: bool,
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
            calls => format!("at least {}", counted(calls as usize, "model call")),
        };
        let windows = counted(self.windows, "window");
        write!(formatter, "{area}{cells}: {windows}, {download} to download, {calls}")
    }
}

/// The body of `POST /api/searches/{id}/rerank`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Reranking {
    /// The confidence from which a find is in the result. Without it, that stays as it is.
    pub threshold: Option<f64>,
}

/// Examples that are saved under a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SavedExamples {
    /// The words that find them.
    pub name: String,
    /// How many there are.
    pub count: usize,
}

/// A rough click, and a few words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Click {
    /// Where.
    pub at: LonLat,
    /// How many metres it may be off by.
    pub radius_m: f64,
    /// Such as "this pool" or "the large building".
    #[serde(default)]
    pub hint: String,
}

/// A source of imagery, as `GET /api/sources` lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SourceInfo {
    /// For use in requests.
    pub id: String,
    /// For people.
    pub name: String,
    /// What it covers; none for an image with no position.
    pub bbox: Option<Bbox>,
    /// Credit, as plain text.
    pub attribution: String,
    /// Its finest resolution.
    pub metres_per_pixel: Option<f64>,
    /// Width and height of a file, in pixels.
    pub size: Option<[u32; 2]>,
    /// The XYZ template from which a map gets its tiles.
    pub tiles: String,
    /// The side of those tiles, in pixels.
    pub tile_size: u32,
    /// The deepest zoom that has tiles.
    pub max_zoom: u8,
    /// A good first view.
    pub home: Option<Bbox>,
    /// Where the imagery comes from.
    pub kind: SourceKind,
    /// What its terms say, where that matters.
    pub terms: Option<String>,
}

/// Where a source's imagery comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    /// Named with `--imagery`, or uploaded.
    Own,
    /// A public service that the server fetches from.
    Service,
    /// A service that only the browser may load, searched through a capture.
    Direct,
    /// Drawn by this program.
    Synthetic,
}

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
    /// The id of the source to open on.
    pub home: String,
}

/// A model, as the settings dialog gives it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    /// Its name.
    pub model: String,
    /// Empty for the maker's own server.
    pub base_url: String,
    /// Empty keeps the key in use, as long as the server stays the same. Never sent back.
    pub key: String,
}

/// What came of trying a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Diagnosis {
    /// Whether it can be used as it is configured.
    pub is_ready: bool,
    /// In a few sentences.
    pub text: String,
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
    /// Its state or outcome.
    #[serde(flatten)]
    pub report: Report,
}

/// A change to a feature. What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Edit {
    pub review: Option<Review>,
    pub name: Option<String>,
    pub category: Option<String>,
    pub description: Option<String>,
    /// `[lon, lat]`, or `[x, y]` on an image with no position.
    pub position: Option<[f64; 2]>,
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

/// An error, as `application/problem+json` (RFC 9457).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Problem {
    /// The status in words.
    pub title: String,
    /// The HTTP status.
    pub status: u16,
    /// The cause and the remedy.
    pub detail: String,
    /// A query that would work instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
}

/// The stand-in place on the map of an image that has no position: its corner is at 0°, 0°.
pub mod stage {
    use super::{Mercator, Pixel, Point, Rect};

    /// The zoom whose 256 px tiles show the image pixel for pixel.
    pub const ZOOM: u8 = 19;
    const WORLD_PIXELS: f64 = (256_u64 << ZOOM) as f64;

    /// Where a pixel is shown.
    pub fn place(pixel: Point<Pixel>) -> Point<Mercator> {
        Point::new(0.5 + pixel.x / WORLD_PIXELS, 0.5 + pixel.y / WORLD_PIXELS)
    }

    /// The pixel shown at a point of the map.
    pub fn pixel(point: Point<Mercator>) -> Point<Pixel> {
        pixels(Rect::around(point, 0.0, 0.0)).centre()
    }

    /// The pixels shown in a part of the map.
    pub fn pixels(area: Rect<Mercator>) -> Rect<Pixel> {
        [area.x - 0.5, area.y - 0.5, area.width, area.height].map(|v| v * WORLD_PIXELS).into()
    }
}
