//! The controls of a search by example or by words, and the examples that are saved.

use geoloupe_core::{api::SavedExamples, plural};
use leptos::{ev::SubmitEvent, prelude::*};

use super::controls::{IconButton, icons};
use crate::state::State;

/// Shown once such a search has ended.
#[component]
pub fn Tuning() -> impl IntoView {
    let state = State::get();
    let usual = state
        .open
        .finds
        .read_untracked()
        .values()
        .next()
        .map(|item| plural(&item.properties.category));
    let name = RwSignal::new(usual.unwrap_or_default());
    let note = RwSignal::new(String::new());
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        state.attempt(async move {
            let saved = state.save_examples(&name.get_untracked()).await?;
            note.try_set(saved.map_or_else(
                || "Not saved. Choose another name.".to_owned(),
                |saved| format!("Saved. Search for “{}” to find more, anywhere.", saved.name),
            ));
            Ok(())
        });
    };
    view! {
        <Show
            when=move || state.is_ranked()
            fallback=|| {
                view! {
                    <p class="quiet">
                        "This area is too large to rank again. Saving the examples takes in those that you accept."
                    </p>
                }
            }
        >
            <p class="quiet">"Accept or reject a few, and the rest are ranked again."</p>
        </Show>
        <form class="row" on:submit=save>
            <input
                class="grow"
                aria-label="Name for these examples"
                placeholder="A name for these examples"
                required
                maxlength="60"
                bind:value=name
            />
            <button>"Save examples"</button>
        </form>
        <p role="status">{note}</p>
    }
}

#[component]
pub fn Saved() -> impl IntoView {
    let state = State::get();
    let entry = move |SavedExamples { name, .. }| {
        let stored_name = StoredValue::new(name.clone());
        view! {
            <li class="row">
                <button class="chip" on:click=move |_| state.submit_words(stored_name.get_value())>
                    {format!("Find {name}")}
                </button>
                <IconButton
                    icon=icons::BIN
                    label=format!("Forget {name}")
                    on:click=move |_| state.forget_examples(stored_name.get_value())
                />
            </li>
        }
    };
    view! {
        <ul class="row wrap" aria-label="Saved examples">
            {move || state.saved_examples.get().into_iter().map(entry).collect_view()}
        </ul>
    }
}
