//! From a query's terms to the parts of a question. `phrases.toml` has the words for each.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::{Extreme, Sum};
use crate::{
    Colour,
    query::{Limit, Role, Term, Thing},
};

const NUMBERS: &str = "two three four five six seven eight nine ten eleven twelve";

/// What a phrase of `phrases.toml` does. That file says what each one is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Word {
    And,
    Or,
    Not,
    With,
    Have,
    Without,
    On,
    Under,
    Near,
    Around,
    Touching,
    AwayFrom,
    OnTheGround,
    Largest,
    Smallest,
    Top,
    Large,
    Small,
    AboveMedian,
    BelowMedian,
    Pronoun,
    Asking,
    Again,
    Article,
    Filler,
    Unread,
    Share,
    Average,
    Area,
    Power,
    Density,
    ByZone,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Meaning {
    Thing(Thing),
    Area(Limit),
    Power(Limit),
    Distance { metres: f64, is_beyond: bool },
    Colour(Colour),
    Number(usize),
    Word(Word),
    Unknown,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) text: String,
    pub(super) meaning: Meaning,
}

/// Longest first.
static PHRASES: LazyLock<Vec<(Vec<String>, Word)>> = LazyLock::new(|| {
    #[expect(clippy::expect_used, reason = "the file is embedded, and tests read it")]
    let lists: IndexMap<Word, String> =
        toml::from_str(include_str!("phrases.toml")).expect("phrases.toml is valid");
    let mut phrases = Vec::new();
    for (word, list) in lists {
        let split = |phrase: &str| phrase.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        phrases.extend(list.split(',').map(|phrase| (split(phrase), word)));
    }
    phrases.sort_by_key(|(words, _)| std::cmp::Reverse(words.len()));
    phrases
});

pub(super) fn tokens(mut terms: &[Term]) -> Vec<Token> {
    let mut tokens = Vec::new();
    while let Some(first) = terms.first() {
        let fits = |(words, _): &&(Vec<String>, Word)| {
            words.len() <= terms.len() && words.iter().zip(terms).all(|(a, b)| *a == b.text)
        };
        let (text, length, meaning) = match PHRASES.iter().find(fits) {
            Some((words, word)) if first.thing().is_none() || words.len() > 1 => {
                (words.join(" "), words.len(), Meaning::Word(*word))
            }
            _ => (first.text.clone(), 1, meaning_of(first)),
        };
        tokens.push(Token { text, meaning });
        terms = &terms[length..];
    }
    tokens
}

fn meaning_of(term: &Term) -> Meaning {
    let spelled = || NUMBERS.split(' ').position(|name| name == term.text).map(|index| index + 2);
    let number = || term.text.parse().ok().filter(|count| *count > 0).or_else(spelled);
    match term.role.clone() {
        Role::Thing(thing) => Meaning::Thing(thing),
        Role::SizeLimit(limit) => Meaning::Area(limit),
        Role::PowerLimit(limit) => Meaning::Power(limit),
        Role::Distance { metres, is_beyond } => Meaning::Distance { metres, is_beyond },
        Role::Grammar => Meaning::Word(Word::Filler),
        Role::Unknown => Colour::named(&term.text)
            .map(Meaning::Colour)
            .or_else(|| number().map(Meaning::Number))
            .unwrap_or(Meaning::Unknown),
    }
}

impl Word {
    pub(super) fn sum(self) -> Option<Sum> {
        match self {
            Self::Share => Some(Sum::Share),
            Self::Average => Some(Sum::Average),
            Self::Area => Some(Sum::Area),
            Self::Power => Some(Sum::Power),
            Self::Density => Some(Sum::Density),
            Self::ByZone => Some(Sum::ByZone),
            _ => None,
        }
    }

    /// The end of the range of sizes that a word of size points to.
    pub(super) fn extreme(self) -> Extreme {
        match self {
            Self::Smallest | Self::Small | Self::BelowMedian => Extreme::Smallest,
            _ => Extreme::Largest,
        }
    }
}
