//! One raster, with the truth as GeoJSON in WGS 84.

use std::{path::Path, sync::Arc};

use geo::CoordsIter;
use geoloupe_core::{LonLat, Rect, api::SourceKind, category_name};
use geoloupe_engine::{Error, Result, files::read_within};
use geoloupe_geodata::{MAX_AREA_BYTES, decode_text};
use geoloupe_imagery::Source;
use geoloupe_search::{Extent, Scope};
use serde_json::Value;

use super::{Case, Image, Labelled, Object, Truth};

/// A feature with `doubtful` or `ignore` set counts neither way.
pub async fn from_geojson(
    source: Arc<dyn Source>,
    extent: Extent,
    path: &Path,
    category: Option<&str>,
) -> Result<Labelled> {
    let refuse = |cause: String| Error::refused(format!("the truth {} {cause}", path.display()));
    let text = decode_text(&read_within(path, MAX_AREA_BYTES)?);
    let collection: geojson::FeatureCollection = serde_json::from_str(&text)
        .map_err(|error| refuse(format!("is not a GeoJSON FeatureCollection: {error}")))?;
    let own_category = |feature: &geojson::Feature| {
        feature.property("category").and_then(Value::as_str).map(category_name)
    };
    let category =
        category.map(category_name).or_else(|| collection.features.iter().find_map(own_category));
    let category =
        category.ok_or_else(|| refuse("names no category. Give one with --category".to_owned()))?;

    let grid = source.grid();
    let scope = Scope::new(source.clone(), &extent).await?;
    let object = |feature: &geojson::Feature| {
        let shape = geo::Geometry::try_from(feature.geometry.clone()?).ok()?;
        let bounds = Rect::enclosing(
            shape.coords_iter().filter_map(|at| grid.locate(LonLat::new(at.x, at.y))),
        )?;
        let is_doubtful = ["doubtful", "ignore"]
            .iter()
            .any(|name| feature.property(name).is_some_and(|value| *value == true || *value == 1));
        let is_near = scope.window.shared_area(bounds.grown(0.5, 0.5)) > 0.0;
        // One that stands astride the area's edge may fairly be found or not.
        is_near
            .then_some(Object { bounds, is_ignored: is_doubtful || !scope.holds(bounds.centre()) })
    };
    let wanted = collection
        .features
        .iter()
        .filter(|feature| own_category(feature).is_none_or(|named| named == category));
    let objects: Vec<_> = wanted.filter_map(object).collect();
    if objects.is_empty() && !collection.features.is_empty() {
        return Err(refuse(format!(
            "has no {category} on the imagery. It must be in WGS 84, longitude first"
        )));
    }
    let name = source.about().name.clone();
    let is_synthetic = source.about().kind == SourceKind::Synthetic;
    Ok(Labelled {
        category,
        cases: vec![Case {
            name,
            image: Image::Open(source),
            extent,
            like: Vec::new(),
            truth: Truth::Objects(objects),
        }],
        is_synthetic,
    })
}
