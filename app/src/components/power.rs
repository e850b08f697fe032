//! The estimate of peak power, and what it assumes.

use geoloupe_core::answer::grouped;
use leptos::prelude::*;

use super::controls::revert_on_escape;
use crate::state::State;

/// Shown where the result holds solar panels.
#[component]
pub fn Power() -> impl IntoView {
    let state = State::get();
    let figures = Memo::new(move |_| {
        let search = state.open.search.read();
        let report = &search.as_ref()?.report;
        let kwp = report.totals.iter().filter_map(|total| total.kwp).reduce(|a, b| a + b)?;
        Some((grouped(kwp), report.inquiry.as_ref()?.kwp_per_m2.to_string()))
    });
    let rate = Memo::new(move |_| figures.get().unwrap_or_default().1);
    let change =
        move |event| state.attempt(state.assume(event_target_value(&event).parse().unwrap_or(0.0)));
    view! {
        <Show when=move || figures.read().is_some()>
            <label class="row power">
                {move || format!("About {} kWp, at", figures.get().unwrap_or_default().0)}
                <input
                    type="number"
                    min="0.01"
                    max="1"
                    step="0.01"
                    aria-label="kWp for each square metre of panel"
                    prop:value=rate
                    on:keydown=move |event| revert_on_escape(&event, &rate.get_untracked())
                    on:change=change
                /> "kWp per m²"
            </label>
        </Show>
    }
}
