//! What became of a thing between two dates.

use serde::{Deserialize, Serialize};

use crate::Properties;

/// What became of a find between the earlier date and the later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Only the later date has it.
    New,
    /// Only the earlier date has it.
    Gone,
    /// Both have it.
    Same,
    /// One date did not show the place, or the evidence is weak.
    Uncertain,
}

impl Change {
    /// In the order in which they are listed.
    pub const ALL: [Self; 4] = [Self::New, Self::Gone, Self::Same, Self::Uncertain];

    /// As outputs spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Same => "same",
            other => other.adjective(),
        }
    }

    /// For a sentence.
    pub fn adjective(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Gone => "gone",
            Self::Same => "unchanged",
            Self::Uncertain => "uncertain",
        }
    }
}

/// How many finds there are of each kind of change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[allow(missing_docs)]
pub struct ChangeCounts {
    pub new: usize,
    pub gone: usize,
    pub same: usize,
    pub uncertain: usize,
}

impl ChangeCounts {
    /// Of these finds.
    pub fn of<'a>(finds: impl IntoIterator<Item = &'a Properties>) -> Self {
        finds.into_iter().fold(Self::default(), |counts, find| counts.with(find.change))
    }

    /// With one more.
    pub fn with(mut self, change: Option<Change>) -> Self {
        match change {
            Some(Change::New) => self.new += 1,
            Some(Change::Gone) => self.gone += 1,
            Some(Change::Same) => self.same += 1,
            Some(Change::Uncertain) => self.uncertain += 1,
            None => {}
        }
        self
    }
}

impl std::fmt::Display for ChangeCounts {
    /// `3 new, 0 gone, 26 unchanged, 1 uncertain`.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { new, gone, same, uncertain } = self;
        write!(formatter, "{new} new, {gone} gone, {same} unchanged, {uncertain} uncertain")
    }
}

/// The imagery that a search was compared with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EarlierImagery {
    /// For people.
    pub name: String,
    /// When it was taken, if that is known.
    pub date: Option<String>,
    /// Where it shows a thing, from where the later imagery does: metres to the right and down.
    pub offset_m: Option<[f64; 2]>,
}
