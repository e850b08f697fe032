//! The answer in words.

use super::{
    Inquiry,
    select::{BELONGS_WITHIN_M, Selection, must_lie_on},
};
use crate::{
    ChangeCounts, Feature, Properties, Report, Status,
    categories::SOLAR_PANEL,
    listed, median, plural,
    question::{Condition, Relation, Subject, Sum},
};

/// A number for a sentence: `1,168`, or `3.4` where it is small.
pub fn grouped(value: f64) -> String {
    if value < 9.95 {
        return crate::rounded(value, 1).to_string();
    }
    let digits = format!("{value:.0}");
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A share from 0 to 1, for a sentence: `3.3%`.
pub fn percent(share: f64) -> String {
    format!("{}%", crate::rounded(share * 100.0, if share < 0.001 { 3 } else { 1 }))
}

/// None if the question asks for no more than a list of finds.
pub(super) fn answer(
    inquiry: &Inquiry,
    report: &Report,
    selections: &[Selection],
    features: &[Feature],
) -> Option<String> {
    let question = &inquiry.question;
    if !question.has_conditions() && question.sums.is_empty() && report.before.is_none() {
        return None;
    }
    let searched_m2 = inquiry.area_km2.map(|km2| km2 * 1e6 * report.coverage.share);
    let mut sentences = Vec::new();
    for (subject, selection) in question.subjects.iter().zip(selections) {
        let finds = |indices: &mut dyn Iterator<Item = &usize>| {
            indices.map(|index| &features[*index].properties).collect()
        };
        let part = Part {
            subject,
            selection,
            all: finds(&mut selection.all.iter()),
            chosen: finds(&mut selection.chosen.iter()),
            held: finds(&mut selection.held.iter()),
        };
        sentences.push(part.lead(&question.sums));
        if report.before.is_some() && !part.all.is_empty() {
            let counts = ChangeCounts::of(part.all.iter().copied());
            sentences
                .push(format!("Of all {} on either date: {counts}.", part.counted(part.all.len())));
        }
        sentences.extend(part.details());
        sentences.extend(question.sums.iter().filter_map(|sum| part.figure(*sum, searched_m2)));
    }
    if sentences.iter().any(|sentence| sentence.contains("kWp")) {
        sentences.push(format!("Power assumes {} kWp for each m² of panel.", inquiry.kwp_per_m2));
    }
    if report.status != Status::Complete {
        sentences.push("This holds only for the part that was searched.".to_owned());
    }
    Some(sentences.join(" "))
}

/// One subject, and its finds.
struct Part<'a> {
    subject: &'a Subject,
    selection: &'a Selection,
    all: Vec<&'a Properties>,
    chosen: Vec<&'a Properties>,
    held: Vec<&'a Properties>,
}

impl Part<'_> {
    /// `12 of 361 buildings (3.3%) have solar panels: 1,168 m², about 234 kWp.`
    fn lead(&self, sums: &[Sum]) -> String {
        let count = self.chosen.len();
        let (ranks, conditions): (Vec<_>, Vec<_>) =
            self.subject.conditions.iter().partition(|one| matches!(one, Condition::Rank { .. }));
        let is_measured = sums.contains(&Sum::Area)
            || sums.contains(&Sum::Average)
            || self.category() == SOLAR_PANEL;
        let measured = if self.held.is_empty() || sums.contains(&Sum::Area) {
            measures(&self.chosen).filter(|_| is_measured)
        } else {
            measures(&self.held)
        };
        let measured = measured.map(|text| format!(": {text}")).unwrap_or_default();
        if let Some(answer) = self.about_ranked(&measured) {
            return answer;
        }
        if let ([Condition::Rank { extreme, .. }], [first, rest @ ..]) =
            (&ranks[..], &self.selection.areas[..])
        {
            let among = self.those_that(self.selection.eligible, &conditions);
            let (extreme, size) = (extreme.adjective(), grouped(*first));
            return match rest.last() {
                None => format!("The {extreme} of {among} covers {size} m²."),
                Some(last) => format!(
                    "The {count} {extreme} of {among} cover from {size} to {} m² each, and {} m² in all.",
                    grouped(*last),
                    grouped(self.selection.areas.iter().sum())
                ),
            };
        }
        if let [change @ Condition::Change(_)] = conditions[..] {
            return format!(
                "Found {}{measured}.",
                self.counted(count).replacen(' ', &format!(" {change} "), 1)
            );
        }
        if conditions.is_empty() || self.all.is_empty() {
            return format!("Found {}{measured}.", self.counted(count));
        }
        // "Of the large roofs, so many have panels."
        let (whole, given, asked) = match conditions.iter().position(|one| !one.describes()) {
            Some(first @ 1..) if self.selection.described > 0 => {
                (self.selection.described, &conditions[..first], &conditions[first..])
            }
            _ => (self.all.len(), &[][..], &conditions[..]),
        };
        format!(
            "{} of {} ({}) {}{measured}.",
            grouped(count as f64),
            self.those_that(whole, given),
            percent(count as f64 / whole as f64),
            predicates(asked, count)
        )
    }

    /// `3 of the 10 largest of 361 buildings have solar panels.`, or a yes or a no about one.
    fn about_ranked(&self, measured: &str) -> Option<String> {
        let ([given @ .., Condition::Rank { count, extreme }], asked @ [_, ..]) =
            self.subject.split_at_rank()
        else {
            return None;
        };
        let among = self.those_that(self.selection.eligible, &Vec::from_iter(given));
        let asked = Vec::from_iter(asked);
        let extreme = extreme.adjective();
        let ranked = self.selection.eligible.min(*count);
        Some(match (ranked, self.chosen.len()) {
            (0, _) => {
                format!("None can be ranked, since there are {}.", among.trim_start_matches("the "))
            }
            (1, 0) => {
                format!("No, the {extreme} of {among} is not one that {}.", predicates(&asked, 1))
            }
            (1, _) => format!("Yes, the {extreme} of {among} {}{measured}.", predicates(&asked, 1)),
            (_, chosen) => format!(
                "{chosen} of the {ranked} {extreme} of {among} {}{measured}.",
                predicates(&asked, chosen)
            ),
        })
    }

    /// `the 80 buildings that are red`, or with no conditions `80 buildings`.
    fn those_that(&self, count: usize, conditions: &[&Condition]) -> String {
        if conditions.is_empty() {
            return self.counted(count);
        }
        format!("the {} that {}", self.counted(count), predicates(conditions, count))
    }

    /// How the conditions were applied, where a reader could not guess.
    fn details(&self) -> Vec<String> {
        let mut details = Vec::new();
        let arrays = self.held.iter().filter(|find| find.kwp.is_some()).count();
        if arrays > 0 {
            details.push(format!("The panels form {}.", crate::counted(arrays, "array")));
        }
        for condition in &self.subject.conditions {
            let Condition::Related { relation: Relation::Has, any_of, .. } = condition else {
                continue;
            };
            for other in any_of.iter().filter(|other| !must_lie_on(self.subject, other)) {
                details.push(format!(
                    "Each {} counts for the nearest {} within {BELONGS_WITHIN_M} m.",
                    other.category.as_deref().unwrap_or_default().replace('_', " "),
                    self.category().replace('_', " ")
                ));
            }
        }
        details.extend(
            self.selection.median_m2.map(|area| format!("The median is {} m².", grouped(area))),
        );
        let uses_size = self.subject.conditions.iter().any(|condition| {
            matches!(condition, Condition::Area(_) | Condition::Half(_) | Condition::Rank { .. })
        });
        if uses_size && self.all.iter().any(|find| find.area_m2.is_none()) {
            details.push("A find with no outline is sized by its box.".to_owned());
        }
        if self.subject.needs_colour() {
            details.push(
                "Colours are read from the pixels, so shade and glare can change them.".to_owned(),
            );
        }
        details
    }

    fn figure(&self, sum: Sum, searched_m2: Option<f64>) -> Option<String> {
        let areas: Vec<_> = self.chosen.iter().filter_map(|find| find.area_m2).collect();
        let total: f64 = areas.iter().sum();
        let needs_areas = matches!(sum, Sum::Area | Sum::Average | Sum::Power | Sum::Share);
        Some(match (sum, searched_m2.filter(|area| *area > 0.0)) {
            (Sum::Share, _) if !self.subject.conditions.is_empty() => return None,
            _ if self.chosen.is_empty() => return None,
            _ if needs_areas && areas.is_empty() => {
                "They have boxes rather than outlines, so their area is not known.".to_owned()
            }
            (Sum::Average, _) => format!(
                "Their mean area is {} m², and their median {} m².",
                grouped(total / areas.len() as f64),
                grouped(median(areas)?)
            ),
            (Sum::Share | Sum::Density, None) => {
                "The image has no scale, so the size of the area is not known.".to_owned()
            }
            (Sum::Share, Some(searched)) => format!(
                "They cover {} of the {} ha searched.",
                percent(total / searched),
                grouped(searched / 1e4)
            ),
            (Sum::Density, Some(searched)) => {
                let per_km2 = self.chosen.len() as f64 / searched * 1e6;
                format!(
                    "That is {} per hectare, or {} per km², over the {} ha searched.",
                    crate::rounded(per_km2 / 100.0, if per_km2 < 100.0 { 2 } else { 1 }),
                    grouped(per_km2),
                    grouped(searched / 1e4)
                )
            }
            (Sum::Area | Sum::Power | Sum::ByZone, _) => return None,
        })
    }

    /// The subject's, or else the one that all of its finds share.
    fn category(&self) -> &str {
        let first = self.all.first().map(|find| find.category.as_str());
        let shared = first.filter(|first| self.all.iter().all(|find| find.category == *first));
        self.subject.category.as_deref().or(shared).unwrap_or("find")
    }

    /// A find of solar panels is a whole array, and not one module.
    fn counted(&self, count: usize) -> String {
        let category = if self.category() == SOLAR_PANEL { "solar_array" } else { self.category() };
        let noun = if count == 1 { category.replace('_', " ") } else { plural(category) };
        format!("{} {noun}", grouped(count as f64))
    }
}

/// `1,168 m², about 234 kWp`. None if the finds are of several kinds, or have no outlines.
fn measures(finds: &[&Properties]) -> Option<String> {
    let sum = |measure: fn(&&Properties) -> Option<f64>| {
        finds.iter().filter_map(measure).reduce(|a, b| a + b)
    };
    let is_one_kind = finds.windows(2).all(|pair| pair[0].category == pair[1].category);
    let area = sum(|find| find.area_m2)
        .filter(|_| is_one_kind)
        .map(|area| format!("{} m²", grouped(area)));
    let power = sum(|find| find.kwp).map(|kwp| format!("about {} kWp", grouped(kwp)));
    area.into_iter().chain(power).reduce(|area, power| format!("{area}, {power}"))
}

fn predicates(conditions: &[&Condition], count: usize) -> String {
    listed(&conditions.iter().map(|one| predicate(one, count == 1)).collect::<Vec<_>>(), "and")
}

fn predicate(condition: &Condition, is_one: bool) -> String {
    match condition {
        Condition::Power(_) if is_one => format!("has a peak power {condition}"),
        Condition::Power(_) => format!("have a peak power {condition}"),
        _ => condition.predicate(is_one),
    }
}
