//! What is slow, broken or large holds up nothing else.

use axum::Router;
use reqwest::Method;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{binary::Sandbox, pools::pools, serve, server::Server};

fn request() -> Value {
    json!({ "query": "pools", "source": "scene" })
}

/// The lock outlasts the reads, so a write could succeed only if they did not wait for it.
#[tokio::test]
async fn reads_go_on_while_a_write_waits_for_a_locked_database() {
    let sandbox = Sandbox::new();
    let (_model, flags) = pools(&sandbox).await;
    let server = Server::start(&sandbox, &flags).await;
    let (route, _) = server.search(&request()).await;
    let other = Connection::open(sandbox.path("data/geoloupe.sqlite")).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let read = async {
        for path in ["/health", "/searches", "/sources", &format!("{route}/features")].repeat(5) {
            server.get(path).await;
        }
        other.execute_batch("ROLLBACK").unwrap();
    };
    let (renamed, ()) = tokio::join!(server.patch(&route, json!({ "title": "Later" })), read);
    assert_eq!(renamed["title"], "Later");
}

#[tokio::test]
async fn a_row_that_cannot_be_read_fails_no_list() {
    let sandbox = Sandbox::new();
    let (_model, flags) = pools(&sandbox).await;
    let server = Server::start(&sandbox, &flags).await;
    server.search(&request()).await;
    let (sound, _) = server.search(&request()).await;
    let damage = "UPDATE searches SET report = '{' WHERE rowid = 1; INSERT INTO uploads VALUES ('upload-x', '[')";
    Connection::open(sandbox.path("data/geoloupe.sqlite")).unwrap().execute_batch(damage).unwrap();
    for server in [server, Server::start(&sandbox, &flags).await] {
        assert_eq!(server.get("/searches").await[0], server.get(&sound).await);
        assert_eq!(server.get("/sources").await[0]["id"], "scene");
    }
}

#[tokio::test]
async fn a_search_of_a_tile_service_that_hangs_can_be_cancelled() {
    let sandbox = Sandbox::new();
    let tiles = serve(Router::new().fallback(std::future::pending::<()>)).await;
    let server = Server::start(&sandbox, &format!("--imagery {tiles}/{{z}}/{{x}}/{{y}}.png")).await;
    let source = server.get("/sources").await[0]["id"].clone();
    let request = json!({ "query": "pools", "source": source, "bbox": [10.0, 1.0, 10.001, 1.001] });
    let route = server.begin(&request).await;
    let (_, search) = server.send(Method::POST, &format!("{route}/cancel"), &Value::Null).await;
    assert_eq!(search["status"], "cancelled");
}

#[tokio::test]
async fn two_parcels_far_apart_cost_only_their_own_windows() {
    let sandbox = Sandbox::new();
    let parcel =
        |x: f64| json!([[[x, 1.0], [x + 5e-4, 1.0], [x + 5e-4, 1.0005], [x, 1.0005], [x, 1.0]]]);
    let area = json!({ "type": "MultiPolygon", "coordinates": [parcel(10.0), parcel(18.1)] });
    sandbox.write("parcels.geojson", area.to_string());
    let tiles = serve(Router::new()).await;
    let line = format!(
        "search pools --imagery {tiles}/{{z}}/{{x}}/{{y}}.png --area parcels.geojson --dry-run"
    );
    let estimate = sandbox.run(&line).await.json(0);
    assert!((2..=16).contains(&estimate["windows"].as_u64().unwrap()), "{estimate}");
}
