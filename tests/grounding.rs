//! Marks, and the hybrid analyst.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    features, markers,
    model::{Model, fails, reply, says, thing},
    numbers,
    town::BLOCK,
};

async fn search_by_marks(mark: Value, flags: &str) -> ([f64; 4], usize) {
    let sandbox = Sandbox::new();
    // The grid is 24 by 14, and the red square lies in its cell 150: column 5 of row 6, from 0.
    let colour = |x: u32, y: u32| {
        if (460..470).contains(&x) && (550..560).contains(&y) { [255, 0, 0] } else { [90, 110, 80] }
    };
    image::RgbImage::from_fn(2048, 1200, |x, y| colour(x, y).into())
        .save(sandbox.path("wide.png"))
        .unwrap();
    let model = Model::new(move |call| {
        if call.prompt.contains("24 columns and 14 rows") {
            says(&reply(std::slice::from_ref(&mark), &[]))
        } else {
            says(&reply(&[thing("marker", markers::blobs(&call.image, 0)[0])], &[]))
        }
    })
    .await;
    let result = sandbox
        .run(&format!(
            "search markers --imagery wide.png --grounding marks {} {flags}",
            model.flags()
        ))
        .await
        .json(0);
    assert_eq!(features(&result).len(), 1, "{result}");
    assert!(
        model.calls()[0].image.pixels().any(|pixel| pixel[0] > 200 && pixel[1] > 200),
        "no numbers are drawn"
    );
    (numbers(&result["features"][0]["properties"]["pixel_box"]), model.calls().len())
}

#[tokio::test]
async fn a_sure_mark_gives_the_default_box_without_another_call() {
    let ([x, y, width, height], calls) = search_by_marks(
        json!({ "category": "marker", "marks": [150], "size": 2, "confidence": 0.9 }),
        "",
    )
    .await;
    assert_eq!(
        (
            [x + width / 2.0, y + height / 2.0, width, height].map(|value| value.round() as i32),
            calls
        ),
        ([469, 557, 123, 72], 1)
    );
}

#[rstest]
#[case::small(json!({ "category": "marker", "marks": [150], "size": 0.2 }), "")]
#[case::doubtful(json!({ "category": "marker", "marks": [150, 151] }), "")]
#[case::asked_for(json!({ "category": "marker", "marks": [150] }), "--refine")]
#[tokio::test]
async fn a_rough_mark_is_refined_to_a_tight_box(#[case] mark: Value, #[case] flags: &str) {
    let (found, calls) = search_by_marks(mark, flags).await;
    assert!(
        found.iter().zip([460.0, 550.0, 10.0, 10.0]).all(|(a, b)| (a - b).abs() <= 1.5),
        "{found:?}"
    );
    assert_eq!(calls, 2);
}

#[tokio::test]
async fn hybrid_keeps_the_detectors_outlines_for_the_marks_that_the_model_picks() {
    let sandbox = Sandbox::new();
    let model = Model::saying(reply(
        &[json!({ "name": "On a red roof", "category": "solar array", "marks": [1], "box": null })],
        &[],
    ))
    .await;
    let plain = sandbox.run(&format!("search 'solar panels' {BLOCK}")).await.json(0);
    let picked = sandbox
        .run(&format!(
            "search 'solar panels on red roofs' {BLOCK} --analyst hybrid {}",
            model.flags()
        ))
        .await
        .json(0);
    assert_eq!(features(&picked).len(), model.calls().len());
    assert!(features(&picked).len() < features(&plain).len());
    for feature in features(&picked) {
        let properties = &feature["properties"];
        assert_eq!(
            (&properties["source"], &properties["category"], &properties["verified"]),
            (&json!("hybrid"), &json!("solar_array"), &json!(true))
        );
        assert!(properties["area_m2"].as_f64().unwrap() > 2.0);
    }
    assert_has(&model.calls()[0].prompt, "solar panels on red roofs");
}

#[tokio::test]
async fn when_the_model_fails_the_detectors_findings_stand_unverified() {
    let model = Model::new(|_| fails(401, &json!({ "error": "no" }))).await;
    let result = Sandbox::new()
        .run(&format!("search 'solar panels' {BLOCK} --analyst hybrid {}", model.flags()))
        .await
        .json(3);
    assert!(features(&result).len() > 3);
    assert!(features(&result).iter().all(|feature| feature["properties"]["verified"] == false
        && feature["properties"]["source"] == "builtin"));
}
