//! How a search went: the `search` member of every result.

use serde::{Deserialize, Serialize};

use crate::{
    EarlierImagery, Prices,
    answer::{Inquiry, Total},
};

/// Where a search stands. "Nothing found" is `Complete`; "could not look" never is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Not ended yet.
    #[default]
    Running,
    /// Every region was looked at.
    Complete,
    /// A region failed, was cut short, had missing imagery or was dropped for budget.
    Partial,
    /// Nothing could be looked at.
    Failed,
    /// Stopped by the user.
    Cancelled,
}

/// The share of the area that was seen at best at one resolution.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CoverageLevel {
    /// Unknown for an image with no scale.
    pub metres_per_pixel: Option<f64>,
    /// From 0 to 1.
    pub share: f64,
}

/// How much of the area was seen, and how closely.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Coverage {
    /// From 0 to 1. No-data, missing tiles and failed regions do not count.
    pub share: f64,
    /// Half of what was seen was seen at least this closely.
    pub metres_per_pixel: Option<f64>,
    /// The share that was seen at each resolution, finest first.
    pub levels: Vec<CoverageLevel>,
}

impl std::fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Rounded down, so that 100% means all of it.
        write!(formatter, "{}% of the area seen", (self.share * 100.0 + 1e-6).floor())?;
        self.metres_per_pixel.map_or(Ok(()), |metres| write!(formatter, " at {metres:.2} m/px"))
    }
}

/// Tokens that the model's server said it used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Tokens {
    /// Prompts and images.
    pub input: u64,
    /// Replies and reasoning.
    pub output: u64,
}

/// A model's reading of the place as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Scene {
    /// What kind of place this is.
    pub kind: String,
    /// Searches worth running here.
    pub suggestions: Vec<String>,
}

/// How far a large search has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Cells {
    /// All that the area is cut into.
    pub total: usize,
    /// Searched to the end.
    pub done: usize,
    /// Not seen, or only in part. Resuming the search tries these again.
    pub failed: usize,
    /// Once it has ended: the model requests that the cells not done are sure to need.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls_needed: Option<u32>,
}

impl std::fmt::Display for Cells {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} of {} cells", self.done, self.total)?;
        if self.failed > 0 { write!(formatter, ", {} failed", self.failed) } else { Ok(()) }
    }
}

/// The state or outcome of a search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Report {
    /// The user's words.
    pub query: String,
    /// Where it stands.
    pub status: Status,
    /// Why it failed.
    pub error: Option<String>,
    /// Who looked.
    pub analyst: String,
    /// The vision model, if one took part.
    pub model: Option<String>,
    /// Passes begun.
    pub passes: u8,
    /// Requests sent to the model, retries included.
    pub calls: u32,
    /// What those requests used.
    pub tokens: Tokens,
    /// What the model's tokens cost, unless it is free.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prices: Option<Prices>,
    /// What those requests cost at those prices, in US dollars.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
    /// How many more requests would cover what the budget left unseen or unchecked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls_wanted: Option<u32>,
    /// What was seen.
    pub coverage: Coverage,
    /// The result in a sentence or two.
    pub summary: String,
    /// What the user should know before trusting the result.
    pub warnings: Vec<String>,
    /// Credits for the imagery.
    pub attribution: Vec<String>,
    /// The scene summary, where one was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scene: Option<Scene>,
    /// For a search that is cut into cells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cells: Option<Cells>,
    /// The confidence from which a find is in the result, where that can be moved afterwards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// The register that the finds are compared with, and the distance: `declared.csv, within 25 m`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compared_with: Option<String>,
    /// With two dates, the earlier one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<EarlierImagery>,
    /// When the imagery was taken, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// A person's check of a random sample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<crate::sample::Check>,
    /// How the query was understood, as a sentence.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reading: String,
    /// The start of the summary, where the query asks for more than a list of finds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// The features in the result, by zone and category.
    #[serde(default)]
    pub totals: Vec<Total>,
    /// What the answer and the totals are worked out from. Its members may change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub inquiry: Option<Box<Inquiry>>,
}

impl Report {
    /// The kind of analyst that looked, unless it was a program's own.
    pub fn analyst_kind(&self) -> Option<crate::AnalystKind> {
        crate::AnalystKind::named(&self.analyst)
    }

    /// What to call the search, until it is renamed.
    pub fn title(&self) -> &str {
        if self.query.is_empty() { "What stands out" } else { &self.query }
    }

    /// Makes it that of a search that runs again.
    pub fn reopen(&mut self) {
        (self.status, self.error) = (Status::Running, None);
        self.summary.clear();
        self.answer = None;
        self.check = None;
        self.calls_wanted = None;
        self.warnings.clear();
    }

    /// Counts further requests to the model.
    pub fn add_usage(&mut self, calls: u32, tokens: Tokens) {
        self.calls += calls;
        self.tokens = Tokens {
            input: self.tokens.input + tokens.input,
            output: self.tokens.output + tokens.output,
        };
        self.cost_usd = self
            .prices
            .filter(|_| self.calls > 0)
            .map(|prices| prices.cost(self.calls, self.tokens));
    }

    /// Model calls, tokens and their cost in words, if there were any.
    pub fn usage(&self) -> Option<String> {
        let Tokens { input, output } = self.tokens;
        let parts = [
            Some(crate::counted(self.calls as usize, "model call")),
            (self.tokens != Tokens::default()).then(|| format!("{input} tokens in, {output} out")),
            self.prices.map(|prices| prices.cost_in_words(self.calls, self.tokens)),
        ];
        (self.calls > 0).then(|| parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
