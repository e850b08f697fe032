use geoloupe_core::api::{Diagnosis, ModelSettings, Setup};
use gloo_net::http::Method;
use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};

use super::controls::{Modal, sentence};
use crate::{
    api::{self, Answer},
    state::State,
};

const SERVERS: [(&str, &str); 5] = [
    ("Ollama", "http://localhost:11434/v1"),
    ("LM Studio", "http://localhost:1234/v1"),
    ("llama.cpp", "http://localhost:8080/v1"),
    ("vLLM", "http://localhost:8000/v1"),
    ("OpenRouter", "https://openrouter.ai/api/v1"),
];

#[component]
pub fn ModelDialog() -> impl IntoView {
    let state = State::get();
    let setup = State::get().setup.get_untracked();
    let has_model = setup.model.is_some();
    let [model, base_url, key] =
        [setup.model, setup.base_url, None].map(|text| RwSignal::new(text.unwrap_or_default()));
    let result = RwSignal::new(None::<Diagnosis>);
    let is_busy = RwSignal::new(false);
    let settings = move || ModelSettings {
        model: model.get_untracked(),
        base_url: base_url.get_untracked(),
        key: key.get_untracked(),
    };
    let refused = |problem: geoloupe_core::api::Problem| Diagnosis {
        is_ready: false,
        text: sentence(&problem.detail),
    };
    let adopt = move |answer: Answer<Setup>| match answer {
        Ok(setup) => {
            if setup.model.is_none() {
                state.next.draft.write().analyst = None;
            }
            state.setup.set(setup);
            state.problem.set(None);
            state.dialog.set(None);
        }
        Err(problem) => result.set(Some(refused(problem))),
    };
    let test = move |_| {
        if is_busy.get_untracked() {
            return;
        }
        is_busy.set(true);
        result.set(None);
        let settings = settings();
        spawn_local(async move {
            let diagnosis =
                api::send(Method::POST, "/api/model/test", &settings).await.unwrap_or_else(refused);
            // The dialog may have been closed meanwhile.
            result.try_set(Some(diagnosis));
            is_busy.try_set(false);
        });
    };
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let settings = settings();
        spawn_local(async move { adopt(api::send(Method::PUT, "/api/model", &settings).await) });
    };
    let forget = move |_| spawn_local(async move { adopt(api::delete("/api/model").await) });
    view! {
        <Modal title="Connect a vision model">
            <form class="stack" on:submit=save>
                <Fields model base_url api_key=key />
                <div role="status">
                    {move || {
                        result
                            .get()
                            .map(|Diagnosis { is_ready, text }| {
                                view! {
                                    <p class="notice" class:error=!is_ready class:good=is_ready>
                                        {text}
                                    </p>
                                }
                            })
                    }}
                </div>
                <div class="row">
                    // A disabled button would drop the focus out of the dialog.
                    <button
                        type="button"
                        aria-disabled=move || is_busy.get().to_string()
                        on:click=test
                    >
                        {move || if is_busy.get() { "Testing…" } else { "Test" }}
                    </button>
                    <button class="primary">"Save"</button>
                    {has_model
                        .then(|| {
                            view! {
                                <button type="button" class="link" on:click=forget>
                                    "Disconnect"
                                </button>
                            }
                        })}
                </div>
            </form>
        </Modal>
    }
}

#[component]
fn Fields(
    model: RwSignal<String>,
    base_url: RwSignal<String>,
    api_key: RwSignal<String>,
) -> impl IntoView {
    view! {
        <p class="quiet">
            "Any OpenAI-compatible model that takes images. It is sent your words and images of the areas that you search."
        </p>
        <label>
            "Model"
            <input
                required
                bind:value=model
                placeholder="gpt-5.4, gemini-2.5-flash, qwen3-vl…"
                spellcheck="false"
            />
        </label>
        <label>
            "Base URL"
            <input
                type="url"
                list="servers"
                bind:value=base_url
                placeholder="Empty for OpenAI, Gemini, Claude and Grok"
            />
        </label>
        <datalist id="servers">
            {SERVERS.map(|(name, url)| view! { <option value=url>{name}</option> })}
        </datalist>
        <label>
            "API key"
            <input
                type="password"
                autocomplete="off"
                bind:value=api_key
                placeholder="Empty keeps the key, if the URL is the same"
            />
        </label>
        <p class="quiet">
            "The key is kept on the server, in a file that only its owner can read. It is never sent back to this page."
        </p>
    }
}
