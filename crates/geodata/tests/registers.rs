//! Registers as people save them, and files that are nothing of the kind.
#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use geoloupe_geodata::{Area, Register};
use proptest::prelude::*;
use rstest::rstest;

fn read(text: &str) -> Vec<(String, String)> {
    let place = |shape: geo::Geometry| {
        geo::Point::try_from(shape).map(|at| format!("{:.4} {:.4}", at.x(), at.y())).unwrap()
    };
    Register::read(text.as_bytes())
        .unwrap()
        .records
        .into_iter()
        .map(|record| (record.id, place(record.shape)))
        .collect()
}

#[rstest]
#[case("id,lat,lon\nA,43.55,-7.25\n")]
#[case("\u{feff}Longitude;Latitude;Permit ID\r\n-7,25;43,55;A\r\n;;\r\n")]
#[case("sep=;\nname;Y;X\nA;43,55;−7,25")]
#[case("Declared pools\n\nRef\tLatitude (WGS84)\tLongitude (WGS84)\n A \t 43.55 \t -7.25\n")]
#[case("id,lat,long\nA,\"43,55\",\"-7,25\"\n")]
#[case("id,lat,lon\nA,43°33'00″N,7°15′W\n")]
#[case("id,coordinates\nA,\"43.55, -7.25\"\n")]
#[case("id;coordinates\nA;43,55 -7,25\n")]
#[case("id,coordinates\nA,\"43,55; -7,25\"\n")]
#[case("id;coordinates\nA;43,55, -7,25\n")]
#[case("id;Länge;Breite;WKT\nA;8;4;POINT (-7.25 43.55)\n")]
#[case("id;Länge;Breite\nA;-7,25;43,55\n")]
#[case("WKT,id\nPOINT (-7.25 43.55),A\n")]
#[case("id;Länge;Breite;X;Y\nA;8;4;-7,25;43,55\n")]
#[case("id,lat,lon\nA,43.55,7.25-\n")]
#[case("PK,id,lat,lon\n1,A,43.55,-7.25\n")]
#[case(r#"{"type":"Feature","properties":{"id":"A"},"geometry":{"type":"Point","coordinates":[-7.25,43.55,9]}}"#)]
#[case(
    "<kml><Document><name>All</name><Placemark><name>A</name><Point><coordinates>-7.25,43.55,0</coordinates></Point></Placemark></Document></kml>"
)]
fn every_way_of_saving_gives_the_same_record(#[case] text: &str) {
    assert_eq!(read(text), [("A".to_owned(), "-7.2500 43.5500".to_owned())]);
}

#[test]
fn rows_with_no_position_are_counted_and_survive_the_trip_through_geojson() {
    let register = Register::read(b"lat,lon,note\n,,soon\n1,2,\n").unwrap();
    assert_eq!((register.unplaced, register.records[0].id.as_str()), (1, "2"));
    assert_eq!(Register::from_geojson(&register.to_geojson()).unwrap(), register);
}

#[test]
fn pythons_missing_numbers_pass_and_an_id_keeps_its_words() {
    let text = r#"{"type":"Feature","id":"\"Infinity\" NaN","properties":{"m2":NaN},"geometry":{"type":"Point","coordinates":[1,2]}}"#;
    assert_eq!(read(text)[0].0, "\"Infinity\" NaN");
}

#[test]
fn endless_nesting_and_too_many_records_are_refused() {
    assert!(
        Register::read(format!("wkt\n{}", "GEOMETRYCOLLECTION(".repeat(100_000)).as_bytes())
            .is_err()
    );
    let error = Register::read(format!("y,x\n{}", "1,2\n".repeat(500_001)).as_bytes()).unwrap_err();
    assert!(error.to_string().contains("500000 records"));
}

#[test]
fn decimal_commas_between_commas_are_not_misread() {
    assert!(Register::read(b"lat,lon\n43,55,7,25\n").unwrap_err().to_string().contains("line 2"));
}

#[test]
fn a_latitude_just_past_the_pole_is_a_swap() {
    assert!(Register::read(b"lon,lat\n23.8,90.4\n").unwrap_err().to_string().contains("swapped"));
}

const SAMPLES: [&str; 3] = [
    r#"{"type":"Feature","properties":{"id":1},"geometry":{"type":"MultiPolygon","coordinates":[[[[0,0],[1,0],[1,1],[0,0]]],[[[179,5],[-179,5],[-179,6]]]]}}"#,
    "<kml><Placemark><name>é&amp;</name><Polygon><outerBoundaryIs><coordinates>0,0 1,0 1,1</coordinates></outerBoundaryIs></Polygon></Placemark></kml>",
    "id;lat;lon;wkt\nA;1°2'3\"N;-7,25;POLYGON ((0 0,1 0,1 1,0 0))\n",
];

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn a_damaged_file_is_refused_or_lies_on_the_globe(
        sample in prop::sample::select(&SAMPLES[..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, r#"[-0-9e.,;\[\]{}<>/" é°\n]{0,3}"#), 1..4),
    ) {
        let mut bytes = sample.as_bytes().to_vec();
        for (at, length, text) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), text.into_bytes());
        }
        if let Ok(area) = Area::read(&bytes) {
            prop_assert!(area.bbox().corners().iter().all(|at| at.lat.abs() <= 90.0 && at.lon.is_finite()));
        }
        for record in Register::read(&bytes).into_iter().flat_map(|register| register.records) {
            prop_assert!(geo::CoordsIter::coords_iter(&record.shape).all(|at| at.y.abs() <= 90.0 && at.x.is_finite()));
        }
    }
}
