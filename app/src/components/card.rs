//! The popup on the selected feature.

use geoloupe_core::{Review, api::Edit};
use leptos::{ev, html, prelude::*};

use super::{
    controls::{Icon, IconButton, icons},
    list::measures,
};
use crate::{
    actions::Change,
    model::{Item, drawing},
    state::{State, Tool},
};

#[component]
pub fn Card() -> impl IntoView {
    let (state, element) = (State::get(), NodeRef::<html::Section>::new());
    let selection =
        Memo::new(move |_| state.selection().filter(|_| state.tool.get() == Tool::Select));
    Effect::new(move |_| {
        let at: Vec<f64> = selection
            .get()
            .and_then(|item| drawing::spot(&item))
            .into_iter()
            .flat_map(<[f64; 2]>::from)
            .collect();
        state.map.get().zip(element.get()).map(|(map, card)| map.show_card(&card, &at))
    });
    view! {
        <div hidden>
            <section class="card" node_ref=element aria-label="Selected feature">{move || selection.get().map(|item| view! { <Details item /> })}</section>
        </div>
    }
}

#[component]
fn Details(item: Item) -> impl IntoView {
    let (state, own) = (State::get(), item.properties.clone());
    let id = StoredValue::new(item.id.clone());
    let edit = move |edit| state.change(Change::Edit(vec![(id.get_value(), edit)]));
    // Leaving the field saves it, and hands the keys back to the review.
    let leave = |event: ev::KeyboardEvent| {
        if event.key() == "Enter" {
            event_target::<web_sys::HtmlElement>(&event).blur().ok();
        }
    };
    let verdict = move |review: Review, icon: &'static str, label: &'static str| {
        let is_given = own.review == review;
        let decide = move |_| state.decide(if is_given { Review::Pending } else { review });
        view! { <button aria-pressed=is_given.to_string() on:click=decide><Icon path=icon />{label}</button> }
    };
    let example = StoredValue::new(item.clone());
    let more = State::can_be_example(&item).then(|| view! { <button class="link" on:click=move |_| state.find_more_like(&example.read_value())>"More like this"</button> });
    let records = [("Register", own.known_id), ("OpenStreetMap", own.osm_id)];
    let records =
        records.map(|(name, id)| id.map(|id| format!("{name}: {id}")).unwrap_or_default());
    let notes = [own.description, own.reasoning, own.purpose.unwrap_or_default()]
        .into_iter()
        .chain(records)
        .filter(|text| !text.is_empty());
    let notes: Vec<_> = notes.map(|text| format!("{}.", text.trim_end_matches('.'))).collect();
    view! {
        <div class="row">
            <input id="find-name" aria-label="Name" value=own.name on:keydown=leave on:change=move |event| edit(Edit { name: Some(event_target_value(&event)), ..Edit::default() }) />
            <IconButton icon=icons::CLOSE label="Close" on:click=move |_| state.selected.set(None) />
        </div>
        <div class="row">
            <input id="find-category" aria-label="Category" value=own.category.replace('_', " ") on:keydown=leave on:change=move |event| edit(Edit { category: Some(event_target_value(&event)), ..Edit::default() }) />
            <span>{measures(&item)}</span>
        </div>
        <p class="quiet">{notes.join(" ")}</p>
        {more}
        <div class="row">
            {verdict(Review::Accepted, icons::CHECK, "Accept")}
            {verdict(Review::Rejected, icons::CLOSE, "Reject")}
            <button on:click=move |_| state.use_tool(Tool::Move)>"Move"</button>
        </div>
    }
}
