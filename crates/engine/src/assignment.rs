//! From the user's words to the question, and to what an analyst must find for it.

use std::sync::Arc;

use geoloupe_core::{
    Advice, AnalystKind,
    answer::Inquiry,
    api::AnalystChoice,
    categories::SOLAR_PANEL,
    question::{ChangeWords, Condition, Question, Reading, Relation, Sum},
    rounded,
};
use geoloupe_search::{Refusal, Scope, Turn};

use crate::{
    EarlierResult, Engine, Order,
    analysts::{ChosenAnalyst, uses_examples},
    earlier::NoLook,
    error::Result,
    words::things,
};

/// What is asked, and what must be found to answer it.
pub(crate) struct Assignment {
    pub(crate) inquiry: Inquiry,
    /// What the analyst is asked for.
    pub(crate) words: String,
    /// The result whose finds are taken over.
    pub(crate) earlier: Option<Arc<EarlierResult>>,
    /// False if those finds are all that is needed.
    pub(crate) looks: bool,
    /// What the user should know of how it was read.
    pub(crate) note: Option<String>,
    /// How long the user says that the things are.
    pub(crate) length_m: Option<f64>,
}

impl Engine {
    /// With two dates, the words about change are taken out first, and become conditions.
    pub(crate) fn assign(
        &self,
        order: &Order,
        scope: &Scope,
    ) -> Result<(Assignment, ChosenAnalyst)> {
        let words = ChangeWords::of(&order.query);
        let query = if order.before.is_some() { &words.rest } else { &order.query };
        let (mut assignment, chosen) = self.assign_things(
            &Order { query: query.clone(), ..order.clone() },
            scope,
            words.choose(),
        )?;
        let question = &mut assignment.inquiry.question;
        let note = if order.before.is_some() {
            words.apply(question, &self.weights.vocabulary());
            words.period.map(|period| {
                format!("“{period}” was not used: the two images decide which dates are compared.")
            })
        } else {
            *question = std::mem::take(question).without_changes();
            (words.choose() && chosen.analyst.model().is_some()).then(|| {
                format!(
                    "One image does not show what has changed, so the model could only guess. {}.",
                    Advice::GiveEarlierDate
                )
            })
        };
        assignment.note = [assignment.note, note]
            .into_iter()
            .flatten()
            .reduce(|first, second| format!("{first} {second}"));
        Ok((assignment, chosen))
    }

    /// The detector is asked only for the things, and the conditions are applied afterwards. A model
    /// gets the user's own words, unless the answer needs every find of a category.
    fn assign_things(
        &self,
        order: &Order,
        scope: &Scope,
        asks_about_change: bool,
    ) -> Result<(Assignment, ChosenAnalyst)> {
        let vocabulary = self.weights.vocabulary();
        let before = Turn::last_question(&order.thread, &vocabulary);
        let by_words = self.reading_by_words(order, before.as_ref())?;
        let length_m = by_words.as_ref().and_then(|open| open.length_m);
        let reading = by_words.as_ref().map_or_else(
            || Reading::of(&order.query, before.as_ref(), &vocabulary),
            |open| open.reading.clone(),
        );
        let question = &reading.question;
        let assignment = |question: &Question, words: &str, sought: Vec<&str>| Assignment {
            inquiry: Inquiry {
                question: question.clone(),
                sought: sought.into_iter().map(str::to_owned).collect(),
                kwp_per_m2: order.kwp_per_m2,
                area_km2: scope.area_km2().map(|area| rounded(area, 6)),
                metres_per_pixel: scope.working_scale().mean(),
            },
            words: words.to_owned(),
            earlier: None,
            looks: true,
            note: None,
            length_m,
        };
        let choose_for = |words: &str| {
            let plain = Order { query: words.to_owned(), thread: Vec::new(), ..order.clone() };
            if by_words.is_some() {
                self.choose_by_words(plain, scope)
            } else {
                self.choose_analyst(&plain, scope)
            }
        };
        let is_understood = reading.unknown.is_empty() && !uses_examples(order);
        if is_understood && question.sums.contains(&Sum::ByZone) && order.zones.is_none() {
            return Err(needs_zones(question).into());
        }
        if let Some(earlier) = order.earlier.as_ref().filter(|earlier| {
            is_understood
                && length_m.is_none()
                && answers(earlier, order, &reading, asks_about_change)
        }) {
            let mut sought = earlier.sought();
            let mut missing = question.categories();
            missing.retain(|category| !sought.contains(category));
            sought.extend(&missing);
            let words = things(&missing);
            let looks = !missing.is_empty();
            let chosen = if looks {
                choose_for(&words)?
            } else {
                ChosenAnalyst::alone(Arc::new(NoLook::after(earlier)))
            };
            let earlier = Some(earlier.clone());
            return Ok((
                Assignment { earlier, looks, ..assignment(question, &words, sought) },
                chosen,
            ));
        }
        if by_words.is_some() {
            let sought = question.categories();
            let length =
                length_m.map(|metres| format!(" about {metres} m long")).unwrap_or_default();
            let words = things(&sought) + &length;
            // Without the nets, the refusal must speak of the user's own words.
            let chosen =
                choose_for(if self.text.are_downloaded() { &words } else { &order.query })?;
            return Ok((assignment(question, &words, sought), chosen));
        }
        let is_findable =
            reading.clone().limited_to(|category| self.weights.finds(category)).unknown.is_empty();
        let needs_all = needs_every_find(question) && self.model.get().is_some();
        if is_understood && question.words.is_none() && (is_findable || needs_all) {
            let is_for_everything = question.subjects.iter().any(|one| one.category.is_none());
            let words = match () {
                // Stored cells are known by these words, and version 0.1 stored them as typed.
                () if !question.has_conditions() && !reading.continues => order.query.clone(),
                () if is_for_everything => "everything".to_owned(),
                () => things(&question.categories()),
            };
            let chosen = choose_for(&words)?;
            if needs_all || chosen.analyst.kind() == AnalystKind::Builtin {
                let swept = swept_categories(&chosen);
                let is_swept = is_for_everything && chosen.analyst.kind().sweeps_locally();
                let sought = if is_swept {
                    swept.iter().map(String::as_str).collect()
                } else {
                    question.categories()
                };
                let note = rooftop_note(&reading);
                return Ok((Assignment { note, ..assignment(question, &words, sought) }, chosen));
            }
        }
        let chosen = self.choose_analyst(order, scope)?;
        let as_typed = if is_understood && !question.has_conditions() {
            assignment(question, &order.query, question.categories())
        } else if chosen.analyst.kind() == AnalystKind::Example {
            assignment(&Question::of_words(&order.query), &order.query, Vec::new())
        } else {
            assignment(&reading.left_to_model(&order.query), &order.query, Vec::new())
        };
        Ok((as_typed, chosen))
    }
}

fn swept_categories(chosen: &ChosenAnalyst) -> Vec<String> {
    chosen.analyst.sweeps().into_iter().flat_map(|sweep| sweep.categories).collect()
}

/// Whether a model's pick of the fitting ones would not do. It can see what lies on what.
fn needs_every_find(question: &Question) -> bool {
    let is_counted = |condition: &Condition| match condition {
        Condition::Related { relation, .. } => *relation != Relation::On,
        Condition::Rank { .. } => true,
        _ => question.sums.contains(&Sum::Share),
    };
    question.conditions().any(is_counted)
}

/// Whether a follow-up only narrows or relates what was found before.
fn answers(
    earlier: &EarlierResult,
    order: &Order,
    reading: &Reading,
    asks_about_change: bool,
) -> bool {
    let Some(inquiry) = &earlier.report.inquiry else { return false };
    let is_same_analyst = match order.analyst {
        AnalystChoice::Auto => true,
        AnalystChoice::Builtin => earlier.report.analyst_kind() == Some(AnalystKind::Builtin),
        AnalystChoice::Text => earlier.report.analyst_kind() == Some(AnalystKind::Text),
        AnalystChoice::Vision => earlier.report.analyst_kind() == Some(AnalystKind::Vision),
        AnalystChoice::Hybrid => earlier.report.analyst_kind() == Some(AnalystKind::Hybrid),
    };
    let was_found = |category: &Option<String>| match category {
        Some(category) => inquiry.sought.contains(category),
        None => {
            inquiry.question.words.is_none()
                && inquiry.question.subjects.iter().any(|one| one.category.is_none())
        }
    };
    // The same question again asks for a fresh look.
    let is_variant = (reading.question != inquiry.question || asks_about_change)
        && !order.thorough
        && reading.question.subjects.iter().all(|subject| was_found(&subject.category));
    is_same_analyst
        && !reading.looks_again
        && !order.scene_summary
        && (reading.continues || is_variant)
}

fn needs_zones(question: &Question) -> Refusal {
    let mut without = question.clone();
    without.sums.retain(|sum| *sum != Sum::ByZone);
    let cause = "a count by zone needs the zones. Give a file of the districts or parcels as zones";
    Refusal { suggestion: Some(without.query()), ..Refusal::new(cause) }
}

/// "Rooftop solar" is a common name for all solar panels, and is read so.
fn rooftop_note(reading: &Reading) -> Option<String> {
    let is_rooftop =
        |(category, words): &&(String, String)| category == SOLAR_PANEL && words.contains("roof");
    let (_, words) = reading
        .named
        .iter()
        .find(is_rooftop)
        .filter(|_| reading.question.categories().len() == 1)?;
    Some(format!(
        "“{words}” was read as all solar panels. To leave out those on the ground, ask for “solar panels on roofs”; to count roofs, for “roofs with solar panels”."
    ))
}
