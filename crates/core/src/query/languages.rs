//! Putting a query in another language into English, as far as `languages.toml` has its words.

use std::sync::LazyLock;

use indexmap::IndexMap;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::listed;

/// It has no spaces, and puts a condition before its thing.
const JAPANESE: &str = "Japanese";

/// For each language, its phrases with their English. Longest first.
type Dictionaries = IndexMap<String, Vec<(String, String)>>;

static DICTIONARIES: LazyLock<Dictionaries> = LazyLock::new(|| {
    #[expect(clippy::expect_used, reason = "the file is embedded, and tests read it")]
    let tables: IndexMap<String, IndexMap<String, String>> =
        toml::from_str(include_str!("languages.toml")).expect("languages.toml is valid");
    let entries = |table: IndexMap<String, String>| {
        let mut entries = Vec::new();
        for (english, phrases) in table {
            entries.extend(phrases.split(',').map(|one| (folded(one), english.replace('_', " "))));
        }
        entries.sort_by_key(|(phrase, _)| std::cmp::Reverse(phrase.len()));
        entries
    };
    tables.into_iter().map(|(language, table)| (language, entries(table))).collect()
});

/// The languages that are read without a model, as a list in a sentence.
pub static LANGUAGES: LazyLock<String> = LazyLock::new(|| {
    let names = ["English".to_owned()].into_iter().chain(DICTIONARIES.keys().cloned());
    listed(&names.collect::<Vec<_>>(), "and")
});

/// Without accents, which people often leave out, and with one space between words.
fn folded(text: &str) -> String {
    let letters: String = text.nfkd().filter(|letter| !is_combining_mark(*letter)).collect();
    let is_gap = |letter: char| letter.is_whitespace() || "'’-?!¿¡。".contains(letter);
    letters.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Lower-case text as each language that knows some of it would have it. Other words stay.
pub(super) fn translations(text: &str) -> impl Iterator<Item = String> {
    let text = folded(text);
    DICTIONARIES.iter().filter_map(move |(language, entries)| {
        let english = translated(&text, entries, language != JAPANESE);
        let turned =
            |word| english.split_once(word).map(|(other, thing)| [thing, word, other].concat());
        let turned = [" with ", " without "].into_iter().find_map(turned);
        Some(turned.filter(|_| language == JAPANESE).unwrap_or(english))
            .filter(|english| *english != text)
    })
}

fn translated(mut rest: &str, entries: &[(String, String)], has_spaces: bool) -> String {
    let mut english = String::new();
    while let Some(letter) = rest.chars().next() {
        let may_start = !has_spaces || !english.ends_with(char::is_alphanumeric);
        let fits = |(phrase, word): &(String, String)| {
            let after = rest.strip_prefix(phrase.as_str()).filter(|_| may_start)?;
            (!has_spaces || !after.starts_with(char::is_alphanumeric))
                .then(|| (format!(" {word} "), after))
        };
        let (piece, after) = (entries.iter().find_map(fits))
            .unwrap_or_else(|| (letter.to_string(), &rest[letter.len_utf8()..]));
        english += &piece;
        rest = after;
    }
    english.nfc().collect()
}
