//! OpenAPI schemas of the types whose JSON is an array of numbers.

use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ArrayBuilder, RefOr, Schema},
};

use crate::{Bbox, LonLat};

fn numbers(count: usize, description: &str) -> RefOr<Schema> {
    let array = ArrayBuilder::new().items(f64::schema()).description(Some(description));
    RefOr::T(Schema::Array(array.min_items(Some(count)).max_items(Some(count)).build()))
}

impl ToSchema for Bbox {}

impl PartialSchema for Bbox {
    fn schema() -> RefOr<Schema> {
        numbers(4, "West, south, east and north, in degrees")
    }
}

impl ToSchema for LonLat {}

impl PartialSchema for LonLat {
    fn schema() -> RefOr<Schema> {
        numbers(2, "Longitude and latitude, in degrees")
    }
}
