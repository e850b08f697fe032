//! `.prj` files as ArcGIS and GDAL write them, against PROJ's own reading.
#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::{
    io::Write,
    process::{Command, Stdio},
};

use geoloupe_core::LonLat;
use geoloupe_geodata::Crs;
use rstest::rstest;

fn gdal(line: &str, input: &str) -> String {
    let (tool, arguments) = line.split_once(' ').unwrap();
    let mut child = Command::new(tool)
        .args(arguments.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

#[rstest]
#[case::degrees(4269, [-100.0, 40.0])]
#[case::utm_south(32756, [151.2, -33.9])]
#[case::europe_equal_area(3035, [15.0, 50.0])]
#[case::us_albers(5070, [-105.0, 39.0])]
#[case::state_plane_in_feet(2263, [-73.9, 40.7])]
#[case::lambert_93(2154, [2.3, 48.9])]
#[case::conic_with_one_parallel(3448, [-76.8, 18.0])]
#[case::ellipsoidal_mercator(3395, [27.5, 53.9])]
#[case::web_mercator(3857, [27.5, 53.9])]
#[case::britain(27700, [-0.1, 51.5])]
#[case::gauss_krueger(31467, [9.2, 48.8])]
#[case::netherlands(28992, [4.9, 52.4])]
#[case::belgium(31370, [4.4, 50.8])]
#[case::switzerland(2056, [8.5, 47.4])]
#[case::czechia(5514, [15.8, 50.0])]
#[case::austria(31256, [16.37, 48.2])]
#[case::romania(3844, [26.1, 44.4])]
#[case::new_zealand(2193, [174.8, -41.3])]
#[case::japan(6670, [130.8, 32.8])]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
fn lands_within_three_metres(#[case] code: u32, #[case] place: [f64; 2]) {
    assert_lands(code, place, &["wkt_esri", "wkt_simple"], 3.0);
}

#[test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
fn the_datums_called_mgi_are_told_apart() {
    // One shift serves all of the former Yugoslavia, and is good to about 5 m.
    assert_lands(3909, [20.45, 44.8], &["wkt_esri", "wkt_simple"], 6.0);
    // This grid also serves North Macedonia, where that shift is over 10 m off.
    assert!(Crs::from_code(6316).unwrap().datum_warning("it", "").is_some());
    assert!(Crs::from_code(25832).unwrap().datum_warning("it", "").is_none());
    assert_lands(31283, [16.37, 48.2], &[], 3.0);
}

fn assert_lands(code: u32, place: [f64; 2], dialects: &[&str], metres: f64) {
    let projected = gdal(
        &format!("gdaltransform -s_srs EPSG:4326 -t_srs EPSG:{code}"),
        &format!("{} {}\n", place[0], place[1]),
    );
    let numbers: Vec<f64> =
        projected.split_whitespace().map(|number| number.parse().unwrap()).collect();
    let texts =
        dialects.iter().map(|dialect| gdal(&format!("gdalsrsinfo -o {dialect} EPSG:{code}"), ""));
    for text in texts.chain([format!("EPSG:{code}")]) {
        let crs: Crs = text.parse().unwrap();
        let off = crs.unproject([numbers[0], numbers[1]]).unwrap().distance(LonLat::from(place));
        assert!(off < metres && crs.datum_warning("it", "").is_none(), "{off} m off by {text}");
    }
}

#[test]
#[ignore = "needs GDAL's tools, which scripts/test installs"]
fn what_is_not_understood_is_refused() {
    assert!("EPSG:5513".parse::<Crs>().is_err());
    for code in [27572, 3031, 2053] {
        assert!(
            gdal(&format!("gdalsrsinfo -o wkt_esri EPSG:{code}"), "").parse::<Crs>().is_err(),
            "{code}"
        );
    }
}
