//! What decides a cell's result, besides its pixels. Stored cells and workers must agree on it.

use std::sync::Arc;

use geoloupe_core::api::{AnalystChoice, ReplyLimits};
use geoloupe_detector::{ByExample, TrainedScorer};
use geoloupe_search::{Context, Extent, Scope, Search, Turn};
use serde::{Deserialize, Serialize};

use crate::{
    Engine, Job, Order,
    error::{Error, Result},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The settings that determine a cell's result. A worker or a resumed search must have the same.
#[derive(Clone, Serialize, Deserialize)]
pub struct Spec {
    version: String,
    query: String,
    thread: Vec<Turn>,
    /// `Auto` stands for a search by example.
    analyst: AnalystChoice,
    thorough: bool,
    refine: bool,
    /// The hash of the detector's nets, if it takes part.
    weights: Option<String>,
    /// The model's name and how it is asked, if one takes part.
    model: Option<String>,
    likeness: Option<TrainedScorer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    min_confidence: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    detector_helps: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reply_limits: Option<ReplyLimits>,
}

impl Engine {
    /// Call this after [`Engine::study`], or a search by example lacks its trained scorer.
    pub(crate) fn spec(&self, job: &Job) -> Spec {
        let analyst = job.analyst_choice();
        Spec {
            version: VERSION.to_owned(),
            query: job.search.query.clone(),
            thread: job.search.context.thread.clone(),
            analyst,
            thorough: job.search.thorough,
            refine: job.order.refine,
            weights: self.weights_for(analyst),
            model: self.model_settings_for(analyst),
            likeness: job.examples.as_ref().and_then(|examples| examples.likeness()),
            min_confidence: job.order.min_confidence,
            detector_helps: analyst == AnalystChoice::Text && job.order.detector_helps,
            reply_limits: Some(job.order.reply_limits)
                .filter(|limits| *limits != ReplyLimits::default()),
        }
    }

    /// The search that a spec describes, unless this machine would do it differently.
    pub async fn search_for(&self, spec: &Spec, context: Context, scope: Scope) -> Result<Search> {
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
        if let Some(wanted) = spec.model.as_ref().filter(|_| spec.model != configured) {
            let configured = configured.unwrap_or_else(|| "none".to_owned());
            return Err(Error::refused(format!(
                "it needs the model {wanted}, and has {configured}"
            )));
        }
        let analyst = if let Some(likeness) = &spec.likeness {
            self.backbone.load(&|_| {}).await?;
            let taught = ByExample::taught(self.backbone.clone(), &scope, likeness.clone())?;
            Arc::new(taught.with_min_confidence(spec.min_confidence))
        } else {
            let order = Order {
                analyst: spec.analyst,
                refine: spec.refine,
                min_confidence: spec.min_confidence,
                detector_helps: spec.detector_helps,
                reply_limits: spec.reply_limits.unwrap_or_default(),
                thread: spec.thread.clone(),
                ..self.order(&spec.query, scope.source.clone(), Extent::Whole)
            };
            self.choose_analyst(&order, &scope)?.analyst
        };
        Ok(Search {
            context,
            thorough: spec.thorough,
            concurrency: self.config.model_settings.concurrency,
            ..Search::new(spec.query.clone(), scope, analyst)
        })
    }

    fn weights_for(&self, analyst: AnalystChoice) -> Option<String> {
        matches!(analyst, AnalystChoice::Builtin | AnalystChoice::Hybrid | AnalystChoice::Text)
            .then(|| self.weights.digest())
    }

    fn model_settings_for(&self, analyst: AnalystChoice) -> Option<String> {
        let takes_part = matches!(analyst, AnalystChoice::Vision | AnalystChoice::Hybrid);
        self.model.get().filter(|_| takes_part).map(|model| model.manner())
    }
}
