//! Showing more finds or fewer: `--min-confidence`, and moving the threshold of a stored search.

use reqwest::Method;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{assert_has, binary::Sandbox, features, server::Server};

/// Large enough to hold a few unsure finds, which are rare in the drawn town.
const BBOX: [f64; 4] = [-30.0016, 34.999, -29.9984, 35.001];

fn request(min_confidence: Option<f64>) -> Value {
    json!({
        "query": "trees and buildings", "source": "sample", "bbox": BBOX,
        "min_confidence": min_confidence,
    })
}

async fn slide(server: &Server, route: &str, threshold: f64) -> Value {
    let body = json!({ "threshold": threshold });
    let (status, search) = server.send(Method::POST, &format!("{route}/rerank"), &body).await;
    assert_eq!((status, &search["threshold"]), (200, &json!(threshold)), "{search}");
    server.get(&format!("{route}/export")).await
}

#[rstest]
#[case::whole("")]
#[case::in_cells("--cell-size 60")]
#[tokio::test]
async fn moving_the_threshold_gives_what_a_search_at_it_gives(#[case] flags: &str) {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, flags).await;
    let (route, usual) = server.search(&request(None)).await;
    drop(server);
    let server = Server::start(&sandbox, flags).await;
    let mut counts = Vec::new();
    for threshold in [0.05, 0.9] {
        let moved = slide(&server, &route, threshold).await;
        let (_, searched) = server.search(&request(Some(threshold))).await;
        assert_eq!(moved["features"], searched["features"]);
        assert_eq!(moved["search"]["summary"], searched["search"]["summary"]);
        counts.push(features(&moved).len());
    }
    assert!(counts[0] > features(&usual).len() && features(&usual).len() > counts[1], "{counts:?}");
    let back = slide(&server, &route, usual["search"]["threshold"].as_f64().unwrap()).await;
    assert_eq!(back["features"], usual["features"]);
}

#[tokio::test]
async fn an_accepted_find_stays_when_the_threshold_passes_it() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "").await;
    let (route, _) = server.search(&request(None)).await;
    let is_unsure = |find: &&Value| find["properties"]["confidence"].as_f64().unwrap() < 0.4;
    let more = slide(&server, &route, 0.05).await;
    let id = features(&more).iter().find(is_unsure).unwrap()["id"].as_str().unwrap();
    server.patch(&format!("{route}/features/{id}"), json!({ "review": "accepted" })).await;
    let fewer = slide(&server, &route, 0.9).await;
    let unsure: Vec<_> =
        features(&fewer).iter().filter(is_unsure).map(|find| &find["id"]).collect();
    assert_eq!(unsure, [id]);
}

#[tokio::test]
async fn the_flag_sets_the_threshold_and_a_percentage_is_refused() {
    let sandbox = Sandbox::new();
    let bbox = BBOX.map(|degrees| degrees.to_string()).join(",");
    let search = format!("search 'trees and buildings' --imagery sample --bbox {bbox}");
    let line = |least| format!("{search} --min-confidence {least}");
    let result = sandbox.run(&line("0.1")).await.json(0);
    let confidences =
        features(&result).iter().map(|find| find["properties"]["confidence"].as_f64());
    let least = confidences.flatten().fold(1.0, f64::min);
    assert!((0.1..0.4).contains(&least), "{least}");
    sandbox.run(&line("70")).await.assert_fails(2, "from 0 to 1");
    let server = Server::start(&sandbox, "").await;
    let (status, problem) = server.send(Method::POST, "/searches", &request(Some(70.0))).await;
    assert_eq!(status, 422);
    assert_has(&problem["detail"], "from 0 to 1");
}
