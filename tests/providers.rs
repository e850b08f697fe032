//! Each provider's way of answering and of failing, from their documented wire formats.

use axum::response::{IntoResponse, Response};
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{
    assert_has,
    binary::{Run, Sandbox},
    features,
    images::lawn,
    markers,
    model::{Call, Model, delta, events, fails, finish, reply, says, stalls_after, thing},
    numbers,
};

const KEY: &str = "sk-test-0123456789";

fn one_boat() -> Value {
    reply(&[thing("boat", [0.25, 0.5, 0.25, 0.25])], &[])
}

fn plain(text: &impl ToString) -> Response {
    fails(
        200,
        &json!({ "choices": [{ "message": { "content": text.to_string() }, "finish_reason": "stop" }] }),
    )
}

/// On a plain image of 400×200 pixels.
async fn search(model: &Model, name: &str, flags: &str) -> Run {
    let sandbox = Sandbox::new();
    lawn(400, 200).save(sandbox.path("plain.png")).unwrap();
    let mut command = sandbox.command(&format!(
        "search boats --imagery plain.png --model {name} --base-url {}/ {flags}",
        model.url
    ));
    let run = Run::of(
        command
            .env("GEOLOUPE_API_KEY", KEY)
            .env("OPENAI_API_KEY", "not-for-this-host")
            .env("GEOLOUPE_LOG", "trace"),
    )
    .await;
    assert!(!run.stdout.contains(KEY) && !run.stderr.contains(KEY), "{}", run.stderr);
    run
}

fn assert_strict(schema: &Value) {
    if let Some(properties) = schema["properties"].as_object() {
        assert_eq!(
            (&schema["additionalProperties"], &schema["required"]),
            (&json!(false), &json!(properties.keys().collect::<Vec<_>>()))
        );
        properties.values().for_each(assert_strict);
    }
    assert!(
        ["minimum", "maximum", "maxItems", "oneOf"].iter().all(|bound| schema.get(bound).is_none())
    );
    schema.get("items").into_iter().for_each(assert_strict);
}

fn in_pixels(call: &Call) -> Value {
    let (width, height) = call.image.dimensions();
    json!({ "features": [{ "label": "boat", "bbox_2d": [width / 4, height / 2, width / 2, height * 3 / 4] }], "isComplete": true })
}

fn openai(call: &Call) -> Response {
    assert_strict(&call.body["response_format"]["json_schema"]["schema"]);
    assert!(
        call.body["max_completion_tokens"].is_u64()
            && call.body.get("max_tokens").is_none()
            && call.image.width() == 768
    );
    says(&in_pixels(call))
}

fn gemini(_: &Call) -> Response {
    says(&"```json\n[{\"box_2d\": [500, 250, 750, 500], \"label\": \"boat\"}]\n```")
}

fn claude(call: &Call) -> Response {
    assert_eq!(call.body["messages"][0]["content"][0]["type"], "image_url");
    assert_eq!(call.body["response_format"]["json_schema"]["strict"], true);
    says(&format!("Here is what I found:\n\n{}\n\nLet me know if you need more.", in_pixels(call)))
}

/// It enlarges a small image, and the model answers in pixels of what it is then shown.
fn ollama(call: &Call) -> Response {
    assert!(call.body["max_tokens"].is_u64() && call.image.height().is_multiple_of(28));
    assert!((802_816..=1_003_520).contains(&(call.image.width() * call.image.height())));
    assert_has(&call.body["response_format"], "bbox_2d");
    events(&[
        json!({ "choices": [{ "delta": { "reasoning": "{\"features\": []}", "content": "" } }] }),
        delta(&in_pixels(call).to_string()),
    ])
}

fn lm_studio(_: &Call) -> Response {
    let answer = json!({ "features": [{ "label": "boat", "bbox_2d": [250, 500, 500, 750] }] });
    let message = json!({ "content": "", "reasoning_content": answer.to_string() });
    fails(200, &json!({ "choices": [{ "message": message, "finish_reason": "stop" }] }))
}

fn llama_cpp(_: &Call) -> Response {
    says(
        &r#"<think>Is {this} a boat?</think>{"features": [{"category": "boat", "box": ["500", "750", "250", "500"]}], "isComplete": true}"#,
    )
}

#[rstest]
#[case::openai("gpt-4o", openai)]
#[case::gemini("gemini-2.5-flash", gemini)]
#[case::claude("claude-sonnet-4-5", claude)]
#[case::xai("grok-4", |_: &Call| says(&one_boat()))]
#[case::openrouter("google/gemini-2.5-pro", gemini)]
#[case::ollama("qwen2.5vl:7b", ollama)]
#[case::llama_cpp("Qwen3-VL-8B", llama_cpp)]
#[case::vllm_without_the_opening_tag("internvl3", |_: &Call| says(&format!("So {{maybe}} one.</think>{}", one_boat())))]
#[case::lm_studio_answers_as_a_thought("qwen3.5-9b", lm_studio)]
#[case::glm("glm-4.6v", |_: &Call| says(&json!([{ "label": "boat", "box": [250, 500, 500, 750] }])))]
#[case::openais_grid("gpt-5.4", |_: &Call| says(&json!([{ "label": "boat", "box": [250, 500, 500, 750] }])))]
#[case::lm_studio_without_streaming("llava", |_: &Call| plain(&one_boat()))]
#[tokio::test]
async fn a_name_and_a_url_are_enough(#[case] name: &str, #[case] answer: fn(&Call) -> Response) {
    let model = Model::new(answer).await;
    let result = search(&model, name, "").await.json(0);
    let [feature] = &features(&result)[..] else { panic!("{result}") };
    let off = numbers::<4>(&feature["properties"]["pixel_box"])
        .into_iter()
        .zip([100.0, 100.0, 100.0, 50.0])
        .map(|(a, b)| (a - b).abs());
    assert!(off.sum::<f64>() < 1.0, "{feature}");
    assert!(feature["geometry"].is_null() && feature.get("bbox").is_none());
    let [call] = &model.calls()[..] else { panic!("not one call") };
    assert_eq!(call.headers["authorization"], format!("Bearer {KEY}"));
    let is_hosted = ["gpt", "gemini", "claude", "grok"].iter().any(|family| name.contains(family));
    assert_eq!(call.body.get("temperature").is_none(), is_hosted);
    assert!(call.body.get("seed").is_none());
}

#[rstest]
#[case::openai_quota(429, json!({"error": {"message": "You exceeded your quota", "type": "insufficient_quota", "code": null}}), "quota", 1)]
#[case::openai_echoes_the_key(401, json!({"error": {"message": format!("Incorrect key: {KEY}."), "code": "invalid_api_key"}}), "API key", 1)]
#[case::gemini_in_an_array(429, json!([{"error": {"code": 429, "message": "Resource exhausted", "details": [{"retryDelay": "0s"}]}}]), "Resource exhausted", 7)]
#[case::xai_bad_key_is_400(400, json!({"code": "Client specified an invalid argument", "error": "Incorrect API key provided"}), "Check the API key", 1)]
#[case::openrouter_no_credit(402, json!({"error": {"code": 402, "message": "Add credits"}}), "credit is spent", 1)]
#[case::openrouter_cap_too_dear(402, json!({"error": {"code": 402, "message": "This request requires more credits, or fewer max_tokens"}}), "Lower --max-tokens", 1)]
#[case::openrouter_unknown_name(400, json!({"error": {"code": 400, "message": "x is not a valid model ID"}}), "Check --model", 1)]
#[case::openrouter_hides_the_cause(400, json!({"error": {"code": 400, "message": "Provider returned error", "metadata": {"raw": "image too wide"}}}), "image too wide", 1)]
#[case::openrouter_no_endpoint(404, json!({"error": {"code": 404, "message": "No endpoints found matching your data policy"}}), "privacy settings", 1)]
#[case::anthropic_no_credit(400, json!({"error": {"type": "invalid_request_error", "message": "Your credit balance is too low"}}), "credit is spent", 1)]
#[case::anthropic_inside_200(200, json!({"error": {"type": "api_error", "message": "Internal trouble"}}), "Internal trouble", 3)]
#[case::llama_cpp_blind(500, json!({"error": {"code": 500, "message": "image input is not supported - hint: you may need to provide the mmproj"}}), "--mmproj", 1)]
#[case::openrouter_inside_200(200, json!({"error": {"code": 403, "message": "Flagged by moderation"}}), "moderation", 1)]
#[case::ollama_unknown_model(404, json!({"error": {"message": "model not found", "type": "api_error"}}), "--model", 1)]
#[case::llama_cpp_context(400, json!({"error": {"code": 400, "message": "too long", "type": "exceed_context_size_error"}}), "longer context", 1)]
#[case::vllm_down(500, json!({"error": {"code": 500, "message": "engine is dead"}}), "engine is dead", 3)]
#[case::lm_studio_text(400, json!({"error": "No models loaded"}), "No models loaded", 1)]
#[case::refusal(200, json!({"choices": [{"message": {"content": null, "refusal": "I can't help"}}]}), "refused", 1)]
#[case::gemini_filter(200, json!({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}), "content filter", 1)]
#[case::all_tokens_spent_thinking(200, json!({"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}), "--max-tokens", 1)]
#[case::useless(200, json!({"choices": [{"message": {"content": " None."}}]}), "answered “None.”", 1)]
#[tokio::test]
async fn a_fault_is_never_nothing_found(
    #[case] status: u16,
    #[case] body: Value,
    #[case] cause: &str,
    #[case] calls: usize,
) {
    let model = Model::new(move |_| fails(status, &body)).await;
    let search = &search(&model, "mock", "").await.json(1)["search"];
    assert_eq!((&search["status"], model.calls().len()), (&json!("failed"), calls));
    assert_has(&search["error"], cause);
}

const CUT: &str = r#"{"features": [{"category": "boat", "box": {"x": 0.1, "y": 0.1, "width": 0.1, "height": 0.1}}, {"category": "bo"#;

#[rstest]
#[case::token_limit(|| events(&[delta(CUT), finish("length")]), "token limit")]
#[case::stream_ends_early(|| events(&[delta(CUT)]), "broke off")]
#[case::error_in_mid_stream(|| events(&[delta(CUT), json!({"error": {"code": 502, "message": "Provider left"}})]), "Provider left")]
#[case::stalls(|| stalls_after(CUT), "--model-timeout")]
#[case::repeats_for_ever(|| stalls_after(&format!(r#"{{"features": [{}"#, format!("{},", thing("boat", [0.1; 4])).repeat(50))), "repeating")]
#[case::wrong_scale(|| says(&reply(&[thing("boat", [0.1; 4]), thing("boat", [250.0, 500.0, 40.0, 40.0])], &[])), "--box-format")]
#[tokio::test]
async fn whole_items_of_a_flawed_reply_are_kept_as_partial(
    #[case] answer: fn() -> Response,
    #[case] cause: &str,
) {
    let model = Model::new(move |_| answer()).await;
    let patience = if cause == "--model-timeout" { "--model-timeout 5" } else { "" };
    let result = search(&model, "mock", patience).await.json(3);
    assert_eq!((features(&result).len(), model.calls().len()), (1, 1));
    assert_has(&result["search"]["warnings"], cause);
}

#[rstest]
#[case::in_a_header(("retry-after", "1"), "Slow", 0)]
#[case::in_milliseconds(("retry-after-ms", "300"), "Slow", 0)]
#[case::in_the_body(("server", "gemini"), "Please retry in 0.3s.", 0)]
#[case::not_for_an_hour(("retry-after", "3600"), "Slow", 1)]
#[tokio::test]
async fn a_rate_limit_is_waited_out_aloud_and_spends_no_call(
    #[case] header: (&'static str, &'static str),
    #[case] message: &'static str,
    #[case] code: i32,
) {
    let limited = move || ([header], fails(429, &json!({ "error": message }))).into_response();
    let model =
        Model::new(move |call| if call.number == 1 { limited() } else { says(&one_boat()) }).await;
    let search = &search(&model, "mock", "--max-calls 1").await.json(code)["search"];
    assert_eq!(model.calls().len(), if code == 0 { 2 } else { 1 });
    if code == 0 {
        assert_eq!(search["calls"], 1);
        assert_has(&search["warnings"], "paused the search for 1 s");
    }
}

#[tokio::test]
async fn thinking_is_counted_priced_and_limited_as_the_user_says() {
    let usage = json!({ "prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 3000 });
    let model = Model::new(move |_| {
        events(&[delta(&one_boat().to_string()), finish("stop"), json!({ "usage": usage })])
    })
    .await;
    let flags = "--max-tokens 777 --reasoning-effort low --prices 10,100";
    let search = &search(&model, "mock", flags).await.json(0)["search"];
    assert_eq!(search["tokens"], json!({ "input": 1000, "output": 2000 }));
    assert_eq!(search["cost_usd"], 0.21);
    let body = &model.calls()[0].body;
    assert_eq!((&body["max_tokens"], &body["reasoning_effort"]), (&json!(777), &json!("low")));
}

#[tokio::test]
async fn a_limit_that_the_server_refuses_is_reported() {
    let model = Model::new(|call| match call.body.get("reasoning_effort") {
        Some(_) => fails(400, &json!({ "error": "\"llava\" does not support thinking" })),
        None => says(&one_boat()),
    })
    .await;
    let result = search(&model, "mock", "--reasoning-effort high").await.json(0);
    assert_has(&result["search"]["warnings"], "refused the reasoning effort");
}

#[tokio::test]
async fn a_stream_that_closes_during_thinking_is_asked_again() {
    let thought = json!({ "choices": [{ "delta": { "reasoning": "Let me see" } }] });
    let model = Model::new(move |call| match call.number {
        1 => events(&[thought.clone(), json!({ "choices": [] })]),
        _ => says(&one_boat()),
    })
    .await;
    assert_eq!(features(&search(&model, "mock", "").await.json(0)).len(), 1);
}

#[rstest]
#[case("response_format", "'response_format.type' must be 'text'")]
#[case("response_format", "Request contains an invalid argument.")]
#[case("max_tokens", "'max_tokens' or 'max_completion_tokens' is too large: 4096.")]
#[case("stream_options", "Unknown name \"stream_options\"")]
#[case(
    "max_tokens",
    "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
)]
#[tokio::test]
async fn a_refused_parameter_is_dropped_once_and_remembered(
    #[case] parameter: &'static str,
    #[case] complaint: &'static str,
) {
    let model = Model::new(move |call| match call.number {
        _ if call.body.get(parameter).is_some() => fails(400, &json!({ "error": complaint })),
        2 => says(&reply(&[], &[crate::support::model::zoom([0.0, 0.0, 0.5, 0.5])])),
        _ => says(&one_boat()),
    })
    .await;
    let line = format!("search boats --imagery sample {}", model.flags());
    assert_eq!(features(&Sandbox::new().run(&line).await.json(0)).len(), 1);
    assert_eq!(model.calls().len(), 3);
    assert_has(&model.calls()[2].prompt, "\"features\"");
}

#[tokio::test]
async fn openais_key_alone_selects_the_default_model_and_says_so() {
    let model = Model::saying(one_boat()).await;
    let sandbox = Sandbox::new();
    let run = Run::of(
        sandbox
            .command("search boats --imagery sample")
            .env("OPENAI_API_KEY", KEY)
            .env("OPENAI_BASE_URL", &model.url),
    )
    .await;
    assert_eq!(run.json(0)["search"]["model"], "gpt-5.4");
    assert!(run.stderr.starts_with("Vision model: gpt"));
    assert_eq!(model.calls()[0].headers["authorization"], format!("Bearer {KEY}"));
}

#[rstest]
#[case::as_configured("--box-format yxyx1000", 0, "in the yxyx1000 format")]
#[case::another("", 1, "use --box-format yxyx1000")]
#[tokio::test]
async fn the_doctor_names_the_box_format(
    #[case] flags: &str,
    #[case] code: i32,
    #[case] verdict: &str,
) {
    let model = Model::new(|call| {
        let [x, y, width, height] = markers::blobs(&call.image, 0)[0].map(|value| value * 1000.0);
        says(&json!([{ "box_2d": [y, x, y + height, x + width], "label": "rectangle" }]))
    })
    .await;
    let run = Sandbox::new().run(&format!("doctor {} {flags}", model.flags())).await;
    assert_eq!(run.code, code);
    assert_has(&run.stdout, verdict);
}
