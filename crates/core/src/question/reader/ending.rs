//! What is settled once all the words are read: follow-ups, and what the words imply.

use super::{Reader, USUAL_RANK};
use crate::{
    categories::{BUILDING, SOLAR_PANEL},
    question::{Condition, Question, Reading, Relation, Subject, Sum},
};

impl Reader<'_> {
    pub(super) fn finish(mut self, earlier: Option<&Question>) -> Reading {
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
            if subject.category.is_none()
                && words.is_none()
                && (has_limit || sums.contains(&Sum::Power))
            {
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
        let unusable = others
            .flat_map(|other| &other.conditions)
            .filter(|one| matches!(one, Condition::Power(_) | Condition::Rank { .. }));
        let unusable: Vec<_> = unusable.map(ToString::to_string).collect();
        self.unknown.extend(unusable);
        self
    }
}
