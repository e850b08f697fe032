//! The page's signals, shared through context.

use geojson::Geometry;
use geoloupe_core::{
    Bbox, Filter, LonLat,
    api::{
        Click, Estimate, Problem, RegisterInfo, SavedExamples, SearchInfo, SearchRequest, Setup,
        SourceInfo,
    },
    pointing::Resolution,
};
use leptos::prelude::*;

use crate::{
    glue::{Listener, MapView},
    model::{
        Finds, Item, Palette, Progress, Sort, Viewport, listing,
        outbox::{Change, Outbox},
        sources,
    },
};

/// What a click on the map does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Select,
    Rectangle,
    Polygon,
    Example,
    Move,
    Add,
}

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

/// Everything on the page that decides what the next search asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct Choices {
    pub draft: SearchRequest,
    pub source: Option<String>,
    /// None where an area stands in for it.
    pub view: Option<Viewport>,
    pub area: Option<Geometry>,
    pub register: Option<RegisterInfo>,
    pub examples: Vec<Bbox>,
    pub model: Option<String>,
}

/// A costly search that waits for a yes. It stands only while the choices do.
#[derive(Clone, Debug, PartialEq)]
pub struct CostQuestion {
    pub choices: Choices,
    pub request: SearchRequest,
    pub estimate: Estimate,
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
    pub setup: RwSignal<Setup>,
    pub sources: RwSignal<Vec<SourceInfo>>,
    /// None lets the view choose.
    pub chosen_source: RwSignal<Option<String>>,
    pub source: Memo<Option<SourceInfo>>,
    pub map: RwSignal<Option<MapView>, LocalStorage>,
    pub view: RwSignal<Option<Viewport>>,
    pub tool: RwSignal<Tool>,
    /// The corners clicked so far, and where the pointer is.
    pub sketch: RwSignal<Vec<LonLat>>,
    pub pointer: RwSignal<Option<LonLat>>,
    pub area: RwSignal<Option<Geometry>>,
    /// The examples that are marked for the next search.
    pub examples: RwSignal<Vec<Bbox>>,
    pub saved_examples: RwSignal<Vec<SavedExamples>>,
    pub register: RwSignal<Option<RegisterInfo>>,
    /// The last click, and what came of saying what it meant.
    pub pin: RwSignal<Option<Click>>,
    pub hint: RwSignal<String>,
    pub resolution: RwSignal<Option<Resolution>>,
    /// The share of an upload that is sent.
    pub uploading: RwSignal<Option<f64>>,

    /// The search box and its options.
    pub draft: RwSignal<SearchRequest>,
    pub is_starting: RwSignal<bool>,
    pub pending: RwSignal<Option<CostQuestion>>,
    pub suits_hybrid: RwSignal<bool>,
    pub problem: RwSignal<Option<Problem>>,
    /// Something that the user should know, and that is no failure.
    pub note: RwSignal<Option<String>>,
    /// For screen readers.
    pub announcement: RwSignal<String>,

    /// The open search.
    pub search: RwSignal<Option<SearchInfo>>,
    pub search_id: Memo<Option<String>>,
    pub searched_area: RwSignal<Option<Geometry>>,
    pub progress: RwSignal<Progress>,
    pub finds: RwSignal<Finds>,
    pub listener: StoredValue<Option<Listener>, LocalStorage>,
    /// Once it has ended and is loaded: its changes are known up to this.
    pub revision: StoredValue<Option<u32>>,
    pub is_connected: RwSignal<bool>,
    pub filter: RwSignal<Filter>,
    pub sort: RwSignal<Sort>,
    /// Filtered and sorted.
    pub shown: Memo<Vec<Item>>,
    pub selected: RwSignal<Option<String>>,
    /// Where in the list the selected feature was last seen.
    pub selected_row: StoredValue<usize>,
    /// The selected feature, in case ranking again has taken it out. It can still be judged.
    pub held: RwSignal<Option<Item>>,

    /// Changes go to the server one at a time, so that they arrive in order.
    pub outbox: RwSignal<Outbox>,
    pub is_sending: StoredValue<bool>,
    /// When this page made its last change, in milliseconds. No two changes share a value.
    pub last_change: StoredValue<u64>,
    /// Why the first change in the outbox is not stored yet.
    pub stalled: RwSignal<Option<String>>,
    /// The key of each change, and what undoes it.
    pub undo: RwSignal<Vec<(String, Change)>>,

    pub history: RwSignal<Vec<SearchInfo>>,
    pub layers: RwSignal<Vec<KeptSearch>>,
    pub palette: StoredValue<Palette>,
    pub outlines: RwSignal<bool>,
    pub shading: RwSignal<bool>,
    pub tab: RwSignal<Tab>,
    pub dialog: RwSignal<Option<Dialog>>,
}

impl State {
    pub fn provide() -> Self {
        let (sources, chosen_source, view) =
            <(RwSignal<Vec<_>>, RwSignal<Option<String>>, RwSignal<Option<Viewport>>)>::default();
        let (search, finds, filter, sort) = <(
            RwSignal<Option<SearchInfo>>,
            RwSignal<Finds>,
            RwSignal<Filter>,
            RwSignal<Sort>,
        )>::default();
        let state = Self {
            source: Memo::new(move |_| {
                sources::in_use(&sources.read(), chosen_source.read().as_deref(), view.get())
                    .cloned()
            }),
            search_id: Memo::new(move |_| search.read().as_ref().map(|search| search.id.clone())),
            shown: Memo::new(move |_| listing::arrange(&finds.read(), &filter.read(), sort.get())),
            map: RwSignal::new_local(None),
            listener: StoredValue::new_local(None),
            is_connected: RwSignal::new(true),
            outlines: RwSignal::new(true),
            shading: RwSignal::new(true),
            sources,
            chosen_source,
            view,
            search,
            finds,
            filter,
            sort,
            setup: RwSignal::default(),
            tool: RwSignal::default(),
            sketch: RwSignal::default(),
            pointer: RwSignal::default(),
            area: RwSignal::default(),
            examples: RwSignal::default(),
            saved_examples: RwSignal::default(),
            register: RwSignal::default(),
            pin: RwSignal::default(),
            resolution: RwSignal::default(),
            uploading: RwSignal::default(),
            draft: RwSignal::default(),
            is_starting: RwSignal::default(),
            pending: RwSignal::default(),
            suits_hybrid: RwSignal::default(),
            problem: RwSignal::default(),
            announcement: RwSignal::default(),
            searched_area: RwSignal::default(),
            progress: RwSignal::default(),
            selected: RwSignal::default(),
            selected_row: StoredValue::default(),
            held: RwSignal::default(),
            hint: RwSignal::default(),
            note: RwSignal::default(),
            revision: StoredValue::default(),
            outbox: RwSignal::default(),
            is_sending: StoredValue::default(),
            last_change: StoredValue::default(),
            stalled: RwSignal::default(),
            undo: RwSignal::default(),
            history: RwSignal::default(),
            layers: RwSignal::default(),
            palette: StoredValue::default(),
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
        self.source.read().as_ref().is_some_and(sources::is_unplaced)
    }

    pub fn is_running(self) -> bool {
        self.search
            .read()
            .as_ref()
            .is_some_and(|search| search.report.status == geoloupe_core::Status::Running)
    }

    pub fn colour(self, category: &str) -> &'static str {
        self.palette.write_value().colour(category)
    }

    pub fn is_open(self, search: &str) -> bool {
        self.search_id.read_untracked().as_deref() == Some(search)
    }

    /// Whether verdicts rank the open search's other finds again.
    pub fn is_ranked(self) -> bool {
        self.search.read().as_ref().is_some_and(|search| search.report.threshold.is_some())
    }

    pub fn item(self, id: &str) -> Option<Item> {
        self.finds.read().get(id).cloned().or_else(|| self.held.get().filter(|held| held.id == id))
    }

    pub fn selection(self) -> Option<Item> {
        self.item(self.selected.read().as_ref()?)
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
        self.map.get_untracked().as_ref().map(act);
    }
}
