//! A review is never lost or overturned, and all that is said of a result follows it.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    column, features,
    model::{Model, reply, thing},
    server::Server,
    town::boats,
};

/// A search that has found the boats `1-1-1` to `1-1-3`, and its route.
async fn three_boats(sandbox: &Sandbox) -> (Model, Server, String) {
    let found = [0.1, 0.4, 0.7].map(|x| thing("boat", [x, 0.1, 0.05, 0.05]));
    let model = Model::saying(reply(&found, &[])).await;
    let server = Server::start(sandbox, &model.flags()).await;
    let (route, _) = server.search(&boats()).await;
    (model, server, route)
}

async fn reject(server: &Server, route: &str, id: &str) {
    server.patch(&format!("{route}/features/{id}"), json!({ "review": "rejected" })).await;
}

async fn reviews(server: &Server, route: &str) -> Value {
    column(&json!({ "features": server.get(&format!("{route}/features")).await }), "review")
}

#[tokio::test]
async fn a_change_that_expects_an_old_value_is_refused_and_a_repeat_is_not() {
    let sandbox = Sandbox::new();
    let (_model, server, route) = three_boats(&sandbox).await;
    reject(&server, &route, "1-1-2").await;
    let accept = |id| json!([id, { "review": "accepted", "expect": { "review": "pending" } }]);
    let all = format!("{route}/features");
    let (status, problem) =
        server.send(Method::PATCH, &all, &json!([accept("1-1-1"), accept("1-1-2")])).await;
    assert_eq!(status, 409);
    assert_has(&problem["detail"], "is now rejected");
    assert_eq!(reviews(&server, &route).await, json!(["pending", "rejected", "pending"]));

    for _ in 0..2 {
        server.patch(&all, json!([accept("1-1-1")])).await;
        let boat = json!({ "category": "boat", "position": [-30.0, 35.0] });
        assert_eq!(
            server.send(Method::POST, &format!("{all}?key=a1"), &boat).await.1["id"],
            "user-a1"
        );
    }
    assert_eq!(
        reviews(&server, &route).await,
        json!(["accepted", "rejected", "pending", "accepted"])
    );
}

#[tokio::test]
async fn accepting_many_is_all_or_none_and_is_heard_and_undone_as_any_edit() {
    let sandbox = Sandbox::new();
    let (_model, server, route) = three_boats(&sandbox).await;
    let stale = server.get(&route).await["revision"].clone();
    reject(&server, &route, "1-1-2").await;
    let accept = async |ids: Value, revision: &Value| {
        let body = json!({ "features": ids, "revision": revision });
        server.send(Method::POST, &format!("{route}/accept"), &body).await
    };
    assert_eq!(accept(json!(["1-1-1", "1-1-2"]), &stale).await.0, 409);
    assert_eq!(accept(json!(["1-1-1", "none"]), &stale).await.0, 404);
    assert_eq!(reviews(&server, &route).await, json!(["pending", "rejected", "pending"]));

    assert_eq!(accept(json!(["1-1-1"]), &stale).await, (200, json!({ "revision": null })));
    let current = server.get(&route).await["revision"].clone();
    let (_, answer) = accept(json!(["1-1-3"]), &current).await;
    assert_eq!(answer["revision"], server.get(&route).await["revision"]);
    assert_eq!(reviews(&server, &route).await, json!(["accepted", "rejected", "accepted"]));
    let heard = server.get(&format!("{route}/changes?after={current}")).await["events"].clone();
    assert_eq!(heard[0]["data"], server.get(&format!("{route}/features/1-1-3")).await);
    assert_eq!(heard.as_array().unwrap().last().unwrap()["event"], "done");
    assert_eq!(accept(json!(["1-1-1", "1-1-3"]), &current).await.0, 200);

    server.patch(&format!("{route}/features/1-1-3"), json!({ "review": "pending" })).await;
    assert_eq!(reviews(&server, &route).await, json!(["accepted", "rejected", "pending"]));
}

#[tokio::test]
async fn reviews_are_events_and_done_is_still_the_last() {
    let sandbox = Sandbox::new();
    let (_model, server, route) = three_boats(&sandbox).await;
    let revision = server.get(&route).await["revision"].clone();
    reject(&server, &route, "1-1-2").await;
    let changes = server.get(&format!("{route}/changes?after={revision}")).await;
    let [feature, done] = &changes["events"].as_array().unwrap()[..] else { panic!("{changes}") };
    assert_eq!(feature["data"]["properties"]["review"], "rejected");
    assert_has(&done["data"]["summary"], "Found 2 boats, after review (1 rejected)");
    let later = server.get(&format!("{route}/changes?after={}", changes["revision"])).await;
    assert_eq!(later["events"], json!([]));

    let replay = server.events_until(&route, 0, "done").await;
    assert_eq!(replay[replay.len() - 2].2, feature["data"]);
}

#[tokio::test]
async fn an_export_counts_what_it_holds_and_names_its_filter() {
    let sandbox = Sandbox::new();
    let (_model, server, route) = three_boats(&sandbox).await;
    reject(&server, &route, "1-1-1").await;
    let boat = json!({ "category": "boat", "position": [-30.0, 35.0] });
    server.send(Method::POST, &format!("{route}/features"), &boat).await;

    let sure = server.get(&format!("{route}/export?min_confidence=0.95")).await;
    assert_eq!(column(&sure, "source"), json!(["user"]));
    let summary =
        "Found 1 boat, after review (1 rejected, 1 added). Filter: confidence of 0.95 or more.";
    assert_has(&sure["search"]["summary"], summary);
    let kml = server.bytes(&format!("{route}/export?format=kml&min_confidence=0.95")).await;
    assert_has(&String::from_utf8(kml).unwrap(), summary);
    let report = server.bytes(&format!("{route}/report?min_confidence=0.95")).await;
    let mut report = zip::ZipArchive::new(std::io::Cursor::new(report)).unwrap();
    let page = std::io::read_to_string(report.by_name("report.html").unwrap()).unwrap();
    summary.split(". ").for_each(|sentence| assert_has(&page, sentence));
}

#[tokio::test]
async fn a_follow_up_keeps_rejections_until_one_is_taken_back() {
    let sandbox = Sandbox::new();
    let (_model, server, first) = three_boats(&sandbox).await;
    let changed = json!({ "category": "buoy", "position": [-30.0, 35.0] });
    server.patch(&format!("{first}/features/1-1-2"), changed).await;
    reject(&server, &first, "1-1-2").await;
    let follow = async |route: &str| {
        server
            .search(&json!({ "query": "look at those again", "parent": route.rsplit('/').next() }))
            .await
    };
    let (second, result) = follow(&first).await;
    assert_eq!(reviews(&server, &second).await, json!(["pending", "rejected", "pending"]));
    assert_has(&result["search"]["summary"], "Found 2 boats");
    assert_has(&result["search"]["warnings"], "Rejected here too");

    server.patch(&format!("{second}/features/1-1-2"), json!({ "review": "pending" })).await;
    assert_eq!(features(&follow(&second).await.1).len(), 3);

    server.send(Method::DELETE, &first, &Value::Null).await;
    server.begin(&server.get(&format!("{second}/request")).await).await;
}
