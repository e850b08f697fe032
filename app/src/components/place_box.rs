use geoloupe_core::api::Place;
use leptos::{ev::SubmitEvent, prelude::*};

use super::controls::{Icon, icons};
use crate::{
    api::{self, problem},
    model::coordinates,
    state::State,
};

#[component]
pub fn PlaceBox() -> impl IntoView {
    let state = State::get();
    let text = RwSignal::new(String::new());
    let places = RwSignal::new(Vec::<Place>::new());
    let go = move |place: &Place| {
        places.set(Vec::new());
        state.announcement.set(format!("Showing {}", place.name));
        state.jump(place.centre, Some(18.0), place.bbox);
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        state.problem.set(None);
        let text = text.get();
        if let Some((centre, zoom)) = coordinates::parse(&text) {
            return state.jump(centre, zoom, None);
        }
        state.attempt(async move {
            if text.contains("://") {
                return Err(problem("that link holds no coordinates. Open it, and copy the full address from the browser"));
            }
            if state.setup.read_untracked().places_host.is_none() {
                return Err(problem("place search is off on this server. Paste coordinates, such as 48.8584, 2.2945, or a maps link"));
            }
            let found: Vec<Place> = api::get(&format!("/api/places?q={}", api::escaped(&text))).await?;
            match &found[..] {
                [] => return Err(problem(format!("no place is called “{text}”. Try a town's name, or coordinates"))),
                [only] => go(only),
                _ => places.set(found),
            }
            Ok(())
        });
    };
    // Any other use of the page closes the list.
    Effect::new(move |_| {
        state.map.view.track();
        state.map.pin.track();
        state.open.search_id.track();
        places.set(Vec::new());
    });
    let choice = move |place: Place| {
        let name = place.name.clone();
        view! {
            <li>
                <button type="button" class="plain" on:click=move |_| go(&place)>
                    {name}
                </button>
            </li>
        }
    };
    view! {
        <form class="place" role="search" aria-label="Go to a place" on:submit=submit>
            <Icon path=icons::PLACE />
            <input
                id="place"
                class="float"
                type="search"
                required
                autocomplete="off"
                aria-label="Place, coordinates or maps link"
                placeholder="Go to a place or coordinates"
                bind:value=text
                on:keydown=move |event| {
                    if event.key() == "Escape" {
                        places.set(Vec::new());
                    }
                }
                on:input=move |_| places.set(Vec::new())
            />
            <Show when=move || !places.read().is_empty()>
                <ul class="float" aria-label="Places">
                    {move || places.get().into_iter().map(choice).collect_view()}
                    <li class="quiet">"© OpenStreetMap contributors"</li>
                </ul>
            </Show>
        </form>
    }
}
