//! What a person does with a result.

use serde::{Deserialize, Serialize};

use crate::LonLat;

/// The body of `POST /api/searches/{id}/rerank`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Reranking {
    /// The confidence from which a find is in the result. Without it, that stays as it is.
    pub threshold: Option<f64>,
}

/// The body of `PUT /api/searches/{id}/assumptions`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Assumptions {
    /// The peak power of a square metre of solar panel, in kilowatts.
    pub kwp_per_m2: f64,
}

/// A file of zones, as `POST /api/zones` reads it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ZonesInfo {
    /// For the `zones` member of a search: a collection whose features each have a `name`.
    pub zones: serde_json::Value,
    /// The field that the names were taken from, if the file has a likely one.
    pub field: Option<String>,
    /// All of the file's fields.
    pub fields: Vec<String>,
    /// What the user should know of how it was read.
    pub warnings: Vec<String>,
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

/// The body of `POST /api/searches/{id}/accept`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    /// The ids of the features.
    pub features: Vec<String>,
    /// The revision of the search that the sender has seen.
    pub revision: Option<u32>,
}

/// The answer to an [`Acceptance`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Accepted {
    /// The search's revision now, if these verdicts are all that has changed since the sender's.
    pub revision: Option<u32>,
}
