//! Names that are safe in a URL, a header or a path.

/// A random name of 12 letters and digits.
pub fn new_id() -> String {
    std::iter::repeat_with(|| fastrand::digit(36)).take(12).collect()
}

/// The ASCII letters and digits of a text, as `words-like-these`. None if it has none.
pub fn slug(text: &str) -> Option<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.collect::<Vec<_>>().join("-").to_lowercase()).filter(|slug| !slug.is_empty())
}

/// A text's words in any script, joined by hyphens, for the name of a file. None if it has none.
pub fn file_stem(text: &str) -> Option<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem: String =
        words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(60).collect();
    Some(stem).filter(|stem| !stem.is_empty())
}
