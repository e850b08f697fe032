use geoloupe_core::api::{Diagnosis, ModelSettings, Setup};
use gloo_net::http::Method;
use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};

use super::{
    controls::{Choice, Modal, sentence},
    model_options::OptionFields,
};
use crate::{
    api::{self, Answer},
    state::State,
};

/// Each provider with its base URL. Those on this machine need no key.
const PROVIDERS: [(&str, &str); 9] = [
    ("OpenAI", "https://api.openai.com/v1"),
    ("Google Gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
    ("Anthropic Claude", "https://api.anthropic.com/v1"),
    ("xAI Grok", "https://api.x.ai/v1"),
    ("OpenRouter", "https://openrouter.ai/api/v1"),
    ("Ollama", "http://localhost:11434/v1"),
    ("LM Studio", "http://localhost:1234/v1"),
    ("llama.cpp", "http://localhost:8080/v1"),
    ("vLLM", "http://localhost:8000/v1"),
];

#[component]
pub fn ModelDialog() -> impl IntoView {
    let state = State::get();
    let setup = State::get().setup.get_untracked();
    let has_model = setup.model.is_some();
    let [model, base_url, key] =
        [setup.model, setup.base_url, None].map(|text| RwSignal::new(text.unwrap_or_default()));
    let options = RwSignal::new(setup.model_options);
    let result = RwSignal::new(None::<Diagnosis>);
    let is_busy = RwSignal::new(false);
    let settings = move || ModelSettings {
        model: model.get_untracked(),
        base_url: base_url.get_untracked(),
        key: key.get_untracked(),
        options: options.get_untracked(),
    };
    let refused = |problem: geoloupe_core::api::Problem| Diagnosis {
        is_ready: false,
        text: sentence(&problem.detail),
        box_format: None,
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
            let mut diagnosis: Diagnosis =
                api::send(Method::POST, "/api/model/test", &settings).await.unwrap_or_else(refused);
            if let Some(format) = diagnosis.box_format.clone() {
                diagnosis.is_ready = true;
                diagnosis.text = format!(
                    "The model answers. It writes its boxes as {format}, so that is now the box format here. Save to keep it."
                );
                options.try_update(|options| options.box_format = Some(format));
            }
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
                <Fields model base_url api_key=key settings=Callback::new(move |()| settings()) />
                <OptionFields options />
                <div role="status">
                    {move || {
                        result
                            .get()
                            .map(|Diagnosis { is_ready, text, .. }| {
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
    settings: Callback<(), ModelSettings>,
) -> impl IntoView {
    let providers = [("", "Another, or by the model's name")]
        .into_iter()
        .chain(PROVIDERS.map(|(name, url)| (url, name)));
    let provider = move || {
        let typed = base_url.read();
        PROVIDERS
            .into_iter()
            .map(|(_, url)| url)
            .find(|url| *url == typed.trim_end_matches('/'))
            .unwrap_or("")
    };
    let offered = RwSignal::new(None::<Answer<Vec<String>>>);
    let list = move |_| {
        let settings = settings.run(());
        spawn_local(async move {
            offered.try_set(Some(api::send(Method::POST, "/api/model/names", &settings).await));
        });
    };
    let choose = move |url: &str| {
        base_url.set(url.to_owned());
        offered.set(None);
    };
    let listing = move || {
        match offered.get()? {
        Ok(names) if names.is_empty() => Some(view! { <p class="notice">"That server offers no model."</p> }.into_any()),
        Ok(names) => Some(view! {
            <label>
                "Models on offer"
                <select on:change=move |event| model.set(event_target_value(&event))>
                    <option value="" disabled selected>
                        "Choose one that takes images"
                    </option>
                    {names
                        .into_iter()
                        .map(|name| view! { <option value=name.clone()>{name.clone()}</option> })
                        .collect_view()}
                </select>
            </label>
        }.into_any()),
        Err(problem) => Some(view! {
            <p class="notice error" role="alert">
                {sentence(&problem.detail)}
            </p>
        }.into_any()),
    }
    };
    view! {
        <p class="quiet">
            "Any OpenAI-compatible model that takes images. It is sent your words and images of the areas that you search."
        </p>
        <Choice
            label="Provider"
            options=providers.collect()
            value=Signal::derive(provider)
            change=Callback::new(choose)
        />
        <label>
            "Base URL"
            <input
                type="url"
                bind:value=base_url
                placeholder="Empty for OpenAI, Gemini, Claude and Grok"
            />
        </label>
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
        <div class="row end">
            <label class="grow">
                "Model"
                <input
                    required
                    bind:value=model
                    placeholder="gpt-5.4, gemini-2.5-flash, qwen3-vl…"
                    spellcheck="false"
                />
            </label>
            <button type="button" on:click=list>
                "List them"
            </button>
        </div>
        {listing}
    }
}
