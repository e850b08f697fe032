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
