//! What a query asks of the detector. A word that the detector cannot apply is never dropped in silence.

use geoloupe_core::{
    api::Remedy,
    categories::{self, BUILDING, SOLAR_PANEL},
    category_name, listed, plural,
    query::{Limit, Query, Role, Vocabulary},
    question::{Condition, Extreme, Obstacle, Question, Reading, Relation, Subject},
    words,
};
use geoloupe_search::{Refusal, Turn};

use crate::{Conditions, manifest::Head};

const ANY_SIZE: Limit = 0.0..=f64::MAX;

/// The words for what these heads find, and then for all else, so that a car park is no car.
pub(crate) fn vocabulary_of(heads: &[&Head]) -> Vocabulary {
    let found = heads.iter().map(|head| (head.category.as_str(), &head.synonyms[..]));
    Vocabulary::of(
        found.chain(categories::all().iter().map(|other| (other.name.as_str(), &[][..]))),
    )
}

/// The categories and the sizes that the detector is to find.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Targets {
    /// Categories, and the areas in m² that count.
    wanted: Vec<(String, Limit)>,
    /// Whether it names nothing in particular.
    pub(crate) is_for_everything: bool,
    /// What the user should know of how it was read.
    pub(crate) notes: Vec<String>,
}

impl Targets {
    pub(crate) fn read(
        text: &str,
        thread: &[Turn],
        heads: &[&Head],
        conditions: Conditions,
    ) -> Result<Self, Refusal> {
        let vocabulary = vocabulary_of(heads);
        let mut findable: Vec<_> = heads.iter().map(|head| head.category.as_str()).collect();
        findable.dedup();
        let earlier = Turn::last_question(thread, &vocabulary);
        let mut reading = Reading::of(text, earlier.as_ref(), &vocabulary);
        if let Some(words) = reading.question.words.take() {
            let earlier = Reading::of(&words, None, &vocabulary);
            reading.question.subjects = earlier.question.subjects;
            reading.unknown.extend(earlier.unknown);
            reading.named.extend(earlier.named);
        }
        let mut reading = reading.limited_to(|category| findable.contains(&category));
        let median =
            thread.last().and_then(|turn| turn.median_area_m2).filter(|_| reading.continues);
        let mut targets = Self::default();
        let mut unusable = Vec::new();
        for subject in &reading.question.subjects {
            let limit = targets.limit_of(subject, median, &mut unusable);
            targets.is_for_everything |= subject.category.is_none();
            let wanted = findable
                .iter()
                .filter(|name| subject.category.as_deref().is_none_or(|one| one == **name));
            targets.wanted.extend(wanted.map(|name| ((*name).to_owned(), limit.clone())));
        }
        if reading.unknown.is_empty() {
            reading.unknown = unusable;
        }
        match reading.obstacle() {
            Some(obstacle) if obstacle == Obstacle::Thing || conditions == Conditions::Refuse => {
                Err(refusal(&reading, obstacle, &findable))
            }
            _ => Ok(targets),
        }
    }

    /// An analyst sees one find at a time, so it can apply only sizes. The rest is `unusable`.
    fn limit_of(
        &mut self,
        subject: &Subject,
        median: Option<f64>,
        unusable: &mut Vec<String>,
    ) -> Limit {
        let mut limit = ANY_SIZE;
        for condition in &subject.conditions {
            match (condition, median) {
                (Condition::Area(area), _) => limit = area.clone(),
                (Condition::Half(extreme), Some(median)) => {
                    limit =
                        if *extreme == Extreme::Largest { median..=f64::MAX } else { 0.0..=median };
                    self.notes.push(format!("The median of the last result is {median:.0} m²."));
                }
                // Alone, the detector takes "on roofs" to say where panels usually are.
                (Condition::Related { relation: Relation::On, any_of, is_negated: false }, _)
                    if subject.category.as_deref() == Some(SOLAR_PANEL)
                        && *any_of == [Subject::of(BUILDING)] => {}
                _ => unusable.push(condition.to_string()),
            }
        }
        limit
    }

    pub(crate) fn wants(&self, category: &str) -> bool {
        self.wanted.iter().any(|(wanted, _)| wanted == category)
    }

    /// A model may have renamed the thing, so an unknown category meets any of the limits.
    pub(crate) fn allows(&self, category: &str, area_m2: f64) -> bool {
        let is_renamed = !self.wants(category);
        self.wanted
            .iter()
            .any(|(wanted, limit)| (is_renamed || wanted == category) && limit.contains(&area_m2))
    }
}

/// The category that a query's words name: `storage_tank` for "find all storage tanks".
pub fn subject_of(text: &str) -> Option<String> {
    let query = Query::read(text, &Vocabulary::default());
    let nouns = query.terms.iter().filter(|term| term.role != Role::Grammar);
    let nouns = nouns.map(|term| term.text.as_str()).collect::<Vec<_>>().join(" ");
    let said = Some(words(&nouns)).filter(|said| !said.is_empty())?;
    let usual = categories::built_in()
        .find(|category| category.synonyms.iter().any(|synonym| words(synonym) == said));
    Some(usual.map_or_else(|| category_name(&nouns), |category| category.name.clone()))
}

fn refusal(reading: &Reading, obstacle: Obstacle, findable: &[&str]) -> Refusal {
    let words: String = reading.unknown.join(" ").chars().take(80).collect();
    let findable: Vec<_> = findable.iter().map(|category| plural(category)).collect();
    let things = reading.question.subjects.iter().filter_map(|subject| subject.category.as_deref());
    let plain = Question { subjects: things.map(Subject::of).collect(), ..Question::default() };
    let remedies = match obstacle {
        Obstacle::Thing | Obstacle::Kind => vec![Remedy::MarkExample, Remedy::ConnectModel],
        Obstacle::Words | Obstacle::Place => vec![Remedy::ConnectModel],
        Obstacle::Height | Obstacle::Law | Obstacle::Time | Obstacle::Facts => Vec::new(),
    };
    Refusal {
        cause: obstacle.explanation(&words, &listed(&findable, "and")),
        suggestion: (obstacle != Obstacle::Thing).then(|| plain.query()),
        remedies,
    }
}

#[cfg(test)]
mod tests;
