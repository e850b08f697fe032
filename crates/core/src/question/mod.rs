//! What a query asks: the things to find, the conditions on them, and the sums to work out.

mod change_words;
mod follow_up;
mod obstacle;
mod open;
mod reader;
mod tokens;
mod wording;

pub use change_words::ChangeWords;
pub use obstacle::Obstacle;
pub use open::OpenReading;
use serde::{Deserialize, Serialize};
pub use wording::Chip;

use crate::{Change, Colour, query::Limit};

/// How far "near" reaches, in metres.
pub const NEAR_M: f64 = 10.0;

/// A query, understood.
///
/// ```
/// use geoloupe_core::{query::Vocabulary, question::Reading};
///
/// let vocabulary = Vocabulary::of_those(|_| true);
/// let reading = Reading::of("How many houses have PV?", None, &vocabulary);
/// assert_eq!(reading.question.to_string(), "Find buildings with solar panels.");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Question {
    /// What belongs in the result.
    pub subjects: Vec<Subject>,
    /// What the answer is to state, besides the count.
    pub sums: Vec<Sum>,
    /// The words that a model or some examples stand for, where they alone decide what is found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
}

/// One kind of thing, and what must hold of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    /// None stands for whatever is found.
    pub category: Option<String>,
    /// All must hold. They are in the order in which they are applied.
    pub conditions: Vec<Condition>,
}

/// Something that must hold of a find.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Condition {
    /// One of these became of it between two dates.
    Change(Vec<Change>),
    /// It has one of these colours, or none of them.
    Colour { any_of: Vec<Colour>, is_negated: bool },
    /// Its area, in square metres.
    Area(Limit),
    /// It is on this side of the median area of its category.
    Half(Extreme),
    /// The peak power of an array, or of all those on a building, in kilowatts.
    Power(Limit),
    /// It stands in a relation to one of these other things, or to none of them.
    Related { relation: Relation, any_of: Vec<Subject>, is_negated: bool },
    /// It is among the largest or smallest of those that meet the conditions before it.
    Rank { count: usize, extreme: Extreme },
}

/// An end of the range of sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Extreme {
    Largest,
    Smallest,
}

/// How a subject stands to another thing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// The other belongs to it, as a pool does to the nearest house.
    Has,
    /// Its point lies on the other.
    On,
    /// Their outlines are at most this many metres apart.
    Within(f64),
}

/// A figure that is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sum {
    /// Of the things that meet the conditions, or else of the ground that they cover.
    Share,
    /// The mean and the median area.
    Average,
    /// The total area.
    Area,
    /// The total peak power.
    Power,
    /// The count for each hectare that was searched.
    Density,
    /// A count for each of the user's zones.
    ByZone,
}

/// A question, and what could not be made of its query.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// As much as was understood.
    pub question: Question,
    /// The words that were not, as typed.
    pub unknown: Vec<String>,
    /// Each thing that is named, as its category and the words for it.
    pub named: Vec<(String, String)>,
    /// Whether it edits the earlier question, rather than naming things of its own.
    pub continues: bool,
    /// Whether it asks for a fresh look, as "look closer" does.
    pub looks_again: bool,
    /// Whether an unknown word stands where a place would: "near the station".
    names_place: bool,
    /// A rank that comes before everything else, and so holds for whatever the words describe.
    leading_rank: Option<Condition>,
}

impl Question {
    /// For all that the analyst finds for these words.
    pub fn of_words(words: &str) -> Self {
        let words = Some(words.to_owned()).filter(|words| !words.is_empty());
        Self { subjects: vec![Subject::default()], sums: Vec::new(), words }
    }

    /// The subjects, and then the things that they are related to.
    pub fn things(&self) -> impl Iterator<Item = &Subject> {
        let others = || self.subjects.iter().flat_map(Subject::others);
        self.subjects.iter().chain(others()).chain(others().flat_map(Subject::others))
    }

    /// Every category that must be found to answer it, once each.
    pub fn categories(&self) -> Vec<&str> {
        let named = self.things().filter_map(|thing| thing.category.as_deref());
        named.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// The conditions on its subjects.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.subjects.iter().flat_map(|subject| &subject.conditions)
    }

    /// Whether some of what is found may be no part of the result.
    pub fn has_conditions(&self) -> bool {
        self.conditions().next().is_some()
    }
}

impl Subject {
    /// Every thing of a category.
    pub fn of(category: &str) -> Self {
        Self { category: Some(category.to_owned()), conditions: Vec::new() }
    }

    /// Whether a find of this category is one of these things, before any condition.
    pub fn covers(&self, category: &str) -> bool {
        match &self.category {
            Some(wanted) => crate::categories::stands_for(category, wanted),
            None => !self.others().any(|other| other.covers(category)),
        }
    }

    /// Whether its finds' colours must be read from the imagery.
    pub fn needs_colour(&self) -> bool {
        self.conditions.iter().any(|condition| matches!(condition, Condition::Colour { .. }))
    }

    /// The kinds of change that it asks for, if it chooses among them.
    pub fn changes(&self) -> Option<&[Change]> {
        self.conditions.iter().find_map(|one| {
            if let Condition::Change(any_of) = one { Some(&any_of[..]) } else { None }
        })
    }

    /// The things that its conditions name.
    pub fn others(&self) -> impl Iterator<Item = &Self> {
        self.conditions.iter().flat_map(Condition::others)
    }

    /// Its conditions up to and with any rank, and those that are then asked of the ranked things.
    pub(crate) fn split_at_rank(&self) -> (&[Condition], &[Condition]) {
        let rank = self.conditions.iter().position(|one| matches!(one, Condition::Rank { .. }));
        self.conditions.split_at(rank.map_or(self.conditions.len(), |at| at + 1))
    }

    fn apply_first(&mut self, first: &[Condition]) {
        self.conditions.sort_by_key(|condition| !first.contains(condition));
    }

    fn is(&self, category: &str) -> bool {
        self.category.as_deref() == Some(category)
    }

    /// Two limits on one measure become one.
    fn add(&mut self, condition: Condition) {
        for earlier in &mut self.conditions {
            if let (Condition::Area(old), Condition::Area(new))
            | (Condition::Power(old), Condition::Power(new)) = (&mut *earlier, &condition)
            {
                return *old = overlap(old, new);
            }
            if *earlier == condition {
                return;
            }
        }
        self.conditions.push(condition);
        self.conditions.sort_by_key(Condition::order);
    }
}

impl Condition {
    /// Whether it is a colour or a size, which the thing has by itself.
    pub(crate) fn describes(&self) -> bool {
        matches!(self, Self::Colour { .. } | Self::Area(_) | Self::Half(_))
    }

    fn others(&self) -> &[Subject] {
        if let Self::Related { any_of, .. } = self { any_of } else { &[] }
    }

    fn order(&self) -> u8 {
        match self {
            Self::Change(_) | Self::Colour { .. } => 0,
            Self::Area(_) => 1,
            Self::Half(_) => 2,
            Self::Power(_) => 3,
            Self::Related { .. } => 4,
            Self::Rank { .. } => 5,
        }
    }
}

fn overlap(a: &Limit, b: &Limit) -> Limit {
    a.start().max(*b.start())..=a.end().min(*b.end())
}
