use geoloupe_core::api::{Remedy, SourceKind};
use leptos::prelude::*;

use super::{download::DownloadOffer, picked::PickedActions};
use crate::{
    model::sources::is_upload,
    state::{Dialog, State, Tool},
};

fn button(label: &'static str, act: fn(State)) -> AnyView {
    let state = State::get();
    view! { <button on:click=move |_| act(state)>{label}</button> }.into_any()
}

fn cancel() -> AnyView {
    button("Cancel", |state| state.use_tool(Tool::Select))
}

/// The drawing library needs a map with real coordinates.
fn draw_button(state: State) -> Option<AnyView> {
    (!state.is_on_stage()).then(|| {
        button("Draw it", |state| {
            state.open.selected.set(None);
            state.use_tool(Tool::Draw);
        })
    })
}

/// For the tools that always say the same.
fn instruction(tool: Tool) -> Option<(&'static str, Vec<AnyView>)> {
    Some(match tool {
        Tool::Rectangle => ("Drag a box, or click two opposite corners", vec![cancel()]),
        Tool::Polygon => (
            "Click each corner, and then the first again",
            vec![button("Finish", State::finish_polygon), cancel()],
        ),
        Tool::Example => {
            ("Drag a box tightly around one, or click two opposite corners", vec![cancel()])
        }
        Tool::Lasso => ("Drag a loop around the finds to pick", vec![cancel()]),
        Tool::Reshape => (
            "Drag a corner or a midpoint. Right-click deletes a corner",
            vec![button("Done", State::finish_reshaping), cancel()],
        ),
        Tool::Draw => {
            ("Click each corner of its outline, and then the first again", vec![cancel()])
        }
        Tool::Split => ("Click a line across it, and its last point twice", vec![cancel()]),
        Tool::Move => ("Click where it belongs", vec![cancel()]),
        Tool::Add | Tool::Select => return None,
    })
}

/// What the map is waiting for, or what is special about it.
#[component]
pub fn Banner() -> impl IntoView {
    let state = State::get();
    // Memos, so that a download's progress does not rebuild the banner.
    let can_outline = Memo::new(move |_| state.can_outline());
    let has_picked =
        Memo::new(move |_| !state.open.picked.read().is_empty() && state.dialog.read().is_none());
    let is_far = Memo::new(move |_| !state.coverage().is_empty());
    let remedy = Remedy::DownloadOutlineModel;
    let is_offered =
        Memo::new(move |_| state.missing_models(remedy).iter().any(|model| model.can_download));
    let content = move || {
        let upload = state.map.source.get().filter(is_upload);
        Some(match (state.map.uploading.get(), state.map.tool.get()) {
            (Some(1.0..), _) => ("Opening the image…", vec![]),
            (Some(share), _) => (
                "Uploading",
                vec![view! { <progress aria-label="Upload" value=share></progress> }.into_any()],
            ),
            (_, tool) if tool != Tool::Add && tool != Tool::Select => instruction(tool)?,
            (_, Tool::Add) if !can_outline.get() => {
                let offer = is_offered.get().then(|| {
                    view! { <DownloadOffer remedy label="Outline it" then=|_| () /> }.into_any()
                });
                (
                    "Click the one that was missed",
                    offer.into_iter().chain(draw_button(state)).chain([cancel()]).collect(),
                )
            }
            (_, Tool::Add) if state.map.is_outlining.get() => ("Outlining…", vec![cancel()]),
            (_, Tool::Add) if state.map.outlined.read().is_some() => (
                "Click outside it to take more in, or inside to take a part out",
                vec![
                    button("Add it", State::add_outlined),
                    button("Add only a point", State::add_marked_point),
                    cancel(),
                ],
            ),
            (_, Tool::Add) => (
                "Click the one that was missed, or drag a box around it",
                draw_button(state).into_iter().chain([cancel()]).collect(),
            ),
            _ if has_picked.get() => {
                ("", vec![view! { <PickedActions can_merge=true /> }.into_any()])
            }
            _ if state.map.hides_finds.get() => (
                "The finds are hidden",
                vec![button("Show them", |state| state.map.hides_finds.set(false))],
            ),
            _ if !state.next.examples.read().is_empty() => (
                if state.next.examples.read().len() < 3 {
                    "Three examples work best"
                } else {
                    "Examples are marked"
                },
                vec![
                    button("Mark another", |state| state.use_tool(Tool::Example)),
                    button("Find more like these", State::submit),
                    button("Clear", |state| state.next.examples.set(Vec::new())),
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
            _ if state.next.area.read().is_some() => (
                "Searches stay inside the outlined area",
                vec![button("Clear", |state| state.next.area.set(None))],
            ),
            _ if is_far.get() => {
                ("The boxes show where the open imagery is sharp. Zoom in to one", vec![])
            }
            _ if state.map.source.read().as_ref()?.kind == SourceKind::Synthetic => {
                ("Synthetic imagery: a drawn town, not a real place", vec![])
            }
            _ => return None,
        })
    };
    view! {
        <div role="status">
            {move || {
                content()
                    .map(|(text, controls)| {
                        view! {
                            <div class="row float banner">
                                <span>{text}</span>
                                {controls}
                            </div>
                        }
                    })
            }}
        </div>
    }
}
