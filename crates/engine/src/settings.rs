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
    /// Those that its words named.
    saved_examples: Option<LearnedExamples>,
    /// The searches that it follows up may change or be deleted.
    thread: Vec<Turn>,
    /// Why that analyst looks, which a request that names it would not say again.
    note: Option<String>,
}

impl Order {
    /// This order, with the settings that a stored search began with.
    pub fn with_settings(self, settings: Settings) -> Self {
        let Settings { analyst, cell_metres, osm, min_confidence, saved_examples, thread, note } =
            settings;
        Self { analyst, min_confidence, thread, saved_examples, note, cell_metres, osm, ..self }
    }

    /// The settings to store with a search of this order.
    pub fn settings(&self) -> Settings {
        Settings {
            analyst: self.analyst,
            cell_metres: self.cell_metres,
            osm: self.osm,
            min_confidence: self.min_confidence,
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
