//! From what happened in a search to its status and summary.

use std::collections::BTreeMap;

use geoloupe_core::{Cells, Feature, Status, counted};
use serde::{Deserialize, Serialize};

use crate::coverage::Swath;

/// A model that misbehaves can give a new warning for every region.
const MAX_WARNINGS: usize = 30;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub(crate) passes: u8,
    /// Whether any imagery was really looked at.
    pub(crate) has_looked: bool,
    pub(crate) is_partial: bool,
    pub(crate) first_failure: Option<String>,
    /// Whether that failure was in reaching the analyst.
    pub(crate) is_unreachable: bool,
    /// What a model said of the whole view.
    pub(crate) overview: String,
    pub(crate) warnings: Vec<String>,
    /// What the cells saw.
    pub(crate) seen: Vec<Swath>,
    pub(crate) cells: Option<Cells>,
}

impl Tally {
    /// Says whether the warning is new.
    pub(crate) fn warn(&mut self, text: &str) -> bool {
        let is_new =
            self.warnings.len() < MAX_WARNINGS && self.warnings.iter().all(|old| old != text);
        if is_new {
            self.warnings.push(text.to_owned());
        }
        is_new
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
    match (status, count(features)) {
        (Status::Failed, _) => "Could not look.".to_owned(),
        (Status::Complete, Some(things)) => format!("Found {things}."),
        (Status::Complete, None) => "Nothing found.".to_owned(),
        (_, Some(things)) => format!("Found {things} in the part that was searched."),
        (_, None) => "The search is incomplete, and has no finds so far.".to_owned(),
    }
}

/// `3 vehicles, 2 trees and 1 building`.
fn count(features: &[Feature]) -> Option<String> {
    let mut counts = BTreeMap::new();
    for feature in features {
        *counts.entry(&feature.properties.category).or_insert(0) += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let things: Vec<_> =
        counts.into_iter().map(|(category, count)| counted(count, category)).collect();
    (!things.is_empty()).then(|| geoloupe_core::listed(&things, "and"))
}
