//! One component for each thing on the screen.

mod banner;
mod card;
mod columns_dialog;
mod controls;
mod dates;
mod download;
mod examples;
mod export_dialog;
mod filters;
mod grid_dialog;
mod history;
mod imagery_dialog;
mod keys_dialog;
mod known;
mod list;
mod map;
mod model_dialog;
mod model_options;
mod notices;
mod panel;
mod passes;
mod picked;
mod place_box;
mod placing_dialog;
mod pointer;
mod power;
mod reading;
mod sample_dialog;
mod search_box;
mod status;
mod table;
mod theme;
mod threshold;
mod toolbar;
mod unsaved;
mod welcome;
mod zones;

use leptos::{ev, prelude::*};

use crate::state::{Dialog, State};

/// For a view that is never on the first screen. The server's build leaves out its code, which
/// takes minutes to compile.
fn in_browser(view: impl FnOnce() -> AnyView) -> AnyView {
    if cfg!(feature = "hydrate") { view() } else { ().into_any() }
}

#[component]
pub fn App() -> impl IntoView {
    let state = State::provide();
    Effect::new(move || {
        untrack(|| {
            state.remember_choices();
            state.recover_unsaved();
        });
        leptos::task::spawn_local(state.keep_up());
        window_event_listener(ev::keydown, move |event| state.on_key(&event));
        window_event_listener(ev::dragover, |event| event.prevent_default());
        window_event_listener(ev::drop, move |event| {
            event.prevent_default();
            state.take_files(event.data_transfer().and_then(|data| data.files()));
        });
        window_event_listener(ev::paste, move |event| {
            state.take_files(event.clipboard_data().and_then(|data| data.files()));
        });
    });
    Effect::new(move || state.note_view());
    Effect::new(move || state.remember_undo());
    let dialog = move || {
        state.dialog.get().map(|dialog| {
            in_browser(|| match dialog {
                Dialog::Model => model_dialog::ModelDialog().into_any(),
                Dialog::Placing => placing_dialog::PlacingDialog().into_any(),
                Dialog::Export => export_dialog::ExportDialog().into_any(),
                Dialog::Imagery => imagery_dialog::ImageryDialog().into_any(),
                Dialog::Columns => columns_dialog::ColumnsDialog().into_any(),
                Dialog::Grid => grid_dialog::GridDialog().into_any(),
                Dialog::Sample => sample_dialog::SampleDialog().into_any(),
                Dialog::Keys => keys_dialog::KeysDialog().into_any(),
            })
        })
    };
    view! {
        <main>
            <panel::Panel />
            <toolbar::Toolbar />
            <map::Map />
            {dialog}
            <p class="unseen" role="status">
                {move || state.announcement.get()}
            </p>
        </main>
    }
}
