//! What the finds are to be compared with.

use leptos::{html, prelude::*};

use super::controls::{Check, revert_on_escape};
use crate::{
    actions::files_in,
    state::{Dialog, State},
};

#[component]
pub fn KnownOptions() -> impl IntoView {
    let state = State::get();
    let picker = NodeRef::<html::Input>::new();
    let draft = state.next.draft;
    let setup = state.setup;
    let register = state.next.register;
    let asks_osm = move || draft.read().osm.unwrap_or(setup.read().osm);
    let summary = move || match (register.get(), asks_osm()) {
        (Some(register), true) => {
            format!("The next search is compared with {} and OpenStreetMap", register.name)
        }
        (Some(register), false) => format!("The next search is compared with {}", register.name),
        (None, true) => "The next search is compared with OpenStreetMap".to_owned(),
        (None, false) => "Compare with what is known".to_owned(),
    };
    let take = move |_| {
        if let Some(input) = picker.get() {
            state.problem.set(None);
            let files = files_in(input.files());
            if !files.is_empty() {
                state.attempt(state.take_register(files));
            }
            input.set_value("");
        }
    };
    view! {
        <details class="options" class:set=move || register.read().is_some() || asks_osm()>
            <summary>{summary}</summary>
            <div class="stack">
                {move || {
                    setup
                        .get()
                        .osm_from
                        .map(|from| {
                            view! {
                                <Check
                                    label="OpenStreetMap"
                                    checked=asks_osm
                                    change=move |on| draft.write().osm = Some(on)
                                />
                                <p class="quiet">
                                    {format!(
                                        "The kind of thing and the area are looked up in {from}.",
                                    )}
                                </p>
                            }
                        })
                }} <div class="row wrap">
                    <button
                        type="button"
                        on:click=move |_| picker.get().iter().for_each(|input| input.click())
                    >
                        "Open a register…"
                    </button>
                    <input
                        type="file"
                        hidden
                        multiple
                        aria-label="Register"
                        node_ref=picker
                        on:change=take
                    />
                    <Show when=move || !state.register_files.read().is_empty()>
                        <button
                            type="button"
                            on:click=move |_| state.dialog.set(Some(Dialog::Columns))
                        >
                            "Columns…"
                        </button>
                    </Show>
                    <Show when=move || register.read().is_some()>
                        <button type="button" on:click=move |_| state.remove_register()>
                            "Remove"
                        </button>
                    </Show>
                </div>
                <Show
                    when=move || register.read().is_some()
                    fallback=|| {
                        view! {
                            <p class="quiet">
                                "Your own list: a CSV or Excel table of coordinates, or parcels in any area format."
                            </p>
                        }
                    }
                >
                    <DistanceField />
                </Show>
            </div>
        </details>
    }
}

#[component]
fn DistanceField() -> impl IntoView {
    let draft = State::get().next.draft;
    let distance = Memo::new(move |_| {
        draft.read().known_within.map(|metres| metres.to_string()).unwrap_or_default()
    });
    let set_distance =
        move |event| draft.write().known_within = event_target_value(&event).parse().ok();
    view! {
        <label>
            "A record may lie this many metres away"
            <input
                type="number"
                min="0"
                max="500"
                step="any"
                placeholder="25"
                prop:value=distance
                on:keydown=move |event| revert_on_escape(&event, &distance.get_untracked())
                on:change=set_distance
            />
        </label>
    }
}
