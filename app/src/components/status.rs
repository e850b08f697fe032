//! How the open search is going, or how it went.

use geoloupe_core::{
    AnalystKind, Filter, Status,
    api::{AnalystChoice, SearchInfo},
    priced_calls, summary,
};
use leptos::prelude::*;

use super::{
    controls::{IconButton, icons, sentence},
    examples::Tuning,
    passes::crop_url,
    power::Power,
    reading::ReadingChips,
    threshold::Threshold,
    zones::ZoneTable,
};
use crate::{
    model::wording::for_page,
    state::{Dialog, State},
};

pub fn status_name(status: Status) -> &'static str {
    match status {
        Status::Running => "Running",
        Status::Complete => "Complete",
        Status::Partial => "Partial",
        Status::Failed => "Failed",
        Status::Cancelled => "Stopped",
    }
}

#[component]
pub fn Badge(status: Status) -> impl IntoView {
    view! {
        <span class=format!(
            "badge {}",
            status_name(status).to_lowercase(),
        )>{status_name(status)}</span>
    }
}

#[component]
pub fn SearchStatus() -> impl IntoView {
    let state = State::get();
    let search = Memo::new(move |_| state.open.search.get().unwrap_or_default());
    let status = Memo::new(move |_| search.read().report.status);
    let title = move || search.read().title.clone();
    let has_examples = Memo::new(move |_| {
        // A follow-up that only narrowed such finds made no pass, and has no examples of its own.
        matches!(
            search.read().report.analyst_kind(),
            Some(AnalystKind::Example | AnalystKind::Text)
        ) && search.read().report.passes > 0
            && !state.open.finds.read().is_empty()
    });
    let close = move |_| {
        State::push_address(None);
        state.close_search();
        state.next.draft.write().query.clear();
    };
    let all_warnings = Memo::new(move |_| search.read().report.warnings.clone());
    // Several are folded, so that they do not push the finds off the screen.
    let warnings = move || {
        let notice = |text: &String| view! { <p class="notice">{for_page(text)}</p> };
        match &all_warnings.get()[..] {
            all @ [first, _, ..] => view! {
                <details class="notice warnings">
                    <summary>{format!("{} notes: {}", all.len(), for_page(first))}</summary>
                    {all.iter().map(notice).collect_view()}
                </details>
            }
            .into_any(),
            all => all.first().map(notice).into_any(),
        }
    };
    view! {
        <div class="status">
            <div class="row">
                <h2 title=title>{title}</h2>
                {move || view! { <Badge status=status.get() /> }}
                <IconButton icon=icons::CLOSE label="Close this search" on:click=close />
            </div>
            <ReadingChips />
            {move || {
                if status.get() == Status::Running {
                    Running().into_any()
                } else {
                    view! { <Ended search=search.get() /> }.into_any()
                }
            }}
            {warnings}
            <Power />
            <ZoneTable />
            {move || (status.get() != Status::Running).then(Threshold)}
            {move || (status.get() != Status::Running && has_examples.get()).then(Tuning)}
        </div>
    }
}

#[component]
fn Running() -> impl IntoView {
    let state = State::get();
    let region = Memo::new(move |_| state.open.progress.read().current().cloned());
    let crop = Memo::new(move |_| {
        Some(crop_url(&state.open.search_id.get()?, &region.read().as_ref()?.progress))
    });
    let heading = move || {
        let headline = state.open.progress.read().headline.clone().map(|(text, _)| text);
        headline
            .or_else(|| Some(region.get()?.progress.heading()))
            .unwrap_or_else(|| "Starting…".to_owned())
    };
    let usage = move || state.open.search.read().as_ref().and_then(|search| search.report.usage());
    view! {
        <div class="looking">
            {move || crop.get().map(|url| view! { <img src=url alt="The crop being looked at" /> })}
            <div>
                <strong>{heading}</strong>
                <p>{move || region.get().map(|region| region.progress.reason)}</p>
                <p class="quiet">{move || region.get().map(|region| region.text)}</p>
            </div>
        </div>
        <div class="row">
            <progress
                aria-label="Progress"
                value=move || state.open.progress.read().share_done()
            ></progress>
            <button on:click=move |_| state.stop()>"Stop"</button>
        </div>
        <p class="quiet">{usage}</p>
        <Show when=move || !state.open.is_connected.get()>
            <p class="notice" role="alert">
                "The connection to the server is lost. This page will pick the search up when it is back."
            </p>
        </Show>
    }
}

/// The first sentence of an answer stands out from the rest, which says how it was reached.
fn summary_view(summary: &str, is_answer: bool) -> AnyView {
    if !is_answer {
        return view! { <p>{summary.to_owned()}</p> }.into_any();
    }
    let (lead, rest) = summary.split_at(summary.find(". ").map_or(summary.len(), |end| end + 2));
    view! {
        <p class="answer">
            <strong>{lead.to_owned()}</strong>
            {rest.to_owned()}
        </p>
    }
    .into_any()
}

/// The button that finishes what a search has left undone, with its cost.
fn the_rest(search: StoredValue<SearchInfo>) -> Option<impl IntoView + use<>> {
    let state = State::get();
    let report = search.get_value().report;
    let needed = report.cells.and_then(|cells| cells.calls_needed).unwrap_or(0);
    let more = needed + report.calls_wanted.unwrap_or(0);
    let budget = report.calls + more;
    let priced = |calls, noun| priced_calls(calls, noun, report.prices);
    let action = match report.cells {
        Some(cells) if cells.done + cells.failed < cells.total => "Resume",
        Some(cells) if cells.failed > 0 => "Retry the failed cells",
        _ if more == 0 => return None,
        Some(_) => "Check the rest",
        None => "Run it in full",
    };
    let label = match report.cells {
        Some(_) if more == 0 => action.to_owned(),
        Some(_) => format!("{action}: {}", priced(more, "more model call")),
        None => format!("{action}: {}", priced(budget, "model call")),
    };
    let finish = move |_| match report.cells {
        Some(_) => state.resume(search.get_value().id, budget),
        None => state.rerun(search.get_value(), None, Some(budget)),
    };
    Some(view! {
        <button class="primary" on:click=finish>
            {label}
        </button>
    })
}

#[component]
fn Ended(search: SearchInfo) -> impl IntoView {
    let state = State::get();
    let report = search.report.clone();
    let search = StoredValue::new(search);
    let who = match (report.analyst_kind(), &report.model) {
        (Some(AnalystKind::Hybrid), Some(model)) => format!("Nets on this machine and {model}"),
        (Some(AnalystKind::Example), _) => "By example".to_owned(),
        (Some(AnalystKind::Text), _) => "By words, on this machine".to_owned(),
        (_, Some(model)) => model.clone(),
        _ => "Built-in detector".to_owned(),
    };
    let facts: Vec<_> = [
        Some(who),
        Some(report.coverage.to_string()).filter(|_| report.coverage.share > 0.0),
        report.cells.map(|cells| cells.to_string()),
        report.usage(),
        report.compared_with.as_ref().map(|register| format!("compared with {register}")),
    ]
    .into_iter()
    .flatten()
    .collect();
    let rerun = move |analyst| move |_| state.rerun(search.get_value(), analyst, None);
    let chip = |query: String| {
        let label = query.clone();
        view! {
            <button class="chip" on:click=move |_| state.submit_words(query.clone())>
                {label}
            </button>
        }
    };
    let scene = report.scene.clone().map(|scene| {
        view! {
            <p>{scene.kind}</p>
            <div class="row wrap">{scene.suggestions.into_iter().map(chip).collect_view()}</div>
        }
    });
    let check_label = report.check.map_or("Check a sample".to_owned(), |check| {
        format!("Checked: {:.0}% right", check.precision().estimate * 100.0)
    });
    let resume = the_rest(search);
    let is_hybrid = report.analyst_kind() == Some(AnalystKind::Hybrid);
    let model_failed = report.status == Status::Failed && report.model.is_some();
    let summary = move || {
        let filter = state.open.filter.read();
        let report = &search.read_value().report;
        if *filter == Filter::default() {
            return summary_view(&report.summary, report.answer.is_some());
        }
        let finds = state.open.finds.read();
        summary_view(
            &summary::restated(report, finds.values().map(|item| &item.properties), &filter),
            false,
        )
    };
    view! {
        {summary}
        {report
            .error
            .filter(|_| report.status == Status::Failed)
            .map(|error| {
                view! {
                    <p class="notice error" role="alert">
                        {sentence(&error)}
                    </p>
                }
            })}
        <p class="quiet">
            {facts.join(" · ")} " " <Show when=move || !state.open.finds.read().is_empty()>
                <button class="link" on:click=move |_| state.dialog.set(Some(Dialog::Sample))>
                    {check_label.clone()}
                </button>
            </Show>
        </p>
        {scene}
        <div class="row wrap">
            {resume}
            {(report.status != Status::Complete)
                .then(|| view! { <button on:click=rerun(None)>"Run again"</button> })}
            {model_failed
                .then(|| {
                    view! {
                        <button on:click=move |_| {
                            state.dialog.set(Some(Dialog::Model));
                        }>"Check the model"</button>
                    }
                })} <Show when=move || state.next.suits_hybrid.get() && !is_hybrid && !model_failed>
                <button on:click=rerun(
                    Some(AnalystChoice::Hybrid),
                )>"Hybrid: detect, then let the model check"</button>
            </Show>
        </div>
    }
}
