//! Choosing who looks.

use std::sync::Arc;

use geoloupe_core::{
    Advice,
    api::{AnalystChoice, Remedy},
};
use geoloupe_detector::{Builtin, ByExample, Conditions, ExampleInput, subject_of};
use geoloupe_search::{Analyst, Hybrid, Narrator, Refusal, Scope};
use geoloupe_vision::{Model, Vision};

use crate::{
    Engine, Order,
    error::{Error, Result},
};

/// Beyond this a model sees too little in three passes, and the detector is the better choice.
const LARGE_AREA_KM2: f64 = 0.25;

pub(crate) struct ChosenAnalyst {
    pub(crate) analyst: Arc<dyn Analyst>,
    pub(crate) fallback: Option<Arc<dyn Analyst>>,
    /// Why the choice is not the one that the user would expect.
    pub(crate) note: Option<String>,
}

impl ChosenAnalyst {
    pub(crate) fn alone(analyst: Arc<dyn Analyst>) -> Self {
        Self { analyst, fallback: None, note: None }
    }
}

impl Engine {
    pub(crate) fn choose_analyst(&self, order: &Order, scope: &Scope) -> Result<ChosenAnalyst> {
        let detector = |conditions| -> Result<Arc<dyn Analyst>> {
            let finest = scope.finest_metres_per_pixel();
            let builtin =
                Builtin::new(&self.weights, &order.query, &order.thread, conditions, finest)?
                    .with_min_confidence(order.min_confidence);
            Ok(Arc::new(builtin.with_unsure_finds()))
        };
        let vision = |need| -> Result<Arc<dyn Analyst>> {
            let vision = Vision::new(self.model_for(need)?, &order.query, order.refine);
            Ok(Arc::new(vision.with_limits(order.reply_limits)))
        };
        let alone = ChosenAnalyst::alone;
        if let Some(shown) = shown(order)? {
            let category = subject_of(&order.query).unwrap_or_else(|| "object".to_owned());
            let examples = ByExample::new(self.backbone.clone(), scope, category, shown)?;
            self.backbone.check()?;
            return Ok(alone(Arc::new(examples.with_min_confidence(order.min_confidence))));
        }
        Ok(match order.analyst {
            AnalystChoice::Builtin => alone(detector(Conditions::Refuse)?),
            AnalystChoice::Auto if self.model.get().is_none() => {
                alone(detector(Conditions::Refuse)?)
            }
            AnalystChoice::Text => alone(self.by_words(order, scope)?),
            AnalystChoice::Vision => alone(vision("the vision analyst")?),
            AnalystChoice::Hybrid => {
                let model = vision("the hybrid analyst")?;
                let (detector, note) = match detector(Conditions::LeaveToModel) {
                    Ok(detector) => (detector, None),
                    Err(_) => self.proposer_by_words(order, scope),
                };
                ChosenAnalyst { note, ..alone(Arc::new(Hybrid { detector, model })) }
            }
            AnalystChoice::Auto => {
                let is_large = scope.area_km2().is_some_and(|area| area > LARGE_AREA_KM2);
                match detector(Conditions::Refuse).ok().filter(|_| !order.query.is_empty()) {
                    Some(builtin) if is_large => {
                        let note = format!(
                            "The built-in detector looked instead of the model, since the area is over {LARGE_AREA_KM2} km². {}.",
                            Advice::InsistOnModel
                        );
                        ChosenAnalyst { note: Some(note), ..alone(builtin) }
                    }
                    fallback => ChosenAnalyst { fallback, ..alone(vision("this")?) },
                }
            }
        })
    }

    /// Whether the `hybrid` analyst could take this order, with a net to propose candidates.
    pub fn suits_hybrid(&self, order: Order, scope: &Scope) -> bool {
        self.assign(&Order { analyst: AnalystChoice::Hybrid, ..order }, scope)
            .is_ok_and(|(_, chosen)| !chosen.analyst.sweeps().is_empty())
    }

    /// Saved examples come first, unless some are marked or an analyst is named.
    pub fn add_saved_examples(&self, order: &mut Order) -> Result<()> {
        let is_open = order.like.is_empty() && order.analyst == AnalystChoice::Auto;
        if is_open && order.saved_examples.is_none() {
            order.saved_examples = self.saved_examples(&order.query)?;
        }
        Ok(())
    }

    /// None if no summary is wanted, or the thread already has one.
    pub(crate) fn narrator(&self, order: &Order) -> Result<Option<Arc<dyn Narrator>>> {
        match (order.scene_summary && order.scene.is_none(), !self.config.allows_scene_summary) {
            (false, _) => Ok(None),
            (true, true) => Err(Error::refused("scene summaries are switched off on this server")),
            (true, false) => Ok(Some(self.model_for("a scene summary")?)),
        }
    }

    /// The vision model, or a refusal that says what `need`s one.
    pub fn model_for(&self, need: &str) -> Result<Arc<Model>> {
        let cause = format!("{need} needs a vision model, and none is configured");
        let refusal = Refusal { remedies: vec![Remedy::ConnectModel], ..Refusal::new(cause) };
        Ok(self.model.get().ok_or(refusal)?)
    }
}

pub(crate) fn uses_examples(order: &Order) -> bool {
    !order.like.is_empty()
        || (order.analyst == AnalystChoice::Auto && order.saved_examples.is_some())
}

/// The examples that were marked, or else those that are saved under the query's words.
fn shown(order: &Order) -> Result<Option<ExampleInput>> {
    match (order.like.is_empty(), order.analyst) {
        (true, AnalystChoice::Auto) => Ok(order.saved_examples.clone().map(ExampleInput::Saved)),
        (true, _) => Ok(None),
        (false, AnalystChoice::Auto | AnalystChoice::Builtin) => {
            Ok(Some(ExampleInput::Boxes(order.like.clone())))
        }
        (false, choice) => {
            let who =
                if choice == AnalystChoice::Text { "a search by words" } else { "a vision model" };
            Err(Error::refused(format!("{who} takes no examples. {}", Advice::LetExamplesChoose)))
        }
    }
}
