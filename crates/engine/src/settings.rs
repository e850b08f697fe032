//! What a request leaves to the server's flags and files. A stored search keeps these as they were
//! when it began, so that it resumes and is ranked again as the same search.

use geoloupe_core::api::AnalystChoice;
use geoloupe_detector::LearnedExamples;
use geoloupe_search::Turn;
use serde::{Deserialize, Serialize};

use crate::{Job, Order};

/// The part of an order that came from the configuration or from saved files.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    analyst: AnalystChoice,
    cell_metres: Option<f64>,
    osm: bool,
    min_confidence: Option<f64>,
    #[serde(default)]
    detector_helps: bool,
    #[serde(default)]
    trace: bool,
    /// Those that its words named.
    saved_examples: Option<LearnedExamples>,
    /// The searches that it follows up may change or be deleted.
    thread: Vec<Turn>,
    /// Why that analyst looks, which a request that names it would not say again.
    note: Option<String>,
}

impl Settings {
    /// Whether the search outlines its finds.
    pub fn traces(&self) -> bool {
        self.trace
    }
}

impl Order {
    /// This order, with the settings that a stored search began with.
    pub fn with_settings(self, settings: Settings) -> Self {
        Self {
            analyst: settings.analyst,
            cell_metres: settings.cell_metres,
            osm: settings.osm,
            min_confidence: settings.min_confidence,
            detector_helps: settings.detector_helps,
            trace: settings.trace,
            saved_examples: settings.saved_examples,
            thread: settings.thread,
            note: settings.note,
            ..self
        }
    }

    /// The settings to store with a search of this order.
    pub fn settings(&self) -> Settings {
        Settings {
            analyst: self.analyst,
            cell_metres: self.cell_metres,
            osm: self.osm,
            min_confidence: self.min_confidence,
            detector_helps: self.detector_helps,
            trace: self.trace,
            saved_examples: self.saved_examples.clone(),
            thread: self.thread.clone(),
            note: self.note.clone(),
        }
    }
}

impl Job {
    /// With the analyst that was chosen in place of `auto`.
    pub fn settings(&self) -> Settings {
        Settings { analyst: self.analyst_choice(), ..self.order.settings() }
    }
}
