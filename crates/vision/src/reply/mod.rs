//! Finding the reply in what a model really sends: fences, thoughts and prose included.

mod scanner;

pub(crate) use scanner::Piece;
use scanner::Scanner;
use serde_json::Value;

use crate::client::excerpt;

const END_OF_THOUGHT: &str = "</think>";
/// Opening brackets tried in prose, so that a page of them costs little.
const MAX_STARTS: usize = 64;

/// The names that models give to the list of features.
pub(crate) const FEATURE_LISTS: [&str; 4] = ["features", "objects", "detections", "results"];

/// Lists of words that describe the scene, rather than stand in for its features.
const REMARK_LISTS: [&str; 4] = ["tags", "keywords", "notes", "observations"];

/// How much of a reply the text held.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum ReplyShape {
    /// All of a list of features. Only this is an answer.
    Whole,
    Unfinished,
    /// The list of features holds something other than features, or a second list follows it.
    Flawed(&'static str),
    /// No list of features. Holds the start of the text.
    Absent(String),
}

/// A model's text, as it arrives.
#[derive(Default)]
pub(crate) struct Reply {
    text: String,
    /// Where the JSON began, once the text is seen to open with it.
    eager: Option<(usize, Scanner)>,
    /// Whether the text opened with prose. That may be a thought whose opening tag is missing,
    /// so nothing is taken from it until the end.
    waits: bool,
    has_given: bool,
}

impl Reply {
    pub(crate) fn push(&mut self, more: &str) -> Vec<Piece> {
        self.text.push_str(more);
        if self.eager.is_none() && !self.waits {
            let rest = past_preamble(&self.text);
            if rest.starts_with(['{', '[']) {
                self.eager = Some((self.text.len() - rest.len(), Scanner::default()));
            }
            self.waits = self.eager.is_none()
                && rest.len() > "```json".len()
                && !rest.starts_with("<think>");
        }
        let Some((start, scanner)) = &mut self.eager else { return Vec::new() };
        let pieces = scanner.advance(&self.text[*start..]);
        self.has_given |= pieces.iter().any(|piece| !matches!(piece, Piece::Member(..)));
        pieces
    }

    /// The pieces that were held back, and what the text amounted to.
    pub(crate) fn finish(self) -> (Vec<Piece>, ReplyShape) {
        if let Some((start, scanner)) = self.eager.as_ref().filter(|_| self.has_given) {
            return (Vec::new(), shape(scanner, &self.text[*start..]));
        }
        let mut rest = self.answer();
        if rest.trim_matches(|c: char| c.is_whitespace() || "`json".contains(c)) == "[]" {
            return (Vec::new(), ReplyShape::Whole);
        }
        for _ in 0..MAX_STARTS {
            let Some(start) = rest.find(['{', '[']) else { break };
            let mut scanner = Scanner::default();
            let pieces = scanner.advance(&rest[start..]);
            let has_items =
                pieces.iter().any(|piece| matches!(piece, Piece::Item(_, Value::Object(_))));
            let has_list = !scanner.is_bare_list && scanner.feature_lists().next().is_some();
            let alone = scanner::parse(&rest[start..][..scanner.consumed()]);
            if has_items || has_list {
                return (pieces, shape(&scanner, &rest[start..]));
            }
            if ["box", "bbox_2d", "box_2d"].iter().any(|key| alone.get(key).is_some()) {
                return (vec![Piece::Item("features".to_owned(), alone)], ReplyShape::Whole);
            }
            // Some servers wrap the whole reply in one member. Anything more is not a wrapper.
            if alone.as_object().is_some_and(|members| members.len() > 1 || has_error(&alone)) {
                let is_reply = pieces.iter().any(|piece| piece.nested_features().is_some());
                if is_reply {
                    return (pieces, shape(&scanner, &rest[start..]));
                }
                rest = &rest[start + scanner.consumed()..];
                continue;
            }
            rest = &rest[start + 1..];
        }
        (Vec::new(), ReplyShape::Absent(excerpt(&self.text)))
    }

    /// The text as one object, for a reply that need not stream.
    pub(crate) fn into_object(self) -> Option<Value> {
        let answer = self.answer();
        let value = scanner::parse(answer.get(answer.find('{')?..=answer.rfind('}')?)?);
        value.is_object().then_some(value)
    }

    /// What follows the thought. A thought that never ends holds no answer.
    fn answer(&self) -> &str {
        let after = self.text.rsplit(END_OF_THOUGHT).next().unwrap_or_default();
        after.split("<think>").next().unwrap_or_default()
    }
}

/// `text` starts where the scanner did.
fn shape(scanner: &Scanner, text: &str) -> ReplyShape {
    let (value, after) = text.split_at(scanner.consumed());
    if !scanner.is_closed {
        ReplyShape::Unfinished
    } else if scanner.feature_lists().next().is_none() {
        ReplyShape::Absent(excerpt(value))
    } else if scanner.feature_lists().any(|list| list.has_scalars) {
        ReplyShape::Flawed("the model listed words or numbers in place of features with a place")
    } else if after.contains("\"features\"") && !after.contains(value) {
        ReplyShape::Flawed("the model wrote a second answer, which was left out")
    } else if has_error(&scanner::parse(
        after.trim_matches(|c: char| c.is_whitespace() || c == '`'),
    )) {
        ReplyShape::Flawed("the model reported an error after its answer")
    } else if let Some(cause) = scanner.lists.iter().find_map(|list| stray_list(list, value)) {
        ReplyShape::Flawed(cause)
    } else {
        ReplyShape::Whole
    }
}

/// Why a list of words beside the features spoils the reply `value`, if it does.
fn stray_list(list: &scanner::List, value: &str) -> Option<&'static str> {
    let has_no_features = || {
        let reply = scanner::parse(value);
        FEATURE_LISTS.iter().all(|name| reply[name].as_array().is_none_or(Vec::is_empty))
    };
    if !list.has_scalars || REMARK_LISTS.contains(&list.name.as_str()) {
        None
    } else if names_error(&list.name) {
        Some("the model reported a list of errors")
    } else {
        has_no_features()
            .then_some("the model listed words elsewhere, and no features with a place")
    }
}

fn names_error(key: &str) -> bool {
    key.to_lowercase().starts_with("error") || key.eq_ignore_ascii_case("refusal")
}

fn has_error(object: &Value) -> bool {
    object.as_object().into_iter().flatten().any(|(key, value)| stated_error(key, value).is_some())
}

/// The model's own words, if this member says that it could not answer.
pub(crate) fn stated_error(key: &str, value: &Value) -> Option<String> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_lowercase);
    let is_empty = ["", "null", "none", "false", "0", "{}", "[]"].contains(&text.trim());
    let is_failure = match key.to_lowercase().as_str() {
        "status" => ["error", "failed", "failure"].contains(&text.as_str()),
        "success" | "ok" => text == "false",
        _ => false,
    };
    if is_failure {
        return Some(format!("{key}: {text}"));
    }
    (names_error(key) && !is_empty).then(|| excerpt(value.as_str().unwrap_or(&text)))
}

impl Piece {
    /// The features that a member holds at some depth, where they were not asked for.
    pub(crate) fn nested_features(&self) -> Option<&[Value]> {
        fn within(value: &Value) -> Option<&[Value]> {
            let list = |name: &&str| value.get(name)?.as_array().map(Vec::as_slice);
            // Only the list that was asked for counts when it is empty.
            let here = list(&"features").or_else(|| {
                FEATURE_LISTS
                    .iter()
                    .filter_map(list)
                    .find(|items| items.iter().any(Value::is_object))
            });
            here.or_else(|| value.as_object()?.values().find_map(within))
        }
        if let Self::Member(_, value) = self { within(value) } else { None }
    }
}

impl Scanner {
    fn feature_lists(&self) -> impl Iterator<Item = &scanner::List> {
        self.lists.iter().filter(|list| FEATURE_LISTS.contains(&list.name.as_str()))
    }
}

fn past_preamble(text: &str) -> &str {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let thought =
        text.strip_prefix("<think>").and_then(|thought| thought.split_once(END_OF_THOUGHT));
    let text = thought.map_or(text, |(_, rest)| rest).trim_start();
    text.strip_prefix("```")
        .map_or(text, |fenced| fenced.trim_start_matches(char::is_alphabetic).trim_start())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    const REPLY: &str = r#"{"summary": "A \"red\" {roof} caf\u00e9", "features": [{"name": "a}", "box": [1, 2, 3, 4]}], "isComplete": true}"#;

    fn read(text: &str, chunk: usize) -> (Vec<Piece>, ReplyShape) {
        let mut reply = Reply::default();
        let letters = text.chars().collect::<Vec<_>>();
        let mut pieces: Vec<_> =
            letters.chunks(chunk).flat_map(|part| reply.push(&String::from_iter(part))).collect();
        let (rest, shape) = reply.finish();
        pieces.extend(rest);
        (pieces, shape)
    }

    fn items(pieces: &[Piece]) -> Vec<Value> {
        pieces
            .iter()
            .filter_map(
                |piece| if let Piece::Item(_, item) = piece { Some(item.clone()) } else { None },
            )
            .collect()
    }

    #[rstest]
    #[case::plain("@")]
    #[case::fenced("```json\n@\n```")]
    #[case::prose("Sure [1], here's {what} I saw: @ Anything else?")]
    #[case::opens_like_json("[Note] @")]
    #[case::thought(r#"<think>{"features": [{"name": "no"}]}</think>@"#)]
    #[case::only_the_closing_tag(r#"Maybe {"features": [{"name": "no"}]} </think> @"#)]
    fn finds_the_reply(#[case] wrapping: &str, #[values(1, 7, 1000)] chunk: usize) {
        let (pieces, shape) = read(&wrapping.replace('@', REPLY), chunk);
        let summary: String = pieces
            .iter()
            .filter_map(
                |piece| if let Piece::Summary(text) = piece { Some(text.as_str()) } else { None },
            )
            .collect();
        assert_eq!(summary, "A \"red\" {roof} café");
        assert_eq!(
            (items(&pieces), shape),
            (vec![json!({"name": "a}", "box": [1, 2, 3, 4]})], ReplyShape::Whole)
        );
    }

    #[rstest]
    #[case::bare_list(r#"[{"box": [1, 2, 3, 4]}]"#)]
    #[case::trailing_commas(r#"{"features": [{"box": [1, 2, 3, 4,],},],}"#)]
    #[case::single_quotes("{'features': [{'box': [1, 2, 3, 4]}], 'isComplete': True}")]
    #[case::one_feature_alone(r#"{"box": [1, 2, 3, 4]}"#)]
    fn reads_loose_json(#[case] text: &str) {
        assert_eq!(items(&read(text, 5).0), [json!({"box": [1, 2, 3, 4]})]);
    }

    #[test]
    fn pythons_words_stay_as_they_are_in_text() {
        let text = "{'features': [{'name': 'None but True North', 'box': None, 'sure': True}]}";
        let expected = json!({"name": "None but True North", "box": null, "sure": true});
        assert_eq!(items(&read(text, 5).0), [expected]);
    }

    #[test]
    fn a_feature_comes_as_its_object_closes_and_survives_a_cut() {
        let mut reply = Reply::default();
        assert_eq!(
            items(&reply.push(r#"{"features": [{"name": "a"}, {"name": "b"#)),
            [json!({"name": "a"})]
        );
        assert_eq!(reply.finish(), (vec![], ReplyShape::Unfinished));
    }

    #[rstest]
    #[case(" None.")]
    #[case("")]
    #[case("{}")]
    #[case(r#"{"summary": "I cannot help with that."}"#)]
    #[case(r#"{"summary": "I cannot identify features in this image."}"#)]
    #[case(r#"{"summary": "Too blurry. Please zoom in."}"#)]
    #[case(r#"{"summary": "Boats", "features": null}"#)]
    #[case(r#"{"summary": "Boats", "result": {"features": []}}"#)]
    #[case(r#"{"error": {"features": []}}"#)]
    #[case(r#"<think>{"features": []}"#)]
    fn no_reply_is_not_an_empty_one(#[case] text: &str) {
        assert!(matches!(read(text, 3).1, ReplyShape::Absent(_)));
    }

    #[rstest]
    #[case(r#"{"features": ["boat"]}"#)]
    #[case(r#"{"summary": "", "features": [{"box": [1, 2, 3, 4]}, null]}"#)]
    #[case(r#"{"summary": "", "features": []} {"features": [{"name": "a"}]}"#)]
    fn a_list_that_is_not_all_features_is_flawed(#[case] text: &str) {
        assert!(matches!(read(text, 3).1, ReplyShape::Flawed(_)));
    }

    #[rstest]
    #[case("[]")]
    #[case(r#"{"summary": "Fields", "features": [], "tags": ["rural"], "error": null}"#)]
    #[case(r#"{"reply": {"summary": "Fields", "features": []}}"#)]
    fn an_empty_list_is_an_answer(#[case] text: &str) {
        assert_eq!(read(text, 3).1, ReplyShape::Whole);
    }

    proptest! {
        #[test]
        fn chunking_never_changes_the_items(text in r#"(\{"features": \[|\{"a": 1\}|"summary":|[\[\]{}",:'\\é ]){0,30}"#, chunk in 1..9_usize) {
            prop_assert_eq!(items(&read(&text, chunk).0), items(&read(&text, 10_000).0));
        }
    }
}
