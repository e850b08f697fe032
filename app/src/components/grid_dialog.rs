//! Many features at once, as pictures or as a table, a page at a time.

use geoloupe_core::Review;
use leptos::{ev::MouseEvent, prelude::*};

use super::{
    controls::{IconButton, Modal, icons},
    list::{Thumbnails, measures},
    picked::PickedActions,
    table::Table,
    unsaved::UnsavedNotice,
};
use crate::{model::Item, state::State};

/// As many as fit a laptop's screen.
const PICTURES: usize = 50;
const PAIRS: usize = 25;

#[component]
pub fn GridDialog() -> impl IntoView {
    let state = State::get();
    let is_table = RwSignal::new(false);
    let size = if untrack(|| state.has_two_dates()) { PAIRS } else { PICTURES };
    let wanted = RwSignal::new(0_usize);
    let count = Memo::new(move |_| state.open.shown.read().len());
    let page = Memo::new(move |_| wanted.get().min(count.get().saturating_sub(1) / size));
    let items = Memo::new(move |_| {
        state
            .open
            .shown
            .read()
            .iter()
            .skip(page.get() * size)
            .take(size)
            .cloned()
            .collect::<Vec<_>>()
    });
    let anchor = StoredValue::new(None::<String>);
    // With Shift, all from the last one clicked to this one.
    let pick = Callback::new(move |(id, is_range): (String, bool)| {
        let shown = state.open.shown.read_untracked();
        let at = |id: &String| shown.iter().position(|item| item.id == *id);
        match anchor.get_value().filter(|_| is_range).and_then(|anchor| at(&anchor)).zip(at(&id)) {
            Some((from, to)) => state
                .open
                .picked
                .write()
                .extend(shown[from.min(to)..=from.max(to)].iter().map(|item| item.id.clone())),
            None => state.toggle_picked(&id),
        }
        anchor.set_value(Some(id));
    });
    let settle = move |_| {
        state.settle(&items.get_untracked());
        // A list of the undecided, or in their order, moves up by itself.
        let moves_up = state.open.filter.read_untracked().review == Some(Review::Pending)
            || state.open.sort.get_untracked() == crate::model::Sort::Review;
        wanted.set(page.get_untracked() + usize::from(!moves_up));
    };
    let tab = move |table: bool, label: &'static str| {
        view! {
            <button
                aria-pressed=move || (is_table.get() == table).to_string()
                on:click=move |_| is_table.set(table)
            >
                {label}
            </button>
        }
    };
    view! {
        <Modal title="Review many at once" is_wide=true>
            <div class="row wrap">
                {tab(false, "Pictures")} {tab(true, "Table")} <span class="grow"></span>
                <PickedActions />
            </div>
            <UnsavedNotice />
            <div class="many">
                <Show when=move || !is_table.get() fallback=move || view! { <Table items pick /> }>
                    <div class="tiles" class:dated=size == PAIRS>
                        <For
                            each=move || items.get()
                            key=Item::version
                            children=move |item| view! { <Tile item pick /> }
                        />
                    </div>
                </Show>
            </div>
            <div class="row wrap">
                <Pager page wanted count size />
                <span class="quiet grow">"Click the wrong ones. Shift picks a range."</span>
                <IconButton
                    icon=icons::UNDO
                    label="Undo"
                    attr:disabled=move || state.saving.undo.read().is_empty()
                    on:click=move |_| state.undo_last()
                />
                <button
                    class="primary"
                    disabled=move || state.saving.stalled.read().is_some()
                    on:click=settle
                >
                    "Reject the picked, accept the rest"
                </button>
            </div>
        </Modal>
    }
}

#[component]
fn Pager(
    page: Memo<usize>,
    wanted: RwSignal<usize>,
    count: Memo<usize>,
    size: usize,
) -> impl IntoView {
    let last = move || ((page.get() + 1) * size).min(count.get());
    let first = move || (page.get() * size + 1).min(last());
    view! {
        <button disabled=move || page.get() == 0 on:click=move |_| wanted.set(page.get() - 1)>
            "Previous"
        </button>
        <span role="status">{move || format!("{} to {} of {}", first(), last(), count.get())}</span>
        <button disabled=move || last() == count.get() on:click=move |_| wanted.set(page.get() + 1)>
            "Next"
        </button>
    }
}

#[component]
fn Tile(item: Item, pick: Callback<(String, bool)>) -> impl IntoView {
    let state = State::get();
    let id = StoredValue::new(item.id.clone());
    let review = item.properties.review;
    let label = format!("{}, {}, {}", item.properties.name, measures(&item), review.word());
    let caption = item
        .properties
        .change
        .map(|change| view! { <span class="badge">{change.adjective()}</span> });
    view! {
        <button
            class=format!("tile {}", review.word())
            aria-label=label.clone()
            title=label
            aria-pressed=move || state.open.picked.read().contains(&id.get_value()).to_string()
            on:click=move |event: MouseEvent| pick.run((id.get_value(), event.shift_key()))
        >
            <Thumbnails item is_outlined=true />
            {caption}
        </button>
    }
}
