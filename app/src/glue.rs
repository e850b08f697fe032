//! The JavaScript in `public/`. Data crosses as JSON text.

use geoloupe_core::{Bbox, LonLat};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use web_sys::js_sys::Promise;

/// What the map reports.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum MapEvent {
    Moved {
        bbox: Bbox,
        centre: LonLat,
        zoom: f64,
    },
    /// `key` is that of the feature under the pointer.
    Clicked {
        at: LonLat,
        key: Option<String>,
        /// With Shift or Ctrl held.
        #[serde(default)]
        adds: bool,
    },
    Hovered {
        at: LonLat,
    },
    DoubleClicked,
    /// Only while a drag draws a box.
    DragStarted {
        at: LonLat,
    },
    /// Every place that the pointer passed.
    Dragged {
        path: Vec<LonLat>,
    },
    /// A polygon or a line has been drawn to its end.
    Drawn {
        geometry: geojson::Geometry,
    },
}

#[wasm_bindgen(raw_module = "/map.js")]
extern "C" {
    #[derive(Clone)]
    pub type MapView;

    /// Throws without WebGL 2.
    #[wasm_bindgen(constructor, catch)]
    pub fn new(container: &web_sys::HtmlElement, report: &JsValue) -> Result<MapView, JsValue>;
    #[wasm_bindgen(method, js_name = setImagery)]
    pub fn set_imagery(this: &MapView, sources: &str);
    #[wasm_bindgen(method, js_name = setOverlay)]
    pub fn set_overlay(this: &MapView, name: &str, geojson: &str);
    #[wasm_bindgen(method, js_name = updateFinds)]
    pub fn update_finds(this: &MapView, changes: &str);
    #[wasm_bindgen(method, js_name = showFinds)]
    pub fn show_finds(this: &MapView, is_shown: bool, outlines: bool);
    /// Shows tiles left of a share of the clear width. An empty template shows none.
    #[wasm_bindgen(method, js_name = setSwipe)]
    pub fn set_swipe(this: &MapView, tiles: &str, max_zoom: u8, share: f64);
    /// `mode` is `select` with a polygon to change, `polygon`, `linestring`, or empty to stop.
    #[wasm_bindgen(method, js_name = editShape)]
    pub fn edit_shape(this: &MapView, mode: &str, polygon: &str);
    /// The polygon that is being changed, as JSON.
    #[wasm_bindgen(method, js_name = editedShape)]
    pub fn edited_shape(this: &MapView) -> String;
    #[wasm_bindgen(method, js_name = setDrawing)]
    pub fn set_drawing(this: &MapView, drawing: bool, drags_boxes: bool);
    #[wasm_bindgen(method)]
    pub fn fit(this: &MapView, bounds: &[f64], fills: bool);
    #[wasm_bindgen(method, js_name = goTo)]
    pub fn go_to(this: &MapView, lon: f64, lat: f64, zoom: f64);
    #[wasm_bindgen(method, js_name = showCard)]
    pub fn show_card(this: &MapView, card: &web_sys::HtmlElement, at: &[f64]);
    /// Gives the `capture` member of a request.
    #[wasm_bindgen(method)]
    pub fn capture(this: &MapView) -> Promise;
}

#[wasm_bindgen(raw_module = "/transfer.js")]
extern "C" {
    pub type Listener;

    /// Calls `take` with batches of events as `Changes`, and `connected` when the connection comes or goes.
    #[wasm_bindgen(constructor)]
    pub fn new(url: &str, take: &JsValue, connected: &JsValue) -> Listener;
    #[wasm_bindgen(method)]
    pub fn close(this: &Listener);

    /// Posts the files as a form, and gives the answer's text whatever its status.
    pub fn upload(url: &str, files: Vec<web_sys::File>, progress: &JsValue) -> Promise;

    /// Saves what a URL gives as a file. If that fails, it gives the answer's text.
    pub fn download(url: &str) -> Promise;

    pub async fn pause(milliseconds: u32);
}

/// A Rust function for JavaScript to keep.
pub fn callback<T: wasm_bindgen::convert::FromWasmAbi + 'static>(
    function: impl Fn(T) + 'static,
) -> JsValue {
    Closure::<dyn Fn(T)>::new(function).into_js_value()
}

/// The text that a promise gives; empty if it fails.
pub async fn text_of(promise: Promise) -> String {
    wasm_bindgen_futures::JsFuture::from(promise)
        .await
        .ok()
        .and_then(|value| value.as_string())
        .unwrap_or_default()
}

/// Asks before something that cannot be undone.
pub fn confirm(question: &str) -> bool {
    leptos::prelude::window().confirm_with_message(question).unwrap_or(false)
}
