use geoloupe_core::counted;
use leptos::prelude::*;

use super::controls::sentence;
use crate::{glue::confirm, state::State};

/// Says that changes are not stored. It floats over the map, where a phone shows it too.
#[component]
pub fn UnsavedNotice() -> impl IntoView {
    let state = State::get();
    let changes = Memo::new(move |_| counted(state.saving.outbox.read().len(), "change"));
    // Only the first sentence, since any advice to try again is not needed here.
    let cause = Memo::new(move |_| state.saving.stalled.get()?.split(". ").next().map(sentence));
    let discard = move |_| {
        if confirm(&format!("Discard {}?", changes.get_untracked())) {
            state.discard_unsaved();
        }
    };
    view! {
        <Show when=move || cause.read().is_some()>
            <div class="float notice error unsaved" role="alert">
                <p>
                    <strong>{changes}" not saved yet. "</strong>
                    {cause}
                    " This page keeps trying, also after a reload. Accepting and rejecting wait until then."
                </p>
                <button on:click=discard>"Discard"</button>
            </div>
        </Show>
    }
}
