//! Setting up a search by words, and learning from its result.

use std::sync::Arc;

use geoloupe_core::{
    AnalystKind, Feature, Review,
    api::{AnalystChoice, Remedy},
    categories, listed, plural,
    question::{Obstacle, OpenReading, Question},
};
use geoloupe_detector::{Builtin, ByWords, Conditions, LearnedExamples, MOST_EXAMPLES};
use geoloupe_search::{Analyst, Refusal, Scope, Turn, Verdicts};

use crate::{
    Engine, Error, Order, Result,
    analysts::{ChosenAnalyst, uses_examples},
    earlier::NoLook,
};

impl Engine {
    /// How the query is read, if the `text` analyst is to look. `auto` takes it where no model is
    /// configured and the detector lacks a thing that is named.
    pub(crate) fn reading_by_words(
        &self,
        order: &Order,
        earlier: Option<&Question>,
    ) -> Result<Option<OpenReading>> {
        let open = OpenReading::of(&order.query, earlier, &self.weights.vocabulary());
        let categories = open.reading.question.categories();
        let obstacle = open.reading.obstacle();
        match order.analyst {
            _ if uses_examples(order) => Ok(None),
            AnalystChoice::Auto if self.model.get().is_none() => {
                let is_lacking = !categories.iter().all(|category| self.weights.finds(category));
                let is_plain = obstacle.is_none() && open.reading.question.words.is_none();
                let names_all =
                    open.reading.question.subjects.iter().all(|one| one.category.is_some());
                match obstacle.filter(|obstacle| is_lacking && *obstacle != Obstacle::Thing) {
                    Some(obstacle) if self.text.are_downloaded() => {
                        Err(refusal(&open, obstacle).into())
                    }
                    _ => Ok((is_lacking && is_plain && names_all).then_some(open)),
                }
            }
            AnalystChoice::Text if categories.is_empty() => {
                Err(refusal(&open, Obstacle::Thing).into())
            }
            AnalystChoice::Text => match obstacle {
                Some(obstacle) => Err(refusal(&open, obstacle).into()),
                None => Ok(Some(open)),
            },
            _ => Ok(None),
        }
    }

    /// Without its nets, `auto` is refused as the detector refuses, with their download as one more remedy.
    pub(crate) fn choose_by_words(&self, order: Order, scope: &Scope) -> Result<ChosenAnalyst> {
        let is_auto = order.analyst == AnalystChoice::Auto;
        if is_auto && !self.text.are_downloaded() {
            return self.choose_analyst(&order, scope).map_err(|error| match error {
                Error::Refused(mut refusal) => {
                    refusal.remedies.insert(0, Remedy::DownloadTextModels);
                    refusal.into()
                }
                error => error,
            });
        }
        let order = Order { detector_helps: order.detector_helps || is_auto, ..order };
        // A follow-up may lack only things that the detector knows.
        let open = OpenReading::of(&order.query, None, &self.weights.vocabulary());
        let is_known = open.reading.question.categories().iter().all(|one| self.weights.finds(one));
        let analyst = if is_known && order.detector_helps {
            AnalystChoice::Builtin
        } else {
            AnalystChoice::Text
        };
        self.choose_analyst(&Order { analyst, ..order }, scope)
    }

    /// The `text` analyst for a query that is only a list of things, and perhaps their length.
    pub(crate) fn by_words(&self, order: &Order, scope: &Scope) -> Result<Arc<dyn Analyst>> {
        let open = OpenReading::of(&order.query, None, &self.weights.vocabulary());
        Ok(Arc::new(self.finder_of(
            &open.reading.question.categories(),
            open.length_m,
            order,
            scope,
        )?))
    }

    fn finder_of(
        &self,
        categories: &[&str],
        length_m: Option<f64>,
        order: &Order,
        scope: &Scope,
    ) -> Result<ByWords> {
        let (detected, described): (Vec<_>, Vec<_>) = (categories.iter().copied())
            .partition(|category| order.detector_helps && self.weights.finds(category));
        let analyst = ByWords::new(self.text.clone(), scope, &described, length_m)?;
        self.models.require("a search by words", Remedy::DownloadTextModels)?;
        let mut analyst = analyst.with_min_confidence(order.min_confidence);
        let finest = scope.finest_metres_per_pixel();
        for kind in described.iter().filter(|_| order.detector_helps) {
            let Some(plain) =
                categories::plain_thing(kind).filter(|plain| self.weights.finds(plain))
            else {
                continue;
            };
            let detector =
                Builtin::new(&self.weights, &things(&[plain]), &[], Conditions::Refuse, finest)?;
            analyst = analyst.among(kind, plain, detector);
        }
        if detected.is_empty() {
            return Ok(analyst);
        }
        let detector =
            Builtin::new(&self.weights, &things(&detected), &[], Conditions::Refuse, finest)?;
        let detector = detector.with_min_confidence(order.min_confidence).with_unsure_finds();
        Ok(analyst.beside(detector))
    }

    /// Who proposes candidates to a model for things that the detector does not find. If no net
    /// can, the model's own boxes must do, and the note says why.
    pub(crate) fn proposer_by_words(
        &self,
        order: &Order,
        scope: &Scope,
    ) -> (Arc<dyn Analyst>, Option<String>) {
        let vocabulary = self.weights.vocabulary();
        let earlier = Turn::last_question(&order.thread, &vocabulary);
        let open = OpenReading::of(&order.query, earlier.as_ref(), &vocabulary);
        let subjects = open.reading.question.subjects.iter();
        let mut sought: Vec<_> = subjects.filter_map(|one| one.category.as_deref()).collect();
        // A region has no one box to judge.
        let is_countable =
            |category: &&str| categories::form_of(category) != categories::Form::Region;
        if !sought.iter().all(is_countable) {
            sought.clear();
        }
        let proposer = if sought.is_empty() {
            Err(Error::refused("no net on this machine proposes candidates for these words"))
        } else {
            self.finder_of(
                &sought,
                open.length_m,
                &Order { detector_helps: true, ..order.clone() },
                scope,
            )
        };
        match proposer {
            Ok(proposer) => (Arc::new(proposer.for_judging()), None),
            Err(error) => {
                let cause = if let Error::Refused(refusal) = &error {
                    refusal.cause.clone()
                } else {
                    error.to_string()
                };
                let note = format!("Only the model's own first boxes were candidates: {cause}.");
                (Arc::new(NoLook(AnalystKind::Text)), Some(note))
            }
        }
    }

    /// Examples to save, from a result's accepted finds and its surest others.
    pub async fn lesson_from_finds(
        &self,
        order: Order,
        finds: &[Feature],
    ) -> Result<LearnedExamples> {
        let mut best: Vec<_> = finds.iter().filter(|find| find.properties.counts()).collect();
        let merit = |find: &Feature| {
            f64::from(find.properties.review == Review::Accepted)
                + find.properties.confidence.unwrap_or(1.0)
        };
        best.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        let category = &best
            .first()
            .ok_or_else(|| Error::refused("there are no finds to save"))?
            .properties
            .category;
        if best.iter().any(|find| find.properties.category != *category) {
            return Err(Error::refused(
                "only one kind of thing is saved under a name. Search for it alone",
            ));
        }
        if categories::form_of(category) == categories::Form::Region {
            return Err(Error::refused(
                "examples stand for things that are counted, and not for regions",
            ));
        }
        let accepted =
            best.iter().filter(|find| find.properties.review == Review::Accepted).count();
        let count = accepted.max(best.len().div_ceil(2)).min(MOST_EXAMPLES);
        let like =
            best[..count].iter().filter_map(|find| order.source.grid().bounds_of(find)).collect();
        let order =
            Order { like, analyst: AnalystChoice::Auto, trace: false, earlier: None, ..order };
        let job = self.prepare(order).await?;
        self.get_ready(&job, &|_| {}).await?;
        let learned = job.learned_examples(Verdicts::default()).await?;
        learned.ok_or_else(|| Error::refused("the finds have no boxes"))
    }
}

/// Categories as a query.
pub(crate) fn things(categories: &[&str]) -> String {
    listed(&categories.iter().map(|category| plural(category)).collect::<Vec<_>>(), "and")
}

fn refusal(open: &OpenReading, obstacle: Obstacle) -> Refusal {
    let words: String = open.reading.unknown.join(" ").chars().take(80).collect();
    let categories = open.reading.question.categories();
    let cause = match (obstacle, obstacle.reason()) {
        (Obstacle::Thing, _) => {
            "a search by words needs the English name of a thing, such as “storage tanks”"
                .to_owned()
        }
        (_, Some(reason)) => format!("a search by words cannot apply “{words}”: {reason}"),
        (_, None) => format!(
            "a search by words cannot apply “{words}”. Put what describes a thing before its name, as in “rusty tanks”"
        ),
    };
    let is_for_model = matches!(obstacle, Obstacle::Thing | Obstacle::Words | Obstacle::Place);
    Refusal {
        cause,
        suggestion: (!categories.is_empty()).then(|| things(&categories)),
        remedies: is_for_model.then_some(Remedy::ConnectModel).into_iter().collect(),
    }
}
