//! Asking Photon, GDELT and Overpass as their manuals say.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::RawQuery,
    http::StatusCode,
    response::IntoResponse,
    routing::{get, post},
};
use parking_lot::Mutex;
use serde_json::json;

use crate::support::{
    assert_has,
    binary::Sandbox,
    column,
    images::{geotiff, lawn},
    model::{Model, reply},
    serve,
    town::BLOCK,
};

#[tokio::test]
async fn a_place_is_asked_for_in_english_and_missing_news_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("japan.tif", geotiff(&lawn(200, 100), 4326, [130.8, 32.8], 2e-6));
    let model = Model::saying(reply(&[], &[])).await;
    let asked = Arc::new(Mutex::new(String::new()));
    let query = asked.clone();
    let reverse = async move |RawQuery(text): RawQuery| {
        *query.lock() = text.unwrap();
        Json(json!({ "features": [{ "properties": { "city": "Aso" } }] }))
    };
    let news = async || "The specified phrase is too short.";
    let url = serve(Router::new().route("/reverse", get(reverse)).route("/news", get(news))).await;
    let services = format!("--places-url {url} --news --news-url {url}/news {}", model.flags());
    let result = sandbox.run(&format!("search boats --imagery japan.tif {services}")).await.json(0);
    assert_has(&*asked.lock(), "radius=20&lang=en");
    assert_has(&result["search"]["warnings"], "The model was given no news");
}

#[tokio::test]
async fn a_busy_overpass_server_is_asked_again() {
    let statuses = Arc::new(Mutex::new(vec![StatusCode::OK, StatusCode::TOO_MANY_REQUESTS]));
    let answer = async move || {
        (statuses.lock().pop().unwrap(), Json(json!({ "elements": [] }))).into_response()
    };
    let url = serve(Router::new().fallback(post(answer))).await;
    let line = format!("search 'solar panels' {BLOCK} --osm --overpass-url {url}");
    assert_eq!(column(&Sandbox::new().run(&line).await.json(0), "osm")[0], "unmatched");
}
