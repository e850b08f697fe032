use proptest::prelude::*;
use rstest::rstest;

use super::*;

const ALL: [&str; 6] =
    ["solar_panel", "swimming_pool", "vehicle", "building", "tree", "wind_turbine"];

fn read_after(thread: &[Turn], text: &str, conditions: Conditions) -> Result<Targets, Refusal> {
    let head = |name| {
        serde_json::from_value::<Head>(serde_json::json!({"category": name, "kind": "mask"}))
            .unwrap()
    };
    Targets::read(text, thread, &ALL.map(head).each_ref(), conditions)
}

fn read(text: &str) -> Result<Targets, Refusal> {
    read_after(&[], text, Conditions::Refuse)
}

fn things(query: &Targets) -> String {
    ALL.into_iter().filter(|category| query.wants(category)).collect::<Vec<_>>().join(" ")
}

#[rstest]
#[case("find solar panels", "solar_panel")]
#[case("Rooftop PV", "solar_panel")]
#[case("solar panels on roofs", "solar_panel")]
#[case("solar_panel", "solar_panel")]
#[case("fidn solar pannels", "solar_panel")]
#[case("soalr panles please!", "solar_panel")]
#[case("pools and solar panels", "solar_panel swimming_pool")]
#[case("cars, trees & houses", "vehicle building tree")]
#[case("How many swiming pools are there in this area?", "swimming_pool")]
#[case("count the number of parked cars", "vehicle")]
#[case("vehicels", "vehicle")]
#[case("where are the bulidings", "building")]
#[case("windmills", "wind_turbine")]
#[case("now the pools", "swimming_pool")]
fn understands(#[case] text: &str, #[case] expected: &str) {
    assert_eq!(things(&read(text).unwrap()), expected);
}

#[rstest]
#[case("")]
#[case("what's here?")]
#[case("find everything")]
fn naming_nothing_finds_everything(#[case] text: &str) {
    assert_eq!(things(&read(text).unwrap()), ALL.join(" "));
}

#[rstest]
#[case("storage tanks")]
#[case("horses")]
#[case("wells")]
#[case("garbage")]
#[case("tracks")]
#[case("cats")]
#[case("poles")]
#[case("солнечные панели")]
#[case("🚤")]
fn an_unknown_thing_lists_the_known_ones_and_offers_a_model(#[case] text: &str) {
    let refusal = read(text).unwrap_err();
    assert!(
        refusal.cause.contains("solar panels") && refusal.to_string().contains("--model"),
        "{refusal}"
    );
    assert_eq!(refusal.suggestion, None);
}

#[rstest]
#[case("damaged roofs", "buildings")]
#[case("houses without panels", "buildings")]
#[case("houses with pools", "buildings")]
#[case("houses that have pools", "buildings")]
#[case("red cars", "vehicles")]
#[case("white vans", "vehicles")]
#[case("cars on roofs", "vehicles")]
#[case("solar panels on red roofs", "solar panels")]
#[case("pools and wells", "swimming pools")]
#[case("pools and boats", "swimming pools")]
#[case("large pools", "swimming pools")]
#[case("pools larger than 50", "swimming pools")]
#[case("trees over 10 m", "trees")]
fn a_condition_is_never_dropped(#[case] text: &str, #[case] plain: &str) {
    assert_eq!(read(text).unwrap_err().suggestion.as_deref(), Some(plain));
    let for_hybrid = read_after(&[], text, Conditions::LeaveToModel).unwrap();
    assert_eq!(things(&for_hybrid), things(&read(plain).unwrap()));
}

#[rstest]
#[case("pools larger than 50 m²", [false, true, true])]
#[case("pools >50m2", [false, true, true])]
#[case("pools under 600 sq ft", [true, true, false])]
#[case("pools between 50 and 1,000 square metres", [false, true, true])]
#[case("pools over 50,5 m² and under 100 m²", [false, true, false])]
#[case("pools no larger than 50 m2", [true, false, false])]
#[case("pools over 100 m² and houses under 50 m²", [false, false, true])]
fn applies_size_limits(#[case] text: &str, #[case] kept: [bool; 3]) {
    let query = read(text).unwrap();
    assert_eq!([20.0, 52.0, 200.0].map(|area| query.allows("swimming_pool", area)), kept);
}

#[test]
fn a_follow_up_keeps_the_thread() {
    let thread =
        [Turn { query: "pools".to_owned(), median_area_m2: Some(30.0), ..Turn::default() }];
    let follow = |text| read_after(&thread, text, Conditions::Refuse).unwrap();
    assert_eq!(things(&follow("look closer here")), "swimming_pool");
    assert_eq!(things(&follow("now the cars")), "vehicle");
    let large = follow("only the large ones");
    assert_eq!([20.0, 40.0].map(|area| large.allows("swimming_pool", area)), [false, true]);
}

#[test]
fn examples_are_named_by_all_of_a_querys_nouns() {
    let subjects = ["find all oil wells", "the cars", "everything"].map(subject_of);
    assert_eq!(
        subjects.each_ref().map(Option::as_deref),
        [Some("oil_well"), Some("vehicle"), None]
    );
}

proptest! {
    #[test]
    fn any_text_is_read_or_refused_with_a_cause(text in r"(pool|over|<|5,|m²|and|no| |\PC){0,12}") {
        prop_assert!(read(&text).err().is_none_or(|refusal| !refusal.cause.is_empty()));
    }

    #[test]
    fn the_things_that_are_named_are_wanted_and_no_others(
        named in prop::sample::subsequence(ALL.to_vec(), 1..=3),
        start in "(|find |show me all the )",
    ) {
        let words: Vec<_> = named.iter().map(|category| geoloupe_core::plural(category)).collect();
        prop_assert_eq!(things(&read(&(start + &words.join(" and "))).unwrap()), named.join(" "));
    }

    #[test]
    fn an_unknown_word_is_refused_wherever_it_stands(word in "[qxz]{4,9}", place in 0..=4_usize) {
        let mut words = vec!["find", "pools", "and", "cars"];
        words.insert(place, &word);
        prop_assert!(read(&words.join(" ")).is_err());
    }
}
