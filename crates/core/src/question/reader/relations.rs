//! Reading how one thing stands to another: "with", "on", "near".

use super::{OpenRelation, Reader};
use crate::{
    categories::BUILDING,
    question::{Condition, Relation, Subject, tokens::Meaning},
};

impl Reader<'_> {
    pub(super) fn open(&mut self, relation: Relation, is_negated: bool, words: Option<&str>) {
        if let (Relation::Within(_), Some((Relation::Has, _)), false) =
            (relation, self.last, is_negated || self.is_before_thing())
            && words.is_some()
            && !self.is_joined
            && self.rest.iter().all(|token| token.meaning != Meaning::Unknown)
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

    pub(super) fn relate(&mut self, open: &OpenRelation, other: Subject) {
        let says_no = self.negation.take().is_some();
        let is_negated = open.is_negated || says_no;
        let extends_last = open.extends_last && !says_no;
        // In "panels on houses with pools" it is the houses that have the pools.
        let follows_building = open.relation == Relation::Has
            && !self.is_joined
            && self.last.is_some_and(|(last, _)| last != Relation::Has)
            && self.reading.named.iter().rev().nth(1).is_some_and(|(name, _)| name == BUILDING)
            && !self.group().iter().any(|subject| subject.is(BUILDING));
        if follows_building {
            let has =
                Condition::Related { relation: Relation::Has, any_of: vec![other], is_negated };
            return self.change_last_relation(|any_of| {
                for one in any_of {
                    one.add(has.clone());
                }
            });
        }
        // "Without" reaches past an "and", and "no" does not.
        self.last = Some((open.relation, open.is_negated));
        if self.subjects().is_empty() {
            self.subjects().push(Subject::default());
        }
        if extends_last {
            return self.change_last_relation(|any_of| any_of.push(other.clone()));
        }
        let any_of = vec![other];
        self.add_to_group(&Condition::Related { relation: open.relation, any_of, is_negated });
    }

    /// "With no trees nearby" is about distance, and not about having.
    fn set_distance(&mut self, within: Relation) {
        self.last = None;
        for subject in self.group() {
            let mut conditions = subject.conditions.iter_mut().rev();
            if let Some(Condition::Related { relation, .. }) =
                conditions.find(|one| !one.others().is_empty())
            {
                *relation = within;
            }
        }
    }

    /// The open relation, unless it may have been mere grammar.
    pub(super) fn close_weak(&mut self) -> Option<OpenRelation> {
        self.open.take().filter(|open| open.words.is_some())
    }

    pub(super) fn drop_open(&mut self) {
        self.reading.unknown.extend(self.open.take().and_then(|open| open.words));
    }

    pub(super) fn change_last_relation(&mut self, change: impl Fn(&mut Vec<Subject>)) {
        for subject in self.group() {
            let last = subject.conditions.iter_mut().rev().find_map(|condition| match condition {
                Condition::Related { any_of, .. } => Some(any_of),
                _ => None,
            });
            last.map(&change);
        }
    }
}
