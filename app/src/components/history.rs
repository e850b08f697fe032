use geoloupe_core::api::SearchInfo;
use leptos::{ev::SubmitEvent, html, prelude::*};
use wasm_bindgen::JsValue;
use web_sys::js_sys::Date;

use super::{
    controls::{Check, IconButton, icons},
    status::Badge,
};
use crate::state::State;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Showing,
    Renaming,
    Deleting,
}

#[component]
pub fn History() -> impl IntoView {
    let state = State::get();
    state.attempt(state.load_history());
    view! {
        <Show
            when=move || !state.history.read().is_empty()
            fallback=|| {
                view! {
                    <p class="empty">
                        "Searches and their reviews are kept here. Type what to find above to make the first."
                    </p>
                }
            }
        >
            <ul class="history">
                <For
                    each=move || state.history.get()
                    key=|search| (search.id.clone(), search.title.clone(), search.revision)
                    children=|search| view! { <Entry search /> }
                />
            </ul>
        </Show>
    }
}

#[component]
fn Entry(search: SearchInfo) -> impl IntoView {
    let state = State::get();
    let mode = RwSignal::new(Mode::Showing);
    let field = NodeRef::<html::Input>::new();
    let when = String::from(
        Date::new(&search.created.as_str().into()).to_locale_string("default", &JsValue::UNDEFINED),
    );
    let status = search.report.status;
    let summary = search.report.summary.clone();
    let search = StoredValue::new(search);
    let id = move || search.read_value().id.clone();
    let title = move || search.read_value().title.clone();
    Effect::new(move |_| field.get().map(|field| (field.focus(), field.select())));
    let rename = move |event: SubmitEvent| {
        event.prevent_default();
        state.rename(id(), field.get().map(|field| field.value()).unwrap_or_default());
        mode.set(Mode::Showing);
    };
    let cancel = move || {
        view! {
            <button type="button" on:click=move |_| mode.set(Mode::Showing)>
                "Cancel"
            </button>
        }
    };
    let controls = move || match mode.get() {
        Mode::Showing => view! {
            <div class="row">
                <Check
                    label="Keep on the map"
                    checked=move || state.layers.read().iter().any(|layer| layer.id == id())
                    change=move |on| state.set_layer(id(), on)
                />
                <IconButton
                    icon=icons::PENCIL
                    label="Rename"
                    on:click=move |_| mode.set(Mode::Renaming)
                />
                <IconButton
                    icon=icons::AGAIN
                    label="Run again"
                    on:click=move |_| state.rerun(search.get_value(), None, None)
                />
                <IconButton
                    icon=icons::BIN
                    label="Delete"
                    on:click=move |_| mode.set(Mode::Deleting)
                />
            </div>
        }
        .into_any(),
        Mode::Renaming => view! {
            <form class="row" on:submit=rename>
                <input node_ref=field aria-label="New name" required value=title() />
                <button class="primary">"Save"</button>
                {cancel()}
            </form>
        }
        .into_any(),
        Mode::Deleting => view! {
            <div class="row">
                <span role="alert">"Its reviews go with it."</span>
                <button class="primary" on:click=move |_| state.delete(id())>
                    "Delete for good"
                </button>
                {cancel()}
            </div>
        }
        .into_any(),
    };
    view! {
        <li>
            <div class="row">
                <button class="link" on:click=move |_| state.reopen(id())>
                    {title()}
                </button>
                <Badge status />
            </div>
            <p class="quiet">{when}" · "{summary}</p>
            {controls}
        </li>
    }
}
