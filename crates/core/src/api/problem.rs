use serde::{Deserialize, Serialize};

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
    /// What else would help. `detail` ends by saying the same for the command line.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remedies: Vec<Remedy>,
    /// With `remedies`: the `detail` without that ending.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Box<str>>,
}

/// Another way to search, which a page can offer as a button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    /// Mark an example of the thing.
    MarkExample,
    /// Connect a vision model.
    ConnectModel,
    /// Download the nets that search by words.
    DownloadTextModels,
    /// Download the net that draws outlines.
    DownloadOutlineModel,
}

impl Remedy {
    /// The names of the nets that it downloads, if any.
    pub fn models(self) -> &'static [&'static str] {
        match self {
            Self::DownloadTextModels => &["siglip", "sam"],
            Self::DownloadOutlineModel => &["sam"],
            Self::MarkExample | Self::ConnectModel => &[],
        }
    }
}
