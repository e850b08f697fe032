//! The passes, as a tree of crops.

use geo::BoundingRect;
use geoloupe_core::{Bbox, RegionProgress, RegionState, counted};
use leptos::prelude::*;

use super::controls::{Check, sentence};
use crate::{model::drawing, state::State};

/// Of one region's children. A town's sweep has thousands.
const MOST_SHOWN: usize = 40;

pub fn crop_url(search: &str, region: &RegionProgress) -> String {
    let [x, y, width, height] = region.window;
    format!("/api/searches/{search}/crop?x={x}&y={y}&width={width}&height={height}")
}

#[component]
pub fn Passes() -> impl IntoView {
    let state = State::get();
    view! {
        <div class="passes">
            <Check
                label="Shade what was not searched"
                checked=state.map.shading
                change=move |on| state.map.shading.set(on)
            />
            <ol>{move || state.open.search_id.get().map(|search| node(state, &search, (1, 1)))}</ol>
            {move || cells(state)}
        </div>
    }
}

/// In a search that is cut into cells, those that failed stand in for the crops.
fn cells(state: State) -> Option<impl IntoView> {
    let cells = state.open.search.read().as_ref()?.report.cells?;
    let progress = state.open.progress.read();
    let failed = progress.cells.values().filter_map(|cell| {
        let text = sentence(cell.error.as_ref()?);
        let bbox = cell.footprint.and_then(Bbox::enclosing);
        let heading = format!("Cell {}", cell.index);
        Some(view! {
            <li>
                <button
                    class="crop failed"
                    on:click=move |_| bbox.into_iter().for_each(|bbox| state.fit(bbox))
                >
                    <span>
                        <strong>{heading}</strong>
                        <span class="quiet">{text}</span>
                    </span>
                </button>
            </li>
        })
    });
    Some(view! {
        <p>{format!("Each cell has its own passes. Searched: {cells}.")}</p>
        <ol>{failed.take(MOST_SHOWN).collect_view()}</ol>
    })
}

fn node(state: State, search: &str, key: (u8, usize)) -> AnyView {
    let search = StoredValue::new(search.to_owned());
    let region = Memo::new(move |_| state.open.progress.read().regions.get(&key).cloned());
    let children = Memo::new(move |_| state.open.progress.read().children(key));
    let entry = move || {
        let crate::model::Region { progress, text } = region.get()?;
        let outcome = match (progress.state, &progress.error) {
            (_, Some(error)) => sentence(error),
            (RegionState::Started, _) if state.is_running() => "Looking…".to_owned(),
            (RegionState::Started, _) => "Not finished.".to_owned(),
            (RegionState::Skipped, _) => "No imagery here.".to_owned(),
            _ if progress.found == 0 && !text.is_empty() => String::new(),
            _ => format!("Saw {}.", counted(progress.found, "thing")),
        };
        let bbox = Bbox::from(drawing::footprint(&progress).bounding_rect()?);
        Some(view! {
            <button
                class="crop"
                class:failed=progress.error.is_some()
                on:click=move |_| state.fit(bbox)
            >
                <img src=crop_url(&search.read_value(), &progress) alt="" loading="lazy" />
                <span>
                    <strong>{progress.heading()}</strong>
                    <span>{progress.reason}</span>
                    <span class="quiet">{text}" "{outcome}</span>
                </span>
            </button>
        })
    };
    let more = move || {
        children
            .read()
            .len()
            .checked_sub(MOST_SHOWN + 1)
            .map(|rest| view! { <li class="quiet">{format!("and {} more", rest + 1)}</li> })
    };
    view! {
        <li>
            {entry} <Show when=move || !children.read().is_empty()>
                <ol>
                    <For
                        each=move || children.get().into_iter().take(MOST_SHOWN)
                        key=|key| *key
                        children=move |key| node(state, &search.read_value(), key)
                    />
                    {more}
                </ol>
            </Show>
        </li>
    }
    .into_any()
}
