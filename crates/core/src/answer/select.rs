//! Which finds meet a question's conditions.

use std::collections::{BTreeSet, HashMap};

use super::{
    Inquiry,
    ground::{Neighbours, Placed, placed},
};
use crate::{
    Change, Feature, Finder, Review, SetAside,
    categories::{self, BUILDING, SOLAR_PANEL},
    median,
    question::{Condition, Extreme, Relation, Subject},
    rounded,
};

/// How far off an outline a thing may lie and still be on it, since outlines are not exact.
const ON_WITHIN_M: f64 = 1.0;
/// How far a pool or a car may lie from the house that has it.
pub(super) const BELONGS_WITHIN_M: f64 = 20.0;
/// A smaller building is taken for a shed, and has a pool only if no house is near.
const SMALLEST_HOUSE_M2: f64 = 40.0;

/// What came of one subject. Its members are indices of features.
pub(super) struct Selection {
    /// Every find of its category.
    pub(super) all: Vec<usize>,
    /// How many of those have the colour and the size, whatever their relations.
    pub(super) described: usize,
    /// How many of those meet the conditions before any rank.
    pub(super) eligible: usize,
    /// Those in the result, in the order of any rank.
    pub(super) chosen: Vec<usize>,
    /// The other things that the chosen ones have.
    pub(super) held: BTreeSet<usize>,
    /// The area of each chosen one that has an outline or a box.
    pub(super) areas: Vec<f64>,
    /// The median area of all, if a condition uses it.
    pub(super) median_m2: Option<f64>,
}

struct Selector<'a> {
    features: &'a mut [Feature],
    ground: Vec<Placed>,
    /// The other things that stand in a relation to some subject.
    related: BTreeSet<usize>,
}

/// A person's point has no outline, and a rejected find keeps its place so that it can come back.
pub(super) fn select(inquiry: &Inquiry, features: &mut [Feature]) -> Vec<Selection> {
    for find in features.iter_mut().map(|feature| &mut feature.properties) {
        (find.kwp, find.rank) = (inquiry.power_of(find), None);
        find.related.clear();
    }
    let ground = placed(features, inquiry.metres_per_pixel);
    let mut selector = Selector { features, ground, related: BTreeSet::new() };
    let subjects = &inquiry.question.subjects;
    let selections: Vec<_> = subjects.iter().map(|subject| selector.select(subject)).collect();
    let chosen: BTreeSet<_> = selections.iter().flat_map(|one| &one.chosen).collect();
    for index in selector.standing(|_| true) {
        let find = &mut selector.features[index].properties;
        let was_sought = subjects.iter().any(|subject| subject.covers(&find.category))
            || inquiry.sought.iter().any(|name| categories::stands_for(&find.category, name));
        find.set_aside = match () {
            () if chosen.contains(&index) || !was_sought => None,
            // A person may be able to tell.
            () if find.change == Some(Change::Uncertain)
                && subjects
                    .iter()
                    .any(|one| one.changes().is_some() && one.covers(&find.category)) =>
            {
                Some(SetAside::Related)
            }
            () if selector.related.contains(&index) || find.source == Finder::User => {
                Some(SetAside::Related)
            }
            () => Some(SetAside::Excluded),
        };
    }
    selections
}

/// Whether the subject has such a thing only if that lies on it.
pub(super) fn must_lie_on(subject: &Subject, other: &Subject) -> bool {
    let other = other.category.as_deref().and_then(categories::named);
    subject.category.as_deref() == Some(BUILDING) && other.is_some_and(|other| other.is_on_roofs)
}

impl Selector<'_> {
    /// The finds that are not rejected, in the categories that `is_wanted` picks.
    fn standing(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<usize> {
        let stands = |index: &usize| {
            let find = &self.features[*index].properties;
            find.review != Review::Rejected
                && find.source != Finder::Osm
                && is_wanted(&find.category)
        };
        (0..self.features.len()).filter(stands).collect()
    }

    fn select(&mut self, subject: &Subject) -> Selection {
        let all = self.standing(|category| subject.covers(category));
        let median_m2 = median(all.iter().filter_map(|index| self.ground[*index].area_m2));
        let mut held: HashMap<usize, Vec<usize>> = HashMap::new();
        let (ranked, asked) = subject.split_at_rank();
        let mut chosen = self.meeting(subject, ranked, &all, median_m2, &mut held);
        let eligible = chosen.len();
        let is_described = |index: &&usize| {
            subject
                .conditions
                .iter()
                .filter(|one| one.describes())
                .all(|one| self.meets(**index, one, median_m2))
        };
        let described = all.iter().filter(is_described).count();
        if let Some(Condition::Rank { count, extreme }) = ranked.last() {
            let sign = if *extreme == Extreme::Largest { -1.0 } else { 1.0 };
            let key =
                |index: &usize| self.ground[*index].area_m2.map_or(f64::MAX, |area| area * sign);
            chosen.sort_by(|a, b| key(a).total_cmp(&key(b)));
            chosen.truncate(*count);
            for (index, rank) in chosen.iter().zip(1..) {
                self.features[*index].properties.rank = Some(rank);
            }
        }
        if !asked.is_empty() {
            let meeting =
                BTreeSet::from_iter(self.meeting(subject, asked, &all, median_m2, &mut held));
            chosen.retain(|index| meeting.contains(index));
        }
        let uses_median = subject.conditions.iter().any(|one| matches!(one, Condition::Half(_)));
        Selection {
            held: chosen.iter().filter_map(|index| held.remove(index)).flatten().collect(),
            areas: chosen.iter().filter_map(|index| self.ground[*index].area_m2).collect(),
            median_m2: median_m2.filter(|_| uses_median),
            all,
            described,
            eligible,
            chosen,
        }
    }

    /// Those of `all` that meet these conditions, ranks aside. `held` gains what each one has.
    fn meeting(
        &mut self,
        subject: &Subject,
        conditions: &[Condition],
        all: &[usize],
        median_m2: Option<f64>,
        held: &mut HashMap<usize, Vec<usize>>,
    ) -> Vec<usize> {
        let mut chosen = all.to_vec();
        for condition in conditions {
            let Condition::Related { relation, any_of, is_negated } = condition else { continue };
            let mut linked = BTreeSet::new();
            for other in any_of {
                for (index, others) in self.link(subject, all, *relation, other) {
                    linked.insert(index);
                    held.entry(index)
                        .or_default()
                        .extend(others.iter().filter(|_| *relation == Relation::Has));
                }
            }
            chosen.retain(|index| linked.contains(index) != *is_negated);
        }
        for condition in conditions {
            chosen.retain(|index| self.meets(*index, condition, median_m2));
        }
        chosen
    }

    /// What a person added passes wherever it lacks the measure.
    fn meets(&self, index: usize, condition: &Condition, median_m2: Option<f64>) -> bool {
        let find = &self.features[index].properties;
        let area = self.ground[index].area_m2;
        let verdict = match condition {
            Condition::Colour { any_of, is_negated } => {
                find.colour.map(|colour| any_of.contains(&colour) != *is_negated)
            }
            Condition::Change(any_of) => find.change.map(|change| any_of.contains(&change)),
            Condition::Area(limit) => area.map(|area| limit.contains(&area)),
            Condition::Half(extreme) => area.zip(median_m2).map(|(area, median)| match extreme {
                Extreme::Largest => area >= median,
                Extreme::Smallest => area <= median,
            }),
            Condition::Power(limit) => find.kwp.map(|kwp| limit.contains(&kwp)),
            Condition::Related { .. } | Condition::Rank { .. } => Some(true),
        };
        verdict.unwrap_or(find.source == Finder::User)
    }

    /// The other things of each subject that has any. It also writes their count and area on it.
    fn link(
        &mut self,
        subject: &Subject,
        subjects: &[usize],
        relation: Relation,
        other: &Subject,
    ) -> HashMap<usize, Vec<usize>> {
        let mut others = self.select(other).chosen;
        // A house does not have the panels that have been taken off it.
        if other.changes().is_none()
            && !subject.changes().is_some_and(|kinds| kinds.contains(&Change::Gone))
        {
            others.retain(|index| self.features[*index].properties.change != Some(Change::Gone));
        }
        let mut links: HashMap<usize, Vec<usize>> = HashMap::new();
        if relation == Relation::Has {
            let owners = Neighbours::among(&self.ground, subjects);
            for index in others {
                if let Some(owner) = self.owner(&owners, index, must_lie_on(subject, other)) {
                    links.entry(owner).or_default().push(index);
                }
            }
        } else {
            let others = Neighbours::among(&self.ground, &others);
            for &index in subjects {
                let near = match relation {
                    Relation::Within(metres) => others.within(&self.ground[index].shape, metres),
                    _ => others.within(&self.ground[index].point, ON_WITHIN_M),
                };
                for (other, _) in near.into_iter().filter(|(other, _)| *other != index) {
                    links.entry(index).or_default().push(other);
                }
            }
        }
        self.related.extend(links.values().flatten());
        let category = other.category.as_deref().unwrap_or_default();
        for index in subjects {
            let others = links.get(index).map_or(&[][..], Vec::as_slice);
            self.note(*index, category, others, relation == Relation::Has);
        }
        links
    }

    /// Each thing belongs to one subject at most, so that nothing is counted twice.
    fn owner(&self, owners: &Neighbours, index: usize, must_lie_on: bool) -> Option<usize> {
        let thing = &self.ground[index];
        let near = if must_lie_on {
            owners.within(&thing.point, ON_WITHIN_M)
        } else {
            owners.within(&thing.shape, BELONGS_WITHIN_M)
        };
        let remoteness = |(owner, distance): &(usize, f64)| {
            let is_small = self.ground[*owner].area_m2.is_some_and(|area| area < SMALLEST_HOUSE_M2);
            (is_small && !must_lie_on, distance.to_bits(), *owner)
        };
        near.into_iter()
            .filter(|(owner, _)| *owner != index)
            .min_by_key(remoteness)
            .map(|near| near.0)
    }

    fn note(&mut self, index: usize, category: &str, others: &[usize], are_held: bool) {
        let finds = || others.iter().map(|other| &self.features[*other].properties);
        let area = finds().filter_map(|find| find.area_m2).reduce(|a, b| a + b);
        let kwp = finds().filter_map(|find| find.kwp).reduce(|a, b| a + b);
        let find = &mut self.features[index].properties;
        find.related.insert(format!("{category}_count"), others.len().into());
        if let Some(area) = area.or(others.is_empty().then_some(0.0)) {
            find.related.insert(format!("{category}_area_m2"), rounded(area, 2).into());
        }
        if are_held && category == SOLAR_PANEL && find.kwp.is_none() {
            find.kwp = kwp.map(|kwp| rounded(kwp, 2));
        }
    }
}
