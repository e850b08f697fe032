//! What can be done with the picked features together.

use geoloupe_core::{Review, api::Edit};
use leptos::{ev::SubmitEvent, prelude::*};

use super::controls::filled;
use crate::state::State;

#[component]
pub fn PickedActions(#[prop(optional)] can_merge: bool) -> impl IntoView {
    let state = State::get();
    let count = Memo::new(move |_| state.picked_items().len());
    let is_idle = move || count.get() == 0 || state.saving.stalled.read().is_some();
    let category = RwSignal::new(String::new());
    let verdict = move |review, label: &'static str| {
        let decide = move |_| state.edit_picked(&Edit { review: Some(review), ..Edit::default() });
        view! {
            <button type="button" disabled=is_idle on:click=decide>
                {label}
            </button>
        }
    };
    let recategorise = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(category) = filled(&category.get()) {
            state.edit_picked(&Edit { category: Some(category), ..Edit::default() });
        }
    };
    let merge = can_merge.then(|| {
        view! {
            <button
                type="button"
                disabled=move || is_idle() || count.get() < 2 || state.is_on_stage()
                on:click=move |_| state.merge_picked()
            >
                "Merge"
            </button>
        }
    });
    view! {
        <form class="row wrap picked" aria-label="Picked features" on:submit=recategorise>
            <strong>{count} " picked"</strong>
            {verdict(Review::Accepted, "Accept")}
            {verdict(Review::Rejected, "Reject")}
            {merge}
            <input aria-label="New category" placeholder="New category" bind:value=category />
            <button disabled=move || is_idle() || category.read().trim().is_empty()>"Set"</button>
            <button
                type="button"
                class="link"
                disabled=is_idle
                on:click=move |_| state.open.picked.write().clear()
            >
                "Clear"
            </button>
        </form>
    }
}
