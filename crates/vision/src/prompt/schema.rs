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
pub(crate) fn is_from_example(item: &Value, members: &[&str]) -> bool {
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
    let rect = match frame.profile.box_format {
        BoxFormat::Normalized => {
            object(["x", "y", "width", "height"].map(|name| (name, typed("number"))))
        }
        _ => list(typed("number")),
    };
    let marks = ("marks", list(typed("integer")));
    let (place, region) = match frame.marks {
        Marks::None => {
            (vec![(frame.profile.box_key.as_str(), rect.clone())], ("region", rect.clone()))
        }
        Marks::Grid(_) => (vec![marks.clone(), ("size", typed("number"))], marks),
        // A list stands for an optional box, since Gemini has refused a union with null.
        Marks::Candidates(_) => {
            (vec![marks, ("boxes", list(rect.clone()))], ("region", rect.clone()))
        }
    };
    let words =
        ["name", "category", "description", "reasoning"].map(|name| (name, typed("string")));
    let feature = object(words.into_iter().chain([("confidence", typed("number"))]).chain(place));
    let zoom = object([region, ("reason", typed("string")), ("targetObject", typed("string"))]);
    let crowd = object([
        ("category", typed("string")),
        ("confidence", typed("number")),
        ("boxes", list(rect)),
    ]);
    let crowds = matches!(frame.marks, Marks::None).then(|| ("crowds", list(crowd)));
    let finds =
        [("summary", typed("string")), ("features", list(feature))].into_iter().chain(crowds);
    object(finds.chain([("zoomRequests", list(zoom)), ("isComplete", typed("boolean"))]))
}

pub(super) fn example(frame: &Frame<'_>, may_zoom: bool) -> Value {
    let rect = |rect: [f64; 4]| frame.write(Rect::from(rect));
    let mut feature = json!({ "name": BLANK, "category": BLANK, "description": BLANK, "reasoning": BLANK, "confidence": 0.8 });
    let mut zoom =
        json!({ "region": rect([0.5, 0.0, 0.25, 0.25]), "reason": BLANK, "targetObject": BLANK });
    match frame.marks {
        Marks::None => feature[&frame.profile.box_key] = rect([0.31, 0.42, 0.05, 0.03]),
        Marks::Grid(_) => {
            (feature["marks"], feature["size"]) = (json!([17]), json!(0.5));
            zoom = json!({ "marks": [5, 6], "reason": BLANK, "targetObject": BLANK });
        }
        Marks::Candidates(_) => (feature["marks"], feature["boxes"]) = (json!([1, 3]), json!([])),
    }
    let mut reply = json!({ "summary": EXAMPLE_SUMMARY, "features": [feature] });
    if matches!(frame.marks, Marks::None) {
        let boxes = [[0.6, 0.7, 0.02, 0.02], [0.63, 0.7, 0.02, 0.02]].map(rect);
        reply["crowds"] = json!([{ "category": BLANK, "confidence": 0.8, "boxes": boxes }]);
    }
    reply["zoomRequests"] = may_zoom.then_some(zoom).into_iter().collect();
    reply["isComplete"] = json!(!may_zoom);
    reply
}
