//! The hybrid analyst: nets propose, and a model judges contact sheets.

use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::Sandbox,
    column, features,
    model::{Call, Model, fails, reply, says, unit_box},
    town::BLOCK,
};

fn is_sheet(call: &Call) -> bool {
    call.prompt.contains("contact sheet")
}

fn verdict(category: &str, marks: &[usize], boxes: &[Value]) -> Value {
    json!({ "name": "Seen", "category": category, "marks": marks, "boxes": boxes })
}

/// Gives this verdict on each sheet, and sees nothing that was missed.
async fn judge(verdict: Value) -> Model {
    Model::new(move |call| {
        says(&reply(if is_sheet(call) { std::slice::from_ref(&verdict) } else { &[] }, &[]))
    })
    .await
}

#[tokio::test]
async fn only_the_picked_candidates_stand_and_they_keep_their_outlines() {
    let model = judge(verdict("solar_panel", &[1, 2], &[])).await;
    let line = format!("search 'solar panels on red roofs' {BLOCK} --analyst hybrid");
    let picked = Sandbox::new().run(&format!("{line} {}", model.flags())).await.json(0);
    assert_eq!(model.calls().iter().filter(|call| is_sheet(call)).count(), 1);
    assert_eq!(column(&picked, "source"), json!(["hybrid", "hybrid"]));
    assert_eq!(column(&picked, "verified"), json!([true, true]));
    assert!(features(&picked).iter().all(|find| find["properties"]["area_m2"].is_f64()));
    assert_has(&model.calls()[0].prompt, "solar panels on red roofs");
}

#[tokio::test]
async fn a_corrected_box_replaces_the_candidates() {
    let line = format!("search 'solar panels' {BLOCK} --analyst hybrid");
    let width = async |boxes: &[Value]| {
        let model = judge(verdict("solar_panel", &[1], boxes)).await;
        let result = Sandbox::new().run(&format!("{line} {}", model.flags())).await.json(0);
        let [find] = &features(&result)[..] else { panic!("{result}") };
        find["bbox"][2].as_f64().unwrap() - find["bbox"][0].as_f64().unwrap()
    };
    let sliver = unit_box([0.07, 0.07, 0.01, 0.01]);
    assert!(width(&[sliver]).await < width(&[]).await / 2.0);
}

#[tokio::test]
async fn what_the_detector_missed_is_added_from_a_look_at_the_whole_view() {
    let missed = verdict("swimming_pool", &[], &[unit_box([0.48, 0.48, 0.04, 0.04])]);
    let model = Model::new(move |call| {
        says(&reply(if is_sheet(call) { &[] } else { std::slice::from_ref(&missed) }, &[]))
    })
    .await;
    let line = format!("search pools {BLOCK} --analyst hybrid {}", model.flags());
    assert_eq!(column(&Sandbox::new().run(&line).await.json(0), "source"), json!(["vision"]));
}

#[tokio::test]
async fn a_short_budget_checks_some_and_lets_the_verdicts_decide_on_the_rest() {
    let search = async |marks: Vec<usize>| {
        let picked = (!marks.is_empty()).then(|| verdict("vehicle", &marks, &[]));
        let model = Model::saying(reply(picked.as_slice(), &[])).await;
        let line = "search cars --imagery sample --analyst hybrid --max-calls 1";
        let result = Sandbox::new().run(&format!("{line} {}", model.flags())).await.json(3);
        assert_eq!(model.calls().len(), 1);
        assert_has(&result["search"]["warnings"], "went unchecked");
        assert!(result["search"]["calls_wanted"].as_u64() > Some(0));
        let count = |is_verified: bool| {
            let finds = features(&result).iter();
            finds.filter(|find| find["properties"]["verified"] == is_verified).count()
        };
        (count(true), count(false))
    };
    let (checked, unchecked) = search((1..=36).collect()).await;
    assert!(checked > 30 && unchecked > 10, "{checked} and {unchecked}");
    let (checked, doubted) = search(Vec::new()).await;
    assert!(checked == 0 && doubted < unchecked, "{doubted} of {unchecked}");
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
