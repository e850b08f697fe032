//! The offer to download the nets that something needs.

use geoloupe_core::api::Remedy;
use leptos::prelude::*;

use crate::state::State;

/// `label` says what the download is for, and `then` runs once it has ended.
#[component]
pub fn DownloadOffer(remedy: Remedy, label: &'static str, then: fn(State)) -> impl IntoView {
    let state = State::get();
    state.attempt(state.load_models());
    let missing = Memo::new(move |_| state.missing_models(remedy));
    let is_offline = Memo::new(move |_| missing.read().iter().any(|model| !model.can_download));
    let megabytes = move || missing.read().iter().map(|model| model.megabytes).sum::<u64>();
    let share = move || {
        let arrived = |model: &geoloupe_core::api::ModelInfo| {
            model.progress.unwrap_or(0.0) * model.megabytes as f64
        };
        missing.read().iter().map(arrived).sum::<f64>() / megabytes().max(1) as f64
    };
    let is_started = RwSignal::new(false);
    let start = move |_| {
        is_started.set(true);
        state.attempt(async move {
            let ended = state.download_models(remedy).await;
            // If the offer is gone, the user has moved on to something else.
            let is_still_wanted = is_started.try_set(false).is_none();
            ended.map(|()| is_still_wanted.then(|| then(state))).map(drop)
        });
    };
    move || {
        if is_started.get() {
            view! { <progress aria-label="Download" value=share></progress> }.into_any()
        } else if is_offline.get() {
            view! {
                <span class="quiet">
                    {format!(
                        "{label} needs {} MB of nets, and this server is offline. Whoever runs it can fetch them with ",
                        megabytes(),
                    )} <code>"geoloupe models download"</code>"."
                </span>
            }
            .into_any()
        } else {
            view! {
                <button class="primary" title="From Hugging Face, once" on:click=start>
                    {move || format!("{label} (downloads {} MB)", megabytes())}
                </button>
            }
            .into_any()
        }
    }
}
