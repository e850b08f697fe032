//! Saying what a click meant, and choosing when that is unclear.

use geoloupe_core::pointing::Resolution;
use leptos::{
    ev::{KeyboardEvent, SubmitEvent},
    html,
    prelude::*,
};

use super::{
    controls::{IconButton, icons},
    list::{measures, thumbnail_url},
};
use crate::state::State;

#[component]
pub fn Pointer() -> impl IntoView {
    let state = State::get();
    let hint = state.map.hint;
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        state.point_out(hint.get_untracked());
    };
    let choice = move |id: String| {
        let item = state.open.finds.read_untracked().get(&id)?.clone();
        Some(view! {
            <button class="crop" on:click=move |_| state.choose(id.clone())>
                <img src=thumbnail_url(state, &item) alt="" />
                <span>
                    <strong>{item.properties.name.clone()}</strong>
                    <span class="quiet">{measures(&item)}</span>
                </span>
            </button>
        })
    };
    let answer = move || {
        let ids = if let Resolution::Ambiguous { ids } = state.map.resolution.get()? {
            ids
        } else {
            Vec::new()
        };
        let text = match ids.len() {
            0 => "Nothing like that is known here.",
            1 => "Do you mean this one?",
            _ => "Which one do you mean?",
        };
        Some(view! {
            <p>{text}</p>
            {ids.into_iter().map(choice).collect_view()}
            <button on:click=move |_| state.look_closer()>"Look closer here"</button>
        })
    };
    let is_open = move || state.map.pin.read().is_some() && state.open.selected.read().is_none();
    let field = NodeRef::<html::Input>::new();
    let place = Memo::new(move |_| state.map.pin.read().as_ref().map(|pin| pin.at));
    // On a touch screen the focus would bring up a keyboard over the map.
    let is_touched =
        || matches!(window().match_media("(pointer: coarse)"), Ok(Some(query)) if query.matches());
    Effect::new(move |_| {
        place.get().and(field.get()).filter(|_| !is_touched()).map(|field| field.focus())
    });
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            state.set_pin(None);
        }
    };
    view! {
        <Show when=is_open>
            <section class="float stack pointer" aria-label="Point something out">
                <form class="row" on:submit=submit>
                    <input
                        id="hint"
                        node_ref=field
                        on:keydown=on_key
                        class="grow"
                        aria-label="What you mean"
                        placeholder="this pool, the large building"
                        maxlength="200"
                        bind:value=hint
                    />
                    <button>"Pick"</button>
                    <IconButton
                        icon=icons::CLOSE
                        label="Remove the pin"
                        on:click=move |_| state.set_pin(None)
                    />
                </form>
                <div class="stack" role="status">
                    {answer}
                </div>
            </section>
        </Show>
    }
}
