//! A street of the sample town as a plain GeoTIFF, to compare other forms of it with.

use geoloupe_core::{LonLat, Rect};
use geoloupe_imagery::{Source, Town};
use image::{DynamicImage, RgbImage};
use serde_json::Value;

use super::{binary::Sandbox, features, images::geotiff, numbers};

pub const SIDE: u32 = 768;
pub const CORNER: [f64; 2] = [1000.0, 1000.0];
pub const METRES_A_DEGREE: f64 = 111_319.49;
pub const STEP: f64 = 0.149_291;

pub async fn street() -> RgbImage {
    let town = Town::at(Town::HOME);
    let window = Rect::around(town.grid().extent().centre(), 2304.0, 2304.0);
    DynamicImage::from(town.read(window, (SIDE, SIDE).into()).await.unwrap().image).into_rgb8()
}

/// A folder with `plain.tif`, and what the commands make of it.
pub async fn folder(commands: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("plain.tif", geotiff(&street().await, 3857, CORNER, STEP));
    sandbox.write("sheets/north/.keep", "");
    for command in commands.split("; ").filter(|command| !command.is_empty()) {
        sandbox.gdal(command).await;
    }
    sandbox
}

pub async fn search(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.run(&format!("search 'solar panels' --imagery {flags}")).await.json(0)
}

pub fn places(result: &Value) -> Vec<[f64; 2]> {
    features(result).iter().map(|find| numbers(&find["geometry"]["coordinates"])).collect()
}

#[track_caller]
pub fn assert_same_finds(result: &Value, plain: &Value) {
    let (found, expected) = (places(result), places(plain));
    assert!(expected.len() >= 3 && found.len() == expected.len(), "{found:?} for {expected:?}");
    for place in expected.into_iter().map(LonLat::from) {
        // The bottom edge leaves a sliver of one array, whose length changes with any resampling.
        let above_edge_m = place.lat * METRES_A_DEGREE - (CORNER[1] - STEP * f64::from(SIDE));
        let reach = if above_edge_m < 1.0 { 1e-5 } else { 5e-6 };
        let is_near = |[lon, lat]: &[f64; 2]| (lon - place.lon).hypot(lat - place.lat) < reach;
        assert!(found.iter().any(is_near), "nothing at {place:?}: {found:?}");
    }
}
