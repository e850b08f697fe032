//! Reading a query whose things may be any noun phrases, as the `text` analyst takes them.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{
    Question, Reading, Sum,
    obstacle::cannot_be_seen,
    tokens::{Meaning, Token, Word, tokens},
};
use crate::{
    categories::{Form, form_of},
    category_name,
    query::{Query, Vocabulary, is_relation},
    singular,
};

/// A longer run of unknown words is a sentence, and no name.
const LONGEST_PHRASE: usize = 4;

/// A query in which each unknown noun phrase is taken as a category of its own.
///
/// ```
/// use geoloupe_core::{query::Vocabulary, question::OpenReading};
///
/// let vocabulary = Vocabulary::of_those(|_| true);
/// let open = OpenReading::of("the 3 largest slurry lagoons, about 30 m wide", None, &vocabulary);
/// assert_eq!(open.reading.question.categories(), ["slurry_lagoon"]);
/// assert_eq!(open.length_m, Some(30.0));
/// ```
#[derive(Clone, Debug)]
pub struct OpenReading {
    /// Its unknown words are those that name no thing.
    pub reading: Reading,
    /// How long the user says that the things are.
    pub length_m: Option<f64>,
}

impl OpenReading {
    /// `earlier` is the question that it follows up, if any.
    pub fn of(text: &str, earlier: Option<&Question>, vocabulary: &Vocabulary) -> Self {
        let (text, length_m) = without_length(text);
        let phrases = noun_phrases(&tokens(&Query::read(&text, vocabulary).terms));
        let named = phrases.iter().map(|phrase| (category_name(phrase), phrase.as_str()));
        let vocabulary = vocabulary.clone().with(named);
        let mut reading = Reading::of(&text, earlier, &vocabulary);
        let Question { subjects, sums, .. } = &mut reading.question;
        let mut things = subjects.iter().filter_map(|subject| subject.category.as_deref());
        if sums.is_empty() && things.any(|thing| form_of(thing) == Form::Region) {
            sums.push(Sum::Area);
        }
        Self { reading, length_m }
    }
}

/// Takes out "about 10 m" or "10 m wide".
fn without_length(text: &str) -> (String, Option<f64>) {
    #[expect(clippy::expect_used, reason = "the pattern is constant")]
    static LENGTH: LazyLock<Regex> = LazyLock::new(|| {
        let about = r"(?<about>\b(?:about|around|roughly|approximately|approx\.?|some) |~ ?)?";
        let amount = r"(?<value>\d+(?:\.\d+)?) ?(?<unit>m|met(?:er|re)s?|ft|feet|foot)\b";
        let way = r"(?<way> (?:wide|long|across|in (?:diameter|size|length|width)))?";
        let before = r"(?<before>\b(?:than|over|under|least|most|within|above|below|to) )?";
        let after = r"(?<after>²| (?:of|from|to|away|tall|high|deep)\b)?";
        Regex::new(&format!(r",? ?{before}{about}{amount}{way}{after}")).expect("a valid pattern")
    });
    let text = text.to_lowercase();
    let stated = LENGTH.captures_iter(&text).find_map(|found| {
        let has = |part| found.name(part).is_some();
        let factor = if found["unit"].starts_with('f') { 0.3048 } else { 1.0 };
        let metres = found["value"].parse::<f64>().ok()? * factor;
        let is_length = (has("about") || has("way")) && !has("before") && !has("after");
        (is_length && metres > 0.0).then_some((found.get(0)?.range(), metres))
    });
    match stated {
        Some((span, metres)) => {
            (format!("{} {}", &text[..span.start], &text[span.end..]), Some(metres))
        }
        None => (text, None),
    }
}

/// The runs of words that together name a thing which the vocabulary lacks.
fn noun_phrases(tokens: &[Token]) -> Vec<String> {
    let mut phrases = Vec::new();
    let mut rest = tokens;
    // After "near" or "in", an unknown name is that of a place.
    let mut is_place = false;
    let mut has_subject = false;
    while let Some(first) = rest.first() {
        let length = rest.iter().take_while(|token| is_naming(token)).count();
        let length = match &rest[length..] {
            [of, next, ..] if length > 0 && of.text == "of" && next.meaning == Meaning::Unknown => {
                length + 1 + usize::from(is_naming(next))
            }
            _ => length,
        };
        let (run, after) = rest.split_at(length.max(1));
        rest = after;
        if length == 0 {
            is_place = has_subject && (places(first) || (is_place && is_article(first)));
            continue;
        }
        // A plural ends a name, so what follows it stays unknown: "boats moored".
        let ends_name = |pair: &[Token]| is_plural(&pair[0]) && pair[1].text != "of";
        let name = &run[..run.windows(2).position(ends_name).map_or(length, |at| at + 1)];
        let is_known =
            matches!(name, [Token { meaning: Meaning::Thing(thing), .. }] if !thing.is_narrower);
        if !is_known && !is_place && name.len() <= LONGEST_PHRASE {
            let words: Vec<_> = name.iter().map(|token| token.text.as_str()).collect();
            phrases.push(words.join(" "));
        }
        has_subject = true;
    }
    phrases
}

/// Whether it can be part of a name. SigLIP reads only English, so other scripts cannot.
fn is_naming(Token { text, meaning }: &Token) -> bool {
    match meaning {
        Meaning::Thing(_) => true,
        Meaning::Unknown => {
            text.chars().all(|letter| letter.is_ascii_alphabetic())
                && !cannot_be_seen(text)
                && !is_relation(text)
        }
        _ => false,
    }
}

fn is_plural(token: &Token) -> bool {
    let last = token.text.rsplit(' ').next().unwrap_or_default();
    singular(last) != last && !["sports", "works", "arts"].contains(&last)
}

fn is_article(token: &Token) -> bool {
    token.meaning == Meaning::Word(Word::Article)
}

fn places(token: &Token) -> bool {
    use Word::{Around, AwayFrom, Near, On, Touching, Under};
    matches!(
        token.meaning,
        Meaning::Word(On | Under | Near | Around | Touching | AwayFrom) | Meaning::Distance { .. }
    )
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn read(text: &str) -> OpenReading {
        OpenReading::of(text, None, &Vocabulary::of_those(|_| true))
    }

    #[rstest]
    #[case("find slurry lagoons and tennis courts", "slurry lagoons and tennis courts", "")]
    #[case("how many boat ramps are there?", "boat ramps", "")]
    #[case("damaged buildings", "damaged buildings", "")]
    #[case("blue tarpaulins", "blue tarpaulins", "")]
    #[case("water", "areas of water, and give the total area", "")]
    #[case("pines", "pines", "")]
    #[case("houses with verandas", "buildings with verandas", "")]
    #[case("cars in car parks", "vehicles on car parks", "")]
    #[case("tanks within 20 m of buildings", "storage tanks within 20 m of buildings", "")]
    #[case("boats moored", "boats", "moored")]
    #[case("tall obelisks", "obelisks", "tall")]
    #[case("obelisks near the station", "obelisks", "near station")]
    #[case("boats over 10 m long", "boats", "10 m long")]
    fn a_noun_phrase_is_a_thing_and_the_rest_is_reported(
        #[case] text: &str,
        #[case] query: &str,
        #[case] unknown: &str,
    ) {
        let OpenReading { reading, length_m } = read(text);
        assert_eq!(reading.question.query(), query);
        assert_eq!(reading.unknown.join(" "), unknown);
        assert_eq!(length_m, None);
    }

    #[rstest]
    #[case("obelisks about 10 m", 10.0)]
    #[case("obelisks (about 10 m across)", 10.0)]
    #[case("2.5m wide obelisks", 2.5)]
    #[case("obelisks, roughly 100 ft long", 30.48)]
    fn a_stated_length_is_taken_out(#[case] text: &str, #[case] metres: f64) {
        let OpenReading { reading, length_m } = read(text);
        assert_eq!((reading.question.query().as_str(), length_m), ("obelisks", Some(metres)));
        assert_eq!(reading.unknown, [""; 0]);
    }
}
