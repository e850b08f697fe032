//! Checking a random sample: first for wrong finds, and then for missed objects.

use std::collections::HashSet;

use geoloupe_core::{
    api::SearchInfo,
    sample::{Check, Sample},
};
use gloo_net::http::Method;
use leptos::{ev::MouseEvent, prelude::*, task::spawn_local};

use super::{
    controls::{Fault, Modal},
    list::Thumbnails,
};
use crate::{api, state::State};

#[component]
pub fn SampleDialog() -> impl IntoView {
    let state = State::get();
    let search = StoredValue::new(state.open.search_id.get_untracked().unwrap_or_default());
    let sample = RwSignal::new(None::<Sample>);
    let fault = RwSignal::new(None);
    let wrong = RwSignal::new(HashSet::<String>::new());
    // The patch that is showing, once the finds are done, and the misses marked on each.
    let patch = RwSignal::new(None::<usize>);
    let misses = RwSignal::new(Vec::<(usize, [f64; 2])>::new());
    let stored = Memo::new(move |_| state.open.search.read().as_ref()?.report.check);
    let draw = move || {
        let route = format!("/api/searches/{}/sample", search.get_value());
        spawn_local(async move {
            let answer = api::send::<Sample>(Method::POST, &route, &()).await;
            fault.try_set(answer.as_ref().err().map(|problem| problem.detail.clone()));
            sample.try_set(answer.ok());
        });
    };
    if stored.get_untracked().is_none() {
        draw();
    }
    let finish = move || {
        let Some(Sample { finds, all_finds, patches, all_patches }) = sample.get_untracked() else {
            return;
        };
        let (wrong_count, missed) = (wrong.read_untracked().len(), misses.read_untracked().len());
        let check = Check {
            finds: finds.len(),
            wrong: wrong_count,
            all_finds,
            patches: patches.len(),
            missed,
            all_patches,
        };
        let route = format!("/api/searches/{}/check", search.get_value());
        spawn_local(async move {
            match api::send::<SearchInfo>(Method::PUT, &route, &check).await {
                Ok(info) if state.is_open(&info.id) => {
                    state.open.search.set(Some(info));
                    sample.try_set(None);
                }
                answer => drop(fault.try_set(answer.err().map(|problem| problem.detail))),
            }
        });
    };
    let again = move |_| {
        wrong.write().clear();
        misses.write().clear();
        patch.set(None);
        draw();
    };
    let body = move || match (sample.get(), patch.get(), stored.get()) {
        (Some(sample), None, _) => view! {
            <Finds ids=sample.finds wrong />
            <div class="row">
                <button class="primary" on:click=move |_| patch.set(Some(0))>
                    "Next: what was missed"
                </button>
            </div>
        }
        .into_any(),
        (Some(sample), Some(index), _) => {
            view! { <MissesStep patches=sample.patches index patch misses finish /> }.into_any()
        }
        (None, _, Some(check)) => view! {
            <dl class="keys figures">
                {check
                    .figures()
                    .map(|(name, figure)| {
                        view! {
                            <dt>{name}</dt>
                            <dd>{figure}</dd>
                        }
                    })}
            </dl>
            <p class="quiet">{check.method()} " It goes into the report."</p>
            <div class="row">
                <button on:click=again>"Check another sample"</button>
            </div>
        }
        .into_any(),
        (None, ..) => {
            fault.read().is_none().then(|| view! { <p>"Drawing a sample…"</p> }).into_any()
        }
    };
    view! {
        <Modal title="Check a sample" is_wide=true>
            <Fault fault />
            {body}
        </Modal>
    }
}

#[component]
fn Finds(ids: Vec<String>, wrong: RwSignal<HashSet<String>>) -> impl IntoView {
    let state = State::get();
    let lead = format!("These {} finds were drawn at random. Click the wrong ones.", ids.len());
    let tile = move |id: String| {
        let item = untrack(|| state.item(&id))?;
        let name = item.properties.name.clone();
        let id = StoredValue::new(id);
        let toggle = move |_| {
            let mut wrong = wrong.write();
            if !wrong.remove(&id.get_value()) {
                wrong.insert(id.get_value());
            }
        };
        Some(view! {
            <button
                class="tile"
                aria-label=name
                aria-pressed=move || wrong.read().contains(&id.get_value()).to_string()
                on:click=toggle
            >
                <Thumbnails item is_outlined=true />
            </button>
        })
    };
    view! {
        <p>{lead}</p>
        <div class="many">
            <div class="tiles large" class:dated=untrack(|| state.has_two_dates())>
                {ids.into_iter().map(tile).collect_view()}
            </div>
        </div>
    }
}

/// Asks what was missed on the patch at `index`. Its buttons move on by setting `patch`.
#[component]
fn MissesStep(
    patches: Vec<[f64; 4]>,
    index: usize,
    patch: RwSignal<Option<usize>>,
    misses: RwSignal<Vec<(usize, [f64; 2])>>,
    finish: impl Fn() + 'static,
) -> impl IntoView {
    let search = State::get().open.search.get_untracked().unwrap_or_default();
    let is_last = index + 1 == patches.len();
    let [x, y, width, height] = patches[index];
    let url = format!(
        "/api/searches/{}/crop?x={x}&y={y}&width={width}&height={height}&outlined=true",
        search.id
    );
    let lead = format!(
        "Patch {} of {}. Click whatever “{}” should have found here: it has no outline, and its \
         middle is in the picture.",
        index + 1,
        patches.len(),
        search.report.query,
    );
    let add_miss = move |_| misses.write().push((index, [50.0; 2]));
    let clear = move |_| misses.write().retain(|(patch, _)| *patch != index);
    let next = move |_| if is_last { finish() } else { patch.set(Some(index + 1)) };
    view! {
        <p>{lead}</p>
        <Patch url index misses />
        <div class="row">
            <button on:click=move |_| patch.set(index.checked_sub(1))>"Back"</button>
            <button on:click=add_miss>"One is missed"</button>
            <button on:click=clear>"Clear this patch"</button>
            <button class="primary" autofocus on:click=next>
                {if is_last { "Finish" } else { "Next patch" }}
            </button>
        </div>
    }
}

/// Each miss has its patch, and its place on that picture in per cent.
#[component]
fn Patch(url: String, index: usize, misses: RwSignal<Vec<(usize, [f64; 2])>>) -> impl IntoView {
    let mark = move |event: MouseEvent| {
        let image = event_target::<web_sys::HtmlElement>(&event);
        let along = |at: f64, side: i32| at / f64::from(side) * 100.0;
        misses.write().push((
            index,
            [
                along(event.offset_x().into(), image.client_width()),
                along(event.offset_y().into(), image.client_height()),
            ],
        ));
    };
    let marks = move || {
        let here = misses.get().into_iter().filter(|(patch, _)| *patch == index);
        here.map(|(_, [x, y])| view! { <span style:left=format!("{x}%") style:top=format!("{y}%")></span> }).collect_view()
    };
    view! {
        <div class="patch">
            <img
                src=url
                alt="A patch of the searched ground, with its finds outlined"
                on:click=mark
            />
            {marks}
        </div>
    }
}
