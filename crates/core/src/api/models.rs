//! The nets that are downloaded, and outlining with one of them.

use geojson::Geometry;
use serde::{Deserialize, Serialize};

/// A downloadable net, as `GET /api/models` lists it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ModelInfo {
    /// For use in routes and commands.
    pub name: String,
    /// Its name on Hugging Face.
    pub repository: String,
    /// What needs it.
    pub purpose: String,
    /// The SPDX name of its licence.
    pub licence: String,
    /// The size of its files, in millions of bytes.
    pub megabytes: u64,
    /// Whether it can be used now.
    pub is_downloaded: bool,
    /// False if the server is offline.
    pub can_download: bool,
    /// The share that has arrived, while it is being downloaded.
    pub progress: Option<f64>,
    /// Why the last download failed.
    pub error: Option<String>,
}

/// What marks one object. A position is `[lon, lat]`, or `[x, y]` on an image with no position.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Marks {
    /// Positions on the object.
    pub inside: Vec<[f64; 2]>,
    /// Positions that are not on it.
    pub outside: Vec<[f64; 2]>,
    /// Two opposite corners of a box around it.
    pub corners: Option<[[f64; 2]; 2]>,
}

/// The object that some [`Marks`] mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Outlined {
    /// A polygon, in the coordinates of the marks.
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub outline: Geometry,
    /// A position on the object.
    pub position: [f64; 2],
    /// None if the imagery has no scale.
    pub area_m2: Option<f64>,
}
