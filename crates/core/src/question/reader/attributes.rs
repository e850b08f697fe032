//! Reading colours, sizes and ranks, and finding the thing that each belongs to.

use super::{Reader, USUAL_RANK};
use crate::{
    Colour,
    question::{
        Condition,
        tokens::{Meaning, Token, Word},
    },
    singular,
};

impl Reader<'_> {
    pub(super) fn take_colour(&mut self, first: Colour, text: &str) {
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
    pub(super) fn take_rank(&mut self, count: Option<usize>, word: Word, text: &str) {
        let extreme = word.extreme();
        if self.reading.named.is_empty() && self.reading.unknown.is_empty() {
            let is_plural = self.rest.iter().any(|token| singular(&token.text) != token.text);
            let count = count.unwrap_or(if is_plural { USUAL_RANK } else { 1 });
            self.reading.leading_rank = Some(Condition::Rank { count, extreme });
        }
        self.describe(Condition::Rank { count: count.unwrap_or(0), extreme }, text);
    }

    /// An adjective, which belongs to the thing after it, or else to those before.
    pub(super) fn describe(&mut self, condition: Condition, text: &str) {
        self.reading.unknown.extend(self.negation.take_if(|_| self.open.is_none()));
        if self.is_before_thing() || self.subjects().is_empty() {
            self.ahead.push((text.to_owned(), condition));
        } else {
            self.add_to_group(&condition);
        }
    }

    /// A limit belongs to the thing before it, except that power is summed over a building.
    pub(super) fn take_limit(&mut self, condition: Condition, text: &str) {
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
                for other in any_of {
                    other.add(condition.clone());
                }
            });
        } else {
            self.add_to_group(&condition);
        }
    }

    pub(super) fn is_before_thing(&self) -> bool {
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
}
