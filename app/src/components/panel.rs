use leptos::prelude::*;

use super::{
    controls::{IconButton, icons},
    filters::Filters,
    history::History,
    in_browser,
    list::List,
    notices::Notices,
    passes::Passes,
    search_box::SearchBox,
    status::SearchStatus,
    theme::ThemeButton,
    welcome::Welcome,
};
use crate::state::{Dialog, State, Tab};

#[component]
pub fn Panel() -> impl IntoView {
    let state = State::get();
    let is_open = Memo::new(move |_| state.open.search_id.read().is_some());
    let tab = Memo::new(move |_| {
        Some(state.tab.get()).filter(|tab| is_open.get() || *tab == Tab::History)
    });
    let button = move |target: Tab, name: &'static str| {
        let is_current = move || (tab.get().unwrap_or_default() == target).to_string();
        let disabled = move || target == Tab::Passes && !is_open.get();
        view! {
            <button
                aria-pressed=is_current
                disabled=disabled
                on:click=move |_| state.tab.set(target)
            >
                {name}
            </button>
        }
    };
    let contents = |tab| match tab {
        Tab::Results => view! {
            <SearchStatus />
            <Filters />
            <List />
        }
        .into_any(),
        Tab::Passes => view! {
            <SearchStatus />
            <Passes />
        }
        .into_any(),
        Tab::History => History().into_any(),
    };
    let body = move || match tab.get() {
        None => Welcome().into_any(),
        Some(tab) => in_browser(|| contents(tab)),
    };
    view! {
        <section
            class="panel"
            class:has-result=move || tab.get().is_some()
            class:shows-options=move || state.shows_options.get()
            id="panel"
            aria-label="Search and results"
        >
            <header class="row">
                <h1>
                    <img src="/icon.svg" alt="" />
                    <span>"geoloupe"</span>
                </h1>
                <nav class="tabs" aria-label="Views">
                    {button(Tab::Results, "Results")}
                    {button(Tab::Passes, "Passes")}
                    {button(Tab::History, "History")}
                </nav>
                <IconButton
                    icon=icons::KEYS
                    label="Keyboard shortcuts"
                    on:click=move |_| state.dialog.set(Some(Dialog::Keys))
                />
                <ThemeButton />
                <IconButton
                    icon=icons::SLIDERS
                    label="Model settings"
                    on:click=move |_| state.dialog.set(Some(Dialog::Model))
                />
            </header>
            <SearchBox />
            <Notices />
            <div class="body" id="results" tabindex="-1">
                {body}
            </div>
        </section>
    }
}
