//! Reading a query. Every word gets a role, so that none can be dropped in silence.

mod languages;
mod measures;
mod vocabulary;

pub use languages::LANGUAGES;
pub use measures::Limit;
pub use vocabulary::Vocabulary;
use vocabulary::WORDS;

use crate::singular;

/// Between two things, these make the second a condition as much as "near" does.
const PLACING_WORDS: [&str; 7] = ["in", "at", "around", "over", "has", "have", "having"];

/// Whether a word places one thing by another, as "behind" does.
pub(crate) fn is_relation(word: &str) -> bool {
    WORDS.is_relation(word)
}

/// A query's words, in order, each with what it does.
///
/// ```
/// use geoloupe_core::query::{Query, Vocabulary};
///
/// let query = Query::read("Find the cars near pools", &Vocabulary::of_those(|_| true));
/// let subjects = query.things().filter(|thing| !thing.is_condition);
/// assert_eq!(subjects.map(|thing| &thing.category).collect::<Vec<_>>(), ["vehicle"]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// Together they hold every word of the text.
    pub terms: Vec<Term>,
}

/// One word of a query, or several that belong together.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// As it was typed, in lower case. A comma or an ampersand becomes "and".
    pub text: String,
    /// What it does in the query.
    pub role: Role,
}

/// What a term does in a query.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// It names a thing of the vocabulary.
    Thing(Thing),
    /// It limits the area of the things before it.
    SizeLimit(Limit),
    /// It limits their peak power.
    PowerLimit(Limit),
    /// It says how far they are from the thing after it.
    Distance {
        /// The distance.
        metres: f64,
        /// Whether they are farther than that, rather than nearer.
        is_beyond: bool,
    },
    /// It asks for nothing, as "find", "the" and "please" do.
    Grammar,
    /// It is not understood. Whoever cannot leave it to a model must refuse the query.
    Unknown,
}

/// A thing that a query names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Thing {
    /// Its category.
    pub category: String,
    /// Whether the words name only some of the category, as "vans" does of `vehicle`.
    pub is_narrower: bool,
    /// Whether it only qualifies an earlier thing, as the trees do in "cars near trees".
    pub is_condition: bool,
}

impl Query {
    /// Reads a text. Things outside the vocabulary are unknown words.
    ///
    /// A text in one of the other [`LANGUAGES`] is put into English first.
    pub fn read(text: &str, vocabulary: &Vocabulary) -> Self {
        let text = text.to_lowercase();
        let english = Self::read_english(&text, vocabulary);
        if english.unknown_letters() == 0 {
            return english;
        }
        // Short words alone prove nothing: "a", "die" and "met" are English too.
        let names_more = |query: &Self| {
            query.things().count() > english.things().count()
                || (query.things().next().is_some() && query.unknown_letters() == 0)
        };
        let others =
            languages::translations(&text).map(|text| Self::read_english(&text, vocabulary));
        others.filter(names_more).min_by_key(Self::unknown_letters).unwrap_or(english)
    }

    fn read_english(text: &str, vocabulary: &Vocabulary) -> Self {
        let mut query = Self::default();
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        for (piece, measure) in measures::split(&text) {
            query.take_words(piece, vocabulary);
            query.terms.extend(measure.map(|(text, role)| Term { text: text.to_owned(), role }));
        }
        query
    }

    fn unknown_letters(&self) -> usize {
        let unknown =
            self.terms.iter().filter(|term| term.role == Role::Unknown && !term.is_relation());
        unknown.map(|term| term.text.chars().count()).sum()
    }

    /// The things that it names, in order.
    pub fn things(&self) -> impl Iterator<Item = &Thing> {
        self.terms.iter().filter_map(Term::thing)
    }

    /// The terms that say what to find, without those from a word such as "near" on, which say where.
    pub fn subject_terms(&self) -> &[Term] {
        let first = self.terms.iter().position(Term::is_content).unwrap_or(0);
        // "Rows of trees" asks for trees.
        let begins_place = |term: &Term| term.text != "of" && term.is_relation();
        let length = self.terms[first..].iter().position(begins_place);
        &self.terms[..length.map_or(self.terms.len(), |length| first + length)]
    }

    /// Whether it speaks of the last search's finds, as "only the large ones" and "count them" do.
    /// In "find cars and count them" the pronoun stands for the cars.
    pub fn refers_to_last_result(&self) -> bool {
        let is_pronoun =
            |term: &Term| ["one", "ones", "those", "them"].contains(&term.text.as_str());
        let Some(at) = self.terms.iter().position(is_pronoun) else { return false };
        let pronoun = self.terms[at].text.as_str();
        let describes_pronoun =
            |term: &&Term| pronoun.starts_with("one") && term.role == Role::Unknown;
        let follows_noun =
            self.terms[..at].iter().rev().skip_while(describes_pronoun).any(Term::is_content);
        let is_number = pronoun == "one" && self.terms.get(at + 1).is_some_and(Term::is_content);
        !follows_noun && !is_number && self.terms.iter().all(|term| term.text != "here")
    }

    fn take_words(&mut self, text: &str, vocabulary: &Vocabulary) {
        let text = text.replace([',', '&', '+', '/', ';'], " and ");
        let is_separator = |letter: char| {
            letter.is_whitespace() || letter.is_ascii_punctuation() || "’“”".contains(letter)
        };
        let typed: Vec<_> = text.split(is_separator).filter(|word| !word.is_empty()).collect();
        let words: Vec<_> = typed.iter().map(|word| singular(word)).collect();
        let mut at = 0;
        while at < typed.len() {
            let (length, role) = if let Some(name) = vocabulary.name_at(&words[at..]) {
                let thing = Thing {
                    category: name.category.clone(),
                    is_narrower: name.is_narrower,
                    is_condition: self.awaits_condition(),
                };
                (name.words.len(), Role::Thing(thing))
            } else {
                let is_before_things = !self.terms.iter().any(Term::is_content);
                WORDS
                    .grammar_at(&typed[at..], is_before_things)
                    .map_or((1, Role::Unknown), |length| (length, Role::Grammar))
            };
            self.terms.push(Term { text: typed[at..at + length].join(" "), role });
            at += length;
        }
    }

    /// Whether a thing that is named next would only qualify an earlier one.
    fn awaits_condition(&self) -> bool {
        let Some(first) = self.terms.iter().position(|term| term.thing().is_some()) else {
            return false;
        };
        let mut since_last = self.terms.iter().rev().take_while(|term| term.thing().is_none());
        self.terms[first..].iter().any(Term::is_relation)
            || since_last.any(|term| PLACING_WORDS.contains(&term.text.as_str()))
    }
}

impl Term {
    /// The thing that it names, if it names one.
    pub fn thing(&self) -> Option<&Thing> {
        if let Role::Thing(thing) = &self.role { Some(thing) } else { None }
    }

    fn is_relation(&self) -> bool {
        WORDS.is_relation(&self.text) || matches!(self.role, Role::Distance { .. })
    }

    /// Whether it names or describes something.
    pub fn is_content(&self) -> bool {
        matches!(self.role, Role::Thing(_) | Role::Unknown)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rstest::rstest;

    use super::*;

    fn read(text: &str) -> Query {
        Query::read(text, &Vocabulary::of_those(|_| true))
    }

    #[rstest]
    #[case("wells", "wells")]
    #[case("pools and wells", "wells")]
    #[case("find a well", "well")]
    #[case("garden plot", "garden plot")]
    #[case("plots", "plots")]
    #[case("garbage", "garbage")]
    #[case("road markings", "markings")]
    #[case("bullrings", "bullrings")]
    #[case("three pools", "three")]
    #[case("plot the pools, and the cars as well", "")]
    #[case("what stands out?", "")]
    fn a_noun_is_never_taken_for_grammar_or_for_a_typo(#[case] text: &str, #[case] unknown: &str) {
        let terms = read(text).terms.into_iter().filter(|term| term.role == Role::Unknown);
        assert_eq!(terms.map(|term| term.text).collect::<Vec<_>>().join(" "), unknown);
    }

    #[rstest]
    #[case("only the large ones", true)]
    #[case("which of those are red?", true)]
    #[case("count them", true)]
    #[case("the biggest one", true)]
    #[case("find cars and count them", false)]
    #[case("find yurts and mark the big ones", false)]
    #[case("find one boat", false)]
    #[case("more of those here", false)]
    fn a_pronoun_may_stand_for_the_last_result(#[case] text: &str, #[case] refers: bool) {
        assert_eq!(read(text).refers_to_last_result(), refers);
    }

    proptest! {
        #[test]
        fn every_word_is_in_exactly_one_term(
            words in prop::collection::vec("solar|panels|pools|as|well|near|over|50|m2|and|[a-z]{1,9}", 0..12),
        ) {
            let terms = Query::read_english(&words.join(" "), &Vocabulary::of_those(|_| true)).terms;
            let letters: String = terms.iter().map(|term| term.text.replace(' ', "")).collect();
            prop_assert_eq!(letters, words.concat());
        }
    }
}
