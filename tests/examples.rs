//! Find by example, with the real net. `scripts/test` downloads it.

use std::fs;

use axum::Router;
use geoloupe_core::{Pixel, Rect};
use geoloupe_imagery::{Source, Town};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{
    binary::{Run, Sandbox},
    features, nets, numbers, serve,
    server::Server,
};

/// Pixels of the town to each of the test image's, which is at 0.2 m/px.
const STEP: f64 = 4.0;

fn flags() -> String {
    format!("--example-model '{}'", nets::weights("dinov2").display())
}

/// Writes 170 m of a drawn town, and gives the boxes of its pools.
async fn write_town(sandbox: &Sandbox, name: &str, seed: u64) -> Vec<Rect<Pixel>> {
    let town = Town::variant(Town::HOME, seed);
    let all: Vec<_> = town
        .planted()
        .iter()
        .filter(|thing| thing.category == "swimming_pool")
        .map(geoloupe_imagery::Planted::bounds)
        .collect();
    let within = |window: Rect<Pixel>| all.iter().filter(move |pool| window.contains(**pool));
    let windows = all
        .iter()
        .map(|pool| Rect::around(pool.centre(), 3400.0, 3400.0).clamped(town.grid().extent()));
    let window = windows.max_by_key(|window| within(*window).count()).unwrap();
    town.read(window, (850, 850).into()).await.unwrap().image.save(sandbox.path(name)).unwrap();
    within(window)
        .map(|pool| {
            [pool.x - window.x, pool.y - window.y, pool.width, pool.height]
                .map(|side| side / STEP)
                .into()
        })
        .collect()
}

fn like(pool: Rect<Pixel>) -> String {
    format!("--like {},{},{},{}", pool.x, pool.y, pool.width, pool.height)
}

/// The pools that have a feature on them, and the features that are on none.
fn score(pools: &[Rect<Pixel>], result: &Value) -> (usize, usize) {
    let middles: Vec<_> = features(result)
        .iter()
        .map(|feature| Rect::<Pixel>::from(numbers(&feature["properties"]["pixel_box"])).centre())
        .collect();
    let found = pools.iter().filter(|pool| middles.iter().any(|at| pool.holds(*at))).count();
    (found, middles.len() - found)
}

#[tokio::test]
#[ignore = "needs DINOv2"]
async fn two_examples_find_the_rest_and_their_name_finds_more_elsewhere() {
    let sandbox = Sandbox::new();
    let here = write_town(&sandbox, "here.png", 0).await;
    let there = write_town(&sandbox, "there.png", 7).await;
    let line = format!("search 'find all lidos' --gsd 0.2 {}", flags());
    let marked = format!(
        "{line} --imagery here.png {} {} --save-examples Lidos",
        like(here[0]),
        like(here[1])
    );
    let result = sandbox.run(&marked).await.json(0);
    let (found, strays) = score(&here, &result);
    assert!(
        here.len() >= 4 && found == here.len() && strays <= 2,
        "{found} of {}, {strays}",
        here.len()
    );
    let properties = &features(&result)[0]["properties"];
    assert_eq!(
        (&properties["category"], &properties["source"]),
        (&json!("lido"), &json!("example"))
    );

    let (found, strays) =
        score(&there, &sandbox.run(&format!("{line} --imagery there.png")).await.json(0));
    assert!(found + 1 >= there.len() && strays <= 1, "{found} of {}, {strays}", there.len());
}

#[tokio::test]
#[ignore = "needs DINOv2"]
async fn verdicts_and_the_threshold_rank_again_also_after_a_restart() {
    let sandbox = Sandbox::new();
    let pools = write_town(&sandbox, "here.png", 0).await;
    let flags = format!("--imagery here.png {}", flags());
    let server = Server::start(&sandbox, &flags).await;
    let (route, first) = server
        .search(&json!({ "query": "lidos", "source": "here", "like": [pools[0].to_array()] }))
        .await;
    let rerank = async |server: &Server, body: Value| {
        assert_eq!(server.send(Method::POST, &format!("{route}/rerank"), &body).await.0, 200);
        server.get(&format!("{route}/export")).await
    };
    let ids = |result: &Value| {
        features(result)
            .iter()
            .map(|feature| feature["id"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(ids(&rerank(&server, json!({})).await), ids(&first));
    let loose = rerank(&server, json!({ "threshold": 0.05 })).await;
    let strays: Vec<_> = ids(&loose).into_iter().filter(|id| !ids(&first).contains(id)).collect();
    assert!(strays.len() >= 2, "{}", strays.len());

    let verdicts: Vec<_> =
        strays.iter().step_by(2).map(|id| json!([id, { "review": "rejected" }])).collect();
    server.send(Method::PATCH, &format!("{route}/features"), &json!(verdicts)).await;

    drop(server);
    let server = Server::start(&sandbox, &flags).await;
    let sure = rerank(&server, json!({ "threshold": 0.5 })).await;
    assert_eq!((score(&pools, &sure).0, &sure["search"]["threshold"]), (pools.len(), &json!(0.5)));

    let search = route.rsplit('/').next().unwrap();
    assert_eq!(
        server.send(Method::PUT, "/examples/lidos", &json!({ "search": search })).await.0,
        200
    );
    assert_eq!(server.get("/examples").await[0]["name"], "lidos");

    // Those strays scored too low to teach anything. Rejecting a sure find lowers its like.
    let confidence = |result: &Value, id: &str| {
        let feature = features(result).iter().find(|feature| feature["id"] == id);
        feature.map_or(0.0, |feature| feature["properties"]["confidence"].as_f64().unwrap())
    };
    let [_, rejected, other, ..] = &ids(&sure)[..] else { panic!("{sure}") };
    let verdict = json!([[rejected, { "review": "rejected" }]]);
    server.send(Method::PATCH, &format!("{route}/features"), &verdict).await;
    assert!(confidence(&rerank(&server, json!({})).await, other) < confidence(&sure, other));

    assert_eq!(server.send(Method::DELETE, "/examples/lido", &Value::Null).await.0, 204);
}

#[tokio::test]
#[ignore = "needs DINOv2"]
async fn a_verdict_outlasts_ranking_and_an_undone_one_does_not() {
    let sandbox = Sandbox::new();
    let pools = write_town(&sandbox, "here.png", 0).await;
    let server = Server::start(&sandbox, &format!("--imagery here.png {}", flags())).await;
    let (route, first) = server
        .search(&json!({ "query": "lidos", "source": "here", "like": [pools[0].to_array()] }))
        .await;
    let ids_at = async |threshold: f64| {
        server
            .send(Method::POST, &format!("{route}/rerank"), &json!({ "threshold": threshold }))
            .await;
        let result = server.get(&format!("{route}/export")).await;
        features(&result).iter().map(|feature| feature["id"].clone()).collect::<Vec<_>>()
    };
    let is_new = |id: &Value| features(&first).iter().all(|feature| feature["id"] != *id);
    let stray = ids_at(0.05).await.into_iter().find(is_new).unwrap();
    assert!(!ids_at(0.5).await.contains(&stray));

    let feature = format!("{route}/features/{}", stray.as_str().unwrap());
    server.patch(&feature, json!({ "review": "accepted" })).await;
    assert!(ids_at(0.5).await.contains(&stray));
    server.patch(&feature, json!({ "review": "pending" })).await;
    assert!(!ids_at(0.5).await.contains(&stray));
}

#[tokio::test]
#[ignore = "needs DINOv2"]
async fn a_search_keeps_the_examples_that_it_named() {
    let sandbox = Sandbox::new();
    let pools = write_town(&sandbox, "here.png", 0).await;
    let flags = format!("--imagery here.png {}", flags());
    let server = Server::start(&sandbox, &flags).await;
    let (route, _) = server
        .search(&json!({ "query": "lidos", "source": "here", "like": [pools[0].to_array()] }))
        .await;
    let saving = json!({ "search": route.rsplit('/').next(), "replace": false });
    for (name, status) in [("Lidos", 200), ("my%20lidos", 200), ("lidos", 409)] {
        assert_eq!(
            server.send(Method::PUT, &format!("/examples/{name}"), &saving).await.0,
            status,
            "{name}"
        );
    }
    let saved = server.get("/examples").await;
    assert_eq!([&saved[0]["name"], &saved[1]["name"]], ["Lidos", "my lidos"]);

    let (route, named) = server.search(&json!({ "query": "lidos", "source": "here" })).await;
    for name in ["Lidos", "my%20lidos"] {
        assert_eq!(
            server.send(Method::DELETE, &format!("/examples/{name}"), &Value::Null).await.0,
            204
        );
    }
    drop(server);
    let server = Server::start(&sandbox, &flags).await;
    assert_eq!(server.send(Method::POST, &format!("{route}/rerank"), &json!({})).await.0, 200);
    assert_eq!(score(&pools, &server.get(&format!("{route}/export")).await), score(&pools, &named));
}

#[tokio::test]
#[ignore = "needs DINOv2"]
async fn the_net_is_downloaded_once_and_checked() {
    let sandbox = Sandbox::new();
    let pools = write_town(&sandbox, "here.png", 0).await;
    let run = async |hub: Option<&str>| {
        let mut command =
            sandbox.command(&format!("search pools --imagery here.png {}", like(pools[0])));
        Run::of(
            command.env("HF_HOME", sandbox.path("hf")).envs(hub.map(|hub| ("HF_ENDPOINT", hub))),
        )
        .await
    };
    let forged = serve(Router::new().fallback(async || "not the net")).await;
    run(Some(&forged)).await.assert_fails(1, "does not match its checksum");
    run(None).await.assert_fails(2, "cannot be downloaded offline");
    let hub =
        serve(Router::new().fallback(async || fs::read(nets::weights("dinov2")).unwrap())).await;
    run(Some(&hub)).await.assert_succeeds("Downloading facebook/dinov2-small");
    assert!(sandbox.path("hf/hub/models--facebook--dinov2-small/snapshots").is_dir());
    assert!(!features(&run(None).await.json(0)).is_empty());
}

#[rstest::rstest]
#[case("--like 10,10,30,30", "--example-model FOLDER")]
#[case("--like 10,10,30,30 --example-model nowhere", "does not exist")]
#[case("--like 9000,10,30,30", "is not a box on here.png, which is 850 by 850")]
#[case("--like 10,10,0,30", "is not a box")]
#[case("--like 10,10,NaN,30", "is not a box")]
#[case("--like 10,10,2,2", "only 2.0 pixels wide")]
#[case("--like 10,10,30", "four numbers")]
#[case("--like 10,10,30,30 --save-examples all", "a name that says what they are")]
#[case("", "mark an example with --like")]
#[tokio::test]
async fn what_cannot_be_done_says_what_to_do(#[case] flags: &str, #[case] remedy: &str) {
    let sandbox = Sandbox::new();
    image::RgbImage::new(850, 850).save(sandbox.path("here.png")).unwrap();
    let mut command = sandbox.command(&format!("search lidos --imagery here.png {flags}"));
    Run::of(command.env("HF_HOME", sandbox.path("hf"))).await.assert_fails(2, remedy);
}
