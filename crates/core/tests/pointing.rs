//! What a rough click and a few words are taken to mean.

use geoloupe_core::pointing::{Candidate, Resolution, is_pointing, resolve};
use proptest::prelude::*;
use rstest::rstest;

const RADIUS: f64 = 8.0;

/// A square, in metres from the click. An id that starts with `~` is stale.
fn square(id: &str, category: &str, [x, y, side]: [f64; 3]) -> Candidate {
    let half = side / 2.0;
    Candidate {
        id: id.to_owned(),
        category: category.to_owned(),
        name: String::new(),
        shape: geo::Rect::new((x - half, y - half), (x + half, y + half)).to_polygon().into(),
        is_stale: id.starts_with('~'),
    }
}

fn meant(hint: &str, candidates: &[Candidate]) -> Vec<String> {
    match resolve(RADIUS, hint, candidates) {
        Resolution::Grounded { id } => vec![id],
        Resolution::Ambiguous { ids } => ids,
        Resolution::Unresolved => Vec::new(),
    }
}

fn obvious() -> Vec<Candidate> {
    vec![
        square("near", "swimming_pool", [2.0, 1.0, 5.0]),
        square("far", "swimming_pool", [40.0, 0.0, 5.0]),
    ]
}

fn overlapping() -> Vec<Candidate> {
    vec![square("car", "vehicle", [1.0, 0.0, 4.0]), square("tree", "tree", [-1.0, 0.0, 5.0])]
}

fn repeated() -> Vec<Candidate> {
    vec![square("east", "building", [6.5, 0.0, 6.0]), square("west", "building", [-7.0, 0.0, 10.0])]
}

fn nested() -> Vec<Candidate> {
    vec![
        square("roof", "building", [3.0, 0.0, 30.0]),
        square("array", "solar_panel", [0.5, 0.0, 4.0]),
    ]
}

fn stale() -> Vec<Candidate> {
    vec![square("~old", "vehicle", [0.0, 0.0, 4.0]), square("tree", "tree", [6.0, 0.0, 4.0])]
}

fn out_of_range() -> Vec<Candidate> {
    vec![
        square("pool", "swimming_pool", [11.0, 0.0, 5.0]),
        square("house", "building", [0.0, 0.0, 9.0]),
    ]
}

fn mapped_and_found() -> Vec<Candidate> {
    vec![
        square("found", "building", [0.0, 0.0, 10.0]),
        square("mapped", "building", [1.0, 0.0, 10.0]),
    ]
}

#[rstest]
#[case(obvious(), "", &["near"])]
#[case(obvious(), "This Pool", &["near"])]
#[case(obvious(), "this boat", &[])]
#[case(overlapping(), "this one", &["car", "tree"])]
#[case(overlapping(), "the red car", &["car"])]
#[case(overlapping(), "the car next to the tree", &["car"])]
#[case(overlapping(), "this car park", &[])]
#[case(repeated(), "this house", &["east", "west"])]
#[case(repeated(), "the large building", &["west"])]
#[case(repeated(), "the smaller one", &["east"])]
#[case(repeated(), "the building on the right", &["east"])]
#[case(nested(), "", &["array"])]
#[case(nested(), "this roof", &["roof"])]
#[case(stale(), "this car", &[])]
#[case(stale(), "", &["tree"])]
#[case(out_of_range(), "this pool", &[])]
#[case(mapped_and_found(), "", &["found"])]
fn a_click_means(#[case] candidates: Vec<Candidate>, #[case] hint: &str, #[case] ids: &[&str]) {
    assert_eq!(meant(hint, &candidates), ids);
}

#[test]
fn one_at_the_edge_of_the_radius_is_only_offered() {
    let resolution = resolve(RADIUS, "this tree", &[square("far", "tree", [9.0, 0.0, 4.0])]);
    assert_eq!(resolution, Resolution::Ambiguous { ids: vec!["far".to_owned()] });
}

#[test]
fn a_search_is_not_taken_for_pointing() {
    assert!(["this pool", "The large building"].into_iter().all(is_pointing));
    assert!(!["the pools", "find the pool", "pool", ""].into_iter().any(is_pointing));
}

proptest! {
    #[test]
    fn no_hint_reaches_past_the_radius_and_the_order_does_not_matter(
        places in prop::collection::vec((-20.0..20.0, -20.0..20.0, 1.0..9.0), 0..8),
        hint in "((large|small|north|left|tree|this|\\PC{1,4}) ){0,4}",
    ) {
        let mut candidates: Vec<_> = places.iter().enumerate().map(|(id, place)| square(&id.to_string(), "tree", (*place).into())).collect();
        let ids = meant(&hint, &candidates);
        for id in &ids {
            let (x, y, side): (f64, f64, f64) = places[id.parse::<usize>().unwrap()];
            prop_assert!((x.abs() - side / 2.0).max(0.0).hypot((y.abs() - side / 2.0).max(0.0)) <= RADIUS + 1e-9);
        }
        candidates.reverse();
        prop_assert_eq!(meant(&hint, &candidates), ids);
    }
}
