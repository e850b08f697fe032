use geoloupe_core::api::AnalystChoice;
use leptos::{ev::SubmitEvent, prelude::*};

use super::{
    controls::{Check, Choice, Icon, IconButton, icons},
    dates::DateOptions,
    known::KnownOptions,
    reading::DraftReading,
    zones::ZoneOptions,
};
use crate::{model::suggestions, state::State};

#[component]
pub fn SearchBox() -> impl IntoView {
    let state = State::get();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        state.submit();
    };
    let placeholder = move || {
        if !state.next.examples.read().is_empty() {
            "What are these?"
        } else if state.open.search_id.read().is_some() {
            "Follow up, or find something else"
        } else {
            "Ask for anything that can be seen from above"
        }
    };
    let suggestions = move || {
        let offers = suggestions::for_text(&state.next.draft.read().query);
        offers.into_iter().map(|offer| view! { <option value=offer></option> }).collect_view()
    };
    let has_model = Memo::new(move |_| state.setup.read().model.is_some());
    let target = move || {
        if state.next.area.read().is_some() && !state.is_on_stage() {
            "Search area"
        } else if state.next.zones.read().is_some() && !state.is_on_stage() {
            "Search zones"
        } else {
            "Search view"
        }
    };
    view! {
        <form class="search" role="search" aria-label="Find things" on:submit=submit>
            <div class="field">
                <Icon path=icons::SEARCH />
                <input
                    id="query"
                    type="search"
                    aria-label="What to find"
                    autocomplete="off"
                    list="suggestions"
                    maxlength="1000"
                    placeholder=placeholder
                    prop:value=move || state.next.draft.read().query.clone()
                    on:input=move |event| {
                        state.next.draft.write().query = event_target_value(&event);
                    }
                />
                <datalist id="suggestions">{suggestions}</datalist>
                <IconButton
                    icon=icons::MORE
                    label="Options of the next search"
                    attr:aria-pressed=move || state.shows_options.get().to_string()
                    on:click=move |_| state.shows_options.update(|shows| *shows = !*shows)
                />
                <button
                    class="primary"
                    disabled=move || {
                        state.next.is_starting.get() || state.map.sources.read().is_empty()
                    }
                >
                    {target}
                </button>
            </div>
            <DraftReading />
            {move || view! { <Options has_model=has_model.get() /> }}
            <DateOptions />
            <KnownOptions />
            <ZoneOptions />
        </form>
    }
}

#[component]
fn Options(has_model: bool) -> impl IntoView {
    let state = State::get();
    let draft = state.next.draft;
    let setup = state.setup;
    let analyst = move || draft.read().analyst.unwrap_or(setup.read().analyst);
    let mut analysts = vec![
        (AnalystChoice::Auto, "Automatic"),
        (AnalystChoice::Vision, "Vision model"),
        (AnalystChoice::Builtin, "Built-in detector"),
        (AnalystChoice::Text, "By words, on this machine"),
        (AnalystChoice::Hybrid, "This machine proposes, the model checks"),
    ];
    analysts.retain(|(choice, _)| {
        has_model || !matches!(choice, AnalystChoice::Vision | AnalystChoice::Hybrid)
    });
    let traces = move || draft.read().trace.unwrap_or(setup.read().trace);
    let who = move || {
        let setup = setup.read();
        let model = setup.model.as_deref().unwrap_or_default();
        let host = setup.model_host.as_deref().unwrap_or_default();
        let is_local = !has_model || !draft.read().scene_summary;
        let who = match analyst() {
            AnalystChoice::Builtin if is_local => {
                "The built-in detector looks, on this machine".to_owned()
            }
            choice if !has_model || (is_local && choice == AnalystChoice::Text) => {
                "Nets on this machine look".to_owned()
            }
            _ => format!("Words and images go to {model} at {host}"),
        };
        if traces() { who + ". Finds are outlined" } else { who }
    };
    view! {
        // Where the words go is never hidden.
        <details class="options" class:set=has_model>
            <summary>{who}</summary>
            <div class="stack">
                <Choice
                    label="Who looks"
                    options=analysts
                    value=Signal::derive(analyst)
                    change=Callback::new(move |choice| draft.write().analyst = Some(choice))
                />
                <Check
                    label="Outline every find, so that it has an area"
                    checked=traces
                    change=move |on| draft.write().trace = Some(on)
                />
                <Show when=move || has_model>
                    <Check
                        label="Thorough: sweep everything closely"
                        checked=move || draft.read().thorough
                        change=move |on| draft.write().thorough = on
                    />
                </Show>
                <Show when=move || has_model && setup.read().marks>
                    <Check
                        label="Look closely at every find"
                        checked=move || draft.read().refine
                        change=move |on| draft.write().refine = on
                    />
                </Show>
                <Show when=move || setup.read().scene_summary>
                    <Check
                        label="Summarise the scene (one more call)"
                        checked=move || draft.read().scene_summary
                        change=move |on| draft.write().scene_summary = on
                    />
                </Show>
            </div>
        </details>
    }
}
