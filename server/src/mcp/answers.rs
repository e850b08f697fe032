//! What the tools give back: small, and with no geometry but a point.

use geoloupe_core::{Feature, api::SearchInfo};
use geoloupe_engine::{Error, Result};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

use super::{
    parameters::Page,
    wording::{explained, for_assistant},
};

/// A failure is a result too, so that the assistant can read its cause.
pub(super) fn answer(outcome: Result<Value>) -> CallToolResult {
    answer_with_images(outcome.map(|value| (value, Vec::new())))
}

/// The images are data URLs.
pub(super) fn answer_with_images(outcome: Result<(Value, Vec<String>)>) -> CallToolResult {
    match outcome {
        Ok((value, images)) => {
            let mut result = CallToolResult::structured(value);
            let parts =
                images.iter().filter_map(|url| url.strip_prefix("data:")?.split_once(";base64,"));
            result
                .content
                .extend(parts.map(|(media_type, data)| ContentBlock::image(data, media_type)));
            result
        }
        Err(error) => {
            let suggestion = if let Error::Refused(refusal) = &error {
                refusal.suggestion.clone()
            } else {
                None
            };
            let failure = json!({ "error": explained(&error), "suggested_query": suggestion });
            CallToolResult::structured_error(without_blanks(failure))
        }
    }
}

pub(super) fn search(info: &SearchInfo) -> Value {
    let mut search = json!({ "search": info.id, "title": info.title, "source": info.source, "created": info.created });
    let report = json!(info.report);
    for member in ["status", "summary", "reading", "analyst", "calls", "cells", "attribution"] {
        search[member] = report[member].clone();
    }
    search["error"] = json!(info.report.error.as_deref().map(for_assistant));
    search["warnings"] = info.report.warnings.iter().map(|text| for_assistant(text)).collect();
    search["share_seen"] = report["coverage"]["share"].clone();
    without_blanks(search)
}

pub(super) fn find(feature: &Feature) -> Value {
    let mut find = json!(feature.properties);
    if let Some(members) = find.as_object_mut() {
        members.retain(|name, _| {
            !["pixel_box", "pass", "reasoning", "description"].contains(&name.as_str())
        });
        members.insert("id".to_owned(), json!(feature.id));
        members.insert("position".to_owned(), json!(feature.position()));
    }
    without_blanks(find)
}

/// One page of a list under `name`, with the count of all and where the next page starts.
pub(super) fn paged<T>(
    name: &str,
    all: &[T],
    page: &Page,
    describe: impl Fn(&T) -> Value,
) -> Result<Value> {
    let shown: Vec<_> = page.of(all)?.iter().map(describe).collect();
    let end = page.offset.unwrap_or(0).saturating_add(shown.len());
    Ok(json!({ name: shown, "count": all.len(), "next_offset": (end < all.len()).then_some(end) }))
}

fn without_blanks(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null() && value != "");
    }
    object
}
