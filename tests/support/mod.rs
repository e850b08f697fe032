pub mod binary;
pub mod markers;
pub mod model;
pub mod server;

use axum::Router;
use serde_json::Value;

/// Serves on a free loopback port until the test ends, and gives the address.
pub async fn serve(router: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    address
}

pub fn features(collection: &Value) -> &Vec<Value> {
    collection["features"].as_array().unwrap()
}

pub fn numbers<const N: usize>(value: &Value) -> [f64; N] {
    serde_json::from_value::<Vec<f64>>(value.clone()).unwrap().try_into().unwrap()
}

#[track_caller]
pub fn assert_has(text: &(impl ToString + ?Sized), part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "`{part}` is not in: {text}");
}
