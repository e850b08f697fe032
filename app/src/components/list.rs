//! The list of features. Only the rows in sight exist, so its length does not matter.

use geoloupe_core::{Feature, Filter, Finder, Review, Status, known::Known};
use leptos::{html, prelude::*};

use super::filters::Dot;
use crate::{
    model::{Item, listing},
    state::State,
};

/// As in `results.css`.
const ROW_HEIGHT: i32 = 38;
const ROWS_KEPT: usize = 36;

/// Confidence and size, as far as they are known.
pub fn measures(feature: &Feature) -> String {
    let properties = &feature.properties;
    // Only the detector's confidence is fitted to how often it is right.
    let is_calibrated = matches!(properties.source, Finder::Builtin | Finder::Hybrid);
    let word = if is_calibrated { "sure" } else { "score" };
    let parts = [
        properties.change.map(|change| change.adjective().to_owned()),
        properties.rank.map(|rank| format!("No. {rank}")),
        properties.confidence.map(|confidence| format!("{:.0}% {word}", confidence * 100.0)),
        properties.area_m2.map(listing::area_text),
        properties.kwp.map(|kwp| format!("{} kWp", geoloupe_core::answer::grouped(kwp))),
        properties.colour.map(|colour| colour.to_string()),
        properties.set_aside.map(|_| "not exported".to_owned()),
        (properties.verified == Some(false)).then(|| "unverified".to_owned()),
        (properties.source == Finder::User).then(|| "added by you".to_owned()),
        properties.known.map(|known| standing(known, "register")),
        properties.osm.map(|osm| {
            if properties.source == Finder::Osm {
                "from OSM".to_owned()
            } else {
                standing(osm, "OSM")
            }
        }),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn standing(known: Known, place: &str) -> String {
    format!("{} {place}", known.preposition())
}

/// It changes when the feature moves, so that the browser fetches it again.
pub fn thumbnail_url(state: State, feature: &Feature) -> String {
    let search = state.open.search_id.get_untracked().unwrap_or_default();
    let [x, y] = feature.position().unwrap_or_default();
    let area = feature.properties.area_m2.unwrap_or(0.0);
    format!("/api/searches/{search}/features/{}/thumbnail?at={x},{y},{area}", feature.id)
}

/// Its picture, after that of the earlier date if there are two.
#[component]
#[allow(clippy::needless_pass_by_value, reason = "a component owns its properties")]
pub fn Thumbnails(item: Item, #[prop(optional)] is_outlined: bool) -> impl IntoView {
    let state = State::get();
    let url = format!("{}&outlined={is_outlined}", thumbnail_url(state, &item));
    let earlier = untrack(|| state.has_two_dates())
        .then(|| view! { <img src=format!("{url}&before=true") alt="" loading="lazy" /> });
    view! {
        {earlier}
        <img src=url alt="" loading="lazy" />
    }
}

#[component]
pub fn List() -> impl IntoView {
    let state = State::get();
    let scroller = NodeRef::<html::Div>::new();
    let first = RwSignal::new(0_usize);
    let count = Memo::new(move |_| state.open.shown.read().len());
    let rows = move || {
        state
            .open
            .shown
            .read()
            .iter()
            .cloned()
            .enumerate()
            .skip(first.get())
            .take(ROWS_KEPT)
            .collect::<Vec<_>>()
    };
    let position = Memo::new(move |_| {
        let selected = state.open.selected.get()?;
        state.open.shown.read().iter().position(|item| item.id == selected)
    });
    Effect::new(move |_| {
        position
            .get()
            .filter(|_| !state.open.is_aside.get_value())
            .map(|row| state.open.selected_row.set_value(row))
    });
    Effect::new(move |_| {
        let list = scroller.get()?;
        let top = position.get().filter(|_| !state.open.is_aside.get_value())? as i32 * ROW_HEIGHT;
        list.set_scroll_top(
            list.scroll_top().max(top + ROW_HEIGHT - list.client_height()).min(top),
        );
        Some(())
    });
    let follow_scroll = move || {
        first.set(
            scroller.get().map_or(0, |list| (list.scroll_top() / ROW_HEIGHT - 3).max(0) as usize),
        );
    };
    // A list that is made anew starts at its top, without a scroll event.
    Effect::new(follow_scroll);
    let active = move || {
        position
            .get()
            .filter(|index| (first.get()..first.get() + ROWS_KEPT).contains(index))
            .map(|index| format!("find-{index}"))
    };
    view! {
        <Show when=move || { count.get() > 0 } fallback=Empty>
            <div
                class="finds"
                node_ref=scroller
                role="listbox"
                aria-label="Features"
                tabindex="0"
                aria-activedescendant=active
                on:scroll=move |_| follow_scroll()
            >
                <div style:height=move || format!("{}px", count.get() as i32 * ROW_HEIGHT)>
                    <For
                        each=rows
                        key=|(index, item)| (*index, item.version())
                        children=move |(index, item)| view! { <Row index item count /> }
                    />
                </div>
            </div>
            <p class="quiet hint">
                <kbd>"J"</kbd>
                " "
                <kbd>"K"</kbd>
                " step · "
                <kbd>"A"</kbd>
                " accept · "
                <kbd>"R"</kbd>
                " reject · "
                <kbd>"U"</kbd>
                " undo"
            </p>
        </Show>
    }
}

#[component]
fn Row(index: usize, item: Item, count: Memo<usize>) -> impl IntoView {
    let state = State::get();
    let properties = item.properties.clone();
    let id = item.id.clone();
    let pictured = item.clone();
    let verdict = match properties.review {
        Review::Pending => None,
        Review::Accepted => Some(view! { <span class="badge complete">"Accepted"</span> }),
        Review::Rejected => Some(view! { <span class="badge">"Rejected"</span> }),
    };
    let detail = measures(&item);
    view! {
        <div
            class="find"
            class:rejected=properties.review == Review::Rejected
            id=format!("find-{index}")
            role="option"
            aria-posinset=index + 1
            aria-setsize=count
            aria-selected=move || (state.open.selected.read().as_ref() == Some(&id)).to_string()
            style:top=format!("{}px", index as i32 * ROW_HEIGHT)
            on:click=move |_| state.go_to_feature(&item)
        >
            <Thumbnails item=pictured />
            <span>
                <strong>
                    <Dot colour=state.colour_of(&properties) />
                    {properties.name}
                </strong>
                <span class="quiet">{detail}</span>
            </span>
            {verdict}
        </div>
    }
}

#[component]
fn Empty() -> impl IntoView {
    let state = State::get();
    let status =
        Memo::new(move |_| state.open.search.read().as_ref().map(|search| search.report.status));
    move || match status.get() {
        _ if !state.open.finds.read().is_empty() => view! {
            <div class="empty">
                <p>"Nothing passes the filter."</p>
                <button on:click=move |_| {
                    state.open.filter.set(Filter::default());
                }>"Clear the filter"</button>
            </div>
        }
        .into_any(),
        Some(Status::Running) => {
            view! { <p class="empty">"Finds appear here as they come."</p> }.into_any()
        }
        Some(Status::Complete) => view! {
            <p class="empty">
                "Try another place or other words, or add what you see with the + button."
            </p>
        }
        .into_any(),
        _ => ().into_any(),
    }
}
