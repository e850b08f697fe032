//! Nets on this machine propose generously, and a model judges.
//!
//! The sweep runs as it would alone, in cells or on workers. The model's part is done once for the
//! whole area, so that its sheets are full and its budget goes where it tells most.

mod asking;
mod judging;
mod learner;
mod proposals;
mod sheet;

use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{AnalystKind, Finding, Pixel, Unit};
pub use learner::Describer;

use crate::{Analyst, AnalystError, Brief, ImageSpec, Listener, Outcome, Request, Sink, View};

/// The pass in which the model judges.
const JUDGING_PASS: u8 = 3;
/// The number under which the model's part is kept beside the cells, which count from 1.
const JOURNAL_NUMBER: usize = 0;

/// A local analyst does passes 1 and 2. In pass 3 the model judges its finds.
pub struct Hybrid {
    /// Proposes candidates, also under its threshold.
    pub detector: Arc<dyn Analyst>,
    /// Picks those that fit the whole query.
    pub model: Arc<dyn Analyst>,
}

/// The model that judges an analyst's finds.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    /// Who is shown the candidates.
    pub model: &'a dyn Analyst,
    /// Whether it first proposes candidates of its own, since the analyst would miss many.
    pub proposes: bool,
}

#[async_trait]
impl Analyst for Hybrid {
    fn name(&self) -> &'static str {
        self.kind().name()
    }

    fn kind(&self) -> AnalystKind {
        AnalystKind::Hybrid
    }

    fn model(&self) -> Option<&str> {
        self.model.model()
    }

    fn verifies(&self) -> bool {
        true
    }

    fn judge(&self) -> Option<Judge<'_>> {
        let proposes = self.detector.kind() != AnalystKind::Builtin;
        Some(Judge { model: self.model.as_ref(), proposes })
    }

    async fn prepare(&self, listener: Listener<'_>) -> Result<(), AnalystError> {
        self.detector.prepare(listener).await?;
        self.model.prepare(listener).await
    }

    fn eye(&self, pass: u8) -> ImageSpec {
        if pass < JUDGING_PASS { self.detector.eye(pass) } else { self.model.eye(pass) }
    }

    async fn look(&self, view: View, brief: &Brief<'_>, sink: Sink<'_>) -> Outcome {
        if brief.pass >= JUDGING_PASS {
            return self.model.look(view, brief, sink).await;
        }
        let outcome = self.detector.look(view, brief, sink).await;
        // Pass 3 is the model's, so the detector takes no second look.
        Outcome { is_complete: brief.pass > 1, ..outcome }
    }

    fn sweeps(&self) -> Vec<Request<Unit>> {
        self.detector.sweeps()
    }

    fn keeps(&self, finding: &Finding<Pixel>, area_m2: f64) -> bool {
        self.detector.keeps(finding, area_m2)
    }

    fn threshold(&self, category: &str) -> Option<f64> {
        self.detector.threshold(category)
    }

    fn squares(&self, category: &str) -> bool {
        self.detector.squares(category)
    }
}
