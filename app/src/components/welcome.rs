use geoloupe_core::{
    api::{AnalystChoice, SearchRequest, SourceKind},
    listed, plural,
};
use leptos::prelude::*;

use super::examples::Saved;
use crate::{
    model::sources::SAMPLES,
    state::{Dialog, State, Tool},
};

const QUESTION: &str = "How many houses have solar panels?";
const FOR_A_MODEL: [&str; 2] = ["white cars", "anything unusual"];

#[component]
pub fn Welcome() -> impl IntoView {
    let state = State::get();
    let things = move || {
        state.setup.read().categories.iter().map(|category| plural(category)).collect::<Vec<_>>()
    };
    let has_model = move || state.setup.read().model.is_some();
    let examples = move || {
        let things = things()
            .into_iter()
            .take(3)
            .chain(FOR_A_MODEL.map(str::to_owned).into_iter().filter(|_| has_model()));
        let chip = |thing: String| {
            let query = format!("find {thing}");
            view! {
                <button class="chip" on:click=move |_| state.submit_words(query.clone())>
                    {format!("Find {thing}")}
                </button>
            }
        };
        things.map(chip).collect_view()
    };
    let who = move || match &state.setup.read().model {
        Some(model) => format!(
            "{model} can look for anything that you describe. The built-in detector finds {}.",
            listed(&things(), "and")
        ),
        None if things().is_empty() => "Loading…".to_owned(),
        None => format!(
            "Nets on this machine. The built-in detector finds {}. Name anything else, such as tennis courts, and larger nets look for it. A vision model is surer.",
            listed(&things(), "and")
        ),
    };
    let leaves = move || {
        let setup = state.setup.get();
        let source = state.map.source.get();
        let fetched =
            source.filter(|source| source.size.is_none() && source.kind != SourceKind::Synthetic);
        let all = [
            setup
                .model_host
                .map(|host| format!("Your words and images of the searched area go to {host}.")),
            fetched.map(|source| {
                format!("The imagery's provider sees which tiles are fetched: {}.", source.name)
            }),
            setup.places_host.map(|host| format!("Place names are looked up at {host}.")),
            setup
                .examples_need_download
                .then(|| {
                    "The first search by example downloads a net of 88 MB from Hugging Face."
                        .to_owned()
                })
                .filter(|_| !setup.offline),
        ];
        let all: Vec<_> = all.into_iter().flatten().collect();
        if all.is_empty() { "Nothing.".to_owned() } else { all.join(" ") }
    };
    view! {
        <div class="welcome">
            <div class="row wrap">
                {examples}
                <button class="chip" on:click=move |_| state.submit_words(QUESTION.to_owned())>
                    {QUESTION}
                </button> <button class="chip" on:click=move |_| show_change(state)>
                    "What is new in the sample town?"
                </button>
            </div>
            <Saved />
            <details class="options">
                <summary>"How it works, and what leaves this machine"</summary>
                <div class="welcome">
                    <h3>"Show it an example"</h3>
                    <p>
                        "Draw a box around one to three tanks, boats or anything else, and get the rest. It needs no key."
                    </p>
                    <button on:click=move |_| {
                        state.use_tool(Tool::Example);
                    }>"Mark an example"</button>
                    <h3>"Who looks"</h3>
                    <p>{who}</p>
                    <button on:click=move |_| {
                        state.dialog.set(Some(Dialog::Model));
                    }>
                        {move || if has_model() { "Change the model" } else { "Connect a model" }}
                    </button>
                    <h3>"Your own imagery"</h3>
                    <p>
                        "Drop a GeoTIFF or a screenshot on the map. Drop a GeoJSON, KML, GeoPackage or Shapefile to search only there."
                    </p>
                    <h3>"What leaves this machine"</h3>
                    <p>{leaves}</p>
                </div>
            </details>
        </div>
    }
}

fn show_change(state: State) {
    let [later, earlier] = SAMPLES.map(str::to_owned);
    let town = state.map.sources.read().iter().find(|source| source.id == later).cloned();
    if let Some(town) = &town {
        state.visit(town);
    }
    state.map.chosen_source.set(Some(later.clone()));
    let request = SearchRequest {
        query: "new or gone pools, solar panels and buildings".to_owned(),
        source: Some(later),
        before: Some(earlier),
        analyst: Some(AnalystChoice::Builtin),
        ..SearchRequest::default()
    };
    state.begin(async move { state.launch(&request).await });
}
