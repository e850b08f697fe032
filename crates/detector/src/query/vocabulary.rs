use std::collections::HashMap;

use geoloupe_core::{names, words};
use serde::Deserialize;

use crate::manifest::Head;

#[derive(Default, Deserialize)]
struct File {
    filler: String,
    relations: String,
    not_typos: String,
    usual: HashMap<String, Vec<String>>,
}

/// One way to name a category.
pub(super) struct Name {
    pub(super) category: String,
    pub(super) words: Vec<String>,
    /// Whether it names only some of the category, as "van" does.
    pub(super) is_narrower: bool,
}

/// The words for what a set of nets can find.
pub(crate) struct Vocabulary {
    pub(super) categories: Vec<String>,
    /// Longest first.
    names: Vec<Name>,
    filler: Vec<String>,
    relations: Vec<String>,
    not_typos: Vec<String>,
}

impl Vocabulary {
    pub(crate) fn of<'a>(heads: impl Iterator<Item = &'a Head>) -> Self {
        let file: File = toml::from_str(include_str!("vocabulary.toml")).unwrap_or_default();
        let (mut categories, mut names) = (Vec::new(), Vec::new());
        for Head { category, synonyms, .. } in heads {
            let from_manifest = synonyms.iter().chain([category]).cloned();
            let mut add = |phrase: &str, is_narrower| {
                names.push(Name { category: category.clone(), words: words(phrase), is_narrower });
            };
            for phrase in names::synonyms(category).map(str::to_owned).chain(from_manifest) {
                add(&phrase, false);
                for usual in file.usual.get(category).into_iter().flatten() {
                    add(
                        &if usual.starts_with("on ") {
                            format!("{phrase} {usual}")
                        } else {
                            format!("{usual} {phrase}")
                        },
                        false,
                    );
                }
            }
            for phrase in names::kinds(category) {
                add(phrase, true);
            }
            categories.push(category.clone());
        }
        names.retain(|name| !name.words.is_empty());
        names.sort_by_key(|name| std::cmp::Reverse(name.words.len()));
        let [filler, relations, not_typos] =
            [file.filler, file.relations, file.not_typos].map(|text| words(&text));
        Self { categories, names, filler, relations, not_typos }
    }

    /// The built-in category that `name` is another word for, as `car` is for `vehicle`.
    pub(super) fn usual_name(name: &str) -> Option<String> {
        let name = words(name);
        let is_called =
            |category: &&str| names::synonyms(category).any(|synonym| words(synonym) == name);
        names::BUILT_IN.into_iter().find(is_called).map(str::to_owned)
    }

    /// The longest name that the words start with.
    pub(super) fn name_at(&self, text: &[String]) -> Option<&Name> {
        let starts = |name: &&Name| {
            // Inside a phrase the other words vouch for a slip: "solar pannel", "swimming pol".
            let exact = name.words.iter().zip(text).filter(|(known, word)| known == word).count();
            name.words.len() <= text.len()
                && name
                    .words
                    .iter()
                    .zip(text)
                    .all(|(known, word)| self.is_slip(word, known, exact > 0))
        };
        let exact = self.names.iter().find(|name| text.starts_with(&name.words));
        let slipped = self.names.iter().find(starts);
        exact
            .filter(|exact| slipped.is_none_or(|slipped| slipped.words.len() <= exact.words.len()))
            .or(slipped)
    }

    pub(super) fn is_filler(&self, word: &str) -> bool {
        self.filler.iter().any(|known| known == word || (known.len() >= 4 && is_swap(word, known)))
    }

    pub(super) fn is_relation(&self, word: &str) -> bool {
        self.relations.iter().any(|known| known == word)
    }

    /// Whether `word` is `known`, or a likely mistyping of it.
    fn is_slip(&self, word: &str, known: &str, is_vouched_for: bool) -> bool {
        if word == known {
            return true;
        }
        if self.filler.iter().chain(&self.not_typos).chain(&self.relations).any(|real| real == word)
        {
            return false;
        }
        let undoubled = |text: &str| {
            let mut letters: Vec<_> = text.chars().collect();
            letters.dedup();
            letters
        };
        let distance = strsim::damerau_levenshtein(word, known);
        match known.len() {
            8.. => {
                distance <= 1 || (distance == 2 && word.chars().take(2).eq(known.chars().take(2)))
            }
            // Most changes to a short word give another real word.
            4.. if is_vouched_for || known.len() > 5 => distance <= 1,
            _ => is_swap(word, known) || undoubled(word) == undoubled(known),
        }
    }
}

/// Whether two neighbouring letters have changed places.
fn is_swap(word: &str, known: &str) -> bool {
    word.len() == known.len()
        && strsim::damerau_levenshtein(word, known) == 1
        && strsim::levenshtein(word, known) == 2
}
