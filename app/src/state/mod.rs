//! The page's signals, shared through context.

mod map;
mod next;
mod open;
mod saving;

use std::sync::LazyLock;

use geoloupe_core::{
    AnalystKind,
    api::{ModelInfo, Problem, SavedExamples, SearchInfo, Setup},
    query::Vocabulary,
    question::{Question, Reading},
};
use leptos::prelude::*;
pub use map::{MapState, Tool};
pub use next::{Choices, CostQuestion, NextSearch};
pub use open::OpenSearch;
use saving::Saving;

use crate::{
    glue::MapView,
    model::{Finds, Item, sources},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Results,
    Passes,
    History,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    Model,
    Placing,
    Export,
    Keys,
}

/// Another search that is kept on the map.
#[derive(Clone, Debug)]
pub struct KeptSearch {
    pub id: String,
    /// Its changes are known up to this.
    pub revision: u32,
    pub finds: Finds,
}

#[derive(Clone, Copy)]
pub struct State {
    pub map: MapState,
    pub next: NextSearch,
    pub open: OpenSearch,
    pub saving: Saving,
    pub setup: RwSignal<Setup>,
    pub models: RwSignal<Vec<ModelInfo>>,
    pub saved_examples: RwSignal<Vec<SavedExamples>>,
    pub problem: RwSignal<Option<Problem>>,
    /// Something that the user should know, and that is no failure.
    pub note: RwSignal<Option<String>>,
    /// For screen readers.
    pub announcement: RwSignal<String>,
    pub history: RwSignal<Vec<SearchInfo>>,
    pub layers: RwSignal<Vec<KeptSearch>>,
    /// The file of the next search's zones, so that it can be read again by another field.
    pub zones_file: RwSignal<Option<web_sys::File>, LocalStorage>,
    pub tab: RwSignal<Tab>,
    pub dialog: RwSignal<Option<Dialog>>,
}

impl State {
    pub fn provide() -> Self {
        let state = Self {
            map: MapState::new(),
            next: NextSearch::default(),
            open: OpenSearch::new(),
            saving: Saving::default(),
            setup: RwSignal::default(),
            models: RwSignal::default(),
            saved_examples: RwSignal::default(),
            problem: RwSignal::default(),
            note: RwSignal::default(),
            announcement: RwSignal::default(),
            history: RwSignal::default(),
            layers: RwSignal::default(),
            zones_file: RwSignal::new_local(None),
            tab: RwSignal::default(),
            dialog: RwSignal::default(),
        };
        provide_context(state);
        state
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Whether the map shows an image that has no position.
    pub fn is_on_stage(self) -> bool {
        self.map.source.read().as_ref().is_some_and(sources::is_unplaced)
    }

    pub fn is_running(self) -> bool {
        self.open
            .search
            .read()
            .as_ref()
            .is_some_and(|search| search.report.status == geoloupe_core::Status::Running)
    }

    pub fn colour(self, category: &str) -> &'static str {
        self.map.palette.write_value().colour(category)
    }

    pub fn is_open(self, search: &str) -> bool {
        self.open.search_id.read_untracked().as_deref() == Some(search)
    }

    /// The open search's, if it can be moved.
    pub fn threshold(self) -> Option<f64> {
        self.open.search.read().as_ref()?.report.threshold
    }

    /// What the open search asks.
    pub fn question(self) -> Option<Question> {
        Some(self.open.search.read().as_ref()?.report.inquiry.as_ref()?.question.clone())
    }

    /// How these words would be read after the open search.
    pub fn reading_of(self, words: &str) -> Reading {
        static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::of_those(|_| true));
        let is_open = self.open.search_id.read().is_some();
        let earlier = self.question().or_else(|| is_open.then(|| Question::of_words("")));
        Reading::of(words, earlier.as_ref(), &VOCABULARY)
    }

    /// Whether verdicts rank the open search's other finds again.
    pub fn is_ranked(self) -> bool {
        let kind = self.open.search.read().as_ref().and_then(|search| search.report.analyst_kind());
        matches!(kind, Some(AnalystKind::Example | AnalystKind::Text)) && self.threshold().is_some()
    }

    pub fn item(self, id: &str) -> Option<Item> {
        self.open
            .finds
            .read()
            .get(id)
            .cloned()
            .or_else(|| self.open.held.get().filter(|held| held.id == id))
    }

    pub fn selection(self) -> Option<Item> {
        self.item(self.open.selected.read().as_ref()?)
    }

    /// Runs a task, and shows its problem if it has one.
    pub fn attempt(self, task: impl Future<Output = Result<(), Problem>> + 'static) {
        leptos::task::spawn_local(async move {
            if let Err(problem) = task.await {
                self.problem.set(Some(problem));
            }
        });
    }

    pub fn with_map(self, act: impl FnOnce(&MapView)) {
        self.map.canvas.get_untracked().as_ref().map(act);
    }
}
