//! Reading a query. Every word must be accounted for: none is dropped in silence.

mod size;
mod vocabulary;

use geoloupe_core::{api::Remedy, listed, plural, singular};
use geoloupe_search::{Refusal, Turn};
use size::Limit;
pub(crate) use vocabulary::Vocabulary;

use crate::Conditions;

const ANY_SIZE: Limit = 0.0..=f64::MAX;

/// What a query asks of the detector.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Query {
    /// Categories, and the areas in m² that count.
    wanted: Vec<(String, Limit)>,
    /// Whether it names nothing in particular.
    pub(crate) is_for_everything: bool,
    /// What the user should know of how it was read.
    pub(crate) notes: Vec<String>,
}

/// The words of a query, sorted by what they do.
#[derive(Default)]
struct Reading {
    wanted: Vec<(String, Limit)>,
    /// A size limit that came before any thing.
    loose_limit: Option<Limit>,
    /// The words that the detector cannot apply, as typed.
    unknown: Vec<String>,
    /// Whether a word such as "near" has come since the last thing.
    is_after_relation: bool,
    /// Whether a word such as "them" or "closer" points back to the last search.
    refers_back: bool,
}

impl Query {
    pub(crate) fn read(
        text: &str,
        thread: &[Turn],
        vocabulary: &Vocabulary,
        conditions: Conditions,
    ) -> Result<Self, Refusal> {
        let mut reading = Reading::of(text, vocabulary);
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
            reading.wanted =
                vocabulary.categories.iter().map(|category| (category.clone(), ANY_SIZE)).collect();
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
    let vocabulary = Vocabulary::of(std::iter::empty());
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let words: Vec<_> = words.filter(|word| !vocabulary.is_filler(&singular(word))).collect();
    let name = (!words.is_empty()).then(|| geoloupe_core::category_name(&words.join(" ")))?;
    Some(Vocabulary::usual_name(&name).unwrap_or(name))
}

fn narrow(limit: &mut Limit, by: &Limit) {
    *limit = limit.start().max(*by.start())..=limit.end().min(*by.end());
}

impl Reading {
    fn of(text: &str, vocabulary: &Vocabulary) -> Self {
        let mut reading = Self::default();
        let text = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let mut unlimited_from = 0;
        for (piece, limit) in size::split(&text) {
            let before = reading.wanted.len();
            reading.take_words(piece, vocabulary);
            // A limit belongs to the things named since the last one: "over 5 m² and under 9 m²".
            if reading.wanted.len() > before {
                unlimited_from = before;
            }
            match (limit, &mut reading.wanted[unlimited_from..]) {
                (None, _) => {}
                (Some(limit), []) => narrow(reading.loose_limit.get_or_insert(ANY_SIZE), &limit),
                (Some(limit), things) => {
                    for (_, earlier) in things {
                        narrow(earlier, &limit);
                    }
                }
            }
        }
        reading
    }

    fn take_words(&mut self, text: &str, vocabulary: &Vocabulary) {
        // A comma or an ampersand joins things, as "and" does.
        let text = text.replace([',', '&', '+', '/', ';'], " and ");
        let typed: Vec<_> = text
            .split(|c: char| c.is_whitespace() || c.is_ascii_punctuation() || "’“”".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        let words: Vec<_> = typed.iter().map(|word| singular(word)).collect();
        let (mut at, mut last_thing_end) = (0, None);
        while let Some(word) = words.get(at) {
            if let Some(name) = vocabulary.name_at(&words[at..]) {
                let phrase = typed[at..at + name.words.len()].join(" ");
                // "Cars in pools" is a condition as much as "cars near pools" is.
                let between = last_thing_end.map_or(&[][..], |end| &words[end..at]);
                let is_placed = between.iter().any(|word| {
                    // "ha" is "has" made singular.
                    ["in", "at", "around", "over", "ha", "have", "having"].contains(&word.as_str())
                });
                let is_subject = self.wanted.is_empty() || !(self.is_after_relation || is_placed);
                if name.is_narrower || !is_subject {
                    self.unknown.push(phrase);
                }
                if is_subject {
                    self.wanted.push((name.category.clone(), ANY_SIZE));
                }
                at += name.words.len();
                last_thing_end = Some(at);
                continue;
            }
            self.is_after_relation |= vocabulary.is_relation(word) && !self.wanted.is_empty();
            self.refers_back |= [
                "one", "them", "those", "these", "closer", "closely", "again", "zoom", "here",
                "more",
            ]
            .contains(&word.as_str());
            if !vocabulary.is_filler(word) {
                self.unknown.push(typed[at].to_owned());
            }
            at += 1;
        }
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
        let known: Vec<_> = vocabulary.categories.iter().map(|category| plural(category)).collect();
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
