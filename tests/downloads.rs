//! Fetching the nets from a mock hub, and doing without them.

use std::{fs, sync::Arc};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
};
use parking_lot::Mutex;
use reqwest::Method;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::{Run, Sandbox},
    nets, serve,
    server::Server,
    town::BLOCK,
};

/// Serves SAM's weights, and keeps where each request began.
async fn hub() -> (String, Arc<Mutex<Vec<usize>>>) {
    let starts = Arc::new(Mutex::new(Vec::new()));
    let seen = starts.clone();
    let answer = async move |headers: HeaderMap| {
        let range = headers.get("range").map(|range| range.to_str().unwrap());
        let start = range.map_or(0, |range| range[6..range.len() - 1].parse().unwrap());
        seen.lock().push(start);
        let status = if start > 0 { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
        (status, fs::read(nets::weights("sam")).unwrap().split_off(start))
    };
    (serve(Router::new().fallback(answer)).await, starts)
}

#[rstest]
#[case("search 'storage tanks'", "does not know “storage tanks”")]
#[case("search 'storage tanks'", "`geoloupe models download`")]
#[case("search 'cars in car parks'", "`geoloupe models download`")]
#[case("search pools --analyst text", "needs a download of 971 MB, which cannot be made offline")]
#[case("search cars --trace", "`geoloupe models download sam`")]
#[tokio::test]
async fn without_the_nets_the_message_says_what_to_do(#[case] line: &str, #[case] advice: &str) {
    Sandbox::new().run(&format!("{line} {BLOCK}")).await.assert_fails(2, advice);
}

#[tokio::test]
async fn the_list_gives_sizes_and_a_bad_download_leaves_nothing() {
    let sandbox = Sandbox::new();
    let list = sandbox.run("models").await.stdout;
    assert_has(&list, "815 MB  Apache-2.0  not downloaded");
    sandbox.run("models download clip").await.assert_fails(2, "siglip, sam or dinov2");
    sandbox.run("models download").await.assert_fails(2, "cannot be downloaded offline");
    let forged = serve(Router::new().fallback(async || "<html>Sign in</html>")).await;
    let mut command = sandbox.command("models download sam --models-dir nets");
    Run::of(command.env("HF_ENDPOINT", forged)).await.assert_fails(1, "checksum");
    assert_eq!(fs::read_dir(sandbox.path("nets/sam")).unwrap().count(), 0);
}

#[tokio::test]
#[ignore = "needs the nets"]
async fn a_download_goes_on_where_it_stopped_and_mends_a_damaged_file() {
    let sandbox = Sandbox::new();
    let (url, starts) = hub().await;
    let whole = fs::read(nets::weights("sam")).unwrap();
    sandbox.write("nets/sam/model.safetensors.incomplete", &whole[..70_000_000]);
    let download = async || {
        let mut command = sandbox.command("models download sam --models-dir nets");
        Run::of(command.env("HF_ENDPOINT", &url)).await.assert_succeeds("is ready");
    };
    download().await;
    download().await;
    assert_eq!(*starts.lock(), [70_000_000]);

    sandbox.write("nets/sam/model.safetensors", &whole[..1000]);
    let run = sandbox.run(&format!("search cars --trace {BLOCK} --models-dir nets")).await;
    run.assert_fails(2, "does not match its checksum. Fetch it again");
    download().await;
    assert!(fs::read(sandbox.path("nets/sam/model.safetensors")).unwrap() == whole);
}

#[tokio::test]
#[ignore = "needs the nets"]
async fn a_server_fetches_a_net_only_when_asked_and_only_once() {
    let sandbox = Sandbox::new();
    let (url, starts) = hub().await;
    let server = Server::of(sandbox.command("serve --port 0").env("HF_ENDPOINT", url)).await;
    let request = json!({ "query": "cars", "source": "sample", "trace": true });
    let (status, problem) = server.send(Method::POST, "/estimates", &request).await;
    assert_eq!((status, &problem["remedies"]), (422, &json!(["download_outline_model"])));
    assert!(starts.lock().is_empty());

    for _ in 0..2 {
        assert_eq!(server.send(Method::POST, "/models/sam/download", &Value::Null).await.0, 202);
    }
    while server.get("/models").await[1]["progress"].is_number() {
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    assert_eq!(server.send(Method::POST, "/estimates", &request).await.0, 200);
    assert_eq!(*starts.lock(), [0]);
}
