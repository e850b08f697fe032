use std::sync::LazyLock;

use serde::Deserialize;

use crate::{categories, singular, words};

/// The lists of `vocabulary.toml`. All but `phrases` are separated by white space.
#[derive(Deserialize)]
pub(super) struct WordLists {
    grammar: String,
    phrases: Vec<String>,
    commands: String,
    relations: String,
    not_typos: String,
}

#[expect(clippy::expect_used, reason = "the file is embedded, and tests read it")]
pub(super) static WORDS: LazyLock<WordLists> = LazyLock::new(|| {
    toml::from_str(include_str!("vocabulary.toml")).expect("vocabulary.toml is valid")
});

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

impl WordLists {
    /// How many of the first words ask for nothing together, if any do.
    pub(super) fn grammar_at(&self, typed: &[&str], is_before_things: bool) -> Option<usize> {
        let phrases = self.phrases.iter().map(|phrase| phrase.split(' ').collect::<Vec<_>>());
        let phrase = phrases.into_iter().find(|phrase| typed.starts_with(phrase));
        let word = typed.first()?;
        let is_command = is_before_things && typed.len() > 1 && has(&self.commands, word);
        let is_mistyped =
            |known: &str| known.len() >= 4 && is_swap(word, known) && !self.is_real(word);
        let is_meant = |known: &str| known == *word || is_mistyped(known);
        let is_grammar = is_command || self.grammar.split_whitespace().any(is_meant);
        phrase.map(|phrase| phrase.len()).or(is_grammar.then_some(1))
    }

    pub(super) fn is_relation(&self, word: &str) -> bool {
        has(&self.relations, word)
    }

    /// Whether a singular word is one in its own right, and so no slip of the keys.
    fn is_real(&self, word: &str) -> bool {
        let lists = [&self.grammar, &self.commands, &self.relations, &self.not_typos];
        lists.iter().flat_map(|list| list.split_whitespace()).any(|real| singular(real) == word)
    }
}

/// One way to name a category.
#[derive(Clone)]
pub(super) struct Name {
    pub(super) category: String,
    pub(super) words: Vec<String>,
    /// Whether it names only some of the category, as "van" does.
    pub(super) is_narrower: bool,
}

/// The things that a reader of queries can be asked for, with all of their names.
#[derive(Clone, Default)]
pub struct Vocabulary {
    categories: Vec<String>,
    /// Longest first.
    names: Vec<Name>,
}

impl Vocabulary {
    /// Of these categories, each with any synonyms beyond those in `categories.toml`.
    pub fn of<'a>(things: impl IntoIterator<Item = (&'a str, &'a [String])>) -> Self {
        let mut vocabulary = Self::default();
        for (category, synonyms) in things {
            vocabulary.add(category, synonyms);
        }
        vocabulary.sorted()
    }

    /// With more categories, each with the phrase that names it.
    pub(crate) fn with<'a>(mut self, things: impl Iterator<Item = (String, &'a str)>) -> Self {
        for (category, phrase) in things {
            self.add(&category, &[phrase.to_owned()]);
        }
        self.sorted()
    }

    fn sorted(mut self) -> Self {
        self.names.retain(|name| !name.words.is_empty());
        self.names.sort_by_key(|name| (std::cmp::Reverse(name.words.len()), name.is_narrower));
        self
    }

    /// Of those categories in `categories.toml` that `is_wanted` picks.
    pub fn of_those(is_wanted: impl Fn(&categories::Category) -> bool) -> Self {
        let wanted = categories::all().iter().filter(|category| is_wanted(category));
        Self::of(wanted.map(|category| (category.name.as_str(), &[][..])))
    }

    /// Its categories, in the order in which they were given.
    pub fn categories(&self) -> &[String] {
        &self.categories
    }

    fn add(&mut self, category: &str, synonyms: &[String]) {
        let mut add = |phrase: &str, is_narrower| {
            self.names.push(Name {
                category: category.to_owned(),
                words: words(phrase),
                is_narrower,
            });
        };
        let modifiers = categories::named(category).map_or(&[][..], |known| &known.modifiers);
        let given = synonyms.iter().map(String::as_str).chain([category]);
        for phrase in given.chain(categories::synonyms(category).collect::<Vec<_>>()) {
            add(phrase, false);
            for modifier in modifiers {
                add(&format!("{modifier} {phrase}"), false);
            }
        }
        categories::kinds(category).for_each(|kind| add(kind, true));
        self.categories.push(category.to_owned());
    }

    /// The longest name that these singular words start with.
    pub(super) fn name_at(&self, text: &[String]) -> Option<&Name> {
        let is_mistyped = |name: &&Name| {
            // Inside a phrase the other words vouch for a slip: "solar pannel", "swimming pol".
            let is_vouched_for = name.words.iter().zip(text).any(|(known, word)| known == word);
            let is_near = |(known, word): (&String, &String)| {
                known == word || is_slip(word, known, is_vouched_for)
            };
            !name.is_narrower
                && name.words.len() <= text.len()
                && name.words.iter().zip(text).all(is_near)
        };
        let exact = self.names.iter().find(|name| text.starts_with(&name.words));
        let mistyped = self.names.iter().find(is_mistyped);
        exact
            .filter(|exact| {
                mistyped.is_none_or(|mistyped| mistyped.words.len() <= exact.words.len())
            })
            .or(mistyped)
    }
}

/// Whether `word` is a likely mistyping of `known`.
///
/// Most changes to a short word, or to a first letter, give another real word: "garbage" is no
/// garage, and "marking" no parking. Those count only where the rest of a phrase vouches for them.
fn is_slip(word: &str, known: &str, is_vouched_for: bool) -> bool {
    let undoubled = |text: &str| {
        let mut letters: Vec<_> = text.chars().collect();
        letters.dedup();
        letters
    };
    let begins_alike = word.chars().next() == known.chars().next();
    let allowed_edits = match known.len() {
        10.. if begins_alike => 2,
        7.. if begins_alike => 1,
        4.. if is_vouched_for => 1,
        _ => 0,
    };
    let is_near = strsim::damerau_levenshtein(word, known) <= allowed_edits
        || is_swap(word, known)
        || undoubled(word) == undoubled(known);
    is_near && !WORDS.is_real(word)
}

/// Whether two neighbouring letters have changed places.
fn is_swap(word: &str, known: &str) -> bool {
    word.len() == known.len()
        && strsim::damerau_levenshtein(word, known) == 1
        && strsim::levenshtein(word, known) == 2
}
