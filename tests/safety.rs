//! What a request may make the server reach, and what happens past a limit.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use axum::{Router, response::Redirect};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::{Run, Sandbox},
    cells::write_scene,
    model::{Model, reply, stalling_model},
    serve,
    server::Server,
    signal,
    town::boats,
};

/// A server that counts its requests, and one that redirects everything to it.
async fn redirected() -> (String, String, Arc<AtomicUsize>) {
    let count = Arc::new(AtomicUsize::new(0));
    let counter = count.clone();
    let target = serve(
        Router::new().fallback(async move || counter.fetch_add(1, Ordering::SeqCst).to_string()),
    )
    .await;
    let to = target.clone();
    (serve(Router::new().fallback(async move || Redirect::temporary(&to))).await, target, count)
}

#[rstest::rstest]
#[case::tiles("search trees --bbox 8,47,8.001,47.001 --imagery URL/{z}/{x}/{y}")]
#[case::model("search boats --imagery sample --model mock --base-url URL/v1")]
#[tokio::test]
async fn a_redirect_reaches_only_a_host_that_is_allowed(#[case] line: &str) {
    let sandbox = Sandbox::new();
    let (url, target, count) = redirected().await;
    let line = line.replace("URL", &url);
    sandbox.run(&line).await.assert_fails(1, "--allow-host");
    assert_eq!(count.load(Ordering::SeqCst), 0);
    sandbox.run(&format!("{line} --allow-host {target}")).await;
    assert!(count.load(Ordering::SeqCst) > 0);
}

#[tokio::test]
async fn a_shared_server_tries_only_the_model_servers_that_it_was_given() {
    let sandbox = Sandbox::new();
    let allowed = Model::saying(reply(&[], &[])).await;
    let other = Model::saying(reply(&[], &[])).await;
    let server = Server::start(&sandbox, &format!("--token t --allow-host {}", allowed.url)).await;
    let status = async |method, path, model: &Model| {
        let request = server.request(method, path).bearer_auth("t");
        request
            .json(&json!({ "model": "mock", "base_url": model.url }))
            .send()
            .await
            .unwrap()
            .status()
    };
    assert_eq!(status(Method::POST, "/model/test", &other).await, 422);
    assert_eq!(status(Method::PUT, "/model", &other).await, 422);
    assert_eq!(status(Method::POST, "/model/test", &allowed).await, 200);
    assert!(other.calls().is_empty() && !allowed.calls().is_empty());
}

#[tokio::test]
async fn a_key_from_the_environment_is_lent_to_the_saved_settings_and_never_written() {
    let sandbox = Sandbox::new();
    let model = Model::saying(reply(&[], &[])).await;
    let start = async || {
        let variables = [("OPENAI_API_KEY", "sk-lent"), ("OPENAI_BASE_URL", &model.url)];
        Server::of(sandbox.command("serve --port 0").envs(variables)).await
    };
    let settings = json!({ "model": "other", "base_url": model.url });
    assert_eq!(start().await.send(Method::PUT, "/model", &settings).await.0, 200);
    assert!(!sandbox.read("data/model.json").contains("sk-lent"));
    start().await.search(&boats()).await;
    let call = model.calls().pop().unwrap();
    assert_eq!(call.body["model"], "other");
    assert_eq!(call.headers["authorization"], "Bearer sk-lent");

    sandbox.write("data/model.json", r#"{"model": "gpt-5.4"}"#);
    assert_eq!(Server::start(&sandbox, "").await.get("/setup").await["model"], Value::Null);
}

#[tokio::test]
async fn a_request_cannot_name_a_file() {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "private.tif", 0);
    sandbox.write("private.csv", "lat,lon\n35,-30\n");
    let server = Server::start(&sandbox, "").await;
    let [image, table] = ["private.tif", "private.csv"].map(|name| sandbox.path(name));
    for body in [
        json!({ "query": "trees", "source": image }),
        json!({ "query": "trees", "source": "sample", "known": table }),
    ] {
        assert_eq!(server.send(Method::POST, "/searches", &body).await.0, 422);
    }
    sandbox.write("data/own.json", "{}");
    assert_eq!(server.send(Method::DELETE, "/examples/..%2Fown", &Value::Null).await.0, 404);
    assert_eq!(sandbox.read("data/own.json"), "{}");
}

#[tokio::test]
async fn searches_wait_their_turn_until_the_queue_is_full() {
    let sandbox = Sandbox::new();
    let model = stalling_model().await;
    let server =
        Server::start(&sandbox, &format!("--max-running 1 --max-queued 1 {}", model.flags())).await;
    let first = server.begin(&boats()).await;
    server.events_until(&first, 0, "feature").await;
    let second = server.begin(&boats()).await;
    server.events_until(&second, 0, "queued").await;
    let (status, problem) = server.send(Method::POST, "/searches", &boats()).await;
    assert_eq!(status, 429);
    assert_has(&problem["detail"], "1 running and 1 queued");
    assert_eq!((model.calls().len(), &server.get(&second).await["passes"]), (1, &json!(0)));
    server.send(Method::POST, &format!("{first}/cancel"), &Value::Null).await;
    server.events_until(&second, 0, "feature").await;
}

#[tokio::test]
async fn a_small_search_and_a_tile_do_not_wait_for_a_large_search() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "--cell-size 50").await;
    let large = server.begin(&json!({ "query": "", "source": "sample" })).await;
    server.events_until(&large, 0, "cell").await;
    let small = json!({ "query": "trees", "source": "sample", "bbox": [-30.0002, 34.9999, -29.9998, 35.0001] });
    assert_eq!(server.search(&small).await.1["search"]["status"], "complete");
    assert!(!server.bytes("/sources/sample/tiles/17/54613/51917").await.is_empty());
    assert_eq!(server.get(&large).await["status"], "running");
}

#[tokio::test]
async fn a_stopping_server_ends_its_searches_and_tells_their_listeners() {
    let sandbox = Sandbox::new();
    let model = stalling_model().await;
    let mut server = Server::start(&sandbox, &model.flags()).await;
    let route = server.begin(&boats()).await;
    server.events_until(&route, 0, "feature").await;
    let mut listener =
        server.request(Method::GET, &format!("{route}/events")).send().await.unwrap();
    listener.chunk().await.unwrap();
    signal(&server.process, "-TERM").await;
    assert_has(&listener.text().await.unwrap(), "\"status\":\"cancelled\"");
    assert!(server.process.wait().await.unwrap().success());
}

#[tokio::test]
async fn logs_can_be_json() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("search trees --imagery sample --cell-size 200 -o /dev/full");
    command.env("GEOLOUPE_LOG_FORMAT", "json");
    Run::of(&mut command).await;
    let run = Run::of(&mut command).await;
    let line =
        run.stderr.lines().find_map(|line| serde_json::from_str::<Value>(line).ok()).unwrap();
    assert_eq!((&line["level"], &line["stored"]), (&json!("INFO"), &line["of"]));
    assert!(line["stored"].as_u64() > Some(1), "{line}");
}
