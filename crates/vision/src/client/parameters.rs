//! The request's body, without the parameters that this server has refused.

use std::collections::HashSet;

use geoloupe_core::api::ReasoningEffort;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Fault, Model, Question};

const DETAIL: &str = "detail";
const SCHEMA: &str = "response_format";
const EFFORT: &str = "reasoning_effort";
const TOKEN_CAPS: [&str; 2] = ["max_completion_tokens", "max_tokens"];
/// The least cap for a model that is asked to think.
const THINKING_TOKENS: u32 = 16_384;

/// What can be done without, and the words by which servers complain of each.
const OPTIONAL: [(&str, &[&str]); 8] = [
    ("stream_options", &["stream_options", "include_usage"]),
    (SCHEMA, &["response_format", "json_schema", "schema", "structured", "grammar"]),
    ("max_completion_tokens", &["max_completion_tokens"]),
    ("max_tokens", &["max_tokens"]),
    ("temperature", &["temperature"]),
    (EFFORT, &["reasoning_effort", "reasoning", "thinking", "think"]),
    ("stream", &["stream", "streaming"]),
    (DETAIL, &["detail"]),
];

#[derive(Default)]
pub(super) struct Parameters {
    refused: Mutex<HashSet<&'static str>>,
}

impl Parameters {
    /// It holds no `seed`, which several families reject.
    pub(super) fn request(&self, model: &Model, question: &Question) -> Value {
        let profile = &model.profile;
        let refused = self.refused.lock();
        let allows = |name: &str| !refused.contains(name);
        // OpenRouter translates one form of request for all of its models.
        let is_router = model.connection.is_openrouter();
        let mut image = json!({ "url": question.image_url });
        if allows(DETAIL) {
            image[DETAIL] = "high".into();
        }
        let mut content = [
            json!({ "type": "text", "text": question.prompt }),
            json!({ "type": "image_url", "image_url": image }),
        ];
        if profile.image_first && !is_router {
            content.reverse();
        }
        let mut body = json!({ "model": model.connection.model, "messages": [{ "role": "user", "content": content }] });
        let limits = question.limits.or(model.limits);
        let thinks = limits.reasoning_effort.is_some_and(|effort| effort != ReasoningEffort::None);
        let usual = profile.max_tokens.max(if thinks { THINKING_TOKENS } else { 0 });
        let preferred = if is_router { "max_tokens" } else { &profile.token_field };
        if let Some(field) = [preferred].into_iter().chain(TOKEN_CAPS).find(|field| allows(field)) {
            body[field] = limits.max_tokens.unwrap_or(usual).into();
        }
        if let Some(effort) = limits.reasoning_effort.filter(|_| allows(EFFORT)) {
            body[EFFORT] = json!(effort);
        }
        if let Some(temperature) = profile.temperature.filter(|_| allows("temperature")) {
            body["temperature"] = temperature.into();
        }
        if allows(SCHEMA) {
            let schema = json!({ "name": "reply", "strict": true, "schema": question.schema });
            body[SCHEMA] = json!({ "type": "json_schema", "json_schema": schema });
        }
        if allows("stream") {
            body["stream"] = true.into();
            if allows("stream_options") {
                body["stream_options"] = json!({ "include_usage": true });
            }
        }
        body
    }

    /// The user's own limits that are no longer sent, for a warning.
    pub(super) fn unused(&self, model: &Model, question: &Question) -> Vec<&'static str> {
        let refused = self.refused.lock();
        let limits = question.limits.or(model.limits);
        let lacks_cap = TOKEN_CAPS.iter().all(|name| refused.contains(name));
        let effort = limits.reasoning_effort.filter(|_| refused.contains(EFFORT));
        let cap = limits.max_tokens.filter(|_| lacks_cap);
        effort.map(|_| "reasoning effort").into_iter().chain(cap.map(|_| "token limit")).collect()
    }

    /// If the fault names a parameter of `sent`, leaves that out from now on, and says so.
    pub(super) fn learn(&self, fault: &Fault, sent: &Value) -> bool {
        let Some(complaint) = fault.complaint() else { return false };
        let words: Vec<_> = complaint.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let mut parts = sent["messages"][0]["content"].as_array().into_iter().flatten();
        let has_detail = parts.any(|part| part["image_url"][DETAIL].is_string());
        let was_sent = |name: &str| sent.get(name).is_some() || (name == DETAIL && has_detail);
        let is_blamed = |(name, terms): &(&str, &[&str])| {
            was_sent(name) && terms.iter().any(|term| words.contains(term))
        };
        // Gemini says no more than this of a schema that it cannot take.
        let is_unexplained = complaint.contains("contains an invalid argument") && was_sent(SCHEMA);
        let blamed = OPTIONAL.into_iter().find(is_blamed).map(|(name, _)| name);
        let Some(name) = blamed.or(is_unexplained.then_some(SCHEMA)) else { return false };
        let mut refused = self.refused.lock();
        refused.insert(name);
        // A cap that is too large is so under either name.
        if TOKEN_CAPS.contains(&name) && complaint.contains("too large") {
            refused.extend(TOKEN_CAPS);
        }
        true
    }
}
