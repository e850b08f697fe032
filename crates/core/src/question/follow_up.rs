//! How a follow-up edits the question before it.

use super::{Condition, Question, Relation, Subject, overlap};

impl Question {
    /// With the conditions and sums of a follow-up that names no subject.
    pub(super) fn edited_by(&self, follow_up: &Self) -> Self {
        let mut edited = self.clone();
        if !follow_up.sums.is_empty() {
            edited.sums.clone_from(&follow_up.sums);
        }
        for subject in &mut edited.subjects {
            let (ranked, asked) = subject.split_at_rank();
            let first = if asked.is_empty() { Vec::new() } else { ranked.to_vec() };
            for new in follow_up.conditions() {
                subject.conditions.retain(|old| !new.replaces(old));
            }
            follow_up.conditions().for_each(|new| subject.add(new.clone()));
            if first.last().is_some_and(|rank| subject.conditions.contains(rank)) {
                subject.apply_first(&first);
            }
        }
        edited
    }

    /// Affirms or negates its relations of one kind, and says whether it has any.
    pub(super) fn turn_relation(&mut self, turned: Relation, negate: bool) -> bool {
        let mut has_any = false;
        for condition in self.subjects.iter_mut().flat_map(|subject| &mut subject.conditions) {
            if let Condition::Related { relation, is_negated, .. } = condition
                && *relation == turned
            {
                (*is_negated, has_any) = (negate, true);
            }
        }
        has_any
    }
}

impl Condition {
    /// A new limit narrows an old one where both can hold. Otherwise the newer of a kind wins.
    fn replaces(&self, old: &Self) -> bool {
        let categories = |things: &[Subject]| -> Vec<_> {
            things.iter().map(|thing| thing.category.clone()).collect()
        };
        match (self, old) {
            (Self::Area(new), Self::Area(old)) | (Self::Power(new), Self::Power(old)) => {
                let is_same_side = (*new.start() > 0.0) == (*old.start() > 0.0)
                    || (*new.end() < f64::MAX) == (*old.end() < f64::MAX);
                let both = overlap(new, old);
                is_same_side || both.start() >= both.end()
            }
            (Self::Area(_), Self::Half(_)) | (Self::Half(_), Self::Area(_)) => true,
            _ => {
                self.order() == old.order() && categories(self.others()) == categories(old.others())
            }
        }
    }
}
