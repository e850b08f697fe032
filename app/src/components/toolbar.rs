//! What floats over the map: getting somewhere, choosing imagery and drawing.

use geoloupe_core::api::SourceKind;
use leptos::{html, prelude::*};

use super::{
    controls::{IconButton, icons},
    place_box::PlaceBox,
    pointer::Pointer,
};
use crate::state::{Dialog, State, Tool};

#[component]
pub fn Toolbar() -> impl IntoView {
    let (state, picker) = (State::get(), NodeRef::<html::Input>::new());
    let tool = move |tool: Tool, icon: &'static str, label: &'static str| {
        let is_in_use = move || state.tool.get() == tool;
        view! {
            <IconButton icon label attr:aria-pressed=move || is_in_use().to_string() attr:disabled=move || state.is_on_stage() && tool != Tool::Example
                on:click=move |_| state.use_tool(if is_in_use() { Tool::Select } else { tool }) />
        }
    };
    let take = move |_| {
        if let Some(input) = picker.get() {
            state.take_files(input.files());
            input.set_value("");
        }
    };
    view! {
        <section class="toolbar" aria-label="Map tools">
            <div class="row tools">
                <PlaceBox />
                <SourcePicker />
                <div class="row float">
                    {tool(Tool::Rectangle, icons::RECTANGLE, "Draw a rectangle to search")}
                    {tool(Tool::Polygon, icons::POLYGON, "Draw a polygon to search")}
                    {tool(Tool::Example, icons::EXAMPLE, "Mark an example to find more of")}
                    <IconButton icon=icons::UPLOAD label="Open imagery or an area file" on:click=move |_| picker.get().iter().for_each(|input| input.click()) />
                    <input type="file" multiple hidden node_ref=picker on:change=take />
                </div>
            </div>
            <Banner />
            <Pointer />
            <Resolution />
        </section>
    }
}

#[component]
fn SourcePicker() -> impl IntoView {
    let state = State::get();
    let pick = move |event| {
        let id = event_target_value(&event);
        let source = state.sources.read().iter().find(|source| source.id == id).cloned();
        State::push_address(state.search_id.get());
        if let Some(source) = &source {
            state.visit(source);
        }
        state.chosen_source.set(source.map(|source| source.id));
    };
    let automatic = move || match (state.chosen_source.get(), state.source.get()) {
        (None, Some(source)) => format!("Auto: {}", source.name),
        _ => "Auto: the sharpest here".to_owned(),
    };
    let options = move || {
        let option = |source: geoloupe_core::api::SourceInfo| {
            let id = source.id.clone();
            view! { <option value=source.id prop:selected=move || state.chosen_source.read().as_ref() == Some(&id)>{source.name}</option> }
        };
        state.sources.get().into_iter().map(option).collect_view()
    };
    view! {
        <select class="float" aria-label="Imagery" on:change=pick>
            <option value="" prop:selected=move || state.chosen_source.read().is_none()>{automatic}</option>
            {options}
        </select>
    }
}

/// What the map is waiting for, or what is special about it.
#[component]
fn Banner() -> impl IntoView {
    let state = State::get();
    let button = move |label: &'static str, act: fn(State)| {
        view! { <button on:click=move |_| act(state)>{label}</button> }.into_any()
    };
    let cancel = move || button("Cancel", |state| state.use_tool(Tool::Select));
    let content = move || {
        let upload = state.source.get().filter(|source| source.id.starts_with("upload-"));
        Some(match (state.uploading.get(), state.tool.get()) {
            (Some(1.0..), _) => ("Opening the image…", vec![]),
            (Some(share), _) => (
                "Uploading",
                vec![view! { <progress aria-label="Upload" value=share></progress> }.into_any()],
            ),
            (_, Tool::Rectangle) => ("Click two opposite corners", vec![cancel()]),
            (_, Tool::Polygon) => (
                "Click each corner, then double-click",
                vec![button("Finish", State::finish_polygon), cancel()],
            ),
            (_, Tool::Example) => ("Click two opposite corners of one, tightly", vec![cancel()]),
            (_, Tool::Move) => ("Click where it belongs", vec![cancel()]),
            (_, Tool::Add) => ("Click the one that was missed", vec![cancel()]),
            _ if !state.examples.read().is_empty() => (
                if state.examples.read().len() < 3 {
                    "Three examples work best"
                } else {
                    "Examples are marked"
                },
                vec![
                    button("Mark another", |state| state.use_tool(Tool::Example)),
                    button("Find more like these", State::submit),
                    button("Clear", |state| state.examples.set(Vec::new())),
                ],
            ),
            _ if state.is_on_stage() => {
                let place = upload.map(|_| {
                    button("Place it…", |state| state.dialog.set(Some(Dialog::Placing)))
                });
                (
                    "This image has no position, and is searched in pixels",
                    place.into_iter().collect(),
                )
            }
            _ if state.area.read().is_some() => (
                "Searches stay inside the outlined area",
                vec![button("Clear", |state| state.area.set(None))],
            ),
            _ if state.source.read().as_ref()?.kind == SourceKind::Synthetic => {
                ("Synthetic imagery: a drawn town, not a real place", vec![])
            }
            _ => return None,
        })
    };
    view! { <div role="status">{move || content().map(|(text, controls)| view! { <div class="row float banner"><span>{text}</span>{controls}</div> })}</div> }
}

#[component]
fn Resolution() -> impl IntoView {
    let state = State::get();
    let metres = |metres: f64| {
        if metres < 10.0 { format!("{metres:.2} m/px") } else { format!("{metres:.0} m/px") }
    };
    let text = move || {
        let screen = state
            .view
            .get()
            .filter(|_| !state.is_on_stage())
            .map(|view| format!("Screen {}", metres(view.metres_per_pixel())));
        let imagery = state
            .source
            .get()
            .and_then(|source| source.metres_per_pixel)
            .map(|own| format!("Imagery {}", metres(own)));
        screen.into_iter().chain(imagery).collect::<Vec<_>>().join(" · ")
    };
    let upload =
        move || state.source.get().map(|source| source.id).filter(|id| id.starts_with("upload-"));
    let remove = move |_| {
        if let (Some(id), Ok(true)) = (
            upload(),
            window().confirm_with_message(
                "Remove this upload from the server? Its searches are kept, without their imagery.",
            ),
        ) {
            state.attempt(state.remove_image(id));
        }
    };
    view! {
        <p class="resolution">
            <span>{text}</span>
            <Show when=move || upload().is_some()><button class="link" on:click=remove>"Remove upload"</button></Show>
        </p>
    }
}
