//! Puts a query's tokens together as a question. What finds no place in it is reported.

use super::{
    Condition, NEAR_M, Question, Reading, Relation, Subject, Sum,
    tokens::{Meaning, Token, Word, tokens},
};
use crate::{
    Colour,
    categories::{BUILDING, SOLAR_PANEL},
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
        let mut reader =
            Reader { rest: &tokens, has_earlier: earlier.is_some(), ..Reader::default() };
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

    fn relate(&mut self, open: &OpenRelation, other: Subject) {
        let is_negated = open.is_negated != self.negation.take().is_some();
        let extends_last = open.extends_last && is_negated == open.is_negated;
        // In "panels on houses with pools" it is the houses that have the pools.
        let follows_building = open.relation == Relation::Has
            && !self.is_joined
            && self.last.is_some_and(|(last, _)| last != Relation::Has)
            && self.reading.named.iter().rev().nth(1).is_some_and(|(name, _)| name == BUILDING)
            && !self.group().iter().any(|subject| subject.is(BUILDING));
        if follows_building {
            let has = Condition::Related { relation: Relation::Has, any_of: vec![other], is_negated };
            return self.change_last_relation(|any_of| any_of.iter_mut().for_each(|one| one.add(has.clone())));
        }
        self.last = Some((open.relation, is_negated));
        if self.subjects().is_empty() {
            self.subjects().push(Subject::default());
        }
        if extends_last {
            return self.change_last_relation(|any_of| any_of.push(other.clone()));
        }
        let any_of = vec![other];
        self.add_to_group(&Condition::Related { relation: open.relation, any_of, is_negated });
    }

    fn open(&mut self, relation: Relation, is_negated: bool, words: Option<&str>) {
        if let (Relation::Within(_), Some((Relation::Has, _)), false) = (relation, self.last, is_negated || self.is_before_thing())
            && words.is_some() && !self.is_joined && self.rest.iter().all(|token| token.meaning != Meaning::Unknown)
        {
            return self.set_distance(relation);
        }
        self.drop_open();
        let follows_up = self.has_earlier
            && (self.may_continue || words.is_some() || !self.reading.question.sums.is_empty());
        if self.subjects().is_empty() && !follows_up {
            return self.reading.unknown.extend(words.map(str::to_owned));
        }
        let words = words.map(str::to_owned);
        self.open = Some(OpenRelation { relation, is_negated, words, extends_last: false });
    }

    /// "With no trees nearby" is about distance, and not about having.
    fn set_distance(&mut self, within: Relation) {
        self.last = None;
        for subject in self.group() {
            let mut conditions = subject.conditions.iter_mut().rev();
            if let Some(Condition::Related { relation, .. }) = conditions.find(|one| !one.others().is_empty()) {
                *relation = within;
            }
        }
    }

    /// The open relation, unless it may have been mere grammar.
    fn close_weak(&mut self) -> Option<OpenRelation> {
        self.open.take().filter(|open| open.words.is_some())
    }

    fn drop_open(&mut self) {
        self.reading.unknown.extend(self.open.take().and_then(|open| open.words));
    }

    fn report(&mut self, text: &str) {
        let open = self.open.take();
        let is_placing = |open: &OpenRelation| open.relation != Relation::Has;
        self.reading.names_place |= open.as_ref().is_some_and(is_placing);
        self.reading.unknown.extend(open.filter(is_placing).and_then(|open| open.words));
        self.reading.unknown.push(text.to_owned());
        self.is_joined = true;
    }

    fn take_colour(&mut self, first: Colour, text: &str) {
        let mut any_of = vec![first];
        while let [conjunction, Token { meaning: Meaning::Colour(next), .. }, rest @ ..] = self.rest
            && matches!(conjunction.meaning, Meaning::Word(Word::And | Word::Or))
        {
            any_of.push(*next);
            self.rest = rest;
        }
        let is_negated = self.open.is_none() && self.negation.take().is_some();
        self.describe(Condition::Colour { any_of, is_negated }, text);
    }

    /// A count of 0 stands for none, until it is known whether the thing is singular.
    fn take_rank(&mut self, count: Option<usize>, word: Word, text: &str) {
        let extreme = word.extreme();
        if self.reading.named.is_empty() && self.reading.unknown.is_empty() {
            let is_plural = self.rest.iter().any(|token| singular(&token.text) != token.text);
            let count = count.unwrap_or(if is_plural { USUAL_RANK } else { 1 });
            self.reading.leading_rank = Some(Condition::Rank { count, extreme });
        }
        self.describe(Condition::Rank { count: count.unwrap_or(0), extreme }, text);
    }

    /// An adjective, which belongs to the thing after it, or else to those before.
    fn describe(&mut self, condition: Condition, text: &str) {
        self.reading.unknown.extend(self.negation.take_if(|_| self.open.is_none()));
        if self.is_before_thing() || self.subjects().is_empty() {
            self.ahead.push((text.to_owned(), condition));
        } else {
            self.add_to_group(&condition);
        }
    }

    /// A limit belongs to the thing before it, except that power is summed over a building.
    fn take_limit(&mut self, condition: Condition, text: &str) {
        self.reading.unknown.extend(self.negation.take());
        let is_area = !matches!(condition, Condition::Power(_));
        let is_amount = self.open.is_some() && self.is_before_thing();
        if !is_amount {
            self.open = None;
        }
        if self.subjects().is_empty() || (is_amount && is_area) {
            self.ahead.push((text.to_owned(), condition));
        } else if is_area && self.last.is_some() {
            self.change_last_relation(|any_of| {
                any_of.iter_mut().for_each(|other| other.add(condition.clone()));
            });
        } else {
            self.add_to_group(&condition);
        }
    }

    fn is_before_thing(&self) -> bool {
        let is_between = |token: &&Token| {
            matches!(
                token.meaning,
                Meaning::Colour(_)
                    | Meaning::Word(Word::Article | Word::Large | Word::Small | Word::OnTheGround)
            )
        };
        let next = self.rest.iter().find(|token| !is_between(token));
        next.is_some_and(|token| matches!(token.meaning, Meaning::Thing(_)))
    }

    fn group(&mut self) -> &mut [Subject] {
        &mut self.reading.question.subjects[self.group_start..]
    }

    fn add_to_group(&mut self, condition: &Condition) {
        self.is_group_closed = true;
        self.group().iter_mut().for_each(|subject| subject.add(condition.clone()));
    }

    fn change_last_relation(&mut self, change: impl Fn(&mut Vec<Subject>)) {
        for subject in self.group() {
            let last = subject.conditions.iter_mut().rev().find_map(|condition| match condition {
                Condition::Related { any_of, .. } => Some(any_of),
                _ => None,
            });
            last.map(&change);
        }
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

    fn finish(mut self, earlier: Option<&Question>) -> Reading {
        if self.subjects().is_empty() {
            self.subjects().push(Subject::default());
        }
        let is_unnamed = self.subjects()[0].category.is_none();
        for (text, condition) in std::mem::take(&mut self.ahead) {
            // Sizes suit any thing, but "the largest" and "red" need one.
            let is_measure = matches!(condition, Condition::Area(_) | Condition::Power(_));
            if is_unnamed && earlier.is_none() && !is_measure {
                self.reading.unknown.push(text);
            }
            self.add_to_group(&condition);
        }
        let count = if self.is_singular { 1 } else { USUAL_RANK };
        for condition in self.subjects().iter_mut().flat_map(|subject| &mut subject.conditions) {
            if let Condition::Rank { count: unstated @ 0, .. } = condition {
                *unstated = count;
            }
        }
        let question = &self.reading.question;
        let refers_back = self.may_continue
            || self.reading.looks_again
            || self.open.is_some()
            || question.has_conditions()
            || !question.sums.is_empty();
        if let Some(earlier) = earlier.filter(|_| is_unnamed && refers_back) {
            self.reading.question = earlier.edited_by(question);
            self.reading.continues = true;
            // "And without?"
            let question = &mut self.reading.question;
            self.open.take_if(|open| question.turn_relation(open.relation, open.is_negated));
        }
        self.drop_open();
        self.reading.unknown.extend(self.negation);
        self.reading.tidied()
    }
}

impl Reading {
    /// The question where a model reads these words. It cannot compare the sizes across its crops.
    pub fn left_to_model(&self, words: &str) -> Question {
        let mut question = Question::of_words(words);
        question.subjects[0].conditions.extend(self.leading_rank.clone());
        question
    }

    /// Completes what is implied, and reports what cannot be worked out.
    fn tidied(mut self) -> Self {
        let Question { subjects, sums, words } = &mut self.question;
        sums.sort();
        sums.dedup();
        subjects.dedup();
        for subject in subjects {
            let has_limit = subject.conditions.iter().any(|one| matches!(one, Condition::Power(_)));
            if subject.category.is_none() && words.is_none() && (has_limit || sums.contains(&Sum::Power)) {
                subject.category = Some(SOLAR_PANEL.to_owned());
            }
            let has_panels = subject.category.is_none()
                || subject.is(SOLAR_PANEL)
                || subject.others().any(|other| other.is(SOLAR_PANEL));
            if has_panels || !(has_limit || sums.contains(&Sum::Power)) {
                continue;
            }
            if subject.is(BUILDING) {
                let any_of = vec![Subject::of(SOLAR_PANEL)];
                subject.add(Condition::Related {
                    relation: Relation::Has,
                    any_of,
                    is_negated: false,
                });
            } else if has_limit || !self.named.iter().any(|(name, _)| name == SOLAR_PANEL) {
                self.unknown.push("kilowatts".to_owned());
            }
        }
        // The other thing of a relation takes no rank and no power.
        let others = self.question.subjects.iter().flat_map(Subject::others);
        let unusable = others.flat_map(|other| &other.conditions).filter(|one| matches!(one, Condition::Power(_) | Condition::Rank { .. }));
        let unusable: Vec<_> = unusable.map(ToString::to_string).collect();
        self.unknown.extend(unusable);
        self
    }
}
