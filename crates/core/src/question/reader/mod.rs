//! Puts a query's tokens together as a question. What finds no place in it is reported.

mod attributes;
mod ending;
mod ranked;
mod relations;

use super::{
    Condition, NEAR_M, Question, Reading, Relation, Subject,
    tokens::{Meaning, Token, Word, tokens},
};
use crate::{
    categories::BUILDING,
    query::{Query, Thing, Vocabulary},
    singular,
};

/// How many "the largest buildings" are.
const USUAL_RANK: usize = 10;

/// Outlines this many metres apart may well touch.
const TOUCHING_M: f64 = 1.0;

/// A relation that waits for its other thing.
struct OpenRelation {
    relation: Relation,
    is_negated: bool,
    /// Its words, if they mean nothing without that thing.
    words: Option<String>,
    /// Whether the thing is an alternative to the last one: "with pools or panels".
    extends_last: bool,
}

#[derive(Default)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "each is a fact of its own about the words so far"
)]
struct Reader<'a> {
    rest: &'a [Token],
    reading: Reading,
    has_earlier: bool,
    /// The first of the subjects that the next condition applies to: both of "pools and houses".
    group_start: usize,
    is_group_closed: bool,
    /// Conditions that came before their thing, with their words: "red", "the 5 largest".
    ahead: Vec<(String, Condition)>,
    open: Option<OpenRelation>,
    /// The relation whose other thing was named last.
    last: Option<(Relation, bool)>,
    /// The word that negates the next condition.
    negation: Option<String>,
    /// Whether words, but no "and", have come since the last thing.
    is_apart: bool,
    is_joined: bool,
    may_continue: bool,
    is_singular: bool,
}

impl Reading {
    /// Reads a query. `earlier` is the question that it follows up, if any.
    pub fn of(text: &str, earlier: Option<&Question>, vocabulary: &Vocabulary) -> Self {
        let query = Query::read(text, vocabulary);
        let tokens = tokens(&query.terms);
        let mut reading = Self::of_tokens(&tokens, earlier);
        if let Some(part) = ranked::ranked_part(&tokens) {
            let ranked = Self::of_tokens(part, earlier).question.subjects;
            for (subject, ranked) in reading.question.subjects.iter_mut().zip(ranked) {
                subject.apply_first(&ranked.conditions);
            }
        }
        reading
    }

    fn of_tokens(tokens: &[Token], earlier: Option<&Question>) -> Self {
        let mut reader =
            Reader { rest: tokens, has_earlier: earlier.is_some(), ..Reader::default() };
        while let Some((token, rest)) = reader.rest.split_first() {
            reader.rest = rest;
            reader.take(token);
        }
        reader.finish(earlier)
    }
}

impl Reader<'_> {
    fn subjects(&mut self) -> &mut Vec<Subject> {
        &mut self.reading.question.subjects
    }

    fn take(&mut self, Token { text, meaning }: &Token) {
        match meaning {
            Meaning::Thing(thing) => return self.take_thing(thing, text),
            Meaning::Word(word) => self.take_word(*word, text),
            Meaning::Colour(colour) => self.take_colour(*colour, text),
            Meaning::Area(limit) => self.take_limit(Condition::Area(limit.clone()), text),
            Meaning::Power(limit) => self.take_limit(Condition::Power(limit.clone()), text),
            Meaning::Distance { metres, is_beyond } => {
                self.open(Relation::Within(*metres), *is_beyond, Some(text));
            }
            Meaning::Number(count) => match self.take_next(&[Word::Largest, Word::Smallest]) {
                Some(word) => self.take_rank(Some(*count), word, text),
                None => self.report(text),
            },
            Meaning::Unknown => self.report(text),
        }
        self.is_apart = true;
    }

    fn take_word(&mut self, word: Word, text: &str) {
        match word {
            Word::And | Word::Or => self.take_conjunction(word),
            Word::Not => self.negation = Some(text.to_owned()),
            Word::With => self.open(Relation::Has, false, Some(text)),
            Word::Without => self.open(Relation::Has, true, Some(text)),
            Word::Under => self.open(Relation::On, false, Some(text)),
            Word::Near => self.open(Relation::Within(NEAR_M), false, Some(text)),
            Word::Touching => self.open(Relation::Within(TOUCHING_M), false, Some(text)),
            Word::AwayFrom => self.open(Relation::Within(NEAR_M), true, Some(text)),
            Word::Have => self.open(Relation::Has, false, None),
            Word::On => self.open(Relation::On, false, None),
            Word::Around => self.open(Relation::Within(NEAR_M), false, None),
            Word::OnTheGround => {
                let any_of = vec![Subject::of(BUILDING)];
                let is_negated = self.negation.take().is_none();
                self.describe(
                    Condition::Related { relation: Relation::On, any_of, is_negated },
                    text,
                );
            }
            Word::Largest | Word::Smallest | Word::Top => {
                let count = self.take_number();
                let word = self.take_next(&[Word::Largest, Word::Smallest]).unwrap_or(word);
                self.take_rank(count, word, text);
            }
            Word::Large | Word::Small => self.describe(Condition::Half(word.extreme()), text),
            Word::AboveMedian | Word::BelowMedian => {
                self.take_limit(Condition::Half(word.extreme()), text);
            }
            Word::Pronoun | Word::Asking => {
                self.may_continue = true;
                self.is_singular |= text == "one";
            }
            Word::Article => {}
            Word::Unread => self.report(text),
            Word::Again => (self.reading.looks_again, self.open) = (true, self.close_weak()),
            _ => {
                self.open = self.close_weak();
                self.reading.question.sums.extend(word.sum());
            }
        }
    }

    fn take_conjunction(&mut self, word: Word) {
        self.drop_open();
        self.is_joined = true;
        // A comma reads as "and", so this is ", and": what follows stands on its own.
        if self.take_next(&[Word::And]).is_some() {
            (self.last, self.is_group_closed) = (None, true);
        }
        let goes_on =
            |(relation, _): &(Relation, bool)| *relation != Relation::On || word == Word::Or;
        if let Some((relation, is_negated)) = self.last.filter(goes_on) {
            let extends_last = word == Word::Or || relation != Relation::Has;
            self.open = Some(OpenRelation { relation, is_negated, words: None, extends_last });
        }
    }

    fn take_thing(&mut self, thing: &Thing, text: &str) {
        self.reading.named.push((thing.category.clone(), text.to_owned()));
        if thing.is_narrower {
            self.reading.unknown.push(text.to_owned());
        }
        self.is_singular |= self.reading.named.len() == 1 && singular(text) == text;
        let mut named = Subject::of(&thing.category);
        if self.negation.is_some() && self.open.is_none() {
            self.open(Relation::Has, false, None);
        }
        for (_, condition) in std::mem::take(&mut self.ahead) {
            named.add(condition);
        }
        let is_repeated = !self.is_joined && self.group().iter().any(|one| one.is(&thing.category));
        match self.open.take() {
            // "Houses with red roofs" and "with panels on the roof" name the subject again.
            Some(OpenRelation {
                relation: Relation::Has | Relation::On,
                is_negated: false,
                ..
            })
            | None
                if is_repeated && self.negation.is_none() =>
            {
                named.conditions.into_iter().for_each(|condition| self.add_to_group(&condition));
            }
            Some(open) => self.relate(&open, named),
            // "Cars in front of houses" does not ask for houses.
            None if thing.is_condition && !self.reading.unknown.is_empty() => {}
            None => {
                if self.is_apart && !self.is_joined && !self.subjects().is_empty() {
                    self.reading.unknown.push(text.to_owned());
                }
                if self.is_group_closed {
                    self.group_start = self.subjects().len();
                }
                (self.last, self.is_group_closed) = (None, false);
                self.subjects().push(named);
            }
        }
        (self.is_apart, self.is_joined) = (false, false);
    }

    fn report(&mut self, text: &str) {
        let open = self.open.take();
        let is_placing = |open: &OpenRelation| open.relation != Relation::Has;
        self.reading.names_place |= open.as_ref().is_some_and(is_placing);
        self.reading.unknown.extend(open.filter(is_placing).and_then(|open| open.words));
        self.reading.unknown.push(text.to_owned());
        self.is_joined = true;
    }

    fn group(&mut self) -> &mut [Subject] {
        &mut self.reading.question.subjects[self.group_start..]
    }

    fn add_to_group(&mut self, condition: &Condition) {
        self.is_group_closed = true;
        self.group().iter_mut().for_each(|subject| subject.add(condition.clone()));
    }

    fn take_next(&mut self, words: &[Word]) -> Option<Word> {
        let (next, rest) = self.rest.split_first()?;
        let word = words.iter().find(|word| next.meaning == Meaning::Word(**word))?;
        self.rest = rest;
        Some(*word)
    }

    fn take_number(&mut self) -> Option<usize> {
        let [Token { meaning: Meaning::Number(count), .. }, rest @ ..] = self.rest else {
            return None;
        };
        self.rest = rest;
        Some(*count)
    }
}
