//! What a query asks of the detector. A word that the detector cannot apply is never dropped in silence.

use geoloupe_core::{
    api::Remedy,
    categories, category_name, listed, plural,
    query::{Limit, Query, Role, Term, Vocabulary},
    words,
};
use geoloupe_search::{Refusal, Turn};

use crate::{Conditions, manifest::Head};

const ANY_SIZE: Limit = 0.0..=f64::MAX;
/// Words by which a follow-up that names no thing takes over the last search's.
const BACK_REFERENCES: [&str; 11] =
    ["one", "ones", "them", "those", "these", "closer", "closely", "again", "zoom", "here", "more"];

/// The words for what these heads can find.
pub(crate) fn vocabulary_of<'a>(heads: impl Iterator<Item = &'a Head>) -> Vocabulary {
    Vocabulary::of(heads.map(|head| (head.category.as_str(), &head.synonyms[..])))
}

/// The categories and the sizes that the detector is to find.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Targets {
    /// Categories, and the areas in m² that count.
    wanted: Vec<(String, Limit)>,
    /// Whether it names nothing in particular.
    pub(crate) is_for_everything: bool,
    /// What the user should know of how it was read.
    pub(crate) notes: Vec<String>,
}

/// The words of a query, sorted by what they do.
#[derive(Default)]
struct SortedWords {
    wanted: Vec<(String, Limit)>,
    /// A size limit that came before any thing.
    loose_limit: Option<Limit>,
    /// The words that the detector cannot apply, as typed.
    unknown: Vec<String>,
    /// Whether a word such as "them" or "closer" points back to the last search.
    refers_back: bool,
}

impl Targets {
    pub(crate) fn read(
        text: &str,
        thread: &[Turn],
        vocabulary: &Vocabulary,
        conditions: Conditions,
    ) -> Result<Self, Refusal> {
        let mut reading = SortedWords::of(text, vocabulary);
        let mut notes = Vec::new();
        if let Some((last, before)) = thread.split_last() {
            notes.extend(reading.compare_with(last));
            if reading.wanted.is_empty() && (reading.refers_back || reading.loose_limit.is_some()) {
                reading.wanted = Self::read(&last.query, before, vocabulary, conditions)?.wanted;
            }
        }
        if !reading.unknown.is_empty()
            && (reading.wanted.is_empty() || conditions == Conditions::Refuse)
        {
            return Err(reading.refusal(vocabulary));
        }
        let is_for_everything = reading.wanted.is_empty();
        if is_for_everything {
            reading.wanted = vocabulary
                .categories()
                .iter()
                .map(|category| (category.clone(), ANY_SIZE))
                .collect();
        }
        for (_, limit) in &mut reading.wanted {
            narrow(limit, reading.loose_limit.as_ref().unwrap_or(&ANY_SIZE));
        }
        Ok(Self { wanted: reading.wanted, is_for_everything, notes })
    }

    pub(crate) fn wants(&self, category: &str) -> bool {
        self.wanted.iter().any(|(wanted, _)| wanted == category)
    }

    /// A model may have renamed the thing, so an unknown category meets any of the limits.
    pub(crate) fn allows(&self, category: &str, area_m2: f64) -> bool {
        let is_renamed = !self.wants(category);
        self.wanted
            .iter()
            .any(|(wanted, limit)| (is_renamed || wanted == category) && limit.contains(&area_m2))
    }
}

/// The category that a query's words name: `storage_tank` for "find all storage tanks".
pub fn subject_of(text: &str) -> Option<String> {
    let query = Query::read(text, &Vocabulary::default());
    let nouns = query.terms.iter().filter(|term| term.role != Role::Grammar);
    let nouns = nouns.map(|term| term.text.as_str()).collect::<Vec<_>>().join(" ");
    let said = Some(words(&nouns)).filter(|said| !said.is_empty())?;
    let usual = categories::built_in()
        .find(|category| category.synonyms.iter().any(|synonym| words(synonym) == said));
    Some(usual.map_or_else(|| category_name(&nouns), |category| category.name.clone()))
}

fn narrow(limit: &mut Limit, by: &Limit) {
    *limit = limit.start().max(*by.start())..=limit.end().min(*by.end());
}

impl SortedWords {
    fn of(text: &str, vocabulary: &Vocabulary) -> Self {
        let mut reading = Self::default();
        // A limit belongs to the things named since the last one: "over 5 m² and under 9 m²".
        let mut limited = 0..0;
        for Term { text, role } in Query::read(text, vocabulary).terms {
            match role {
                Role::Thing(thing) => {
                    if thing.is_narrower || thing.is_condition {
                        reading.unknown.push(text);
                    }
                    if !thing.is_condition {
                        reading.wanted.push((thing.category, ANY_SIZE));
                    }
                }
                Role::SizeLimit(limit) if reading.wanted.is_empty() => {
                    narrow(reading.loose_limit.get_or_insert(ANY_SIZE), &limit);
                }
                Role::SizeLimit(limit) => {
                    if reading.wanted.len() > limited.end {
                        limited = limited.end..reading.wanted.len();
                    }
                    for (_, earlier) in &mut reading.wanted[limited.clone()] {
                        narrow(earlier, &limit);
                    }
                }
                Role::Grammar => reading.refers_back |= BACK_REFERENCES.contains(&text.as_str()),
                Role::Unknown => reading.unknown.push(text),
            }
        }
        reading
    }

    /// In a follow-up, "large" and "small" mean above and below the middle of the last result.
    fn compare_with(&mut self, last: &Turn) -> Option<String> {
        let (median, [word]) = (last.median_area_m2?, &self.unknown[..]) else { return None };
        let (limit, side) = match word.as_str() {
            "large" | "larger" | "big" | "bigger" if self.wanted.is_empty() => {
                (median..=f64::MAX, "above")
            }
            "small" | "smaller" | "little" if self.wanted.is_empty() => (0.0..=median, "below"),
            _ => return None,
        };
        let note =
            format!("“{word}” was taken as {side} {median:.0} m², the median of the last result.");
        self.loose_limit = Some(limit);
        self.unknown.clear();
        Some(note)
    }

    fn refusal(&self, vocabulary: &Vocabulary) -> Refusal {
        let words: String = self.unknown.join(" ").chars().take(80).collect();
        let mut things: Vec<_> = self.wanted.iter().map(|(category, _)| plural(category)).collect();
        things.dedup();
        let known: Vec<_> =
            vocabulary.categories().iter().map(|category| plural(category)).collect();
        let known = listed(&known, "and");
        if things.is_empty() {
            return Refusal {
                cause: format!("the built-in detector does not know “{words}”. It finds {known}"),
                suggestion: None,
                remedies: vec![Remedy::MarkExample, Remedy::ConnectModel],
            };
        }
        Refusal {
            cause: format!(
                "the built-in detector cannot apply “{words}”: it only finds {known}, with size limits such as “larger than 50 m²”"
            ),
            suggestion: Some(listed(&things, "and")),
            remedies: vec![Remedy::ConnectModel],
        }
    }
}

#[cfg(test)]
mod tests;
