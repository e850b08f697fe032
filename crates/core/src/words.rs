//! Category names, and the little English needed to compare and count them.

/// Nouns whose plural is the singular.
const UNCHANGING: [&str; 10] = [
    "aircraft",
    "cattle",
    "debris",
    "deer",
    "equipment",
    "livestock",
    "series",
    "sheep",
    "species",
    "watercraft",
];

/// Things that come in areas rather than in numbers.
const UNCOUNTED: [&str; 3] = ["water", "grass", "bare ground"];

/// The lower-case words of a text, each made singular.
pub fn words(text: &str) -> Vec<String> {
    let lower = text.to_lowercase();
    lower.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).map(singular).collect()
}

/// The singular of a lower-case English noun, by its ending.
pub fn singular(word: &str) -> String {
    let ends = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    let without = |letters: usize| word[..word.len() - letters].to_owned();
    match word {
        "people" => "person".to_owned(),
        "rooves" => "roof".to_owned(),
        "wharves" => "wharf".to_owned(),
        "buses" | "campuses" | "gases" | "volcanoes" => without(2),
        "gas" | "lens" | "canvas" => word.to_owned(),
        _ if UNCHANGING.contains(&word) => word.to_owned(),
        _ if word.len() < 3 || ends(&["ss", "us", "is"]) => word.to_owned(),
        _ if word.len() > 4 && ends(&["ies"]) => without(3) + "y",
        _ if ends(&["sses", "shes", "ches", "xes"]) => without(2),
        _ if ends(&["s"]) => without(1),
        _ => word.to_owned(),
    }
}

/// A category as outputs spell it: `snake_case` and singular.
///
/// ```
/// assert_eq!(geoloupe_core::category_name("Solar Panels"), "solar_panel");
/// assert_eq!(geoloupe_core::category_name("sportsFields"), "sports_field");
/// ```
pub fn category_name(text: &str) -> String {
    let mut spaced = String::new();
    for letter in text.chars().take(80) {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    let mut parts: Vec<String> = spaced.split_whitespace().map(str::to_lowercase).collect();
    let noun = parts.pop().map_or_else(|| "object".to_owned(), |last| singular(&last));
    parts.push(noun);
    parts.join("_")
}

/// A category as a label: `Solar panel`.
pub fn display_name(category: &str) -> String {
    let spaced = category.replace('_', " ");
    let mut letters = spaced.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

/// A count in words: `1 solar panel`, `3 ferries`.
pub fn counted(count: usize, category: &str) -> String {
    match category.replace('_', " ") {
        noun if count == 1 && UNCOUNTED.contains(&&*noun) => format!("1 area of {noun}"),
        noun if count == 1 => format!("1 {noun}"),
        _ => format!("{count} {}", plural(category)),
    }
}

/// Items in a sentence: `a, b and c`.
pub fn listed(items: &[String], conjunction: &str) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => {
            format!("{} {conjunction} {last}", most.join(", "))
        }
        _ => items.concat(),
    }
}

/// A category as a plural noun: `solar panels`.
pub fn plural(category: &str) -> String {
    let noun = category.replace('_', " ");
    match noun.strip_suffix('y') {
        _ if UNCOUNTED.contains(&&*noun) => format!("areas of {noun}"),
        _ if noun.rsplit(' ').next().is_some_and(|last| UNCHANGING.contains(&last)) => noun,
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "ch", "sh"].iter().any(|ending| noun.ends_with(ending)) => noun + "es",
        _ => noun + "s",
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("Ferries", "ferry", "2 ferries")]
    #[case("buses", "bus", "2 buses")]
    #[case("Green-houses", "green_house", "2 green houses")]
    #[case("overpass", "overpass", "2 overpasses")]
    #[case("football pitches", "football_pitch", "2 football pitches")]
    #[case("Light aircraft", "light_aircraft", "2 light aircraft")]
    #[case("Water", "water", "2 areas of water")]
    #[case("<>", "object", "2 objects")]
    fn names_and_counts(#[case] text: &str, #[case] category: &str, #[case] two: &str) {
        assert_eq!(category_name(text), category);
        assert_eq!(counted(2, category), two);
    }
}
