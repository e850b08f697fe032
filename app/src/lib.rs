//! The page: Leptos components over a MapLibre map.
//!
//! `model` is pure and tested without a browser, `actions` talk to the server, and `components`
//! each draw one thing.

// Leptos gives each view a deeply nested type.
#![recursion_limit = "256"]
#![allow(
    clippy::large_types_passed_by_value,
    reason = "the state is handles, copied into closures"
)]

mod actions;
mod api;
mod components;
mod glue;
mod model;
mod state;
mod storage;

use components::App;
use leptos::prelude::*;

/// What a build without the wasm says, on the page and at start.
pub const HOW_TO_GET_THE_PAGE: &str = "This geoloupe was built without its map page; the command line and the API are whole. \
    For the page, run `rustup target add wasm32-unknown-unknown` and build again, or use scripts/start.";

/// The whole document.
pub fn shell(has_wasm: bool) -> AnyView {
    let options = LeptosOptions::builder().output_name("app").build();
    let sheets = [
        "/vendor/maplibre-gl.css",
        "/style/base.css",
        "/style/panel.css",
        "/style/results.css",
        "/style/answer.css",
        "/style/map.css",
        "/style/review.css",
    ];
    let without = || {
        view! {
            <main class="alone">
                <h1>"geoloupe"</h1>
                <p>{HOW_TO_GET_THE_PAGE}</p>
            </main>
        }
    };
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>"geoloupe"</title>
                <link rel="icon" href="/icon.svg" />
                {sheets.map(|href| view! { <link rel="stylesheet" href=href /> })}
                {has_wasm.then(|| view! { <HydrationScripts options /> })}
            </head>
            <body>{if has_wasm { App().into_any() } else { without().into_any() }}</body>
        </html>
    }
    .into_any()
}

/// Brings the server's HTML to life.
#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_body(|| App().into_any());
}
