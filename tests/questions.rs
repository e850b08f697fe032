//! Questions, their follow-ups and their reviews, through the binary.

use reqwest::Method;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    column, features,
    model::{Model, reply, thing},
    server::Server,
    town::BLOCK,
};

fn block(query: &str) -> Value {
    json!({ "query": query, "source": "sample", "bbox": [-30.0012, 34.9992, -29.9988, 35.0008] })
}

fn after(route: &str, query: &str) -> Value {
    json!({ "query": query, "parent": route.rsplit('/').next() })
}

fn areas(result: &Value) -> Vec<f64> {
    serde_json::from_value(column(result, "area_m2")).unwrap()
}

#[rstest]
#[case::whole("")]
#[case::in_cells("--cell-size 60")]
#[tokio::test]
async fn houses_with_and_without_panels_are_all_the_houses(#[case] flags: &str) {
    let sandbox = Sandbox::new();
    let ask = async |query| sandbox.run(&format!("search '{query}' {BLOCK} {flags}")).await.json(0);
    let all = features(&ask("buildings").await).len();
    let with = ask("how many houses have solar panels?").await;
    let without = ask("Häuser ohne Solaranlage").await;
    let count = features(&with).len();
    assert!(count > 0 && count < all && count + features(&without).len() == all);
    assert_eq!(with["search"]["reading"], "Find buildings with solar panels.");
    assert_eq!(with["search"]["query"], "how many houses have solar panels?");
    assert!(
        with["search"]["summary"]
            .as_str()
            .unwrap()
            .starts_with(&format!("{count} of {all} buildings ("))
    );
    assert_eq!(with["search"]["totals"][0]["count"], count);
    for house in features(&with).iter().map(|feature| &feature["properties"]) {
        let [arrays, area, kwp] = ["solar_panel_count", "solar_panel_area_m2", "kwp"]
            .map(|name| house[name].as_f64().unwrap());
        assert!(
            house["category"] == "building" && arrays >= 1.0 && (kwp - area * 0.2).abs() < 0.05,
            "{house}"
        );
    }
}

#[tokio::test]
async fn a_dry_run_says_how_the_query_is_read_and_a_refusal_gives_a_way_forward() {
    let sandbox = Sandbox::new();
    let run = async |words| sandbox.run(&format!("search {words} {BLOCK} --dry-run")).await;
    assert_eq!(run("'top 3 roofs'").await.json(0)["reading"], "Find the 3 largest buildings.");
    run("'illegal pools'").await.assert_fails(2, "register");
    run("'cars near the station'").await.assert_fails(2, "OpenStreetMap");
    run("'pools by district'").await.assert_fails(2, "needs the zones");
    run("бассейны").await.assert_fails(2, "Czech and Japanese");
    run("solar --kwp-per-m2 200").await.assert_fails(2, "from 0.01 to 1");
}

#[tokio::test]
async fn a_colour_picks_some_of_the_finds_and_its_negation_the_rest() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "").await;
    let (route, all) = server.search(&block("cars")).await;
    let (_, white) = server.search(&after(&route, "which of those are white?")).await;
    let (_, others) = server.search(&block("cars that are not white")).await;
    assert!(!features(&white).is_empty() && !features(&others).is_empty());
    assert_eq!(column(&white, "colour"), json!(vec!["white"; features(&white).len()]));
    assert_eq!(features(&white).len() + features(&others).len(), features(&all).len());
}

#[tokio::test]
async fn a_follow_up_edits_the_reading_keeps_the_reviews_and_looks_at_nothing() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "").await;
    let (_, all) = server.search(&block("buildings")).await;
    let (route, large) = server.search(&block("buildings larger than 120 m²")).await;
    let kept = features(&large)[0]["id"].as_str().unwrap();
    server
        .patch(&format!("{route}/features/{kept}"), json!({ "review": "accepted", "name": "Mine" }))
        .await;

    let (route, small) = server.search(&after(&route, "smaller than 110 m²")).await;
    assert_eq!(small["search"]["reading"], "Find buildings smaller than 110 m².");
    assert_eq!(
        areas(&small),
        areas(&all).into_iter().filter(|area| *area <= 110.0).collect::<Vec<_>>()
    );
    assert!(!areas(&small).is_empty());
    let events = server.events_until(&route, 0, "done").await;
    assert!(events.iter().all(|(_, name, _)| name != "region" && name != "cell"));
    assert_eq!(
        server.get(&format!("{route}/features")).await.as_array().unwrap().len(),
        areas(&small).len()
    );

    let (route, _) = server.search(&after(&route, "buildings")).await;
    server.send(Method::POST, &format!("{route}/rerank"), &json!({ "threshold": 0.95 })).await;
    let mine = server.get(&format!("{route}/features/{kept}")).await;
    assert_eq!(
        json!([mine["properties"]["review"], mine["properties"]["name"]]),
        json!(["accepted", "Mine"])
    );
}

#[tokio::test]
async fn a_follow_up_that_relates_finds_only_the_other_thing() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "").await;
    let (route, panels) = server.search(&block("solar panels")).await;
    let first = features(&panels)[0]["id"].as_str().unwrap();
    server.patch(&format!("{route}/features/{first}"), json!({ "review": "rejected" })).await;
    let (route, on_roofs) = server.search(&after(&route, "only the ones on roofs")).await;
    let events = server.events_until(&route, 0, "done").await;
    assert!(events.iter().all(|(.., data)| !data["reason"].to_string().contains("solar")));
    let ids =
        |result: &Value| features(result).iter().map(|find| find["id"].clone()).collect::<Vec<_>>();
    assert!(
        !ids(&on_roofs).is_empty()
            && ids(&on_roofs).iter().all(|id| ids(&panels)[1..].contains(id))
    );
    let (_, counted) = server.search(&after(&route, "how many?")).await;
    assert_eq!(ids(&counted), ids(&on_roofs));
}

#[tokio::test]
async fn the_answer_follows_a_review_an_addition_and_a_new_assumption() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "").await;
    let (route, first) = server.search(&block("houses with solar panels")).await;
    let export = async || server.get(&format!("{route}/export")).await;
    let count = features(&first).len();
    let listed = server.get(&format!("{route}/features")).await;
    let panels = listed
        .as_array()
        .unwrap()
        .iter()
        .filter(|find| find["properties"]["set_aside"] == "related");
    for panel in panels {
        let id = panel["id"].as_str().unwrap();
        server.patch(&format!("{route}/features/{id}"), json!({ "review": "rejected" })).await;
    }
    assert!(count > 1 && features(&export().await).is_empty());
    assert!(server.get(&route).await["summary"].as_str().unwrap().starts_with("0 of "));

    let roof = &features(&first)[0];
    let addition =
        json!({ "category": "solar panel", "position": roof["geometry"]["coordinates"] });
    server.send(Method::POST, &format!("{route}/features"), &addition).await;
    let added = export().await;
    assert_eq!(json!([features(&added).len(), features(&added)[0]["id"]]), json!([1, roof["id"]]));

    let (route, usual) = server.search(&block("solar panels")).await;
    let (_, doubled) = server
        .send(Method::PUT, &format!("{route}/assumptions"), &json!({ "kwp_per_m2": 0.4 }))
        .await;
    let kwp = |search: &Value| search["totals"][0]["kwp"].as_f64().unwrap();
    assert!((kwp(&doubled) / kwp(&usual["search"]) - 2.0).abs() < 0.01);
}

#[tokio::test]
async fn a_model_is_asked_for_both_things_and_its_finds_are_joined() {
    let sandbox = Sandbox::new();
    let finds = [
        thing("house", [0.1, 0.1, 0.05, 0.05]),
        thing("house", [0.6, 0.6, 0.05, 0.05]),
        thing("solar_panel", [0.61, 0.61, 0.01, 0.01]),
    ];
    let model = Model::saying(reply(&finds, &[])).await;
    let line = format!("search 'houses without panels' {BLOCK} {}", model.flags());
    let result = sandbox.run(&line).await.json(0);
    assert_has(&model.calls()[0].body, "buildings and solar panels");
    assert_has(&result["search"]["summary"], "1 of 2 buildings (50%) has no solar panels");
    assert_eq!(column(&result, "solar_panel_count"), json!([0]));
}
