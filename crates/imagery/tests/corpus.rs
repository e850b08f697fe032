//! A folder of real files against GDAL's reading of them. `docs/contributing.md` says how to run it.

use std::{env, fs, path::PathBuf};

use geoloupe_core::{LonLat, Point};
use geoloupe_imagery::{FileOptions, open_file};
use serde_json::Value;

/// Where PROJ would choose among several datum shifts.
const SHIFTED: [&str; 3] = ["EPSG:2056", "EPSG:28992", "EPSG:5514"];

#[tokio::test]
#[ignore = "needs GEOLOUPE_TEST_DATA"]
async fn every_file_opens_with_gdals_corners() {
    let folder = PathBuf::from(env::var("GEOLOUPE_TEST_DATA").unwrap()).join("formats");
    let expected: Value =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    for (name, facts) in expected.as_object().unwrap() {
        let source = open_file(&folder.join(name), &FileOptions::default()).await.unwrap();
        let grid = source.grid();
        let extent = source.grid().extent();
        assert!(!source.read(extent, (64, 64).into()).await.unwrap().is_blank(), "{name}");
        let upright = if name.contains("exif") { [1, 0] } else { [0, 1] };
        assert_eq!(
            [extent.width, extent.height].map(|side| Some(side as u64)),
            upright.map(|axis| facts["size"][axis].as_u64()),
            "{name}"
        );
        assert_eq!(grid.is_placed(), facts["wgs84"].is_object(), "{name}");
        let Some(step) = grid.metres_per_pixel() else { continue };
        let allowed = if SHIFTED.iter().any(|crs| facts["crs"] == *crs) { 2.0 } else { step / 4.0 };
        for (corner, x, y) in [
            ("upper_left", 0.0, 0.0),
            ("upper_right", 1.0, 0.0),
            ("lower_right", 1.0, 1.0),
            ("lower_left", 0.0, 1.0),
            ("centre", 0.5, 0.5),
        ] {
            let place: LonLat = serde_json::from_value(facts["wgs84"][corner].clone()).unwrap();
            let off = grid.place(extent.point_at(Point::new(x, y))).unwrap().distance(place);
            assert!(off <= allowed, "{name}: its {corner} is {off} m off");
        }
    }
}
