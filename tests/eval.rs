//! The harness, with a model whose errors are known.

use serde_json::json;

use crate::support::{
    assert_has,
    binary::Sandbox,
    images::geotiff,
    markers::{self, MARKERS},
    model::{Model, fails, reply, says, thing},
};

#[tokio::test]
async fn a_coco_folder_is_scored_and_a_failed_search_counts_as_misses() {
    let sandbox = Sandbox::new();
    sandbox.write("set/images/.keep", "");
    let shades = [("hit", 60), ("empty", 120), ("fails", 180), ("train", 60)];
    for (name, shade) in shades {
        image::RgbImage::from_pixel(100, 100, [shade; 3].into())
            .save(sandbox.path(&format!("set/images/{name}.png")))
            .unwrap();
    }
    let images = shades.map(|(name, _)| json!({ "id": name, "file_name": format!("{name}.png"), "gsd_m": 0.5, "split": if name == "train" { name } else { "test" } }));
    let boxes = [("hit", 12), ("hit", 70), ("fails", 10), ("train", 10)]
        .map(|(image, x)| json!({ "image_id": image, "category_id": 7, "bbox": [x, 10, 20, 20] }));
    sandbox.write("set/labels.json", json!({ "images": images, "annotations": boxes, "categories": [{ "id": 7, "name": "boat" }] }).to_string());
    let model = Model::new(|call| {
        if call.image[(0, 0)][0] > 150 {
            fails(403, &json!({}))
        } else {
            says(&reply(&[thing("ship", [0.1, 0.1, 0.2, 0.2])], &[]))
        }
    })
    .await;

    let scores = sandbox.run(&format!("eval set --json -o out {}", model.flags())).await.json(0);
    let expected = json!({
        "images": 3, "objects": 3, "hits": 1, "false_alarms": 1, "misses": 2, "precision": 0.5, "recall": 0.333, "f1": 0.4,
        "median_position_error_m": 1.0, "empty_images_with_a_false_alarm": 1, "failed_searches": 1, "calls": 3,
    });
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(name, value)| assert_eq!(scores[name], *value, "{name}"));
    assert_has(&sandbox.read("out/errors.html"), "fails.png: 0 false, 1 missed");
    sandbox.run("eval set --bbox 1,2,3,4").await.assert_fails(2, "need --truth");
    sandbox.run("eval set --truth a.json --limit 1").await.assert_fails(2, "cannot be used with");
    sandbox.run("eval set").await.assert_fails(2, "does not know “boats”");
}

#[tokio::test]
async fn an_ablation_on_a_raster_shows_what_each_way_of_zooming_finds() {
    let sandbox = Sandbox::new();
    let model = Model::new(markers::look).await;
    sandbox.write("scene.tif", geotiff(&markers::scene(), 4326, [10.0, 0.0], 3e-6));
    let point = |(x, y): (u32, u32)| json!({ "type": "Feature", "properties": { "category": "marker" }, "geometry": { "type": "Point", "coordinates": [10.0 + f64::from(x) * 3e-6, f64::from(y) * -3e-6] } });
    sandbox.write(
        "truth.geojson",
        json!({ "type": "FeatureCollection", "features": MARKERS.map(point) }).to_string(),
    );
    let scores = sandbox
        .run(&format!("eval scene.tif --truth truth.geojson --ablate --json {}", model.flags()))
        .await
        .json(0);
    let hits: Vec<_> =
        scores.as_array().unwrap().iter().map(|scores| scores["hits"].as_u64().unwrap()).collect();
    assert!(matches!(hits[..], [0, 0 | 1, 6, 6]), "{hits:?}");
}
