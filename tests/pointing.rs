//! What a rough click and a few words mean.

use reqwest::Method;
use serde_json::json;

use crate::support::{binary::Sandbox, pools::pools, server::Server};

#[tokio::test]
async fn a_click_is_resolved_among_the_features_that_stand() {
    let sandbox = Sandbox::new();
    let (_model, flags) = pools(&sandbox).await;
    let server = Server::start(&sandbox, &flags).await;
    let (route, _) = server.search(&json!({ "query": "pools", "source": "scene" })).await;
    let resolve = async |lon: f64, radius: f64, hint: &str| {
        let click = json!({ "at": [lon, 0.999], "radius_m": radius, "hint": hint });
        server.send(Method::POST, &format!("{route}/resolve"), &click).await.1
    };
    assert_eq!(
        resolve(10.00055, 8.0, "this pool").await,
        json!({ "status": "grounded", "id": "1-1-1" })
    );
    assert_eq!(resolve(10.001, 80.0, "this pool").await["status"], "ambiguous");
    server
        .send(Method::PATCH, &format!("{route}/features/1-1-1"), &json!({ "review": "rejected" }))
        .await;
    assert_eq!(resolve(10.00055, 8.0, "this pool").await["status"], "unresolved");
}

#[tokio::test]
async fn eval_replays_clicks() {
    let sandbox = Sandbox::new();
    let (model, _) = pools(&sandbox).await;
    let boxes = [(0, 47), (0, 147), (0, 247), (1, 147)]
        .map(|(image, x)| json!({ "image_id": image, "category_id": 1, "bbox": [x, 97, 6, 6] }));
    let images = [0, 1].map(|id| json!({ "id": id, "file_name": "scene.tif" }));
    let categories = [json!({ "id": 1, "name": "swimming_pool" })];
    sandbox.write(
        "labels.json",
        json!({ "images": images, "annotations": boxes, "categories": categories }).to_string(),
    );
    let scores = sandbox.run(&format!("eval . --clicks --json {}", model.flags())).await.json(0);
    let [nearest, words] = [&scores[0], &scores[3]];
    assert_eq!((&nearest["clicks"], &nearest["clicks_on_nothing"]), (&json!(5), &json!(1)));
    assert_eq!(
        (&nearest["wrong_target_rate"], &words["wrong_target_rate"]),
        (&json!(0.2), &json!(0.0))
    );
    assert_eq!(words["top_1"], 1.0);
}
