//! The popup on the selected feature.

use geoloupe_core::{Properties, Review, api::Edit};
use leptos::{ev, html, prelude::*};

use super::{
    controls::{Icon, IconButton, icons, revert_on_escape},
    in_browser,
    list::measures,
};
use crate::{
    model::{Item, drawing},
    state::{State, Tool},
};

#[component]
pub fn Card() -> impl IntoView {
    let state = State::get();
    let element = NodeRef::<html::Section>::new();
    let selection =
        Memo::new(move |_| state.selection().filter(|_| state.map.tool.get() == Tool::Select));
    Effect::new(move |_| {
        let at: Vec<f64> = selection
            .get()
            .and_then(|item| drawing::spot(&item))
            .into_iter()
            .flat_map(<[f64; 2]>::from)
            .collect();
        state.map.canvas.get().zip(element.get()).map(|(map, card)| map.show_card(&card, &at))
    });
    view! {
        <div hidden>
            <section class="card" node_ref=element aria-label="Selected feature">
                // Keyed, so that each feature gets new fields, and keeps them while it is saved.
                <For
                    each=move || selection.get()
                    key=|item| item.id.clone()
                    children=|item| in_browser(|| view! { <Details first=item /> }.into_any())
                />
            </section>
        </div>
    }
}

#[component]
fn Details(first: Item) -> impl IntoView {
    let state = State::get();
    let id = first.id.clone();
    let item = Memo::new(move |last: Option<&Item>| {
        state.item(&first.id).unwrap_or_else(|| last.unwrap_or(&first).clone())
    });
    let values = Memo::new(move |_| state.values_of(&item.read()));
    let name = Memo::new(move |_| values.get().name.unwrap_or_default());
    let category = Memo::new(move |_| values.get().category.unwrap_or_default().replace('_', " "));
    let verdict = move |review: Review, icon: &'static str, label: &'static str| {
        let is_given = move || values.read().review == Some(review);
        // The second click of a double click would land on the next feature's card.
        let decide = move |event: ev::MouseEvent| {
            if event.detail() <= 1 {
                state.decide(if is_given() { Review::Pending } else { review });
            }
        };
        view! {
            <button
                aria-pressed=move || is_given().to_string()
                disabled=move || state.saving.stalled.read().is_some()
                on:click=decide
            >
                <Icon path=icon />
                {label}
            </button>
        }
    };
    let is_withdrawn = move || !state.open.finds.read().contains_key(&item.read().id);
    view! {
        <div class="row">
            <Field
                id="find-name"
                label="Name"
                feature=id.clone()
                text=name
                edit=|name| Edit { name, ..Edit::default() }
            />
            <IconButton
                icon=icons::CLOSE
                label="Close"
                on:click=move |_| state.open.selected.set(None)
            />
        </div>
        <div class="row">
            <Field
                id="find-category"
                label="Category"
                feature=id
                text=category
                edit=|category| Edit {
                    category,
                    ..Edit::default()
                }
            />
            <span>{move || measures(&item.read())}</span>
        </div>
        <p class="quiet">{move || notes(&item.read().properties)}</p>
        <Show when=is_withdrawn>
            <div class="notice">
                {move || {
                    if state.question().is_some_and(|question| question.has_conditions()) {
                        "No longer in the result."
                    } else {
                        "Now ranked below the threshold. Accept it to keep it."
                    }
                }}
            </div>
        </Show>
        <Show when=move || State::can_be_example(&item.read())>
            <button class="link" on:click=move |_| state.find_more_like(&item.get_untracked())>
                "More like this"
            </button>
        </Show>
        <Show when=move || !state.is_on_stage()>
            <ShapeActions has_outline=Memo::new(move |_| item.read().outline.is_some()) />
        </Show>
        <div class="row">
            {verdict(Review::Accepted, icons::CHECK, "Accept")}
            {verdict(Review::Rejected, icons::CLOSE, "Reject")}
            <button on:click=move |_| state.use_tool(Tool::Move)>"Move"</button>
        </div>
    }
}

#[component]
fn ShapeActions(has_outline: Memo<bool>) -> impl IntoView {
    let state = State::get();
    // Each starts from the stored outline, so it waits for the change before it.
    let action = move |label: &'static str, needs_outline: bool, act: fn(State)| {
        let is_waiting =
            move || !state.saving.outbox.read().is_empty() || state.map.is_outlining.get();
        view! {
            <button
                class="link"
                hidden=move || needs_outline && !has_outline.get()
                disabled=is_waiting
                on:click=move |_| act(state)
            >
                {label}
            </button>
        }
    };
    view! {
        <div class="row shape" role="group" aria-label="Outline">
            {action("Reshape", true, |state| state.use_tool(Tool::Reshape))}
            {action("Redraw", false, |state| state.use_tool(Tool::Draw))}
            {action("Square", true, State::square_selected)}
            {action("Split", true, |state| state.use_tool(Tool::Split))}
            {move || {
                state.can_outline().then(|| action("Trace", false, State::outline_selected_again))
            }}
        </div>
    }
}

/// Leaving it saves it, and hands the keys back to the review.
#[component]
fn Field(
    id: &'static str,
    label: &'static str,
    feature: String,
    text: Memo<String>,
    edit: fn(Option<String>) -> Edit,
) -> impl IntoView {
    let state = State::get();
    let on_key = move |event: ev::KeyboardEvent| {
        revert_on_escape(&event, &text.get_untracked());
        if event.key() == "Enter" {
            event_target::<web_sys::HtmlElement>(&event).blur().ok();
        }
    };
    // It also runs as the card is taken away, when `text` may be gone.
    let save = move |event| {
        let field = event_target::<web_sys::HtmlInputElement>(&event);
        if field.value().trim().is_empty() {
            field.set_value(&text.try_get_untracked().unwrap_or_default());
        } else {
            state.edit(&feature, &edit(Some(field.value())));
        }
    };
    view! { <input id=id aria-label=label prop:value=text on:keydown=on_key on:change=save /> }
}

fn notes(properties: &Properties) -> String {
    let Properties { description, reasoning, purpose, known_id, osm_id, zone, .. } =
        properties.clone();
    let records = [("Zone", zone), ("Register", known_id), ("OpenStreetMap", osm_id)];
    let records =
        records.map(|(name, id)| id.map(|id| format!("{name}: {id}")).unwrap_or_default());
    let notes = [description, reasoning, purpose.unwrap_or_default()].into_iter().chain(records);
    let notes = notes
        .filter(|text| !text.is_empty())
        .map(|text| format!("{}.", text.trim_end_matches('.')));
    notes.collect::<Vec<_>>().join(" ")
}
