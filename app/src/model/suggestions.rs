//! What to offer as someone types a query.

use geoloupe_core::{categories, plural};

const MOST: usize = 6;
const QUESTIONS: [&str; 6] = [
    "how many houses have solar panels?",
    "houses with pools",
    "the 10 largest buildings",
    "pools larger than 30 m²",
    "roofs without solar panels",
    "red cars",
];

/// The text with its last words completed to a thing's name, and then the questions that hold it.
pub fn for_text(text: &str) -> Vec<String> {
    let typed = text.trim_start().to_lowercase();
    let starts = typed.match_indices(' ').map(|(at, _)| at + 1);
    let completed =
        [0].into_iter().chain(starts).filter(|start| typed.len() - start >= 2).flat_map(|start| {
            let (head, tail) = typed.split_at(start);
            let names = categories::all().iter().map(|category| plural(&category.name));
            names
                .filter(move |name| name.starts_with(tail))
                .map(move |name| format!("{head}{name}"))
        });
    let questions =
        QUESTIONS.into_iter().filter(|question| typed.len() >= 2 && question.contains(&typed));
    completed
        .chain(questions.map(str::to_owned))
        .filter(|offer| *offer != typed)
        .take(MOST)
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_words_are_completed() {
        assert_eq!(super::for_text("Find tennis c"), ["find tennis courts"]);
        assert_eq!(super::for_text("how m"), ["how many houses have solar panels?"]);
        assert_eq!(super::for_text("é"), [""; 0]);
    }
}
