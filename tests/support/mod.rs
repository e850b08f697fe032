pub mod binary;
pub mod cells;
pub mod images;
pub mod markers;
pub mod model;
pub mod nets;
pub mod pools;
pub mod server;
pub mod street;
pub mod town;

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
};
use serde_json::Value;
use tokio::{
    net::TcpSocket,
    process::{Child, Command},
};

/// Serves on a free loopback port until the test ends, and gives the address.
pub async fn serve(router: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    address
}

/// Serves a file by ranges at any path. Gives the address, and a count of the bytes that were sent.
pub async fn serve_ranges(file: Vec<u8>) -> (String, Arc<AtomicUsize>) {
    let sent = Arc::new(AtomicUsize::new(0));
    let count = sent.clone();
    let file = Arc::new(file);
    let part = async move |headers: HeaderMap| {
        let range = headers["range"].to_str().unwrap().strip_prefix("bytes=").unwrap();
        let (start, end) = range.split_once('-').unwrap();
        let end = end.parse::<usize>().unwrap().min(file.len() - 1);
        let bytes = file[start.parse().unwrap()..=end].to_vec();
        count.fetch_add(bytes.len(), Ordering::Relaxed);
        let range = format!("bytes {start}-{end}/{}", file.len());
        (StatusCode::PARTIAL_CONTENT, [("content-range", range)], bytes)
    };
    (serve(Router::new().fallback(part)).await, sent)
}

/// An address at which nothing listens, for as long as the socket is held.
pub fn dead_address() -> (TcpSocket, SocketAddr) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

/// Of the repository.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Waits for something that a test has set going.
pub async fn until(has_happened: impl Fn() -> bool) {
    let wait = async {
        while !has_happened() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_mins(3), wait).await.unwrap();
}

/// Sends a signal, such as `-TERM`, to a process that the test started.
pub async fn signal(process: &Child, name: &str) {
    let line = format!("kill {name} {}", process.id().unwrap());
    assert!(Command::new("sh").args(["-c", &line]).status().await.unwrap().success());
}

pub fn features(collection: &Value) -> &Vec<Value> {
    collection["features"].as_array().unwrap()
}

/// One property of each feature, as a list.
pub fn column(collection: &Value, name: &str) -> Value {
    features(collection).iter().map(|feature| feature["properties"][name].clone()).collect()
}

pub fn numbers<const N: usize>(value: &Value) -> [f64; N] {
    serde_json::from_value::<Vec<f64>>(value.clone()).unwrap().try_into().unwrap()
}

#[track_caller]
pub fn assert_has(text: &(impl ToString + ?Sized), part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "`{part}` is not in: {text}");
}
