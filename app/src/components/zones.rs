//! Zones: choosing their file, and the table of their totals.

use geoloupe_core::{answer::Total, counted, plural};
use leptos::{html, prelude::*};

use crate::{
    actions::files_in,
    model::zones::{self, Measure},
    state::State,
};

/// Parcels come by the thousand. The exports have them all.
const MOST_ROWS: usize = 200;

#[component]
pub fn ZoneOptions() -> impl IntoView {
    let state = State::get();
    let picker = NodeRef::<html::Input>::new();
    let zones = state.next.zones;
    let summary =
        move || match zones.read().as_ref().and_then(|info| info.zones["features"].as_array()) {
            Some(all) => format!("The next search is totalled by {}", counted(all.len(), "zone")),
            None => "Total by districts or parcels".to_owned(),
        };
    let take = move |_| {
        let Some(input) = picker.get() else { return };
        state.problem.set(None);
        let files = files_in(input.files());
        if !files.is_empty() {
            state.attempt(state.take_zones(files, None));
        }
        input.set_value("");
    };
    let fields = move || {
        let files = Some(state.zones_files.get()).filter(|files| !files.is_empty())?;
        let info = zones.read();
        let info =
            info.as_ref().filter(|info| info.fields.len() > usize::from(info.field.is_some()))?;
        let option = |name: &String| {
            view! {
                <option value=name.clone() selected=info.field.as_ref() == Some(name)>
                    {name.clone()}
                </option>
            }
        };
        let numbered = info.field.is_none().then(|| {
            view! {
                <option selected disabled>
                    "Their numbers"
                </option>
            }
        });
        let pick = move |event| {
            state.attempt(state.take_zones(files.clone(), Some(event_target_value(&event))));
        };
        Some(view! {
            <label>
                "Name them by"
                <select on:change=pick>
                    {numbered}{info.fields.iter().map(option).collect_view()}
                </select>
            </label>
        })
    };
    view! {
        <details class="options" class:set=move || zones.read().is_some()>
            <summary>{summary}</summary>
            <div class="stack">
                <div class="row wrap">
                    <button
                        type="button"
                        on:click=move |_| picker.get().iter().for_each(|input| input.click())
                    >
                        "Open zones…"
                    </button>
                    <input
                        type="file"
                        multiple
                        hidden
                        aria-label="Zones"
                        node_ref=picker
                        on:change=take
                    />
                    <Show when=move || zones.read().is_some()>
                        <button type="button" on:click=move |_| zones.set(None)>
                            "Remove the zones"
                        </button>
                    </Show>
                </div>
                {fields}
            </div>
        </details>
    }
}

/// Each heading shades the map by its column, and sorts by it.
#[component]
pub fn ZoneTable() -> impl IntoView {
    let state = State::get();
    let shading = state.open.zone_shading;
    let totals = Memo::new(move |_| {
        let search = state.open.search.read();
        let totals = &search.as_ref()?.report.totals;
        totals.iter().any(|total| total.zone.is_some()).then(|| totals.clone())
    });
    let heading = move |measure: Measure| {
        let is_chosen = move || shading.get() == Some(measure);
        view! {
            <th>
                <button
                    aria-pressed=move || is_chosen().to_string()
                    title="Shade the map by this"
                    on:click=move |_| shading.set((!is_chosen()).then_some(measure))
                >
                    {measure.name()}
                </button>
            </th>
        }
    };
    move || {
        let mut totals = totals.get()?;
        let has_values = |measure: &Measure| totals.iter().any(|total| measure.of(total).is_some());
        let columns: Vec<_> = Measure::ALL.into_iter().filter(has_values).collect();
        let has_kinds = totals.iter().any(|total| total.category != totals[0].category);
        let legend = shading.get().map(|measure| {
            let value = |total: &Total| measure.of(total).unwrap_or(0.0);
            totals.sort_by(|a, b| value(b).total_cmp(&value(a)));
            let highest = zones::values(&totals, measure).into_values().fold(0.0, f64::max);
            view! { <p class="row quiet">"0" <span class="ramp"></span> {measure.text(highest)}</p> }
        });
        let rows = totals
            .iter()
            .take(MOST_ROWS)
            .map(|total| row(total, &columns, has_kinds))
            .collect_view();
        let more = totals.len().checked_sub(MOST_ROWS).filter(|more| *more > 0);
        let more = more.map(|more| view! { <p class="quiet">{format!("The Excel export has {more} more rows.")}</p> });
        Some(view! {
            <div class="zones" tabindex="0" role="region" aria-label="Totals by zone">
                <table>
                    <thead>
                        <tr>
                            <th>"Zone"</th>
                            {columns.into_iter().map(heading).collect_view()}
                        </tr>
                    </thead>
                    <tbody>{rows}</tbody>
                </table>
                {more}
            </div>
            {legend}
        })
    }
}

fn row(total: &Total, columns: &[Measure], has_kinds: bool) -> impl IntoView + use<> {
    let cell = |measure: &Measure| {
        let value = measure.of(total).filter(|_| total.seen != Some(0.0) || total.count > 0);
        view! { <td>{value.map_or_else(|| "–".to_owned(), |value| measure.text(value))}</td> }
    };
    let remarks = has_kinds
        .then(|| plural(&total.category))
        .into_iter()
        .chain(total.remark())
        .chain(total.change.filter(|_| total.count > 0).map(|counts| counts.to_string()));
    view! {
        <tr>
            <th scope="row">
                {total.zone.clone().unwrap_or_else(|| "In no zone".to_owned())} " "
                <span class="quiet">{remarks.collect::<Vec<_>>().join(", ")}</span>
            </th>
            {columns.iter().map(cell).collect_view()}
        </tr>
    }
}
