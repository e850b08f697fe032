//! How a query is read: before the search as a sentence, and afterwards as chips.

use geoloupe_core::question::Chip;
use leptos::prelude::*;

use super::controls::{IconButton, icons};
use crate::state::State;

/// Shown while the draft is a question that the page understands, and is more than a list of things.
#[component]
pub fn DraftReading() -> impl IntoView {
    let state = State::get();
    let sentence = Memo::new(move |_| {
        let words = state.next.draft.read().query.clone();
        let is_asked =
            state.open.search.read().as_ref().is_some_and(|open| open.report.query == words);
        let reading = state.reading_of(&words);
        let is_plain = !reading.question.has_conditions() && reading.question.sums.is_empty();
        (!is_asked && !is_plain && reading.unknown.is_empty()).then(|| reading.question.to_string())
    });
    move || sentence.get().map(|text| view! { <p class="quiet draft-reading">{text}</p> })
}

/// Removing a chip asks again without it, of the same finds.
#[component]
pub fn ReadingChips() -> impl IntoView {
    let state = State::get();
    let chips = Memo::new(move |_| Some(state.question()?.chips()).filter(|chips| chips.len() > 1));
    let entry = move |Chip { label, without }| {
        let remove = without.map(|query| {
            view! {
                <IconButton
                    icon=icons::CLOSE
                    label=format!("Remove “{label}”")
                    on:click=move |_| state.ask_of_same_ground(query.clone())
                />
            }
        });
        view! { <li>{label}{remove}</li> }
    };
    move || {
        chips.get().map(|chips| {
            view! {
                <ul class="row wrap reading" aria-label="How the query was read">
                    {chips.into_iter().map(entry).collect_view()}
                </ul>
            }
        })
    }
}
