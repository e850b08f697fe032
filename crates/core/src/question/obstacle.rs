//! Why a query cannot be answered without a model, and what would work.

use super::Reading;
use crate::{categories, query::LANGUAGES, singular};

const HEIGHT: &str = "tall taller tallest height high higher highest storey story floor deep deeper depth long longer \
    wide wider m metre meter ft feet";
const LAW: &str = "illegal legal unlawful undeclared declared unregistered registered unpermitted permit permitted \
    unlicensed unauthorised unauthorized untaxed unreported permission";
const TIME: &str = "new newer newest newly old older oldest recent recently since built demolished gone changed \
    when change year age added removed";
const FACTS: &str = "expensive cheap price cost worth value owner owned rented vacant occupied kwh mwh energy yield \
    electricity heated electric";

/// Whether a word asks for what no image from above shows.
pub(super) fn cannot_be_seen(word: &str) -> bool {
    let word = singular(word);
    [HEIGHT, LAW, TIME, FACTS]
        .iter()
        .flat_map(|list| list.split_whitespace())
        .any(|one| one == word)
}

/// The kind of thing that stands in the way of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// It names nothing that can be found.
    Thing,
    /// It names only some of a category: "lorries".
    Kind,
    /// It needs a height or a length.
    Height,
    /// It needs to know what is permitted.
    Law,
    /// It needs another date.
    Time,
    /// It needs other facts that no image shows.
    Facts,
    /// It names a place.
    Place,
    /// It has other words that are not understood.
    Words,
}

impl Reading {
    /// Narrows it to the categories that can be found. The words for others become unknown.
    pub fn limited_to(mut self, can_find: impl Fn(&str) -> bool) -> Self {
        for (_, words) in self.named.iter().filter(|(category, _)| !can_find(category)) {
            if !self.unknown.contains(words) {
                self.unknown.push(words.clone());
            }
        }
        for subject in &mut self.question.subjects {
            // A van is a category of its own to a model, and only a vehicle to the detector.
            if let Some(category) = subject.category.as_mut().filter(|name| !can_find(name)) {
                *category = categories::broader_than(category).unwrap_or(category).to_owned();
            }
        }
        self.question.subjects.retain(|subject| subject.category.as_deref().is_none_or(&can_find));
        self
    }

    /// None if every word is understood.
    pub fn obstacle(&self) -> Option<Obstacle> {
        let words: Vec<_> = self.unknown.iter().map(|word| singular(word)).collect();
        let uses =
            |list: &str| list.split_whitespace().any(|word| words.iter().any(|one| one == word));
        let names_thing = self.question.subjects.iter().any(|subject| subject.category.is_some());
        Some(match () {
            () if words.is_empty() => return None,
            () if !names_thing => Obstacle::Thing,
            () if uses(HEIGHT) => Obstacle::Height,
            () if uses(LAW) => Obstacle::Law,
            () if uses(FACTS) => Obstacle::Facts,
            () if uses(TIME) => Obstacle::Time,
            () if self.names_place => Obstacle::Place,
            () if words.iter().all(|word| categories::broader_than(word).is_some()) => {
                Obstacle::Kind
            }
            () => Obstacle::Words,
        })
    }
}

impl Obstacle {
    /// Why no net on this machine can apply such words, and what to do. None if one may.
    pub fn reason(self) -> Option<&'static str> {
        Some(match self {
            Self::Thing | Self::Kind | Self::Words => return None,
            Self::Height => {
                "an image from above shows no heights, and lengths are not measured. \
                Areas are, as in “larger than 50 m²”"
            }
            Self::Law => {
                "an image does not show what is permitted. Compare the finds with your \
                register of the declared ones, and those that it lacks are marked"
            }
            Self::Time => {
                "one image does not show what has changed. Give the earlier imagery with --before"
            }
            Self::Facts => "an image from above does not show that",
            Self::Place => {
                "it knows no places. Draw the area on the map, or export it from \
                OpenStreetMap, and search there"
            }
        })
    }

    /// Why these words cannot be used, and what to do. `findable` lists the things that can be found.
    pub fn explanation(self, words: &str, findable: &str) -> String {
        let reason = match self {
            Self::Thing => {
                return format!(
                    "the built-in detector does not know “{words}”. It finds {findable}, and reads their names only in {}",
                    *LANGUAGES
                );
            }
            Self::Kind => "it does not tell such kinds apart".to_owned(),
            _ if let Some(reason) = self.reason() => reason.to_owned(),
            _ => format!(
                "it only finds {findable}. It can limit them by size or colour, rank them, and relate \
                them, as in “houses with pools”. Without a model it reads only {}, and conditions \
                other than “with” and “without” only in English",
                *LANGUAGES
            ),
        };
        format!("the built-in detector cannot apply “{words}”: {reason}")
    }
}
