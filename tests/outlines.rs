//! Outlines from boxes and clicks, with the real net.

use image::{Rgb, RgbImage};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    features,
    images::geotiff,
    model::{Model, reply, thing},
    nets, numbers,
    server::Server,
};

/// A disc of radius 30 px at 80, 80 and a slanted 90 × 40 px roof at 200, 190, on rough grass.
fn yard() -> RgbImage {
    RgbImage::from_fn(300, 300, |column, row| {
        let [x, y] = [column, row].map(|along| f64::from(along) + 0.5);
        let (sine, cosine) = 0.5_f64.sin_cos();
        let along = (x - 200.0) * cosine + (y - 190.0) * sine;
        let across = (y - 190.0) * cosine - (x - 200.0) * sine;
        let grain = ((column * 7919 + row * row * 31) % 17) as u8;
        Rgb(match () {
            () if (x - 80.0).hypot(y - 80.0) < 30.0 => [225, 225, 220],
            () if along.abs() < 45.0 && across.abs() < 20.0 => [170, 70, 50],
            () => [70 + grain, 105 + grain, 60],
        })
    })
}

#[track_caller]
fn assert_near(area: &Value, expected: f64) {
    assert!((area.as_f64().unwrap() / expected - 1.0).abs() < 0.08, "{area}, not {expected}");
}

#[tokio::test]
#[ignore = "needs the nets"]
async fn a_models_boxes_come_out_round_or_square_and_an_empty_one_stays_a_box() {
    let sandbox = Sandbox::new();
    sandbox.write("yard.tif", geotiff(&yard(), 3857, [0.0, 0.0], 0.5));
    let unit = |pixels: [f64; 4]| pixels.map(|value| value / 300.0);
    let things = [
        thing("tank", unit([48.0, 48.0, 64.0, 64.0])),
        thing("house", unit([150.0, 150.0, 100.0, 80.0])),
        thing("boat", unit([20.0, 250.0, 90.0, 2.0])),
    ];
    let model = Model::saying(reply(&things, &[])).await;
    let flags = format!("--trace --geometry outline {} {}", model.flags(), nets::flags());
    let result = sandbox.run(&format!("search things --imagery yard.tif {flags}")).await.json(0);
    let [tank, house, boat] = &features(&result)[..] else { panic!("{result}") };
    let corners = |find: &Value| find["geometry"]["coordinates"][0].as_array().unwrap().len() - 1;
    assert_eq!([corners(tank), corners(house)], [24, 4]);
    assert_near(&tank["properties"]["area_m2"], 707.0);
    assert_near(&house["properties"]["area_m2"], 900.0);
    assert!(boat["properties"]["area_m2"].is_null());
    assert_has(&result["search"]["warnings"], "No plausible outline was seen for 1 find");
}

#[tokio::test]
#[ignore = "needs the nets"]
async fn a_click_or_a_box_outlines_one_object_which_is_added_with_its_area() {
    let sandbox = Sandbox::new();
    yard().save(sandbox.path("yard.png")).unwrap();
    let server = Server::start(&sandbox, &nets::flags()).await;
    let file = std::fs::read(sandbox.path("yard.png")).unwrap();
    let source = server.upload("/sources?name=yard.png", file).await["id"].clone();
    server.patch(&format!("/sources/{}", source.as_str().unwrap()), json!({ "scale": 0.5 })).await;
    let (route, _) = server.search(&json!({ "query": "buildings", "source": source })).await;
    let outline =
        async |marks| server.send(Method::POST, &format!("{route}/outline"), &marks).await;

    assert_near(&outline(json!({ "corners": [[250, 230], [150, 150]] })).await.1["area_m2"], 900.0);
    let (_, disc) = outline(json!({ "inside": [[70, 85]] })).await;
    let edit =
        json!({ "category": "tank", "position": disc["position"], "outline": disc["outline"] });
    let (_, added) = server.send(Method::POST, &format!("{route}/features"), &edit).await;
    assert_near(&added["properties"]["area_m2"], 707.0);
    let [left, top, ..] = numbers::<4>(&added["properties"]["pixel_box"]);
    assert!((left - 50.0).abs() < 2.0 && (top - 50.0).abs() < 2.0, "{added}");

    for marks in [json!({}), json!({ "inside": [[900, 85]] }), json!({ "outside": [[70, 85]] })] {
        assert_eq!(outline(marks).await.0, 422);
    }
    let crossed =
        json!({ "type": "Polygon", "coordinates": [[[0, 0], [9, 9], [9, 0], [0, 9], [0, 0]]] });
    let edit = json!({ "category": "tank", "position": [4, 4], "outline": crossed });
    assert_eq!(server.send(Method::POST, &format!("{route}/features"), &edit).await.0, 422);
}

#[tokio::test]
#[ignore = "needs the nets"]
async fn a_follow_up_outlines_the_finds_that_it_takes_over() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &nets::flags()).await;
    let bbox = [-30.0004, 34.9997, -29.9996, 35.0003];
    let (route, _) =
        server.search(&json!({ "query": "cars", "source": "sample", "bbox": bbox })).await;
    let parent = route.trim_start_matches("/searches/");
    let (_, result) = server
        .search(&json!({ "query": "the largest one", "parent": parent, "trace": true }))
        .await;
    assert_eq!(result["search"]["passes"], 0);
    assert!(features(&result)[0]["properties"]["area_m2"].is_number(), "{result}");
}
