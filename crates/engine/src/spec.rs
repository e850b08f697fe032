//! A search as it was resolved: what is stored with it, what its stored cells are known by, and
//! what a worker is sent.

use std::sync::Arc;

use geoloupe_core::{
    AnalystKind,
    api::{AnalystChoice, ReplyLimits},
};
use geoloupe_detector::{ByExample, LearnedExamples};
use geoloupe_search::{Context, Extent, Learner, Scope, Search, Turn};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Engine, Job, Order,
    error::{Error, Result},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// All that a request leaves to the configuration, to saved files or to the engine's choice, as it
/// was when the search began. With the same imagery and area, it gives the same search again.
#[derive(Clone, Serialize, Deserialize)]
pub struct SearchSpec {
    #[serde(default)]
    version: String,
    analyst: AnalystKind,
    /// What the analyst is asked for, which may be less than the user's question.
    #[serde(default)]
    words: String,
    /// The searches that it follows up may change or be deleted.
    thread: Vec<Turn>,
    #[serde(default)]
    thorough: bool,
    #[serde(default)]
    refine: bool,
    #[serde(default)]
    detector_helps: bool,
    min_confidence: Option<f64>,
    reply_limits: Option<ReplyLimits>,
    /// The hash of the detector's nets, if it takes part.
    weights: Option<String>,
    /// The model's name and how it is asked, if one takes part.
    model: Option<String>,
    /// What the analyst has learned of any examples. Only [`Job::cell_spec`] has it.
    scorer: Option<Value>,
    /// What no cell's result depends on.
    #[serde(flatten)]
    whole: WholeSearch,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct WholeSearch {
    cell_metres: Option<f64>,
    osm: bool,
    trace: bool,
    /// Those that its words named.
    saved_examples: Option<LearnedExamples>,
    /// Why that analyst looks, which a request that names it would not say again.
    note: Option<String>,
}

impl SearchSpec {
    /// Whether the search outlines its finds.
    pub fn traces(&self) -> bool {
        self.whole.trace
    }

    /// Gives an order what was resolved when this search began.
    pub fn applied_to(self, order: Order) -> Order {
        let WholeSearch { cell_metres, osm, trace, saved_examples, note } = self.whole;
        Order {
            analyst: choice_of(self.analyst),
            thread: self.thread,
            thorough: self.thorough || order.thorough,
            refine: self.refine || order.refine,
            detector_helps: self.detector_helps,
            min_confidence: self.min_confidence,
            reply_limits: self.reply_limits.unwrap_or(order.reply_limits),
            cell_metres,
            osm,
            trace,
            saved_examples,
            note,
            ..order
        }
    }
}

/// What an order says to get an analyst of this kind. Examples take effect under `Auto`.
pub(crate) fn choice_of(kind: AnalystKind) -> AnalystChoice {
    match kind {
        AnalystKind::Example => AnalystChoice::Auto,
        AnalystKind::Builtin => AnalystChoice::Builtin,
        AnalystKind::Hybrid => AnalystChoice::Hybrid,
        AnalystKind::Text => AnalystChoice::Text,
        AnalystKind::Vision => AnalystChoice::Vision,
    }
}

impl Job {
    /// The part of its spec that decides a cell's result. The analyst must have been prepared.
    pub(crate) fn cell_spec(&self) -> SearchSpec {
        SearchSpec {
            scorer: self.search.analyst.learner().and_then(Learner::scorer),
            detector_helps: self.spec.detector_helps && self.spec.analyst == AnalystKind::Text,
            whole: WholeSearch::default(),
            ..self.spec.clone()
        }
    }
}

impl Engine {
    /// The spec of an order, once an analyst of this kind is to look for these words.
    pub fn resolve(&self, order: &Order, analyst: AnalystKind, words: &str) -> SearchSpec {
        SearchSpec {
            version: VERSION.to_owned(),
            analyst,
            words: words.to_owned(),
            thread: order.thread.clone(),
            thorough: order.thorough,
            refine: order.refine,
            detector_helps: order.detector_helps,
            min_confidence: order.min_confidence,
            reply_limits: Some(order.reply_limits),
            weights: self.weights_for(analyst),
            model: self.model_settings_for(analyst),
            scorer: None,
            whole: WholeSearch {
                cell_metres: order.cell_metres,
                osm: order.osm,
                trace: order.trace,
                saved_examples: order.saved_examples.clone(),
                note: order.note.clone(),
            },
        }
    }

    /// The search that a spec describes, unless this machine would do it differently.
    pub async fn search_for(
        &self,
        spec: &SearchSpec,
        context: Context,
        scope: Scope,
    ) -> Result<Search> {
        self.check_same_tools(spec)?;
        let analyst = if let Some(scorer) = &spec.scorer {
            let scorer = serde_json::from_value(scorer.clone())?;
            let taught = ByExample::taught(self.backbone.clone(), &scope, scorer)?;
            Arc::new(taught.with_min_confidence(spec.min_confidence))
        } else {
            let order = self.order(&spec.words, scope.source.clone(), Extent::Whole);
            self.choose_analyst(&spec.clone().applied_to(order), &scope)?.analyst
        };
        analyst.prepare(&|_| {}).await?;
        Ok(Search {
            context,
            thorough: spec.thorough,
            concurrency: self.config.model_settings.concurrency,
            ..Search::new(spec.words.clone(), scope, analyst)
        })
    }

    fn check_same_tools(&self, spec: &SearchSpec) -> Result<()> {
        if spec.version != VERSION {
            return Err(Error::refused(format!(
                "it runs geoloupe {VERSION}, not {}",
                spec.version
            )));
        }
        if spec.weights != self.weights_for(spec.analyst) {
            return Err(Error::refused("it has other weights. Give it the same --weights"));
        }
        let configured = self.model_settings_for(spec.analyst);
        match spec.model.as_ref().filter(|_| spec.model != configured) {
            Some(wanted) => Err(Error::refused(format!(
                "it needs the model {wanted}, and has {}",
                configured.as_deref().unwrap_or("none")
            ))),
            None => Ok(()),
        }
    }

    fn weights_for(&self, analyst: AnalystKind) -> Option<String> {
        matches!(analyst, AnalystKind::Builtin | AnalystKind::Hybrid | AnalystKind::Text)
            .then(|| self.weights.digest())
    }

    fn model_settings_for(&self, analyst: AnalystKind) -> Option<String> {
        let takes_part = matches!(analyst, AnalystKind::Vision | AnalystKind::Hybrid);
        self.model.get().filter(|_| takes_part).map(|model| model.manner())
    }
}
