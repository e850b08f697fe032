use geoloupe_core::{Filter, counted};
use leptos::{ev::MouseEvent, prelude::*, task::spawn_local};

use super::controls::{Check, Fault, Modal};
use crate::{
    api::{escaped, problem_in},
    glue::{download, text_of},
    state::State,
};

const FORMATS: [(&str, &str, &str); 10] = [
    (
        "report?html=true",
        "Report",
        "One page to print or hand on: the answer, a map, examples and the method",
    ),
    ("export?format=geojson", "GeoJSON", "For QGIS, web maps and scripts"),
    ("export?format=gpkg", "GeoPackage", "For QGIS and ArcGIS"),
    ("export?format=xlsx", "Excel", "Sheets for the finds, the totals and the method"),
    ("export?format=shp", "Shapefile", "Zipped, for any GIS"),
    ("export?format=csv", "CSV", "For spreadsheets"),
    ("export?format=kml", "KML", "For Google Earth"),
    ("export?format=fgb", "FlatGeobuf", "For large results"),
    (
        "export?format=osm",
        "OpenStreetMap",
        "For JOSM. Leaves out what has no usual tags, and what a comparison found mapped",
    ),
    ("report?", "Numbered image", "With a manifest and that page, zipped"),
];

fn as_query(filter: &Filter) -> String {
    let members = serde_json::to_value(filter)
        .ok()
        .and_then(|value| value.as_object().cloned())
        .unwrap_or_default();
    let text =
        |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), escaped);
    members
        .iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| ["&", name, "=", &text(value)].concat())
        .collect()
}

#[component]
pub fn ExportDialog() -> impl IntoView {
    let state = State::get();
    let has_outlines = state
        .open
        .finds
        .read_untracked()
        .values()
        .any(|item| item.outline.is_some() && item.properties.area_m2.is_some());
    let outlines = RwSignal::new(has_outlines);
    let is_filtered = RwSignal::new(true);
    let fault = RwSignal::new(None);
    let filter =
        move || if is_filtered.get() { state.open.filter.get() } else { Filter::default() };
    let link = move |(route, name, hint): (&'static str, &'static str, &'static str)| {
        let href = move || {
            let search = state.open.search_id.get().unwrap_or_default();
            let geometry = if outlines.get() { "outline" } else { "point" };
            format!(
                "/api/searches/{search}/{route}&partial=true&geometry={geometry}{}",
                as_query(&filter())
            )
        };
        let save = move |event: MouseEvent| {
            event.prevent_default();
            fault.set(None);
            let saving = text_of(download(&href()));
            spawn_local(async move {
                let answer = saving.await;
                fault.try_set((!answer.is_empty()).then(|| problem_in(&answer).detail));
            });
        };
        view! {
            <li>
                <a href=href download on:click=save>
                    <strong>{name}</strong>
                    <span class="quiet">{hint}</span>
                </a>
            </li>
        }
    };
    let count = move || {
        let filter = filter();
        let count = state
            .open
            .finds
            .read()
            .values()
            .filter(|item| item.properties.counts() && filter.allows(&item.properties))
            .count();
        let so_far = if state.is_running() { " so far: the search is still running" } else { "" };
        let passing = filter
            .description()
            .map(|text| format!(" The filter passes only: {text}."))
            .unwrap_or_default();
        format!("{}{so_far}.{passing} Rejected ones are left out.", counted(count, "feature"))
    };
    view! {
        <Modal title="Export">
            <div class="stack">
                <p role="status">{count}</p>
                <Check
                    label="Outlines rather than points"
                    checked=outlines
                    change=move |on| outlines.set(on)
                />
                <Show when=move || state.open.filter.get() != Filter::default()>
                    <Check
                        label="Only those that pass the filter"
                        checked=is_filtered
                        change=move |on| is_filtered.set(on)
                    />
                </Show>
                <Fault fault />
                <ul class="formats">{FORMATS.map(link)}</ul>
            </div>
        </Modal>
    }
}
