//! Large areas: cells, their budget, and going on after an interruption.

use std::{
    fs,
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use geoloupe_imagery::Town;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::{Run, Sandbox},
    cells::{CALLS, CELLS, SEARCH, mend, model, unbroken, write_scene},
    features,
    model::{Model, delta, events, fails, finish, reply, says, thing},
    server::Server,
    town::hits,
    until,
};

fn stored(sandbox: &Sandbox) -> usize {
    let folders = fs::read_dir(sandbox.path("data/cells")).into_iter().flatten().flatten();
    let files = folders.flat_map(|folder| fs::read_dir(folder.path()).unwrap().flatten());
    files
        .filter(|file| file.path().extension().is_some_and(|extension| extension == "json"))
        .count()
}

/// Leaves a killed search behind, with some of its cells stored.
async fn killed(sandbox: &Sandbox) -> (Model, String) {
    let (model, limit) = model(7, true).await;
    let line = format!("{SEARCH} {}", model.flags());
    let mut search = sandbox.command(&line).stderr(Stdio::null()).spawn().unwrap();
    until(|| model.calls().len() >= 8 && stored(sandbox) >= 2).await;
    search.kill().await.unwrap();
    mend(&limit);
    (model, line)
}

#[tokio::test]
async fn an_object_on_the_edge_between_cells_is_one_feature() {
    let sandbox = Sandbox::new();
    let whole = sandbox.run("search buildings --imagery sample").await.json(0);
    let run = sandbox.run("search buildings --imagery sample --cell-size 90").await;
    assert_has(&run.stderr, "in 20 cells");
    assert_has(&run.stderr, "a minute · about");
    let cut = run.json(0);
    assert_eq!(cut["search"]["cells"], json!({ "total": 20, "done": 20, "failed": 0 }));
    assert_eq!(cut["search"]["coverage"]["share"], 1.0);
    let town = Town::at(Town::HOME);
    let once =
        |result| hits(&town, "building", result).0.iter().filter(|count| **count == 1).count();
    assert!(
        once(&whole) > 40 && once(&cut) + 2 >= once(&whole),
        "{} of {}",
        once(&cut),
        once(&whole)
    );
    assert!(features(&cut).len() <= features(&whole).len() + 2);
}

#[tokio::test]
async fn a_killed_search_goes_on_where_it_stopped_and_counts_its_earlier_calls() {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "scene.tif", 0);
    let expected = unbroken(&sandbox).await;
    assert_eq!(stored(&sandbox), 0);
    let (model, line) = killed(&sandbox).await;
    let done = stored(&sandbox);
    let before = model.calls().len();

    let result = sandbox.run(&line).await.json(0);
    assert_eq!(result["features"], expected);
    assert_eq!(model.calls().len() - before, 2 * (CELLS - done));
    assert_eq!(result["search"]["calls"], model.calls().len());
}

#[rstest::rstest]
#[case::fresh(" --fresh", 0)]
#[case::other_pixels("", 200)]
#[case::other_spec(" --image-side 900", 0)]
#[tokio::test]
async fn only_the_same_search_resumes(#[case] flags: &str, #[case] shade: u8) {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "scene.tif", 0);
    let (model, line) = killed(&sandbox).await;
    let before = model.calls().len();
    write_scene(&sandbox, "scene.tif", shade);
    let result = sandbox.run(&(line + flags)).await.json(0);
    assert_eq!((model.calls().len() - before, &result["search"]["calls"]), (CALLS, &json!(CALLS)));
}

#[tokio::test]
async fn the_budget_holds_across_restarts() {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "scene.tif", 0);
    let (model, line) = killed(&sandbox).await;
    let run = sandbox.run(&line.replace("--max-calls 30", "--max-calls 12")).await;
    run.assert_fails(3, "Raise --max-calls");
    assert!(model.calls().len() <= 12);
    assert_eq!(features(&sandbox.run(&line).await.json(0)).len(), CELLS);
}

#[tokio::test]
async fn failed_and_damaged_cells_are_searched_again_alone() {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "scene.tif", 0);
    let expected = unbroken(&sandbox).await;
    let (model, limit) = model(9, false).await;
    let line = format!("{SEARCH} {}", model.flags());
    let run = sandbox.run(&line).await;
    run.assert_fails(3, "Run the same command again");
    let cells = &run.json(3)["search"]["cells"];
    assert_eq!(cells["done"], stored(&sandbox));

    let folder = fs::read_dir(sandbox.path("data/cells")).unwrap().next().unwrap().unwrap().path();
    fs::write(folder.join("1.json"), "{\"entr").unwrap();
    mend(&limit);
    let before = model.calls().len();
    assert_eq!(sandbox.run(&line).await.json(0)["features"], expected);
    assert_eq!(model.calls().len() - before, 2 * (1 + cells["failed"].as_u64().unwrap() as usize));
}

#[tokio::test]
async fn a_result_that_cannot_be_written_is_not_searched_for_again() {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "scene.tif", 0);
    let (model, _) = model(usize::MAX, false).await;
    let line = format!("{SEARCH} {}", model.flags());
    let mut full = sandbox.command(&format!("{line} -o /dev/full"));
    Run::of(&mut full).await.assert_fails(1, "No space left");
    assert_eq!(features(&sandbox.run(&line).await.json(0)).len(), CELLS);
    assert_eq!(model.calls().len(), CALLS);
}

fn request() -> Value {
    json!({ "query": "boats", "source": "scene", "thorough": true, "max_calls": 30 })
}

#[rstest::rstest]
#[case::killed("-KILL")]
#[case::stopped("-TERM")]
#[tokio::test]
async fn a_restarted_server_goes_on_and_keeps_reviews(#[case] signal: &str) {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "scene.tif", 0);
    let mut expected = unbroken(&sandbox).await;
    let (model, limit) = model(7, true).await;
    let flags = format!("--imagery scene.tif --cell-size 100 {}", model.flags());
    let mut server = Server::start(&sandbox, &flags).await;
    let route = server.begin(&request()).await;
    let (_, _, first) = server.events_until(&route, 0, "feature").await.pop().unwrap();
    until(|| model.calls().len() >= 8).await;
    let feature = format!("{route}/features/{}", first["id"].as_str().unwrap());
    server.send(Method::PATCH, &feature, &json!({ "review": "accepted" })).await;
    crate::support::signal(&server.process, signal).await;
    server.process.wait().await.unwrap();

    let done = stored(&sandbox);
    let before = model.calls().len();
    mend(&limit);
    let server = Server::start(&sandbox, &flags).await;
    let events = server.events_until(&route, 0, "done").await;
    assert_eq!(events.last().unwrap().2["status"], "complete");
    expected[0]["properties"]["review"] = "accepted".into();
    assert_eq!(server.get(&format!("{route}/export")).await["features"], expected);
    assert!(done > 0);
    assert_eq!(model.calls().len() - before, 2 * (CELLS - done));
}

#[tokio::test]
async fn a_server_retries_failed_cells_when_asked() {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "scene.tif", 0);
    let expected = unbroken(&sandbox).await;
    let (model, limit) = model(8, false).await;
    let flags = format!("--imagery scene.tif --cell-size 100 {}", model.flags());
    let server = Server::start(&sandbox, &flags).await;
    let (_, estimate) = server.send(Method::POST, "/estimates", &request()).await;
    assert_eq!((&estimate["cells"], &estimate["calls"]), (&json!(CELLS), &json!(CALLS)));
    let (route, result) = server.search(&request()).await;
    assert_eq!(result["search"]["status"], "partial");

    mend(&limit);
    let resume = format!("{route}/resume");
    assert_eq!(server.send(Method::POST, &resume, &Value::Null).await.0, 200);
    let done = server.events_until(&route, 0, "done").await.pop().unwrap().2;
    assert_eq!((&done["status"], &done["warnings"]), (&json!("complete"), &json!([])));
    assert_eq!(server.get(&format!("{route}/export")).await["features"], expected);
    assert_eq!(server.send(Method::POST, &resume, &Value::Null).await.0, 409);
}

#[tokio::test]
async fn a_retry_loses_no_find_and_no_review_even_once_its_parent_is_gone() {
    let sandbox = Sandbox::new();
    let is_sound = Arc::new(AtomicUsize::new(0));
    write_scene(&sandbox, "scene.tif", 0);
    let mood = is_sound.clone();
    let model = Model::new(move |call| {
        match (mood.load(Ordering::SeqCst), call.prompt.contains("pass 2 of")) {
            (1, _) => fails(400, &json!({})),
            (0, true) => events(&[
                delta(&format!("{{\"features\":[{},", thing("boat", [0.45, 0.45, 0.1, 0.1]))),
                finish("length"),
            ]),
            (_, is_window) => says(&reply(
                &[thing("boat", [0.45, 0.45, 0.1, 0.1])][..usize::from(is_window)],
                &[],
            )),
        }
    })
    .await;
    let server =
        Server::start(&sandbox, &format!("--imagery scene.tif --cell-size 100 {}", model.flags()))
            .await;
    let (parent, _) =
        server.search(&json!({ "query": "trees", "source": "scene", "analyst": "builtin" })).await;
    let mut body = request();
    (body["parent"], body["max_calls"]) = (parent.rsplit('/').next().into(), 100.into());
    let (route, result) = server.search(&body).await;
    assert_eq!(
        (features(&result).len(), &result["search"]["cells"]["calls_needed"]),
        (CELLS, &json!(CALLS))
    );
    let first = format!("{route}/features/{}", features(&result)[0]["id"].as_str().unwrap());
    server.send(Method::PATCH, &first, &json!({ "review": "rejected" })).await;
    server.send(Method::DELETE, &parent, &Value::Null).await;

    for (mood, status) in [(1, "partial"), (2, "complete")] {
        is_sound.store(mood, Ordering::SeqCst);
        server.send(Method::POST, &format!("{route}/resume"), &Value::Null).await;
        let replay = server.events_until(&route, 0, "done").await;
        assert_eq!(replay.last().unwrap().2["status"], status);
        assert!(replay.iter().any(|(_, _, data)| data["properties"]["review"] == "rejected"));
        assert_eq!(features(&server.get(&format!("{route}/export")).await).len(), CELLS - 1);
    }
}

#[tokio::test]
async fn a_dry_run_gives_the_download_and_a_country_is_refused() {
    let sandbox = Sandbox::new();
    let url = crate::support::serve(axum::Router::new()).await;
    let line =
        format!("search pools --imagery {url}/{{z}}/{{x}}/{{y}}#max_zoom=19 --dry-run --bbox");
    let estimate = sandbox.run(&format!("{line} 8,47,8.04,47.03")).await.json(0);
    // 10 km² at 0.2 m/px is 3,700 tiles.
    assert!((60.0..90.0).contains(&estimate["download_mb"].as_f64().unwrap()), "{estimate}");
    assert_eq!((&estimate["cells"], &estimate["calls"]), (&json!(36), &json!(0)));
    sandbox.run(&format!("{line} 6,46,10,48")).await.assert_fails(2, "too large");
}

#[tokio::test]
async fn a_search_resumes_with_the_cells_that_it_began_with() {
    let sandbox = Sandbox::new();
    write_scene(&sandbox, "scene.tif", 0);
    let expected = unbroken(&sandbox).await;
    let (model, limit) = model(8, false).await;
    let flags = format!("--imagery scene.tif {}", model.flags());
    let server = Server::start(&sandbox, &format!("{flags} --cell-size 100")).await;
    let (route, _) = server.search(&request()).await;
    drop(server);

    mend(&limit);
    let server = Server::start(&sandbox, &flags).await;
    assert_eq!(server.send(Method::POST, &format!("{route}/resume"), &Value::Null).await.0, 200);
    assert_eq!(server.get(&format!("{route}?wait=300")).await["status"], "complete");
    assert_eq!(server.get(&format!("{route}/export")).await["features"], expected);
}
