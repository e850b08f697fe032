//! Comparing finds with a register.

use geo::{Geometry, Point, Rect};
use geoloupe_core::{
    Feature, Finder, Properties,
    known::{Record, compare},
};
use rstest::rstest;

/// About a metre, at the equator.
const METRE: f64 = 9e-6;

/// A record from `west` to `east` metres: an address point if they are equal, or else a parcel.
fn record(origin: f64, number: usize, [west, east]: [f64; 2]) -> Record {
    let [west, east] = [west, east].map(|metres| (origin + metres * METRE + 540.0) % 360.0 - 180.0);
    let parcel = Rect::new((west, -20.0 * METRE), (east, 20.0 * METRE)).to_polygon();
    let shape: Geometry = if east > west { parcel.into() } else { Point::new(west, 0.0).into() };
    Record { id: format!("r{number}"), shape }
}

fn verdicts(origin: f64, finds: &[f64], records: &[[f64; 2]]) -> Vec<String> {
    let find = |metres: &f64| Feature {
        id: String::new(),
        bbox: None,
        geometry: Some(geojson::Geometry::new((&Point::new(origin + metres * METRE, 0.0)).into())),
        properties: Properties::new(Finder::Builtin, "swimming_pool"),
        outline: None,
    };
    let records: Vec<_> =
        records.iter().enumerate().map(|(number, shape)| record(origin, number, *shape)).collect();
    let all = compare(&finds.iter().map(find).collect::<Vec<_>>(), &records, 25.0);
    all.into_iter()
        .flatten()
        .map(|verdict| format!("{:?} {}", verdict.known, verdict.ids.join(" ")).trim().to_owned())
        .collect()
}

#[rstest]
#[case::an_address_at_the_street(&[0.0], &[[20.0, 20.0]], &["Matched r0"])]
#[case::too_far(&[0.0], &[[30.0, 30.0]], &["Unmatched"])]
#[case::two_finds_for_one_address(&[0.0, 22.0], &[[10.0, 10.0]], &["Ambiguous r0", "Ambiguous r0"])]
#[case::the_farther_is_not_accused(&[0.0, 22.0], &[[2.0, 2.0]], &["Matched r0", "Ambiguous r0"])]
#[case::each_has_its_own(&[0.0, 20.0], &[[2.0, 2.0], [33.0, 33.0]], &["Matched r0", "Matched r1"])]
#[case::a_neighbours_parcel(&[5.0, 30.0], &[[0.0, 20.0]], &["Matched r0", "Unmatched"])]
#[case::on_the_fence(&[5.0, 21.0], &[[0.0, 20.0]], &["Matched r0", "Ambiguous r0"])]
#[case::two_in_one_parcel(&[5.0, 15.0], &[[0.0, 20.0]], &["Ambiguous r0", "Ambiguous r0"])]
#[case::within_beats_near(&[19.0], &[[20.0, 40.0], [0.0, 20.0]], &["Matched r1"])]
fn finds_are_matched_one_to_one(
    #[case] finds: &[f64],
    #[case] records: &[[f64; 2]],
    #[case] expected: &[&str],
) {
    assert_eq!(verdicts(10.0, finds, records), expected);
}

#[test]
fn the_antimeridian_is_no_distance() {
    assert_eq!(verdicts(180.0, &[-5.0], &[[5.0, 5.0]]), ["Matched r0"]);
}
