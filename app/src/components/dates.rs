//! Two dates: choosing the earlier one, and the swipe between them.

use geoloupe_core::api::SourceInfo;
use leptos::prelude::*;

use super::controls::filled;
use crate::state::State;

fn dated(name: &str, date: Option<&str>) -> String {
    date.map_or_else(|| name.to_owned(), |date| format!("{name} ({date})"))
}

#[component]
pub fn DateOptions() -> impl IntoView {
    let state = State::get();
    let chosen = Memo::new(move |_| state.next.draft.read().before.clone());
    let is_chosen = move |source: &SourceInfo| chosen.read().as_ref() == Some(&source.id);
    let summary = move || match state.map.sources.read().iter().find(|source| is_chosen(source)) {
        Some(source) => format!("Earlier date: {}", source.name),
        None => "Compare with an earlier date".to_owned(),
    };
    let candidates = Memo::new(move |_| {
        let later = state.map.source.get();
        let here = state.map.view.get().map(|view| view.bbox);
        let fits = |source: &&SourceInfo| {
            let is_here = source.bbox.zip(here).is_none_or(|(covered, here)| covered.touches(here));
            is_chosen(source)
                || (is_here && later.as_ref().is_some_and(|later| later.id != source.id))
        };
        state.map.sources.read().iter().filter(fits).cloned().collect::<Vec<_>>()
    });
    let option = move |source: SourceInfo| {
        let (id, label) = (source.id.clone(), dated(&source.name, source.date.as_deref()));
        view! {
            <option value=id prop:selected=move || is_chosen(&source)>
                {label}
            </option>
        }
    };
    view! {
        <details
            class="options"
            class:set=move || chosen.read().is_some() && !state.has_two_dates()
        >
            <summary>{summary}</summary>
            <label>
                "Compare with"
                <select on:change=move |event| {
                    state.next.draft.write().before = filled(&event_target_value(&event));
                }>
                    <option value="" prop:selected=move || chosen.read().is_none()>
                        "No other date"
                    </option>
                    {move || candidates.get().into_iter().map(option).collect_view()}
                </select>
            </label>
        </details>
    }
}

/// Left of the handle the map shows the earlier date.
#[component]
pub fn Swipe() -> impl IntoView {
    let state = State::get();
    let labels = Memo::new(move |_| {
        let search = state.open.search.read();
        let report = &search.as_ref().filter(|_| !state.is_running())?.report;
        let label = |side: &str, date: Option<&str>| {
            date.map_or_else(|| side.to_owned(), |date| format!("{side}: {date}"))
        };
        Some([
            label("Before", report.before.as_ref()?.date.as_deref()),
            label("After", report.date.as_deref()),
        ])
    });
    move || {
        labels.get().map(|[before, after]| {
            view! {
                <div class="swipe">
                    <p class="row">
                        <span class="float">{before}</span>
                        <span class="float">{after}</span>
                    </p>
                    <input
                        type="range"
                        min="0"
                        max="1"
                        step="0.002"
                        aria-label="Swipe between the dates"
                        prop:value=state.map.swipe
                        on:input=move |event| {
                            state.map.swipe.set(event_target_value(&event).parse().unwrap_or(0.5));
                        }
                    />
                </div>
            }
        })
    }
}
