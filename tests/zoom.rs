//! The zoom loop, with a model that looks at the images that it is sent.

use std::f64::consts::PI;

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    features,
    images::geotiff,
    markers::{self, MARKERS},
    model::{Model, fails, reply, says, thing, zoom},
    numbers,
};

const RADIUS: f64 = 6_378_137.0;

/// Written out here, so that the program's own projection is not its own judge.
fn mercator([lon, lat]: [f64; 2]) -> [f64; 2] {
    [lon.to_radians() * RADIUS, (PI / 4.0 + lat.to_radians() / 2.0).tan().ln() * RADIUS]
}

async fn search_sample(model: &Model, flags: &str, code: i32) -> Value {
    Sandbox::new()
        .run(&format!("search markers --imagery sample {} {flags}", model.flags()))
        .await
        .json(code)
}

#[rstest]
#[case::equator(3857, [30.0, 0.002])]
#[case::north_in_mercator(3857, [10.0, 60.0])]
#[case::north_in_degrees(4326, [10.0, 60.0])]
#[case::south_and_west(4326, [-73.0, -40.0])]
#[case::across_the_antimeridian(3857, [179.996, -16.8])]
#[tokio::test]
async fn each_marker_is_found_once_within_two_source_pixels(
    #[case] epsg: u16,
    #[case] corner: [f64; 2],
) {
    let sandbox = Sandbox::new();
    let model = Model::new(markers::look).await;
    let project = |[lon, lat]: [f64; 2]| {
        let place = [if lon < corner[0] - 1.0 { lon + 360.0 } else { lon }, lat];
        if epsg == 3857 { mercator(place) } else { place }
    };
    let origin = project(corner);
    let step = if epsg == 3857 { 0.25 } else { 2e-6 };
    sandbox.write("scene.tif", geotiff(&markers::scene(), epsg, origin, step));
    let result = sandbox
        .run(&format!("search 'find the \"red\" markers' --imagery scene.tif {}", model.flags()))
        .await
        .json(0);

    let pixel = |feature: &Value| {
        let [x, y] = project(numbers(&feature["geometry"]["coordinates"]));
        ((x - origin[0]) / step, (origin[1] - y) / step)
    };
    let found: Vec<_> = features(&result).iter().map(pixel).collect();
    assert_eq!(found.len(), MARKERS.len(), "{found:?}");
    for (x, y) in MARKERS {
        assert!(
            found.iter().any(|at| (at.0 - f64::from(x)).hypot(at.1 - f64::from(y)) <= 2.0),
            "{x}, {y} is not in {found:?}"
        );
    }
    assert!(
        features(&result).iter().all(|feature| feature["properties"]["pass"] == 2
            && feature["properties"]["area_m2"].is_null())
    );
    for call in model.calls() {
        assert!(call.prompt.starts_with("find the \"red\" markers\n"));
        assert_eq!(call.image.width().max(call.image.height()), 1024);
    }
    assert_has(&model.calls()[1].prompt, "too small to tell");
    assert_eq!(result["search"]["calls"], model.calls().len());
}

#[tokio::test]
async fn a_complete_first_pass_is_the_only_call_even_if_it_lists_zooms() {
    let mut answer =
        reply(&[thing("Water Tanks", [0.1, 0.1, 0.1, 0.1])], &[zoom([0.0, 0.0, 0.3, 0.3])]);
    answer["isComplete"] = json!(true);
    let model = Model::saying(answer).await;
    let result = search_sample(&model, "", 0).await;
    assert_eq!((model.calls().len(), &result["search"]["passes"]), (1, &json!(1)));
    assert_eq!(result["search"]["tokens"], json!({ "input": 100, "output": 10 }));
    assert_eq!(result["features"][0]["properties"]["category"], "water_tank");
}

#[tokio::test]
async fn there_is_never_a_fourth_pass() {
    let model = Model::saying(reply(&[], &[zoom([0.25, 0.25, 0.4, 0.4])])).await;
    let search = &search_sample(&model, "", 0).await["search"];
    assert_eq!((model.calls().len(), &search["passes"]), (3, &json!(3)));
    assert_has(&search["warnings"], "asked to zoom");
}

#[tokio::test]
async fn the_budget_holds_and_what_it_drops_makes_the_result_partial() {
    let model =
        Model::saying(reply(&[], &[0.0, 0.25, 0.5, 0.75].map(|x| zoom([x, 0.1, 0.2, 0.2])))).await;
    let search = &search_sample(&model, "--max-calls 7", 3).await["search"];
    assert_eq!((model.calls().len(), &search["status"]), (7, &json!("partial")));
    assert_has(&search["warnings"], "--max-calls");
}

#[tokio::test]
async fn a_wide_request_is_cut_up_as_finely_as_the_budget_allows() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.tif", geotiff(&markers::scene(), 3857, [0.0, 0.0], 0.3));
    for (budget, least, most) in [(20, 6, 20), (4, 3, 4)] {
        let model = Model::new(|call| {
            let zooms = [zoom([0.0, 0.0, 0.8, 0.9])];
            says(&reply(&[], if call.number == 1 { &zooms } else { &[] }))
        })
        .await;
        let line = format!("search cars --imagery scene.tif --analyst vision --max-calls {budget}");
        sandbox.run(&format!("{line} {}", model.flags())).await.json(0);
        assert!((least..=most).contains(&model.calls().len()), "{}", model.calls().len());
    }
}

#[tokio::test]
async fn a_region_already_seen_as_closely_is_skipped() {
    let model = Model::saying(reply(&[], &[zoom([0.0, 0.0, 1.0, 1.0])])).await;
    search_sample(&model, "", 0).await;
    assert_eq!(model.calls().len(), 1);
}

#[rstest]
#[case::a_whole_look_retracts_what_it_holds(true, 0, 1)]
#[case::a_failed_look_retracts_nothing(false, 3, 2)]
#[tokio::test]
async fn a_closer_look_decides(#[case] answers: bool, #[case] code: i32, #[case] left: usize) {
    let first = reply(
        &[thing("marker", [0.1, 0.1, 0.05, 0.05]), thing("marker", [0.28, 0.1, 0.2, 0.05])],
        &[zoom([0.0, 0.0, 0.3, 0.3])],
    );
    let model = Model::new(move |call| match call.number {
        1 => says(&first),
        _ if answers => says(&reply(&[], &[])),
        _ => fails(400, &json!({ "error": "no" })),
    })
    .await;
    assert_eq!(features(&search_sample(&model, "", code).await).len(), left);
}

#[tokio::test]
async fn a_zoom_for_one_thing_does_not_retract_another() {
    let first = reply(&[thing("pool", [0.1, 0.1, 0.05, 0.05])], &[zoom([0.0, 0.0, 0.3, 0.3])]);
    let model = Model::new(move |call| {
        says(&if call.number == 1 { first.clone() } else { reply(&[], &[]) })
    })
    .await;
    let result = Sandbox::new()
        .run(&format!("search 'pools and markers' --imagery sample {}", model.flags()))
        .await
        .json(0);
    assert_eq!(features(&result).len(), 1);
}

#[tokio::test]
async fn a_box_around_everything_means_look_closer() {
    let model = Model::new(|call| {
        says(&reply(
            &[thing(
                "marker",
                if call.number == 1 { [0.0, 0.0, 1.0, 1.0] } else { [0.4, 0.4, 0.1, 0.1] },
            )],
            &[],
        ))
    })
    .await;
    assert_eq!(features(&search_sample(&model, "", 0).await).len(), 4);
    assert_eq!(model.calls().len(), 5);
}

#[tokio::test]
async fn thorough_sweeps_everything_whatever_pass_one_says_and_tells_its_cost_first() {
    let sandbox = Sandbox::new();
    let model =
        Model::new(
            |call| if call.number == 1 { says(&reply(&[], &[])) } else { markers::look(call) },
        )
        .await;
    sandbox.write("scene.tif", geotiff(&markers::scene(), 3857, [0.0, 0.0], 0.3));
    let line = format!("search markers --imagery scene.tif --thorough {}", model.flags());
    let calls = sandbox.run(&format!("{line} --dry-run")).await.json(0)["calls"].as_u64().unwrap();
    sandbox
        .run(&format!("{line} --max-calls {}", calls - 1))
        .await
        .assert_fails(2, &format!("needs {calls} model calls"));
    assert!(model.calls().is_empty());

    let result = sandbox.run(&line).await.json(0);
    assert_eq!((features(&result).len(), model.calls().len() as u64), (MARKERS.len(), calls));
    assert_eq!(result["search"]["coverage"]["share"], 1.0);
    assert!(result["search"]["coverage"]["metres_per_pixel"].as_f64().unwrap() <= 0.3);
}

#[tokio::test]
async fn a_wide_area_seen_only_coarsely_warns_and_offers_thorough() {
    let sandbox = Sandbox::new();
    let model = Model::saying(reply(&[], &[])).await;
    sandbox.write("scene.tif", geotiff(&markers::scene(), 3857, [0.0, 0.0], 0.5));
    let result =
        sandbox.run(&format!("search --imagery scene.tif {}", model.flags())).await.json(0);
    assert_has(&result["search"]["warnings"], "--thorough");
    assert_has(&model.calls()[0].prompt, "mark what stands out");
}
