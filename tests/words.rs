//! Find by words, with the real nets, on the sample town.

use axum::{Router, extract::Path, http::StatusCode, routing::get};
use geoloupe_imagery::{Town, png};
use image::{Rgba, RgbaImage};
use reqwest::Method;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    column, features, nets, serve,
    server::Server,
    town::{BLOCK, hits},
};

/// Some 70 m of the town, with three pools and a street.
const GARDENS: [f64; 4] = [-29.9999, 34.9992, -29.9991, 34.9996];

fn gardens(query: &str) -> Value {
    json!({ "query": query, "source": "sample", "bbox": GARDENS })
}

fn gardens_flags() -> String {
    let bbox = GARDENS.map(|edge| edge.to_string()).join(",");
    format!("--imagery sample --bbox {bbox} {}", nets::flags())
}

#[tokio::test]
#[ignore = "needs the nets"]
async fn each_thing_gets_its_category_and_an_absent_one_is_not_found_also_in_cells() {
    let sandbox = Sandbox::new();
    let line = format!("search 'pools and aircraft' --analyst text {}", gardens_flags());
    let whole = sandbox.run(&line).await.json(0);
    let (counts, strays) = hits(&Town::at(Town::HOME), "swimming_pool", &whole);
    assert!(
        counts.iter().sum::<usize>() >= 3 && counts.iter().all(|count| *count <= 1),
        "{counts:?}"
    );
    assert_eq!(strays, 0);
    for find in features(&whole).iter().map(|find| &find["properties"]) {
        assert_eq!([&find["source"], &find["category"]], ["text", "swimming_pool"]);
        assert!((10.0..200.0).contains(&find["area_m2"].as_f64().unwrap()), "{find}");
    }
    assert_has(&whole["search"]["warnings"], "less sure than the built-in detector");

    let in_cells = sandbox.run(&format!("{line} --cell-size 50")).await.json(0);
    assert!(in_cells["search"]["cells"]["total"].as_u64() > Some(1));
    assert_eq!(hits(&Town::at(Town::HOME), "swimming_pool", &in_cells), (counts, 0));
}

#[tokio::test]
#[ignore = "needs the nets"]
async fn the_detector_keeps_its_own_things_and_a_region_comes_with_its_area() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &nets::flags()).await;
    let bbox = [-30.0006, 34.9996, -29.9994, 35.0004];
    let block = json!({ "query": "cars on roads", "source": "sample", "bbox": bbox });
    let (route, result) = server.search(&block).await;
    assert_eq!(result["search"]["analyst"], "text");
    assert_eq!(features(&result)[0]["properties"]["source"], "builtin");
    assert_has(&result["search"]["summary"], "on roads");

    let parent = route.trim_start_matches("/searches/");
    let (_, roads) = server.search(&json!({ "query": "roads", "parent": parent })).await;
    assert_eq!(roads["search"]["passes"], 0);
    let area: f64 =
        column(&roads, "area_m2").as_array().unwrap().iter().filter_map(Value::as_f64).sum();
    assert!((1500.0..4000.0).contains(&area), "{area}");
    assert_has(&roads["search"]["summary"], " m²");
}

#[tokio::test]
#[ignore = "needs the nets"]
async fn a_verdict_moves_the_like_finds_until_it_is_undone_and_the_result_can_be_saved() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &format!("--analyst text {}", nets::flags())).await;
    let (route, result) = server.search(&gardens("pools")).await;
    let [first, second] = [0, 1]
        .map(|at| format!("{route}/features/{}", features(&result)[at]["id"].as_str().unwrap()));
    let after = async |review: &str| {
        server.patch(&first, json!({ "review": review })).await;
        server.send(Method::POST, &format!("{route}/rerank"), &json!({ "threshold": 0.05 })).await;
        server.get(&second).await["properties"]["confidence"].as_f64()
    };
    let before = features(&result)[1]["properties"]["confidence"].as_f64();
    assert!(after("rejected").await < before);
    assert!(after("accepted").await > before);
    assert_eq!(after("pending").await, before);

    let search = json!({ "search": route.trim_start_matches("/searches/") });
    assert_eq!(server.send(Method::PUT, "/examples/lidos", &search).await.0, 200);
    let again = sandbox.run(&format!("search lidos {}", gardens_flags())).await.json(0);
    assert_eq!(again["search"]["analyst"], "example");
    assert!(
        hits(&Town::at(Town::HOME), "swimming_pool", &renamed(&again)).0.iter().sum::<usize>() >= 3
    );
}

fn renamed(result: &Value) -> Value {
    serde_json::from_str(&result.to_string().replace("\"lido\"", "\"swimming_pool\"")).unwrap()
}

#[rstest]
#[case("'obelisks about 4 m wide'", "Find obelisks. They are about 4 m long.")]
#[case("'the 3 largest tanks'", "Find the 3 largest storage tanks.")]
#[case("'pools and wells'", "Find swimming pools and wells.")]
#[case("lorries", "Find trucks.")]
#[tokio::test]
#[ignore = "needs the nets"]
async fn auto_takes_text_for_what_the_detector_lacks(#[case] query: &str, #[case] reading: &str) {
    let line = format!("search {query} --dry-run {BLOCK} {}", nets::flags());
    let estimate = Sandbox::new().run(&line).await.json(0);
    assert_eq!([&estimate["analyst"], &estimate["reading"]], ["text", reading]);
}

#[rstest]
#[case("boats --analyst builtin", "does not know “boats”")]
#[case("'boats moored'", "cannot apply “moored”")]
#[case("'tall obelisks'", "shows no heights")]
#[case("'boats near the station'", "knows no places")]
#[case("'' --analyst text", "needs the English name of a thing")]
#[case("'ants about 0.01 m long'", "too coarse")]
#[case("boats --analyst text --like 1,1,90,90", "takes no examples")]
#[case("pools --save-examples lidos", "needs --like, or a search by words")]
#[tokio::test]
#[ignore = "needs the nets"]
async fn no_word_is_dropped(#[case] arguments: &str, #[case] cause: &str) {
    let line = format!("search {arguments} {BLOCK} {}", nets::flags());
    Sandbox::new().run(&line).await.assert_fails(2, cause);
}

#[tokio::test]
#[ignore = "needs the nets"]
async fn a_kind_of_building_is_sought_among_the_detectors_buildings() {
    let sandbox = Sandbox::new();
    let search = async |words: &str| {
        sandbox.run(&format!("search {words} {}", gardens_flags())).await.json(0)
    };
    let all = search("buildings").await;
    let kind = search("'residential buildings' --min-confidence 0.05").await;
    assert_eq!(column(&kind, "category")[0], "residential_building");
    for area in column(&kind, "area_m2").as_array().unwrap() {
        let is_same =
            |other: &Value| (other.as_f64().unwrap() / area.as_f64().unwrap() - 1.0).abs() < 0.1;
        assert!(column(&all, "area_m2").as_array().unwrap().iter().any(is_same), "{area}");
    }
    assert!(features(&search("'destroyed buildings'").await).len() * 2 < features(&all).len());
}

#[tokio::test]
#[ignore = "needs the nets"]
async fn tiles_that_fail_only_at_a_scale_of_the_nets_make_the_search_partial() {
    let tile = async |Path((zoom, ..)): Path<(u8, u32, u32)>| {
        let grass =
            RgbaImage::from_fn(256, 256, |x, y| Rgba([70, 90 + (x * y % 31) as u8, 60, 255]));
        if zoom < 18 { Err(StatusCode::FORBIDDEN) } else { Ok(png(&grass).unwrap()) }
    };
    let address = serve(Router::new().route("/{z}/{x}/{y}", get(tile))).await;
    let imagery =
        format!("--imagery {address}/{{z}}/{{x}}/{{y}}#max_zoom=19 --bbox 8,47,8.0005,47.0003");
    let run =
        Sandbox::new().run(&format!("search 'tennis courts' {imagery} {}", nets::flags())).await;
    assert_has(&run.json(3)["search"]["warnings"], "403");
}
