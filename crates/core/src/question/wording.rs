//! A question in words. Read again, those words give the same question.

use std::fmt;

use super::{Condition, Extreme, Question, Relation, Subject, Sum};
use crate::{listed, plural, query::Limit, rounded};

/// One part of a reading, as the page shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chip {
    /// The part, in words.
    pub label: String,
    /// The query without it, if it can be left out.
    pub without: Option<String>,
}

impl Question {
    /// As a query: `buildings with solar panels, and give the percentage`.
    pub fn query(&self) -> String {
        let subjects: Vec<_> = self.subjects.iter().map(|one| one.phrase(self.unnamed())).collect();
        let subjects =
            if self.has_conditions() { subjects.join(", and ") } else { listed(&subjects, "and") };
        let sums: Vec<_> = self.sums.iter().map(|sum| format!("the {}", sum.noun())).collect();
        if sums.is_empty() {
            subjects
        } else {
            format!("{subjects}, and give {}", listed(&sums, "and"))
        }
    }

    /// Each subject, condition and sum.
    pub fn chips(&self) -> Vec<Chip> {
        let chip = |label: String, remove: &dyn Fn(&mut Self)| {
            let mut rest = self.clone();
            remove(&mut rest);
            let can_be_asked = self.words.is_none() && !rest.subjects.is_empty();
            Chip { label, without: can_be_asked.then(|| rest.query()) }
        };
        let mut chips = Vec::new();
        for (at, subject) in self.subjects.iter().enumerate() {
            let noun = subject.category.as_deref().map_or_else(|| self.unnamed(), plural);
            chips.push(chip(noun, &|rest| drop(rest.subjects.remove(at))));
            for (index, condition) in subject.conditions.iter().enumerate() {
                let remove = |rest: &mut Self| drop(rest.subjects[at].conditions.remove(index));
                chips.push(chip(condition.to_string(), &remove));
            }
        }
        for sum in &self.sums {
            chips.push(chip(sum.noun().to_owned(), &|rest| rest.sums.retain(|one| one != sum)));
        }
        chips
    }

    /// What a subject without a category is called.
    fn unnamed(&self) -> String {
        self.words.as_ref().map_or_else(|| "everything".to_owned(), |words| format!("“{words}”"))
    }
}

impl fmt::Display for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Find {}.", self.query())
    }
}

impl Subject {
    fn phrase(&self, unnamed: String) -> String {
        let is_one =
            self.conditions.iter().any(|one| matches!(one, Condition::Rank { count: 1, .. }));
        let noun =
            |category: &str| if is_one { category.replace('_', " ") } else { plural(category) };
        let mut parts = vec![self.category.as_deref().map_or(unnamed, noun)];
        let (ranked, asked) = self.split_at_rank();
        for condition in ranked {
            match condition {
                Condition::Colour { is_negated: true, .. } => {
                    parts.push(format!("that are {condition}"));
                }
                Condition::Rank { .. } if self.category.is_none() => {
                    parts.insert(0, format!("{condition} of"));
                }
                Condition::Change(_) | Condition::Colour { .. } | Condition::Rank { .. } => {
                    parts.insert(0, condition.to_string());
                }
                _ => parts.push(condition.to_string()),
            }
        }
        if !asked.is_empty() {
            let asked: Vec<_> = asked.iter().map(|one| one.predicate(is_one)).collect();
            parts.insert(0, if is_one { "whether" } else { "which of" }.to_owned());
            parts.push(asked.join(" and "));
        }
        parts.join(" ")
    }
}

impl Condition {
    /// `have solar panels`, `is larger than 50 m²`.
    pub(crate) fn predicate(&self, is_one: bool) -> String {
        let [have, are] = if is_one { ["has", "is"] } else { ["have", "are"] };
        let text = self.to_string();
        match text.split_once(' ') {
            Some(("with", others)) => format!("{have} {others}"),
            Some(("without", others)) => format!("{have} no {others}"),
            _ => format!("{are} {text}"),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.phrase("everything".to_owned()))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let not = |is_negated: &bool| if *is_negated { "not " } else { "" };
        formatter.write_str(&match self {
            Self::Colour { any_of, is_negated } => format!("{}{}", not(is_negated), either(any_of)),
            Self::Change(any_of) => {
                either(&any_of.iter().map(|change| change.adjective()).collect::<Vec<_>>())
            }
            Self::Area(limit) => range(limit, ["larger than", "smaller than"], "m²"),
            Self::Power(limit) => range(limit, ["over", "under"], "kWp"),
            Self::Half(Extreme::Largest) => "larger than the median".to_owned(),
            Self::Half(Extreme::Smallest) => "smaller than the median".to_owned(),
            Self::Related { relation, any_of, is_negated } => {
                let preposition = match relation {
                    Relation::Has if *is_negated => "without".to_owned(),
                    Relation::Has => "with".to_owned(),
                    Relation::On => format!("{}on", not(is_negated)),
                    Relation::Within(metres) => {
                        format!("{}within {} m of", not(is_negated), rounded(*metres, 2))
                    }
                };
                format!("{preposition} {}", either(any_of))
            }
            Self::Rank { count: 1, extreme } => format!("the {}", extreme.adjective()),
            Self::Rank { count, extreme } => format!("the {count} {}", extreme.adjective()),
        })
    }
}

impl Extreme {
    pub(crate) fn adjective(self) -> &'static str {
        match self {
            Self::Largest => "largest",
            Self::Smallest => "smallest",
        }
    }
}

impl Sum {
    fn noun(self) -> &'static str {
        match self {
            Self::Share => "percentage",
            Self::Average => "average size",
            Self::Area => "total area",
            Self::Power => "peak power",
            Self::Density => "number per hectare",
            Self::ByZone => "count by zone",
        }
    }
}

fn either(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ")
}

fn range(limit: &Limit, [above, below]: [&str; 2], unit: &str) -> String {
    let [least, most] = [limit.start(), limit.end()].map(|end| rounded(*end, 2));
    match (least > 0.0, *limit.end() < f64::MAX) {
        (true, true) => format!("between {least} and {most} {unit}"),
        (_, true) => format!("{below} {most} {unit}"),
        _ => format!("{above} {least} {unit}"),
    }
}
