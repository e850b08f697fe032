use std::collections::HashSet;

use geojson::Geometry;
use geoloupe_core::{Filter, api::SearchInfo};
use leptos::prelude::*;

use crate::{
    glue::Listener,
    model::{Finds, Item, Progress, Sort, listing, zones::Measure},
};

/// The search that is open, and its list of features.
#[derive(Clone, Copy)]
pub struct OpenSearch {
    pub search: RwSignal<Option<SearchInfo>>,
    pub search_id: Memo<Option<String>>,
    pub searched_area: RwSignal<Option<Geometry>>,
    /// Its zones as GeoJSON, and the property that names them.
    pub zones: RwSignal<Option<(serde_json::Value, String)>>,
    pub zone_shading: RwSignal<Option<Measure>>,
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
    /// The ids of the features that are picked, to be acted on together.
    pub picked: RwSignal<HashSet<String>>,
    /// Where in the list the selected feature was last seen.
    pub selected_row: StoredValue<usize>,
    /// Whether the selected feature has just been added, away from that row.
    pub is_aside: StoredValue<bool>,
    /// The selected feature, in case ranking again has taken it out. It can still be judged.
    pub held: RwSignal<Option<Item>>,
}

impl OpenSearch {
    pub fn new() -> Self {
        let search = RwSignal::<Option<SearchInfo>>::default();
        let finds = RwSignal::<Finds>::default();
        let filter = RwSignal::<Filter>::default();
        let sort = RwSignal::<Sort>::default();
        Self {
            search_id: Memo::new(move |_| search.read().as_ref().map(|search| search.id.clone())),
            shown: Memo::new(move |_| listing::arrange(&finds.read(), &filter.read(), sort.get())),
            search,
            finds,
            filter,
            sort,
            listener: StoredValue::new_local(None),
            is_connected: RwSignal::new(true),
            searched_area: RwSignal::default(),
            zones: RwSignal::default(),
            zone_shading: RwSignal::default(),
            progress: RwSignal::default(),
            revision: StoredValue::default(),
            selected: RwSignal::default(),
            picked: RwSignal::default(),
            selected_row: StoredValue::default(),
            is_aside: StoredValue::default(),
            held: RwSignal::default(),
        }
    }
}
