//! The request's body, without the parameters that this server has refused.

use std::collections::HashSet;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Fault, Model, Question};

const DETAIL: &str = "/messages/0/content/1/image_url/detail";

/// What can be done without, and the words by which servers complain of each.
const OPTIONAL: [(&str, &[&str]); 6] = [
    ("/stream_options", &["stream_options", "include_usage"]),
    (
        "/response_format",
        &[
            "response_format",
            "json_schema",
            "schema",
            "structured",
            "grammar",
            "require_parameters",
            "endpoints",
        ],
    ),
    ("/max_completion_tokens", &["max_completion_tokens"]),
    ("/max_tokens", &["max_tokens"]),
    ("/stream", &["stream", "streaming"]),
    (DETAIL, &["detail"]),
];

#[derive(Default)]
pub(super) struct Parameters {
    refused: Mutex<HashSet<&'static str>>,
}

impl Parameters {
    /// It holds no `temperature` and no `seed`, which several families reject.
    pub(super) fn request(&self, model: &Model, question: &Question) -> Value {
        let refused = self.refused.lock();
        let allows = |pointer: &str| !refused.contains(pointer);
        let mut image = json!({ "url": question.image_url });
        if allows(DETAIL) {
            image["detail"] = "high".into();
        }
        let content = json!([{ "type": "text", "text": question.prompt }, { "type": "image_url", "image_url": image }]);
        let mut body = json!({ "model": model.connection.model, "messages": [{ "role": "user", "content": content }] });
        let fields = [model.profile.token_field.as_str(), "max_completion_tokens", "max_tokens"];
        if let Some(field) = fields.into_iter().find(|field| allows(&format!("/{field}"))) {
            body[field] = model.profile.max_tokens.into();
        }
        if allows("/response_format") {
            let schema = json!({ "name": "reply", "strict": true, "schema": question.schema });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": schema });
            if model.connection.base_url.host_str() == Some("openrouter.ai") {
                body["provider"] = json!({ "require_parameters": true });
            }
        }
        if allows("/stream") {
            body["stream"] = true.into();
            if allows("/stream_options") {
                body["stream_options"] = json!({ "include_usage": true });
            }
        }
        body
    }

    /// If the fault names a parameter of `sent`, leaves that out from now on, and says so.
    pub(super) fn learn(&self, fault: &Fault, sent: &Value) -> bool {
        let Some(complaint) = fault.complaint() else { return false };
        let words: Vec<_> = complaint.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let is_blamed = |(pointer, names): &(&str, &[&str])| {
            sent.pointer(pointer).is_some() && names.iter().any(|name| words.contains(name))
        };
        let Some((pointer, _)) = OPTIONAL.into_iter().find(is_blamed) else { return false };
        self.refused.lock().insert(pointer);
        true
    }
}
