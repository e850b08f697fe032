//! The page's signals, shared through context.

mod map;
mod next;
mod open;
mod saving;

use std::sync::LazyLock;

use geoloupe_core::{
    AnalystKind, Properties,
    api::{ModelInfo, Problem, SavedExamples, SearchInfo, Setup},
    query::Vocabulary,
    question::{ChangeWords, Question, Reading},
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
    Imagery,
    Columns,
    Grid,
    Sample,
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
    pub zones_files: RwSignal<Vec<web_sys::File>, LocalStorage>,
    /// The register's, so that it can be read again with other columns.
    pub register_files: RwSignal<Vec<web_sys::File>, LocalStorage>,
    /// Whether the options of the next search show while a result is open.
    pub shows_options: RwSignal<bool>,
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
            zones_files: RwSignal::new_local(Vec::new()),
            register_files: RwSignal::new_local(Vec::new()),
            shows_options: RwSignal::default(),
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

    /// From afar: the boxes of the services that are sharp enough to search.
    pub fn coverage(self) -> Vec<geoloupe_core::Bbox> {
        let is_far = self.map.view.get().is_some_and(|view| view.zoom < 8.0) && !self.is_on_stage();
        let sources = self.map.sources.read();
        let sharp = sources.iter().filter(|source| {
            is_far
                && source.size.is_none()
                && source.metres_per_pixel.is_some_and(|metres| metres < 1.0)
        });
        sharp.filter_map(|source| source.bbox).collect()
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

    pub fn colour_of(self, find: &Properties) -> &'static str {
        self.map.palette.write_value().colour_of(find)
    }

    /// Whether the open search compares two dates.
    pub fn has_two_dates(self) -> bool {
        self.open.search.read().as_ref().is_some_and(|search| search.report.before.is_some())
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
        if self.next.draft.read().before.is_none() {
            return Reading::of(words, earlier.as_ref(), &VOCABULARY);
        }
        let words = ChangeWords::of(words);
        let mut reading = Reading::of(&words.rest, earlier.as_ref(), &VOCABULARY);
        words.apply(&mut reading.question, &VOCABULARY);
        reading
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
