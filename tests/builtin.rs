//! The built-in detector, on the sample town, whose true places are known.

use geo::{Area, BooleanOps, CoordsIter, MapCoords, MinimumRotatedRect};
use geoloupe_core::{Pixel, Rect};
use geoloupe_imagery::{Source, Town};
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::{Run, Sandbox},
    features,
    images::lawn,
    numbers,
    town::{BLOCK, hits},
};

#[tokio::test]
async fn the_example_query_finds_nine_in_ten_of_the_sample_towns_arrays() {
    let result = Sandbox::new().run("search 'find solar panels' --imagery sample").await.json(0);
    let (hits, strays) = hits(&Town::at(Town::HOME), "solar_panel", &result);
    assert!(hits.iter().filter(|count| **count == 1).count() * 10 >= hits.len() * 9, "{hits:?}");
    assert!(strays * 10 <= hits.len(), "{strays} strays");
    assert_eq!(
        (&result["search"]["calls"], &result["search"]["coverage"]["share"]),
        (&json!(0), &json!(1.0))
    );
    assert_has(&result["search"]["attribution"], "Synthetic");
}

#[tokio::test]
async fn the_result_does_not_depend_on_timing_and_a_size_limit_only_removes_features() {
    let sandbox = Sandbox::new();
    let line = |query: &str| format!("search '{query}' {BLOCK} --geometry outline");
    let all = sandbox.run(&line("pools and solar panels")).await.json(0);
    let again = sandbox.run(&line("pools and solar panels")).await.json(0);
    assert_eq!(all, again);
    let large = sandbox.run(&line("pools and solar panels larger than 20 m²")).await.json(0);
    let expected: Vec<_> = features(&all)
        .iter()
        .filter(|feature| feature["properties"]["area_m2"].as_f64().unwrap() >= 20.0)
        .cloned()
        .collect();
    assert!(!expected.is_empty() && expected.len() < features(&all).len());
    assert_eq!(*features(&large), expected);
}

#[tokio::test]
async fn an_array_on_the_corner_of_four_windows_is_one_feature_of_the_same_size() {
    let sandbox = Sandbox::new();
    let town = Town::at(Town::HOME);
    let arrays = town
        .planted()
        .iter()
        .filter(|thing| thing.category == "solar_panel")
        .map(geoloupe_imagery::Planted::bounds);
    let longest = arrays.max_by(|a, b| a.width.total_cmp(&b.width)).unwrap();
    let mut areas = Vec::new();
    // The larger image is cut in two each way, through its middle.
    for side in [300, 800] {
        let window = Rect::around(longest.centre(), f64::from(side * 4), f64::from(side * 4));
        town.read(window, (side, side).into())
            .await
            .unwrap()
            .image
            .save(sandbox.path("crop.png"))
            .unwrap();
        let result =
            sandbox.run("search 'solar panels' --imagery crop.png --gsd 0.2").await.json(0);
        let middle = geoloupe_core::Point::new(f64::from(side / 2), f64::from(side / 2));
        let properties = features(&result).iter().map(|feature| &feature["properties"]);
        let on_middle: Vec<_> = properties
            .filter(|properties| {
                Rect::<Pixel>::from(numbers(&properties["pixel_box"])).holds(middle)
            })
            .collect();
        assert_eq!(on_middle.len(), 1, "{on_middle:?}");
        areas.push(on_middle[0]["area_m2"].as_f64().unwrap());
    }
    assert!((areas[0] / areas[1] - 1.0).abs() < 0.1, "{areas:?}");
}

#[rstest]
#[case::unknown_thing("'storage tanks' --imagery sample", "It finds solar panels")]
#[case::condition("'broken solar panels' --imagery sample", "plain “solar panels”")]
#[case::too_coarse("'solar panels' --imagery plain.png --gsd 5", "m/px or finer")]
#[tokio::test]
async fn what_it_cannot_do_is_refused_rather_than_not_found(
    #[case] arguments: &str,
    #[case] cause: &str,
) {
    let sandbox = Sandbox::new();
    image::RgbImage::new(64, 64).save(sandbox.path("plain.png")).unwrap();
    let run = sandbox.run(&format!("search {arguments}")).await;
    run.assert_fails(2, cause);
    assert_eq!(run.stdout, "");
}

#[tokio::test]
async fn an_image_with_no_scale_warns_and_nothing_found_is_complete() {
    let sandbox = Sandbox::new();
    lawn(70, 50).save(sandbox.path("lawn.png")).unwrap();
    let result = sandbox.run("search 'rooftop PV' --imagery lawn.png").await.json(0);
    assert_eq!((&result["search"]["status"], features(&result).len()), (&json!("complete"), 0));
    assert_has(&result["search"]["warnings"], "--gsd");
}

#[tokio::test]
async fn a_users_own_net_runs_from_its_manifest() {
    let sandbox = Sandbox::new();
    sandbox.write("nets/mine.onnx", include_bytes!("../crates/detector/weights/solar.onnx"));
    let head = json!({ "category": "Blue Things", "kind": "mask", "synonyms": ["arrays"] });
    sandbox.write(
        "nets/mine.json",
        json!({ "nets": [{ "file": "mine.onnx", "gsd_m": 0.2, "heads": [head] }] }).to_string(),
    );
    let result =
        sandbox.run(&format!("search arrays {BLOCK} --weights nets/mine.onnx")).await.json(0);
    assert_eq!(result["features"][0]["properties"]["category"], "blue_thing");

    sandbox.write("nets/mine.onnx", "not a net");
    sandbox
        .run("search --imagery sample --weights nets/mine.json")
        .await
        .assert_fails(2, "mine.onnx");
}

/// Searches with the solar net, helped by these files.
async fn search_helped(screen: Option<&str>, partner: Option<&str>) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("main.onnx", include_bytes!("../crates/detector/weights/solar.onnx"));
    sandbox.write("panels.onnx", include_bytes!("../crates/detector/weights/solar_screen.onnx"));
    sandbox.write("pools.onnx", include_bytes!("../crates/detector/weights/pools_vehicles.onnx"));
    sandbox.write("roofs.onnx", include_bytes!("../crates/detector/weights/building.onnx"));
    let screen = screen.map(|file| json!({ "file": file, "threshold": 0.3 }));
    let heads = [json!({ "category": "solar_panel", "kind": "mask", "threshold": 0.85 })];
    let mut net = json!({ "file": "main.onnx", "gsd_m": 0.2, "heads": heads });
    (net["partner"], net["screen"]) = (json!(partner), json!(screen));
    sandbox.write("nets.json", json!({ "nets": [net] }).to_string());
    sandbox.run(&format!("search solar {BLOCK} --weights nets.json")).await
}

#[tokio::test]
async fn a_screen_decides_where_a_users_net_runs() {
    let count = async |screen| features(&search_helped(screen, None).await.json(0)).len();
    let all = count(None).await;
    assert!(all > 0);
    assert_eq!(count(Some("panels.onnx")).await, all);
    assert_eq!(count(Some("pools.onnx")).await, 0);
    search_helped(Some("absent.onnx"), None).await.assert_fails(2, "absent.onnx");
}

#[tokio::test]
async fn a_partners_mask_is_averaged_with_the_nets_own() {
    for screen in [None, Some("main.onnx")] {
        let count = async |partner| features(&search_helped(screen, partner).await.json(0)).len();
        let alone = count(None).await;
        assert!(alone > 0);
        assert_eq!(count(Some("main.onnx")).await, alone);
        assert_eq!(count(Some("pools.onnx")).await, 0);
        search_helped(screen, Some("absent.onnx")).await.assert_fails(2, "absent.onnx");
        search_helped(screen, Some("roofs.onnx")).await.assert_fails(2, "differ in shape");
    }
}

#[tokio::test]
async fn two_nets_for_one_category_each_run_at_their_own_resolution() {
    let sandbox = Sandbox::new();
    sandbox.write("solar.onnx", include_bytes!("../crates/detector/weights/solar.onnx"));
    let net = |gsd_m: f64, threshold: f64| {
        let head = json!({ "category": "solar_panel", "kind": "mask", "threshold": threshold });
        json!({ "file": "solar.onnx", "gsd_m": gsd_m, "heads": [head] })
    };
    // The first is never sure enough, so every find must be the second's.
    sandbox.write("nets.json", json!({ "nets": [net(1.2, 1.0), net(0.2, 0.5)] }).to_string());
    let result = sandbox.run(&format!("search solar {BLOCK} --weights nets.json")).await.json(0);
    assert!(!features(&result).is_empty());
    for feature in features(&result) {
        assert_has(&feature["properties"]["reasoning"], "at 0.2 m/px");
    }
}

#[tokio::test]
async fn trees_are_found_where_they_stand_and_no_turbine_is_seen_in_a_town() {
    let line = "search 'trees and wind turbines' --imagery sample";
    let result = Sandbox::new().run(line).await.json(0);
    let (hits, strays) = hits(&Town::at(Town::HOME), "tree", &result);
    let found = hits.iter().filter(|count| **count > 0).count();
    assert!(found * 2 >= hits.len() && strays * 5 <= found, "{found} of {}, {strays}", hits.len());
    assert!(features(&result).iter().all(|find| find["properties"]["category"] == "tree"));
}

#[tokio::test]
async fn buildings_have_few_corners_and_no_two_overlap() {
    let result =
        Sandbox::new().run(&format!("search buildings {BLOCK} --geometry outline")).await.json(0);
    let in_metres =
        |at: geo::Coord| geo::coord! { x: (at.x + 30.0) * 91_288.0, y: (at.y - 35.0) * 110_941.0 };
    let outline = |find: &Value| {
        let geometry = serde_json::from_value(find["geometry"].clone()).unwrap();
        geoloupe_core::polygons(&geometry).unwrap().map_coords(in_metres)
    };
    let roofs: Vec<_> = features(&result).iter().map(outline).collect();
    let is_rectangle = |roof: &&geo::MultiPolygon| {
        let around = roof.minimum_rotated_rect().unwrap();
        roof.coords_count() == 5 && roof.unsigned_area() > 0.99 * around.unsigned_area()
    };
    assert!(roofs.len() > 5 && roofs.iter().filter(is_rectangle).count() * 2 > roofs.len());
    for (index, roof) in roofs.iter().enumerate() {
        assert!(roofs[..index].iter().all(|other| roof.intersection(other).unsigned_area() < 0.01));
    }
}

#[rstest]
#[case::sharp(0.2, false)]
#[case::a_little_coarse(0.47, true)]
#[tokio::test]
async fn coarse_imagery_is_searched_with_its_measured_accuracy(
    #[case] gsd: f64,
    #[case] warns: bool,
) {
    let sandbox = Sandbox::new();
    lawn(70, 50).save(sandbox.path("lawn.png")).unwrap();
    let result = sandbox.run(&format!("search cars --imagery lawn.png --gsd {gsd}")).await.json(0);
    let warnings = result["search"]["warnings"].to_string();
    assert_eq!(warnings.contains("measured F1 is 0."), warns, "{warnings}");
}
