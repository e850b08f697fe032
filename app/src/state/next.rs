use geojson::Geometry;
use geoloupe_core::{
    Bbox,
    api::{Estimate, RegisterInfo, SearchRequest, ZonesInfo},
};
use leptos::prelude::*;

use crate::model::Viewport;

/// What the user has set up for the next search.
#[derive(Clone, Copy, Default)]
pub struct NextSearch {
    /// The search box and its options.
    pub draft: RwSignal<SearchRequest>,
    pub area: RwSignal<Option<Geometry>>,
    /// The examples that are marked for the next search.
    pub examples: RwSignal<Vec<Bbox>>,
    pub register: RwSignal<Option<RegisterInfo>>,
    pub zones: RwSignal<Option<ZonesInfo>>,
    pub is_starting: RwSignal<bool>,
    pub pending: RwSignal<Option<CostQuestion>>,
    pub suits_hybrid: RwSignal<bool>,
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
    pub zones: Option<ZonesInfo>,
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
