//! Marks: a numbered grid in place of coordinates.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    binary::Sandbox,
    features, markers,
    model::{Model, reply, says, thing},
    numbers,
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
