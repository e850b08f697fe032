//! From what happened in a search to its status and summary.

use geoloupe_core::{Cells, Feature, Status};
use serde::{Deserialize, Serialize};

use crate::coverage::Swath;

/// A model that misbehaves can give a new warning for every region.
const MAX_WARNINGS: usize = 30;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RunStats {
    pub(crate) passes: u8,
    /// Whether any imagery was really looked at.
    pub(crate) has_looked: bool,
    pub(crate) is_partial: bool,
    pub(crate) first_failure: Option<String>,
    /// Whether that failure was in reaching the analyst.
    pub(crate) is_unreachable: bool,
    /// How many more model requests would cover what the budget has left out.
    #[serde(default)]
    pub(crate) calls_wanted: u32,
    /// What a model said of the whole view, while nothing later has changed the result.
    pub(crate) overview: String,
    pub(crate) warnings: Vec<String>,
    /// What the cells saw.
    pub(crate) seen: Vec<Swath>,
    pub(crate) cells: Option<Cells>,
}

impl RunStats {
    /// Says whether the warning is new.
    pub(crate) fn warn(&mut self, text: &str) -> bool {
        let is_new =
            self.warnings.len() < MAX_WARNINGS && self.warnings.iter().all(|old| old != text);
        if is_new {
            self.warnings.push(text.to_owned());
        }
        is_new
    }

    /// Takes in how a part of the search went.
    pub(crate) fn add_outcome(&mut self, part: &Self) {
        self.passes = self.passes.max(part.passes);
        self.has_looked |= part.has_looked;
        self.is_partial |= part.is_partial;
        self.first_failure = self.first_failure.take().or_else(|| part.first_failure.clone());
        self.seen.extend(&part.seen);
    }

    pub(crate) fn status(&self) -> Status {
        match (self.has_looked, self.is_partial) {
            (false, _) => Status::Failed,
            (true, true) => Status::Partial,
            (true, false) => Status::Complete,
        }
    }

    pub(crate) fn summary(&self, status: Status, features: &[Feature]) -> String {
        let overview = if status == Status::Failed { "" } else { self.overview.trim() };
        format!("{} {overview}", summary(status, features)).trim_end().to_owned()
    }
}

/// A result in one sentence.
pub fn summary(status: Status, features: &[Feature]) -> String {
    geoloupe_core::summary::count(status, features.iter().map(|feature| &feature.properties))
}
