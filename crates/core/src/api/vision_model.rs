//! Choosing a vision model, and how it is asked.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Prices;

/// How long a model may think before it answers. Not every model has every level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum ReasoningEffort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
}

impl FromStr for ReasoningEffort {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        serde_json::from_value(text.into())
            .map_err(|_| "use none, minimal, low, medium, high or xhigh")
    }
}

/// How much a model may write and think. What is not given is left to its profile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReplyLimits {
    /// The most tokens of one reply, its thinking included.
    pub max_tokens: Option<u32>,
    /// How long it may think.
    pub reasoning_effort: Option<ReasoningEffort>,
}

impl ReplyLimits {
    /// What `max_tokens` may be.
    pub const TOKENS: std::ops::RangeInclusive<u32> = 16..=1_000_000;

    /// These, and those of `other` where these say nothing.
    pub fn or(self, other: Self) -> Self {
        Self {
            max_tokens: self.max_tokens.or(other.max_tokens),
            reasoning_effort: self.reasoning_effort.or(other.reasoning_effort),
        }
    }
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
    /// How it is used.
    pub options: ModelOptions,
}

/// How a model is used. What is not given is left to the server's flags and the model's profile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ModelOptions {
    /// The budget of model requests for a search. It cannot pass the server's `--max-calls`.
    pub max_calls: Option<u32>,
    /// The seconds for which the model may be silent.
    pub model_timeout: Option<f64>,
    /// `normalized`, `pixels`, `xyxy1000` or `yxyx1000`.
    pub box_format: Option<String>,
    /// The most tokens of one reply, its thinking included.
    pub max_tokens: Option<u32>,
    /// How long it may think.
    pub reasoning_effort: Option<ReasoningEffort>,
    /// What its tokens cost.
    pub prices: Option<Prices>,
}

/// What came of trying a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Diagnosis {
    /// Whether it can be used as it is configured.
    pub is_ready: bool,
    /// In a few sentences.
    pub text: String,
    /// The format in which it boxed the test shape, if that is not the configured one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub box_format: Option<String>,
}
