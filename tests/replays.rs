//! A real model's replies about the sample town, played back in order.
//!
//! Claude wrote them, seeing only each prompt and image. Each line of a file is one reply.

use geoloupe_imagery::Town;
use serde_json::Value;

use crate::support::{
    binary::Sandbox,
    features,
    model::{Model, says},
    town::{BLOCK, hits},
};

async fn replay(line: &str, replies: &'static str) -> Value {
    let model = Model::new(move |call| says(&replies.lines().nth(call.number - 1).unwrap())).await;
    let line = format!("search {line} --concurrency 1 --box-format pixels {}", model.flags());
    let result = Sandbox::new().run(&line).await.json(0);
    assert_eq!(model.calls().len(), replies.lines().count());
    result
}

fn found_and_stray(category: &str, result: &Value) -> (usize, usize) {
    let (hits, strays) = hits(&Town::at(Town::HOME), category, result);
    (hits.iter().filter(|count| **count > 0).count(), strays)
}

#[tokio::test]
async fn described_boxes_land_on_the_pools() {
    let line = format!("pools {BLOCK} --analyst vision");
    let result = replay(&line, include_str!("replies/vision-pools.jsonl")).await;
    let (found, wrong) = found_and_stray("swimming_pool", &result);
    assert_eq!((features(&result).len(), found, wrong), (2, 2, 0));
}

#[tokio::test]
async fn a_crowd_of_bare_boxes_lands_on_the_arrays() {
    let line = "'solar panels' --imagery sample --bbox -30.0012,34.9992,-29.9988,35.0008";
    let line = format!("{line} --analyst vision --max-calls 5");
    let result = replay(&line, include_str!("replies/vision-solar.jsonl")).await;
    let (found, _) = found_and_stray("solar_panel", &result);
    assert_eq!(features(&result).len(), 20);
    assert!(found >= 18, "{found}");
}

#[tokio::test]
async fn verdicts_on_contact_sheets_keep_the_four_red_cars() {
    let line = format!("'red cars' {BLOCK} --analyst hybrid --max-calls 3");
    let result = replay(&line, include_str!("replies/hybrid-red-cars.jsonl")).await;
    let (found, wrong) = found_and_stray("vehicle", &result);
    assert_eq!((found, wrong), (4, 0));
}
