//! The sample town, whose true places are known.

use geoloupe_core::{LonLat, Pixel, Rect};
use geoloupe_imagery::{Source, Town};
use serde_json::{Value, json};

use super::{features, numbers};

/// About 110 m of the sample town.
pub const BLOCK: &str = "--imagery sample --bbox -30.0006,34.9996,-29.9994,35.0004";

/// A request that only a model can answer.
pub fn boats() -> Value {
    json!({ "query": "boats", "source": "sample" })
}

/// For each planted thing of a category, how many features stand on it; and how many stand on none.
pub fn hits(town: &Town, category: &str, result: &Value) -> (Vec<usize>, usize) {
    let of_category =
        features(result).iter().filter(|feature| feature["properties"]["category"] == category);
    let points: Vec<_> = of_category
        .map(|feature| {
            town.grid().locate(LonLat::from(numbers(&feature["geometry"]["coordinates"]))).unwrap()
        })
        .collect();
    let boxes: Vec<Rect<Pixel>> = town
        .planted()
        .iter()
        .filter(|thing| thing.category == category)
        .map(geoloupe_imagery::Planted::bounds)
        .collect();
    let strays =
        points.iter().filter(|point| !boxes.iter().any(|bounds| bounds.holds(**point))).count();
    (
        boxes
            .iter()
            .map(|bounds| points.iter().filter(|point| bounds.holds(**point)).count())
            .collect(),
        strays,
    )
}
