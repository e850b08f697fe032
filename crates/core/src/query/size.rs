//! Size limits in a query: "larger than 50 m²", "between 10 and 20 square metres".

use std::{ops::RangeInclusive, sync::LazyLock};

use regex_lite::{Captures, Regex};

/// The areas that count, in square metres.
pub type Limit = RangeInclusive<f64>;

const NUMBER: &str = r"\d[\d,]*(?:\.\d+)?|\.\d+";
const UNIT: &str = r"m²|m\^?2\b|sqm\b|(?:sq\.?|square) ?(?:met(?:er|re)s?|m)\b|ft²|ft\^?2\b|(?:sq\.?|square) ?(?:feet|foot|ft)\b|hectares?|ha\b|acres?";
const ABOVE: &str =
    r"(?:larger|bigger|greater|more) th[ae]n|over|above|at least|exceeding|minimum|min|>=?|≥";
const BELOW: &str = r"(?:smaller|less) th[ae]n|under|below|at most|up to|maximum|max|<=?|≤";

#[expect(clippy::expect_used, reason = "the pattern is constant")]
static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"(?:(?:with|having) an? (?:area|size)(?: of)? |of )?";
    let range = format!(r"(?:between|from) (?<low>{NUMBER}) ?(?:{UNIT})? ?(?:and|to|-) ?");
    let how = format!(r"(?<not>not? )?(?:(?<above>{ABOVE})|(?<below>{BELOW})) ?|{range}");
    Regex::new(&format!(
        r"{lead}(?:{how})(?<value>{NUMBER}) ?(?<unit>{UNIT})(?: in (?:area|size))?"
    ))
    .expect("a valid pattern")
});

/// Splits lower-case text at its size limits: each piece of text, and the limit that ends it, with its words.
pub(super) fn split(text: &str) -> Vec<(&str, Option<(&str, Limit)>)> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for found in PATTERN.captures_iter(text) {
        if let (Some(whole), Some(limit)) = (found.get(0), limit(&found)) {
            pieces.push((&text[start..whole.start()], Some((whole.as_str(), limit))));
            start = whole.end();
        }
    }
    pieces.push((&text[start..], None));
    pieces
}

fn limit(found: &Captures) -> Option<Limit> {
    let unit = found.name("unit")?.as_str();
    let square_metres = match unit {
        _ if unit.starts_with('h') => 10_000.0,
        _ if unit.starts_with('a') => 4_046.856,
        _ if unit.contains('f') => 0.092_903,
        _ => 1.0,
    };
    let area = |name| Some(number(found.name(name)?.as_str())? * square_metres);
    let value = area("value")?;
    Some(match area("low") {
        Some(low) => low.min(value)..=low.max(value),
        None if found.name("above").is_some() == found.name("not").is_none() => value..=f64::MAX,
        None => 0.0..=value,
    })
}

/// A comma before three digits groups thousands, and any other is a decimal comma.
fn number(text: &str) -> Option<f64> {
    let groups = text.split('.').next()?.split(',').skip(1).all(|group| group.len() == 3);
    text.replace(',', if groups { "" } else { "." }).parse().ok()
}
