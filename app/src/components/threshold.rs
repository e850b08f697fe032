//! The slider that shows more finds, or only the surer ones.

use leptos::prelude::*;

use crate::state::State;

/// Shown where the open search's threshold can be moved.
#[component]
pub fn Threshold() -> impl IntoView {
    let state = State::get();
    let threshold = Memo::new(move |_| state.threshold());
    let slide = move |event| state.attempt(state.rerank(event_target_value(&event).parse().ok()));
    view! {
        <Show when=move || threshold.get().is_some()>
            <label class="row slider">
                "More"
                <input
                    type="range"
                    min="0.05"
                    max="0.95"
                    step="0.05"
                    aria-label="Threshold"
                    prop:value=threshold
                    on:change=slide
                /> "Surer"
                <span class="quiet">
                    {move || threshold.get().map(|least| format!("from {:.0}%", least * 100.0))}
                </span>
            </label>
        </Show>
    }
}
