use std::time::Duration;

use geoloupe_core::{Event, rounded};
use serde::Serialize;

/// How long each stage of a search took.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Timeline {
    pub(super) stages: Vec<StepTiming>,
    #[serde(skip)]
    open: Option<(String, Duration)>,
}

#[derive(Serialize)]
pub(super) struct StepTiming {
    #[serde(rename = "stage")]
    pub(super) name: String,
    pub(super) seconds: f64,
}

impl Timeline {
    /// Takes an event, and how long after the search began it came.
    pub fn note(&mut self, at: Duration, event: &Event) {
        let next = match event {
            Event::Pass { pass } => Some((format!("pass {pass}"), at)),
            Event::Done(_) => None,
            _ => return,
        };
        let (name, began) = std::mem::replace(&mut self.open, next)
            .unwrap_or_else(|| ("preparing".to_owned(), Duration::ZERO));
        self.stages
            .push(StepTiming { name, seconds: rounded(at.saturating_sub(began).as_secs_f64(), 3) });
    }
}
