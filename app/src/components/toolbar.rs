//! What floats over the map: getting somewhere, choosing imagery and drawing.

use leptos::{html, prelude::*};

use super::{
    banner::Banner,
    controls::{IconButton, icons},
    dates::Swipe,
    filters::Dot,
    place_box::PlaceBox,
    pointer::Pointer,
    unsaved::UnsavedNotice,
};
use crate::{
    glue::confirm,
    model::{listing, sources::is_upload},
    state::{Dialog, State, Tool},
};

#[component]
pub fn Toolbar() -> impl IntoView {
    let state = State::get();
    let picker = NodeRef::<html::Input>::new();
    let tool = move |tool: Tool, icon: &'static str, label: &'static str| {
        let is_in_use = move || state.map.tool.get() == tool;
        view! {
            <IconButton
                icon
                label
                attr:aria-pressed=move || is_in_use().to_string()
                attr:disabled=move || state.is_on_stage() && tool != Tool::Example
                on:click=move |_| state.use_tool(if is_in_use() { Tool::Select } else { tool })
            />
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
                    <IconButton
                        icon=icons::LAYERS
                        label="Imagery…"
                        on:click=move |_| state.dialog.set(Some(Dialog::Imagery))
                    />
                    <IconButton
                        icon=icons::UPLOAD
                        label="Open imagery or an area file"
                        on:click=move |_| picker.get().iter().for_each(|input| input.click())
                    /> <input type="file" multiple hidden node_ref=picker on:change=take />
                </div>
            </div>
            {move || (state.dialog.get() != Some(Dialog::Grid)).then(UnsavedNotice)}
            <Banner />
            <Pointer />
            <Swipe />
            <LayerLegend />
            <Resolution />
        </section>
    }
}

#[component]
fn SourcePicker() -> impl IntoView {
    let state = State::get();
    let pick = move |event| {
        let id = event_target_value(&event);
        let source = state.map.sources.read().iter().find(|source| source.id == id).cloned();
        State::push_address(state.open.search_id.get());
        if let Some(source) = &source {
            state.visit(source);
        }
        state.map.chosen_source.set(source.map(|source| source.id));
    };
    let automatic = move || match (state.map.chosen_source.get(), state.map.source.get()) {
        (None, Some(source)) => format!("Auto: {}", source.name),
        _ => "Auto: the sharpest here".to_owned(),
    };
    let options = move || {
        let option = |source: geoloupe_core::api::SourceInfo| {
            let id = source.id.clone();
            view! {
                <option
                    value=source.id
                    prop:selected=move || state.map.chosen_source.read().as_ref() == Some(&id)
                >
                    {source.name}
                </option>
            }
        };
        state.map.sources.get().into_iter().map(option).collect_view()
    };
    view! {
        <select class="float" aria-label="Imagery" on:change=pick>
            <option value="" prop:selected=move || state.map.chosen_source.read().is_none()>
                {automatic}
            </option>
            {options}
        </select>
    }
}

/// The legend of the other searches that are kept on the map.
#[component]
fn LayerLegend() -> impl IntoView {
    let state = State::get();
    move || {
        let open = state.open.search_id.get();
        let layers = state.layers.read();
        let others = layers.iter().filter(|layer| Some(&layer.id) != open.as_ref());
        let totals = listing::totals(others.flat_map(|layer| layer.finds.values()));
        let entry = |(category, total): (String, listing::Total)| {
            view! {
                <li class="row">
                    <Dot colour=state.colour(&category) />
                    {geoloupe_core::counted(total.count, &category)}
                </li>
            }
        };
        (!totals.is_empty()).then(|| {
            view! {
                <ul class="float layers" aria-label="Other searches">
                    {totals.into_iter().map(entry).collect_view()}
                </ul>
            }
        })
    }
}

#[component]
fn Resolution() -> impl IntoView {
    let state = State::get();
    let metres = |metres: f64| {
        if metres < 10.0 { format!("{metres:.2} m/px") } else { format!("{metres:.0} m/px") }
    };
    let text = move || {
        let screen = state
            .map
            .view
            .get()
            .filter(|_| !state.is_on_stage())
            .map(|view| format!("Screen {}", metres(view.metres_per_pixel())));
        let imagery = state
            .map
            .source
            .get()
            .and_then(|source| source.metres_per_pixel)
            .map(|resolution| format!("Imagery {}", metres(resolution)));
        screen.into_iter().chain(imagery).collect::<Vec<_>>().join(" · ")
    };
    let upload = move || state.map.source.get().filter(is_upload).map(|source| source.id);
    let remove = move |_| {
        let question =
            "Remove this upload from the server? Its searches are kept, without their imagery.";
        if let Some(id) = upload().filter(|_| confirm(question)) {
            state.attempt(state.remove_image(id));
        }
    };
    view! {
        <p class="resolution">
            <span>{text}</span>
            <Show when=move || {
                upload().is_some_and(|id| id.starts_with("upload-")) && !state.is_on_stage()
            }>
                <button class="link" on:click=move |_| state.dialog.set(Some(Dialog::Placing))>
                    "Correct its place"
                </button>
            </Show>
            <Show when=move || upload().is_some()>
                <button class="link" on:click=remove>
                    "Remove upload"
                </button>
            </Show>
        </p>
    }
}
