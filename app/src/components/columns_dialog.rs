//! Saying how a register's file is read, where that is not clear from the file.

use geoloupe_core::api::TableChoices;
use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};

use super::controls::{Fault, Modal, filled};
use crate::{api, state::State};

#[component]
pub fn ColumnsDialog() -> impl IntoView {
    let state = State::get();
    let headings = RwSignal::new(Vec::<String>::new());
    let fault = RwSignal::new(None);
    let [east, north, id, crs, layer] = [(); 5].map(|()| RwSignal::new(String::new()));
    spawn_local(async move {
        headings.try_set(
            api::post_files("/api/columns", &state.register_files.get_untracked())
                .await
                .unwrap_or_default(),
        );
    });
    let column = move |label: &'static str, usual: &'static str, value: RwSignal<String>| {
        let option = |name: String| view! { <option value=name.clone()>{name.clone()}</option> };
        view! {
            <label>
                {label} <select on:change=move |event| value.set(event_target_value(&event))>
                    <option value="">{usual}</option>
                    {move || headings.get().into_iter().map(option).collect_view()}
                </select>
            </label>
        }
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let [east, north, id, crs, layer] =
            [east, north, id, crs, layer].map(|field| filled(&field.get()));
        let columns = east.into_iter().chain(north).reduce(|east, north| format!("{east},{north}"));
        state.problem.set(None);
        spawn_local(async move {
            match state.read_register(TableChoices { columns, id, crs, layer }).await {
                Ok(()) => state.dialog.set(None),
                Err(problem) => drop(fault.try_set(Some(problem.detail))),
            }
        });
    };
    view! {
        <Modal title="Where are the register's records?">
            <form class="stack" on:submit=submit>
                {column("Longitude or easting, or the whole position", "A likely column", east)}
                {column("Latitude or northing", "None, or a likely column", north)}
                {column("What names a record", "A likely column", id)}
                <div class="pairs">
                    <label>
                        "Coordinate system" <input placeholder="EPSG:4326" bind:value=crs />
                    </label>
                    <label>"Layer or sheet" <input placeholder="All" bind:value=layer /></label>
                </div>
                <Fault fault />
                <button class="primary">"Read the register"</button>
            </form>
        </Modal>
    }
}
