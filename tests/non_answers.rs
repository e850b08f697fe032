//! Replies that are no answer. None may read as "Nothing found", or withdraw a find.

use rstest::rstest;
use serde_json::json;

use crate::support::{
    assert_has,
    binary::{Run, Sandbox},
    features,
    model::{Call, Model, reply, says, thing, zoom},
    town::BLOCK,
};

/// Stands for the last line of the prompt, which is its example of a reply.
const ECHO: &str = "ECHO";

fn answer(text: &str, call: &Call) -> axum::response::Response {
    says(&text.replace(ECHO, call.prompt.lines().last().unwrap()))
}

#[rstest]
#[case::apology(r#"{"summary":"I cannot identify features in this image."}"#, "cannot identify")]
#[case::plea(r#"{"summary":"Too blurry. Please zoom in."}"#, "Too blurry")]
#[case::null(r#"{"summary":"Boats","features":null}"#, "not the JSON")]
#[case::words(r#"{"summary":"Boats","features":["boat"]}"#, "in place of features")]
#[case::nested(r#"{"summary":"Boats","result":{"features":[]}}"#, "not the JSON")]
#[case::error(r#"{"error":"No image","features":[]}"#, "No image")]
#[case::errors(r#"{"errors":["No image"],"features":[]}"#, "list of errors")]
#[case::error_after(r#"{"features":[]} {"error":"No image"}"#, "after its answer")]
#[case::status(r#"{"status":"error","message":"No image","features":[]}"#, "status: error")]
#[case::words_elsewhere(r#"{"features":[],"boats":["a red one"]}"#, "listed words elsewhere")]
#[case::blank_form(r#"Attach an image, for {"summary":"...","features":[]}"#, "example")]
#[case::example(ECHO, "the prompt's example")]
#[case::example_in_prose("Here is the shape: ECHO", "the prompt's example")]
#[tokio::test]
async fn a_reply_that_is_no_answer_completes_nothing_and_withdraws_nothing(
    #[case] text: &'static str,
    #[case] cause: &str,
) {
    let sandbox = Sandbox::new();
    let always = Model::new(move |call| answer(text, call)).await;
    let first = sandbox.run(&format!("search boats {BLOCK} {}", always.flags())).await;
    first.assert_fails(1, cause);
    assert_eq!(first.json(1)["search"]["summary"], "Could not look.");

    let found = reply(&[thing("marker", [0.1, 0.1, 0.05, 0.05])], &[zoom([0.0, 0.0, 0.3, 0.3])]);
    let later =
        Model::new(move |call| if call.number == 1 { says(&found) } else { answer(text, call) })
            .await;
    let second = sandbox.run(&format!("search markers {BLOCK} {}", later.flags())).await.json(3);
    assert_eq!(features(&second).len(), 1);
    assert_has(&second["search"]["warnings"], cause);

    let line = format!("search pools {BLOCK} --analyst hybrid {}", always.flags());
    let hybrid = sandbox.run(&line).await.json(3);
    assert!(!features(&hybrid).is_empty());
    assert!(features(&hybrid).iter().all(|find| find["properties"]["verified"] == false));
}

#[rstest]
#[case::gave_up(false, "Found 1 marker.")]
#[case::sure(true, "Nothing found.")]
#[tokio::test]
async fn only_a_finished_look_withdraws_a_find(#[case] is_complete: bool, #[case] summary: &str) {
    let found = reply(&[thing("marker", [0.1, 0.1, 0.05, 0.05])], &[zoom([0.0, 0.0, 0.3, 0.3])]);
    let empty = json!({ "summary": "Blurry.", "features": [], "isComplete": is_complete });
    let model = Model::new(move |call| says(if call.number == 1 { &found } else { &empty })).await;
    let result =
        Sandbox::new().run(&format!("search markers {BLOCK} {}", model.flags())).await.json(0);
    assert_eq!(result["search"]["summary"], summary);
}

#[tokio::test]
async fn features_under_another_key_are_kept_and_the_result_is_partial() {
    let nested = json!({ "summary": "Boats", "result": { "features": [thing("boat", [0.1; 4])] } });
    let model = Model::saying(nested).await;
    let result =
        Sandbox::new().run(&format!("search boats {BLOCK} {}", model.flags())).await.json(3);
    assert_eq!(features(&result).len(), 1);
    assert_has(&result["search"]["warnings"], "inside another member");
}

#[rstest]
#[case::prose("Your key KEY is not valid", 1)]
#[case::error(r#"{"error":"KEY is not valid","features":[]}"#, 1)]
#[case::answer(
    r#"{"summary":"Seen with KEY","features":[{"name":"KEY","box":[0.1,0.1,0.2,0.2]}]}"#,
    0
)]
#[tokio::test]
async fn a_key_that_a_reply_echoes_is_hidden(#[case] text: &str, #[case] code: i32) {
    const KEY: &str = "sk-live-0123456789abcdefghijklmnop";
    let sandbox = Sandbox::new();
    let text = text.replace("KEY", KEY);
    let model = Model::new(move |_| says(&text)).await;
    let mut command = sandbox.command(&format!("search boats {BLOCK} {}", model.flags()));
    let run = Run::of(command.env("GEOLOUPE_API_KEY", KEY)).await;
    assert_has(&run.json(code), "[key]");
    assert!(!(run.stdout + &run.stderr).contains("0123456789"));
}
