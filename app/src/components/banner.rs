use geoloupe_core::api::{Remedy, SourceKind};
use leptos::prelude::*;

use super::download::DownloadOffer;
use crate::{
    model::sources::is_upload,
    state::{Dialog, State, Tool},
};

/// What the map is waiting for, or what is special about it.
#[component]
pub fn Banner() -> impl IntoView {
    let state = State::get();
    let button = move |label: &'static str, act: fn(State)| {
        view! { <button on:click=move |_| act(state)>{label}</button> }.into_any()
    };
    let cancel = move || button("Cancel", |state| state.use_tool(Tool::Select));
    // Memos, so that a download's progress does not rebuild the banner.
    let can_outline = Memo::new(move |_| state.can_outline());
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
            (_, Tool::Rectangle) => ("Click two opposite corners", vec![cancel()]),
            (_, Tool::Polygon) => (
                "Click each corner, then double-click",
                vec![button("Finish", State::finish_polygon), cancel()],
            ),
            (_, Tool::Example) => ("Click two opposite corners of one, tightly", vec![cancel()]),
            (_, Tool::Move) => ("Click where it belongs", vec![cancel()]),
            (_, Tool::Add) if !can_outline.get() => {
                let offer = is_offered.get().then(|| {
                    view! { <DownloadOffer remedy label="Outline it" then=|_| () /> }.into_any()
                });
                ("Click the one that was missed", offer.into_iter().chain([cancel()]).collect())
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
            (_, Tool::Add) => {
                ("Click the one that was missed, or drag a box around it", vec![cancel()])
            }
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
