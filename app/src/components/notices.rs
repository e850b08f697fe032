//! What stands between the user and a good search: a problem, a cost, or a poor view.

use geoloupe_core::{
    api::{AnalystChoice, Problem, Remedy, SearchRequest},
    priced_calls,
};
use leptos::{html, prelude::*};

use super::{
    controls::{IconButton, icons, sentence},
    download::DownloadOffer,
};
use crate::state::{CostQuestion, Dialog, State, Tool};

/// Coarser than this, roofs and cars cannot be made out.
const SHARP_METRES_PER_PIXEL: f64 = 1.0;
const MODEL_IMAGE_SIDE: f64 = 1024.0;

#[component]
pub fn Notices() -> impl IntoView {
    let state = State::get();
    let advice = Memo::new(move |_| advice(state));
    view! {
        {move || state.problem.get().map(|problem| view! { <ProblemNotice problem /> })}
        {move || {
            state
                .note
                .get()
                .map(|text| {
                    view! {
                        <div class="notice" role="status">
                            <IconButton
                                icon=icons::CLOSE
                                label="Dismiss"
                                on:click=move |_| state.note.set(None)
                            />
                            <p>{text}</p>
                        </div>
                    }
                })
        }}
        {move || state.next.pending.get().map(|question| view! { <Confirmation question /> })}
        {move || advice.get().map(|text| view! { <p class="notice">{text}</p> })}
    }
}

fn advice(state: State) -> Option<String> {
    let view = state
        .map
        .view
        .get()
        .filter(|_| !state.map.sources.read().is_empty() && !state.is_on_stage())?;
    let Some(source) = state.map.source.get() else {
        return Some("There is no imagery here. Pick a source at the top of the map, or drop a GeoTIFF on it.".to_owned());
    };
    let draft = state.next.draft.read();
    let is_for_model = state.setup.read().model.is_some()
        && !draft.thorough
        && matches!(draft.analyst, None | Some(AnalystChoice::Auto | AnalystChoice::Vision));
    match source.metres_per_pixel {
        Some(metres) if metres > SHARP_METRES_PER_PIXEL => {
            Some(format!("The imagery here has {metres:.0} m pixels, too coarse for roofs and cars. Pick another source, or drop your own on the map."))
        }
        _ if is_for_model && state.next.area.read().is_none() && view.metres() > SHARP_METRES_PER_PIXEL * MODEL_IMAGE_SIDE => {
            Some("This view is too wide for a model to see small things. Zoom in, or choose Thorough.".to_owned())
        }
        _ => source.terms,
    }
}

#[component]
fn ProblemNotice(problem: Problem) -> impl IntoView {
    let state = State::get();
    let cause = problem.cause.map_or(problem.detail, String::from);
    let offers_download = problem.remedies.contains(&Remedy::DownloadTextModels);
    let example = problem.remedies.contains(&Remedy::MarkExample).then(|| {
        let mark = move |_| {
            state.problem.set(None);
            state.use_tool(Tool::Example);
        };
        view! {
            <button class:primary=!offers_download on:click=mark>
                "Mark an example"
            </button>
        }
    });

    let download = problem.remedies.iter().copied().find(|remedy| !remedy.models().is_empty());
    let download = download.map(|remedy| {
        let label = if remedy == Remedy::DownloadTextModels {
            "Search by words"
        } else {
            "Search and outline"
        };
        view! { <DownloadOffer remedy label then=State::submit /> }
    });
    let plain = problem.suggestion.map(|query| {
        let label = format!("Find all {query}");
        view! { <button on:click=move |_| state.submit_words(query.clone())>{label}</button> }
    });
    let connect = problem.remedies.contains(&Remedy::ConnectModel).then(|| view! { <button on:click=move |_| state.dialog.set(Some(Dialog::Model))>"Connect a model"</button> });
    // On a phone the panel may be scrolled down to the list.
    let element = NodeRef::<html::Div>::new();
    Effect::new(move |_| element.get().map(|notice| notice.scroll_into_view_with_bool(false)));
    view! {
        <div class="notice error" role="alert" node_ref=element>
            <IconButton
                icon=icons::CLOSE
                label="Dismiss"
                on:click=move |_| state.problem.set(None)
            />
            <p>{sentence(&cause)}</p>
            <div class="row wrap">{download}{plain}{example}{connect}</div>
        </div>
    }
}

#[component]
fn Confirmation(question: CostQuestion) -> impl IntoView {
    let state = State::get();
    let CostQuestion { choices, request, estimate } = question;
    let stands = Memo::new(move |_| state.choices() == choices);
    let request =
        SearchRequest { max_calls: Some(estimate.calls.max(estimate.max_calls)), ..request };
    let text = move || {
        if stands.get() {
            let most = priced_calls(estimate.max_calls, "call", estimate.prices);
            let has_room = estimate.calls > 0 && estimate.max_calls > estimate.calls;
            let more = has_room.then(|| format!(" Closer looks may add more, up to {most}."));
            format!("This searches {estimate}.{}", more.unwrap_or_default())
        } else {
            "The search has changed since its cost was worked out, and has not started.".to_owned()
        }
    };
    let go_on = move |_| {
        if stands.get_untracked() {
            let request = request.clone();
            state.begin(async move { state.launch(&request).await });
        } else {
            state.submit();
        }
    };
    view! {
        <div class="notice" role="alert">
            <p>{text}</p>
            <div class="row">
                <button class="primary" on:click=go_on>
                    {move || if stands.get() { "Start" } else { "Ask again" }}
                </button>
                <button on:click=move |_| state.next.pending.set(None)>"Cancel"</button>
            </div>
        </div>
    }
}
