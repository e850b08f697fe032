//! One object is one entry, however it was seen.

use geo::polygon;
use geoloupe_core::{Finder, Finding, Look, MergedFindings, Pixel, Rect};
use proptest::prelude::*;

const EXTENT: Rect<Pixel> = Rect::new(0.0, 0.0, 1000.0, 1000.0);

fn look(pass: u8, index: usize, window: [f64; 4]) -> Look {
    Look {
        cell: 0,
        pass,
        index,
        window: window.into(),
        coarseness: 1.0 / f64::from(pass),
        extent: EXTENT,
    }
}

fn boxed(category: &str, bounds: [f64; 4]) -> Finding<Pixel> {
    Finding::new(Finder::Vision, category, bounds.into())
}

fn boxes(merged: &MergedFindings) -> Vec<[f64; 4]> {
    merged.entries().map(|entry| entry.finding.bounds.to_array()).collect()
}

#[test]
fn overlaps_merge_within_a_category_and_neighbours_stay_apart() {
    let mut merged = MergedFindings::default();
    let seen = [
        boxed("car", [100.0, 100.0, 20.0, 40.0]),
        boxed("car", [102.0, 101.0, 20.0, 40.0]),
        boxed("car", [119.0, 100.0, 20.0, 40.0]),
        boxed("shadow", [100.0, 100.0, 20.0, 40.0]),
    ];
    for (position, finding) in seen.into_iter().enumerate() {
        merged.absorb(look(1, 1, EXTENT.to_array()), position, finding);
    }
    let ids: Vec<_> = merged.entries().map(|entry| entry.id.as_str()).collect();
    assert_eq!(ids, ["1-1-1", "1-1-3", "1-1-4"]);
}

#[test]
fn a_closer_look_moves_a_rough_box_and_keeps_its_id() {
    let mut merged = MergedFindings::default();
    merged.absorb(look(1, 1, EXTENT.to_array()), 0, boxed("pool", [90.0, 90.0, 60.0, 60.0]));
    let closer = look(2, 1, [0.0, 0.0, 300.0, 300.0]);
    let (entry, _) = merged.absorb(closer, 0, boxed("pool", [100.0, 100.0, 20.0, 20.0]));
    assert_eq!((entry.id.as_str(), entry.look.pass), ("1-1-1", 2));
    assert_eq!(boxes(&merged), [[100.0, 100.0, 20.0, 20.0]]);
}

#[test]
fn a_piece_does_not_shrink_what_was_seen_whole() {
    let mut merged = MergedFindings::default();
    merged.absorb(look(1, 1, EXTENT.to_array()), 0, boxed("farm", [200.0, 100.0, 400.0, 50.0]));
    let closer = look(2, 1, [0.0, 0.0, 300.0, 300.0]);
    let (entry, _) = merged.absorb(closer, 0, boxed("farm", [200.0, 100.0, 100.0, 50.0]));
    assert_eq!(entry.confirmed_in, 2);
    assert_eq!(boxes(&merged), [[200.0, 100.0, 400.0, 50.0]]);
}

#[test]
fn slanted_neighbours_with_one_box_stay_apart() {
    let mut merged = MergedFindings::default();
    for (position, x) in [100.0, 110.0].into_iter().enumerate() {
        let strip = polygon![
            (x: x, y: 100.0), (x: x + 8.0, y: 100.0), (x: x + 88.0, y: 180.0), (x: x + 80.0, y: 180.0),
        ];
        let mut finding = boxed("solar_panel", [x, 100.0, 88.0, 80.0]);
        finding.outline = Some(strip.into());
        merged.absorb(look(2, 1, EXTENT.to_array()), position, finding);
    }
    assert_eq!(merged.entries().count(), 2);
}

proptest! {
    #[test]
    fn an_object_and_its_neighbour_stay_two_wherever_windows_cut_them(
        x in 300.0..520.0, y in 300.0..520.0, width in 20.0..300.0, height in 20.0..200.0,
        overlap in prop::sample::select(vec![0.0, 20.0]), outlined: bool,
    ) {
        prop_assume!(!outlined || overlap > 0.0);
        let objects = [y, y + height + 15.0].map(|y| Rect::<Pixel>::new(x, y, width, height));
        // Without overlap, two boxes that face each other across the seam are one object.
        prop_assume!(overlap > 0.0 || !(480.0..505.0).contains(&(y + height)));
        let mut merged = MergedFindings::default();
        let start = 500.0 - overlap;
        let side = 500.0 + overlap;
        let origins = [(0.0, 0.0), (start, 0.0), (0.0, start), (start, start)];
        for (index, (left, top)) in origins.into_iter().enumerate() {
            let look = look(2, index + 1, [left, top, side, side]);
            let pieces = objects.iter().filter_map(|object| object.intersection(look.window));
            for (position, piece) in pieces.enumerate() {
                let mut finding = boxed("roof", piece.to_array());
                finding.outline = outlined.then(|| piece.to_polygon().into());
                merged.absorb(look, position, finding);
            }
        }
        prop_assert_eq!(merged.entries().count(), 2);
        for object in objects {
            prop_assert!(merged.entries().any(|entry| entry.finding.bounds.iou(object) > 0.99));
        }
    }
}
