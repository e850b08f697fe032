//! Reading queries as people type them.

use geoloupe_core::{categories, query::Vocabulary, question::Reading};
use proptest::prelude::*;

fn read(thread: &str) -> Reading {
    let vocabulary = Vocabulary::of_those(|_| true);
    let next = |earlier: Option<Reading>, text| {
        Some(Reading::of(text, earlier.map(|one| one.question).as_ref(), &vocabulary))
    };
    let reading = thread.split(" >> ").fold(None, next).unwrap_or_default();
    reading.limited_to(|name| categories::built_in().any(|category| category.name == name))
}

fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("queries.txt").lines().filter_map(|line| line.split_once(" => "))
}

#[test]
fn every_query_gets_its_right_reading_or_names_the_words_that_were_not_used() {
    let outcome = |reading: Reading| match reading.obstacle() {
        Some(obstacle) => format!("! {obstacle:?}: {}", reading.unknown.join(" ")).to_lowercase(),
        None => reading.question.query(),
    };
    let wrong = cases().map(|(query, right)| (query, right, outcome(read(query))));
    let wrong: Vec<_> = wrong.filter(|(_, right, outcome)| right != outcome).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(cases().count() >= 150);
}

#[test]
fn a_reading_reads_back_as_itself_and_so_does_what_a_chip_leaves() {
    for (query, right) in cases().filter(|(_, right)| !right.starts_with('!')) {
        let chips = read(query).question.chips();
        // A building's power implies its panels, so that chip comes back.
        let rests = chips.into_iter().filter_map(|chip| chip.without);
        for text in rests.filter(|text| text != "buildings over 10 kWp").chain([right.to_owned()]) {
            let again = read(&text);
            assert_eq!((again.question.query(), again.unknown), (text, vec![]), "{query}");
        }
    }
}

proptest! {
    #[test]
    fn an_unknown_word_is_reported_wherever_it_stands(case in 0..cases().count(), at in 0..9_usize) {
        let query = cases().nth(case).unwrap().0.rsplit(" >> ").next().unwrap();
        let mut words: Vec<_> = query.split(' ').collect();
        words.insert(at.min(words.len()), "qxzzy");
        prop_assert!(read(&words.join(" ")).unknown.concat().contains("qxzzy"));
    }

    #[test]
    fn any_order_of_words_is_read_without_a_fault(
        words in prop::collection::vec("houses|pools|with|no|or|and|,|red|top|3|on|over 5 m2|those|>>|\\PC", 0..9),
    ) {
        let reading = read(&words.join(" "));
        prop_assert!(reading.obstacle().is_some() || !reading.question.chips().is_empty());
    }
}
