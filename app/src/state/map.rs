use geoloupe_core::{
    LonLat,
    api::{Click, Marks, Outlined, SourceInfo},
    pointing::Resolution,
};
use leptos::prelude::*;

use crate::{
    glue::MapView,
    model::{Palette, Viewport, sources},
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
    Lasso,
    /// Drags, adds and deletes the corners of the selected feature.
    Reshape,
    /// Draws a new outline for the selected feature, or else a new feature.
    Draw,
    Split,
}

/// The map: its imagery, its view and what the pointer is doing on it.
#[derive(Clone, Copy)]
pub struct MapState {
    pub sources: RwSignal<Vec<SourceInfo>>,
    /// None lets the view choose.
    pub chosen_source: RwSignal<Option<String>>,
    pub source: Memo<Option<SourceInfo>>,
    pub canvas: RwSignal<Option<MapView>, LocalStorage>,
    pub view: RwSignal<Option<Viewport>>,
    pub tool: RwSignal<Tool>,
    /// The corners clicked so far, and where the pointer is.
    pub sketch: RwSignal<Vec<LonLat>>,
    pub pointer: RwSignal<Option<LonLat>>,
    /// The last click, and what came of saying what it meant.
    pub pin: RwSignal<Option<Click>>,
    pub hint: RwSignal<String>,
    pub resolution: RwSignal<Option<Resolution>>,
    /// What marks a missed object so far, and its outline.
    pub marks: RwSignal<Marks>,
    pub outlined: RwSignal<Option<Outlined>>,
    pub is_outlining: RwSignal<bool>,
    /// The share of an upload that is sent.
    pub uploading: RwSignal<Option<f64>>,
    pub palette: StoredValue<Palette>,
    pub outlines: RwSignal<bool>,
    pub shading: RwSignal<bool>,
    pub hides_finds: RwSignal<bool>,
    /// With two dates, the share of the map, from the left, that shows the earlier.
    pub swipe: RwSignal<f64>,
}

impl MapState {
    pub fn new() -> Self {
        let sources = RwSignal::<Vec<SourceInfo>>::default();
        let chosen_source = RwSignal::<Option<String>>::default();
        let view = RwSignal::<Option<Viewport>>::default();
        Self {
            source: Memo::new(move |_| {
                sources::in_use(&sources.read(), chosen_source.read().as_deref(), view.get())
                    .cloned()
            }),
            sources,
            chosen_source,
            view,
            canvas: RwSignal::new_local(None),
            outlines: RwSignal::new(true),
            shading: RwSignal::new(true),
            hides_finds: RwSignal::default(),
            swipe: RwSignal::new(0.5),
            tool: RwSignal::default(),
            sketch: RwSignal::default(),
            pointer: RwSignal::default(),
            pin: RwSignal::default(),
            hint: RwSignal::default(),
            resolution: RwSignal::default(),
            marks: RwSignal::default(),
            outlined: RwSignal::default(),
            is_outlining: RwSignal::default(),
            uploading: RwSignal::default(),
            palette: StoredValue::default(),
        }
    }
}
