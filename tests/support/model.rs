//! A model server that answers as a test tells it to.

use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    body::Body,
    extract::DefaultBodyLimit,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use futures::{StreamExt, stream};
use image::RgbaImage;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Call {
    /// From 1.
    pub number: usize,
    pub body: Value,
    pub headers: HeaderMap,
    pub prompt: String,
    pub image: RgbaImage,
}

pub struct Model {
    pub url: String,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl Model {
    pub async fn new(answer: impl Fn(&Call) -> Response + Send + Sync + 'static) -> Self {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let answer = Arc::new(answer);
        let record = calls.clone();
        let complete = async move |headers: HeaderMap, Json(body): Json<Value>| {
            let (text, picture) = match &body["messages"][0]["content"].as_array().unwrap()[..] {
                [picture, text] if text["type"] == "text" => (text, picture),
                [text, picture] => (text, picture),
                _ => panic!("not one text and one image"),
            };
            let file =
                geoloupe_imagery::data_url_bytes(picture["image_url"]["url"].as_str().unwrap())
                    .unwrap();
            let prompt = text["text"].as_str().unwrap().to_owned();
            let image = geoloupe_imagery::decode_picture("sent", &file).unwrap();
            let mut calls = record.lock().unwrap();
            let call = Call { number: calls.len() + 1, body, headers, prompt, image };
            calls.push(call.clone());
            answer(&call)
        };
        let router = Router::new()
            .route("/v1/chat/completions", post(complete))
            .route("/v1/models", get(async || Json(offered_models())))
            .layer(DefaultBodyLimit::disable());
        Self { url: super::serve(router).await + "/v1", calls }
    }

    /// Always gives this reply.
    pub async fn saying(reply: Value) -> Self {
        Self::new(move |_| says(&reply)).await
    }

    pub fn flags(&self) -> String {
        format!("--model mock --base-url {}", self.url)
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }
}

/// One as Gemini lists it, one as Ollama does, and one that OpenRouter says is blind.
fn offered_models() -> Value {
    let blind = json!({ "id": "blind", "architecture": { "input_modalities": ["text"] } });
    json!({ "data": [{ "id": "models/gemini-3-pro" }, { "id": "qwen3-vl:8b" }, blind] })
}

pub fn unit_box([x, y, width, height]: [f64; 4]) -> Value {
    json!({ "x": x, "y": y, "width": width, "height": height })
}

pub fn thing(category: &str, bounds: [f64; 4]) -> Value {
    json!({ "name": category, "category": category, "description": "", "reasoning": "", "confidence": 0.9, "box": unit_box(bounds) })
}

pub fn zoom(region: [f64; 4]) -> Value {
    json!({ "region": unit_box(region), "reason": "too small to tell", "targetObject": "marker" })
}

/// Complete unless it asks for zooms.
pub fn reply(features: &[Value], zooms: &[Value]) -> Value {
    json!({ "summary": "A test scene.", "features": features, "zoomRequests": zooms, "isComplete": zooms.is_empty() })
}

pub fn delta(text: &str) -> Value {
    json!({ "choices": [{ "index": 0, "delta": { "content": text }, "finish_reason": null }] })
}

pub fn finish(reason: &str) -> Value {
    json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] })
}

/// As OpenAI streams: small pieces, then the usage with no choices.
pub fn says(text: &impl ToString) -> Response {
    let letters: Vec<_> = text.to_string().chars().collect();
    let usage = json!({ "choices": [], "usage": { "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110 } });
    events(
        &letters
            .chunks(23)
            .map(|piece| delta(&String::from_iter(piece)))
            .chain([finish("stop"), usage])
            .collect::<Vec<_>>(),
    )
}

pub fn events(chunks: &[Value]) -> Response {
    let events: Vec<_> = chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).collect();
    (
        [("content-type", "text/event-stream")],
        format!(": keep-alive\n\n{}data: [DONE]\n\n", events.concat()),
    )
        .into_response()
}

/// Sends this much, and then nothing for ever.
pub fn stalls_after(text: &str) -> Response {
    let body = stream::iter([Ok::<_, Infallible>(format!("data: {}\n\n", delta(text)))])
        .chain(stream::pending());
    ([("content-type", "text/event-stream")], Body::from_stream(body)).into_response()
}

pub fn fails(status: u16, body: &Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(body.clone())).into_response()
}

/// Streams a summary and one boat, and never ends.
pub async fn stalling_model() -> Model {
    Model::new(|_| {
        stalls_after(&format!(r#"{{"summary": "Water", "features": [{}"#, thing("boat", [0.1; 4])))
    })
    .await
}
