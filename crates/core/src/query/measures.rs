//! Measures in a query: "larger than 50 m²", "between 10 and 20 kW", "within 5 m of".

use std::{ops::RangeInclusive, sync::LazyLock};

use regex_lite::{Captures, Regex};

use super::Role;

/// The values that count, in square metres or in kilowatts.
pub type Limit = RangeInclusive<f64>;

const NUMBER: &str = r"\d[\d,]*(?:\.\d+)?|\.\d+";
const UNIT: &str = r"m²|m\^?2\b|sqm\b|(?:sq\.?|square) ?(?:met(?:er|re)s?|m)\b|ft²|ft\^?2\b|(?:sq\.?|square) ?(?:feet|foot|ft)\b|hectares?|ha\b|acres?|[km]wp?\b|(?:kilo|mega)watts?";
const LENGTH: &str = r"k?m|(?:kilo)?met(?:er|re)s?|ft|feet|foot";
const NEARER: &str =
    r"within|(?:less|closer|nearer|no more|no f[au]rther) than|under|up to|at most";
const FARTHER: &str = r"(?:more|f[au]rther) than|over|at least|beyond";
const ABOVE: &str =
    r"(?:larger|bigger|greater|more) th[ae]n|over|above|at least|exceeding|minimum|min|>=?|≥";
const BELOW: &str = r"(?:smaller|less) th[ae]n|under|below|at most|up to|maximum|max|<=?|≤";

#[expect(clippy::expect_used, reason = "the pattern is constant")]
static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"(?:(?:with|having) an? (?:area|size)(?: of)? |of )?";
    let range = format!(r"(?:between|from) (?<low>{NUMBER}) ?(?:{UNIT})? ?(?:and|to|-) ?");
    let how = format!(r"(?<not>not? )?(?:(?<above>{ABOVE})|(?<below>{BELOW})) ?|{range}");
    let limit =
        format!(r"{lead}(?:{how})(?<value>{NUMBER}) ?(?<unit>{UNIT})(?: in (?:area|size))?");
    let distance = format!(
        r"(?:{NEARER}|(?<beyond>{FARTHER})) (?<far>{NUMBER}) ?(?<length>{LENGTH}) (?:away )?(?:of|from|to)\b|within (?<around>{NUMBER}) ?(?<its_length>{LENGTH})\b"
    );
    Regex::new(&format!("{limit}|{distance}")).expect("a valid pattern")
});

/// Splits lower-case text at its measures: each piece of text, and the measure that ends it, with its words.
pub(super) fn split(text: &str) -> Vec<(&str, Option<(&str, Role)>)> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for found in PATTERN.captures_iter(text) {
        if let (Some(whole), Some(role)) = (found.get(0), limit(&found).or(distance(&found))) {
            pieces.push((&text[start..whole.start()], Some((whole.as_str(), role))));
            start = whole.end();
        }
    }
    pieces.push((&text[start..], None));
    pieces
}

fn limit(found: &Captures) -> Option<Role> {
    let unit = found.name("unit")?.as_str();
    let is_power = unit.contains('w');
    let factor = match unit {
        _ if is_power && unit.starts_with('m') => 1000.0,
        _ if unit.starts_with('h') => 10_000.0,
        _ if unit.starts_with('a') => 4_046.856,
        _ if unit.contains('f') => 0.092_903,
        _ => 1.0,
    };
    let amount = |name| Some(number(found.name(name)?.as_str())? * factor);
    let value = amount("value")?;
    let limit = match amount("low") {
        Some(low) => low.min(value)..=low.max(value),
        None if found.name("above").is_some() == found.name("not").is_none() => value..=f64::MAX,
        None => 0.0..=value,
    };
    Some(if is_power { Role::PowerLimit(limit) } else { Role::SizeLimit(limit) })
}

fn distance(found: &Captures) -> Option<Role> {
    let factor = match found.name("length").or(found.name("its_length"))?.as_str().chars().next()? {
        'k' => 1000.0,
        'f' => 0.3048,
        _ => 1.0,
    };
    let metres = number(found.name("far").or(found.name("around"))?.as_str())? * factor;
    Some(Role::Distance { metres, is_beyond: found.name("beyond").is_some() })
}

/// A comma before three digits groups thousands, and any other is a decimal comma.
fn number(text: &str) -> Option<f64> {
    let groups = text.split('.').next()?.split(',').skip(1).all(|group| group.len() == 3);
    text.replace(',', if groups { "" } else { "." }).parse().ok().filter(|value| *value < 1e12)
}
