//! The imagery on offer.

use serde::{Deserialize, Serialize};

use crate::{Bbox, LonLat};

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
    /// When it was taken, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// What had to be assumed, or was left out, in opening it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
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
