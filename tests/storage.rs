//! What is kept.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    features,
    model::{Model, reply, stalling_model, thing},
    numbers,
    server::Server,
    town::boats,
};

#[tokio::test]
async fn reviews_and_edits_survive_a_kill_and_shape_the_export() {
    let sandbox = Sandbox::new();
    let model =
        Model::saying(reply(&[0.1, 0.4, 0.7].map(|x| thing("boat", [x, 0.1, 0.05, 0.05])), &[]))
            .await;
    let mut server = Server::start(&sandbox, &model.flags()).await;
    let (route, _) = server.search(&boats()).await;
    let edits = json!([["1-1-1", { "review": "rejected" }], ["1-1-2", { "name": "Ferry", "category": "Ferries", "position": [-30.0, 35.0] }]]);
    assert_eq!(server.send(Method::PATCH, &format!("{route}/features"), &edits).await.0, 200);
    let half_wrong =
        json!([["1-1-3", { "review": "rejected" }], ["9-9-9", { "review": "rejected" }]]);
    assert_eq!(server.send(Method::PATCH, &format!("{route}/features"), &half_wrong).await.0, 404);
    server
        .send(
            Method::POST,
            &format!("{route}/features"),
            &json!({ "category": "boat", "position": [-30.001, 35.0] }),
        )
        .await;
    server.send(Method::PATCH, &route, &json!({ "title": "Harbour" })).await;
    server.process.kill().await.unwrap();

    let server = Server::start(&sandbox, "").await;
    assert_eq!(server.get("/searches").await[0]["title"], "Harbour");
    let result = server.get(&format!("{route}/export")).await;
    let listed: Vec<_> = features(&result)
        .iter()
        .map(|feature| {
            format!("{} {}", feature["properties"]["category"], feature["properties"]["source"])
                .replace('"', "")
        })
        .collect();
    assert_eq!(listed, ["ferry vision", "boat vision", "boat user"]);
    let [west, south, east, north] = numbers(&result["features"][0]["bbox"]);
    assert!((west.midpoint(east) + 30.0).hypot(south.midpoint(north) - 35.0) < 1e-7);
    assert_eq!(
        features(
            &server
                .get(&format!("{route}/export?category=boat&review=pending&min_confidence=0.5"))
                .await
        )
        .len(),
        1
    );
}

#[tokio::test]
async fn a_search_that_a_kill_cut_short_says_so_and_a_second_server_leaves_a_live_one_alone() {
    let sandbox = Sandbox::new();
    let model = stalling_model().await;
    let mut first = Server::start(&sandbox, &model.flags()).await;
    let route = first.begin(&boats()).await;
    first.events_until(&route, 0, "feature").await;
    assert_eq!(Server::start(&sandbox, "").await.get(&route).await["status"], "running");
    first.process.kill().await.unwrap();

    let server = Server::start(&sandbox, "").await;
    let (_, _, report) = server.events_until(&route, 0, "done").await.pop().unwrap();
    assert_eq!(report["status"], "partial");
    assert_has(&report["warnings"], "cut short");
    assert_eq!(features(&server.get(&format!("{route}/export")).await).len(), 1);
    server.send(Method::DELETE, &route, &Value::Null).await;
    assert_eq!(server.send(Method::GET, &route, &Value::Null).await.0, 404);
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused_and_left_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("data/geoloupe.sqlite", "");
    rusqlite::Connection::open(sandbox.path("data/geoloupe.sqlite"))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    let before = std::fs::read(sandbox.path("data/geoloupe.sqlite")).unwrap();
    sandbox.run("serve --port 0").await.assert_fails(2, "newer geoloupe");
    assert_eq!(std::fs::read(sandbox.path("data/geoloupe.sqlite")).unwrap(), before);
}
