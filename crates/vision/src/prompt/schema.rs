//! The reply's shape, as a strict JSON schema and as an example for servers that ignore schemas.
//!
//! It sets no bounds, which Anthropic rejects. Models write members in this order.

use geoloupe_core::Rect;
use serde_json::{Map, Value, json};

use crate::{
    BoxFormat,
    grounding::{Frame, Marks},
};

/// What stands for each text in the example.
const BLANK: &str = "…";
/// The example's summary.
pub(crate) const EXAMPLE_SUMMARY: &str = "what you see, in a sentence or two";

/// Whether an item of a reply still has the example's blanks for all of these members.
pub(crate) fn is_from_example(item: &Value, members: [&str; 2]) -> bool {
    members.iter().all(|member| item[member] == BLANK || item[member] == "...")
}

/// An object whose members are all required.
pub(crate) fn object<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<_, _> =
        members.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<_> = properties.keys().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

pub(crate) fn schema(frame: &Frame<'_>) -> Value {
    let typed = |name: &str| json!({ "type": name });
    let list = |items: Value| json!({ "type": "array", "items": items });
    let rect = match frame.format {
        BoxFormat::Normalized => {
            object(["x", "y", "width", "height"].map(|name| (name, typed("number"))))
        }
        _ => list(typed("number")),
    };
    let marks = ("marks", list(typed("integer")));
    let (place, region) = match frame.marks {
        Marks::None => (vec![("box", rect.clone())], ("region", rect)),
        Marks::Grid(_) => (vec![marks.clone(), ("size", typed("number"))], marks),
        Marks::Candidates(_) => {
            (vec![marks, ("box", json!({ "anyOf": [rect, typed("null")] }))], ("region", rect))
        }
    };
    let words =
        ["name", "category", "description", "reasoning"].map(|name| (name, typed("string")));
    let feature = object(words.into_iter().chain([("confidence", typed("number"))]).chain(place));
    let zoom = object([region, ("reason", typed("string")), ("targetObject", typed("string"))]);
    object([
        ("summary", typed("string")),
        ("features", list(feature)),
        ("zoomRequests", list(zoom)),
        ("isComplete", typed("boolean")),
    ])
}

pub(super) fn example(frame: &Frame<'_>) -> Value {
    let rect = |rect: [f64; 4]| frame.format.write(Rect::from(rect), frame.size);
    let mut feature = json!({ "name": BLANK, "category": BLANK, "description": BLANK, "reasoning": BLANK, "confidence": 0.8 });
    let mut zooms =
        json!([{ "region": rect([0.5, 0.0, 0.25, 0.25]), "reason": BLANK, "targetObject": BLANK }]);
    match frame.marks {
        Marks::None => feature["box"] = rect([0.31, 0.42, 0.05, 0.03]),
        Marks::Grid(_) => {
            (feature["marks"], feature["size"]) = (json!([17]), json!(0.5));
            zooms = json!([{ "marks": [5, 6], "reason": BLANK, "targetObject": BLANK }]);
        }
        Marks::Candidates(_) => {
            (feature["marks"], feature["box"], zooms) = (json!([1]), Value::Null, json!([]));
        }
    }
    json!({ "summary": EXAMPLE_SUMMARY, "features": [feature], "zoomRequests": zooms, "isComplete": zooms == json!([]) })
}
