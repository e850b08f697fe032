//! The legend with its totals, and the controls over the list.

use geoloupe_core::{Change, Filter, Properties, Review, counted, known::Known};
use leptos::prelude::*;

use super::controls::{Check, Choice, IconButton, icons, revert_on_escape};
use crate::{
    model::{Sort, listing},
    state::{Dialog, State, Tool},
};

#[component]
pub fn Filters() -> impl IntoView {
    let state = State::get();
    let pending = Memo::new(move |_| {
        state
            .open
            .shown
            .read()
            .iter()
            .filter(|item| item.properties.review == Review::Pending)
            .count()
    });
    let has_finds = Memo::new(move |_| !state.open.finds.read().is_empty());
    view! {
        <div class="filters">
            <Legend />
            {move || state.has_two_dates().then(ChangeLegend)}
            <Show when=move || has_finds.get()>
                <Sieve />
            </Show>
            <div class="row actions">
                <button
                    disabled=move || pending.get() == 0 || state.saving.stalled.read().is_some()
                    on:click=move |_| state.accept_shown()
                >
                    {move || format!("Accept {} shown", pending.get())}
                </button>
                <IconButton
                    icon=icons::GRID
                    label="Review many at once"
                    on:click=move |_| state.dialog.set(Some(Dialog::Grid))
                />
                <IconButton
                    icon=icons::LASSO
                    label="Pick with a lasso"
                    on:click=move |_| state.use_tool(Tool::Lasso)
                />
                <IconButton
                    icon=icons::PLUS
                    label="Add a missed one"
                    on:click=move |_| state.use_tool(Tool::Add)
                />
                <IconButton
                    icon=icons::UNDO
                    label="Undo"
                    attr:disabled=move || state.saving.undo.read().is_empty()
                    on:click=move |_| state.undo_last()
                />
                <button class="primary" on:click=move |_| state.dialog.set(Some(Dialog::Export))>
                    "Export…"
                </button>
            </div>
        </div>
    }
}

/// Each entry also filters by its category.
#[component]
fn Legend() -> impl IntoView {
    let state = State::get();
    let finds = state.open.finds;
    let filter = state.open.filter;
    let totals = Memo::new(move |_| {
        let any_category = Filter { category: None, ..filter.get() };
        listing::totals(finds.read().values().filter(|item| any_category.allows(&item.properties)))
    });
    let entry = move |category: String| {
        let colour = state.colour(&category);
        let entry_category = StoredValue::new(category);
        let is_chosen = move || filter.read().category == Some(entry_category.get_value());
        let text = move || {
            let (category, total) = totals
                .get()
                .into_iter()
                .find(|(category, _)| *category == entry_category.get_value())?;
            let area =
                (total.area_m2 > 0.0).then(|| format!(" · {}", listing::area_text(total.area_m2)));
            Some(counted(total.count, &category) + &area.unwrap_or_default())
        };
        let toggle = move |_| {
            let category = (!is_chosen()).then(|| entry_category.get_value());
            filter.write().category = category;
        };
        view! {
            <li>
                <button class="chip" aria-pressed=move || is_chosen().to_string() on:click=toggle>
                    {move || (!state.has_two_dates()).then(|| view! { <Dot colour /> })}
                    {text}
                </button>
            </li>
        }
    };
    view! {
        <ul class="row wrap legend" aria-label="Legend">
            <For
                each=move || totals.get().into_iter().map(|(category, _)| category)
                key=Clone::clone
                children=entry
            />
        </ul>
    }
}

/// With two dates the map is coloured by change. Each entry also filters by its kind.
#[component]
fn ChangeLegend() -> impl IntoView {
    let state = State::get();
    let filter = state.open.filter;
    let entry = move |change: Change| {
        let count = Memo::new(move |_| {
            let of_kind = Filter { change: Some(change), ..filter.get() };
            let finds = state.open.finds.read();
            finds
                .values()
                .filter(|item| {
                    item.properties.review != Review::Rejected && of_kind.allows(&item.properties)
                })
                .count()
        });
        let is_chosen = move || filter.read().change == Some(change);
        let toggle = move |_| {
            let chosen = (!is_chosen()).then_some(change);
            filter.write().change = chosen;
        };
        view! {
            <li hidden=move || count.get() == 0 && !is_chosen()>
                <button class="chip" aria-pressed=move || is_chosen().to_string() on:click=toggle>
                    <Dot colour=change.colour() />
                    {move || format!("{} {}", count.get(), change.adjective())}
                </button>
            </li>
        }
    };
    view! {
        <ul class="row wrap legend" aria-label="Changes">
            {Change::ALL.map(entry)}
        </ul>
    }
}

#[component]
pub fn Dot(colour: &'static str) -> impl IntoView {
    view! {
        <svg class="dot" viewBox="0 0 12 12" aria-hidden="true">
            <circle cx="6" cy="6" r="5" fill=colour />
        </svg>
    }
}

#[component]
fn Sieve() -> impl IntoView {
    let state = State::get();
    let filter = state.open.filter;
    let sort = state.open.sort;
    let outlines = state.map.outlines;
    let finds = state.open.finds;
    let shown = state.open.shown;
    let sorts = vec![
        (Sort::Doubtful, "Doubtful first"),
        (Sort::Confident, "Confident first"),
        (Sort::Largest, "Largest first"),
        (Sort::Smallest, "Smallest first"),
        (Sort::Category, "By category"),
        (Sort::Review, "By review"),
    ];
    let reviews = vec![
        (None, "All"),
        (Some(Review::Pending), "To review"),
        (Some(Review::Accepted), "Accepted"),
        (Some(Review::Rejected), "Rejected"),
    ];
    let limit =
        move |label: &'static str, per_unit: f64, field: fn(&mut Filter) -> &mut Option<f64>| {
            let value = Memo::new(move |_| {
                field(&mut filter.get())
                    .map(|value| geoloupe_core::rounded(value * per_unit, 4).to_string())
                    .unwrap_or_default()
            });
            let set = move |event| {
                *field(&mut filter.write()) =
                    event_target_value(&event).parse().ok().map(|value: f64| value / per_unit);
            };
            view! {
                <label>
                    {label}
                    <input
                        type="number"
                        min="0"
                        step="any"
                        prop:value=value
                        on:keydown=move |event| revert_on_escape(&event, &value.get_untracked())
                        on:change=set
                    />
                </label>
            }
        };
    let standing = move |label: &'static str,
                         names: [&'static str; 3],
                         has: fn(&Properties) -> bool,
                         field: fn(&mut Filter) -> &mut Option<Known>| {
        let is_compared =
            Memo::new(move |_| finds.read().values().any(|item| has(&item.properties)));
        let all =
            [Known::Unmatched, Known::Ambiguous, Known::Matched].map(Some).into_iter().zip(names);
        let options: Vec<_> = [(None, "All")].into_iter().chain(all).collect();
        move || {
            is_compared.get().then(|| {
                view! {
                    <Choice
                        label
                        options=options.clone()
                        value=Signal::derive(move || *field(&mut filter.get()))
                        change=Callback::new(move |choice| *field(&mut filter.write()) = choice)
                    />
                }
            })
        }
    };
    view! {
        <details class="options">
            <summary>
                {move || {
                    format!(
                        "Sort and filter · {} of {} shown",
                        shown.read().len(),
                        finds.read().len(),
                    )
                }}
            </summary>
            <div class="sieve">
                <Choice
                    label="Order"
                    options=sorts
                    value=sort
                    change=Callback::new(move |choice| sort.set(choice))
                />
                <Choice
                    label="Review"
                    options=reviews
                    value=Signal::derive(move || filter.read().review)
                    change=Callback::new(move |choice| filter.write().review = choice)
                />
                {standing(
                    "Register",
                    ["Not in the register", "Ambiguous", "In the register"],
                    |properties| properties.known.is_some(),
                    |filter| &mut filter.known,
                )}
                {standing(
                    "Mapped",
                    ["Not in OSM", "Ambiguous", "In OSM"],
                    |properties| properties.osm.is_some(),
                    |filter| &mut filter.osm,
                )}
                {limit("Least area, m²", 1.0, |filter| &mut filter.min_area)}
                {limit("Most area, m²", 1.0, |filter| &mut filter.max_area)}
                {limit("Least confidence, %", 100.0, |filter| &mut filter.min_confidence)}
                <Check
                    label="Outlines on the map"
                    checked=outlines
                    change=move |on| outlines.set(on)
                />
            </div>
        </details>
    }
}
