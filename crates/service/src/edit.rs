//! What a person's change does to a feature.

use geo::{BoundingRect, Translate};
use geojson::{Geometry, GeometryValue};
use geoloupe_core::{
    Bbox, Feature, Finder, LonLat, Properties, Review,
    api::{Edit, EditableValues},
    polygons, rounded,
};
use geoloupe_engine::{Error, Result, names::new_id};
use geoloupe_imagery::Grid;
use geoloupe_search::outline_geometry;

const MAX_LETTERS: usize = 1000;

pub(crate) fn short_text(field: &str, text: &str) -> Result<String> {
    if text.chars().count() > MAX_LETTERS || (text.trim().is_empty() && field != "description") {
        return Err(Error::refused(format!(
            "`{field}` must have from 1 to {MAX_LETTERS} characters"
        )));
    }
    Ok(text.trim().to_owned())
}

/// `grid` is that of the search's image, if it is one image and can still be opened.
pub(crate) fn apply(feature: &mut Feature, edit: &Edit, grid: Option<&Grid>) -> Result<()> {
    for (field, text) in
        [("category", &edit.category), ("name", &edit.name), ("description", &edit.description)]
    {
        text.as_deref().map(|text| short_text(field, text)).transpose()?;
    }
    if let Some(change) = edit.conflict(feature) {
        return Err(Error::Conflict(format!(
            "the feature {} {change}, which is not what this change expected. Nothing was changed",
            feature.id
        )));
    }
    let values = EditableValues::of(feature).after(edit);
    let properties = &mut feature.properties;
    properties.review = values.review.unwrap_or_default();
    properties.name = values.name.unwrap_or_default();
    properties.category = values.category.unwrap_or_default();
    properties.description = values.description.unwrap_or_default();
    edit.position.map_or(Ok(()), |position| move_to(feature, position, grid))
}

pub(crate) fn is_empty(outline: &Geometry) -> bool {
    polygons(outline).is_some_and(|shape| geo::HasDimensions::is_empty(&shape))
}

/// Gives a feature the `shape` that was made of the edit's outline, or takes its outline away.
pub(crate) fn reshape(feature: &mut Feature, edit: &Edit, shape: Option<Feature>) {
    if let Some(shape) = shape {
        feature.take_shape_of(shape);
    } else if edit.outline.is_some() {
        (feature.outline, feature.properties.area_m2) = (None, None);
        feature.bbox = feature.place().map(|LonLat { lon, lat }| [lon, lat, lon, lat]);
    }
}

/// A point that a person adds. It is accepted from the start.
pub(crate) fn create(
    key: Option<&str>,
    edit: &Edit,
    is_placed: bool,
    grid: Option<&Grid>,
) -> Result<Feature> {
    if edit.position.is_none() || edit.category.is_none() {
        return Err(Error::refused("a new feature needs a `position` and a `category`"));
    }
    let key = key.map_or_else(new_id, str::to_owned);
    if !(1..=64).contains(&key.len()) || !key.chars().all(|letter| letter.is_ascii_alphanumeric()) {
        return Err(Error::refused("`key` must be from 1 to 64 letters and digits"));
    }
    let properties = Properties {
        review: Review::Accepted,
        pixel_box: (!is_placed || grid.is_some()).then_some([0.0; 4]),
        ..Properties::new(Finder::User, "")
    };
    let geometry = is_placed.then(|| point(LonLat::new(0.0, 0.0)));
    let mut feature =
        Feature { id: format!("user-{key}"), bbox: None, geometry, properties, outline: None };
    apply(&mut feature, edit, grid).map(|()| feature)
}

fn point(place: LonLat) -> Geometry {
    Geometry::new(GeometryValue::from(&geo::Point::new(
        rounded(place.lon, 8),
        rounded(place.lat, 8),
    )))
}

fn move_to(feature: &mut Feature, [x, y]: [f64; 2], grid: Option<&Grid>) -> Result<()> {
    let shifted = |[left, top, width, height]: [f64; 4], by: [f64; 2]| {
        [left + by[0], top + by[1], width, height].map(|value| rounded(value, 2))
    };
    let centred = |pixels @ [left, top, width, height]: [f64; 4], x: f64, y: f64| {
        shifted(pixels, [x - left - width / 2.0, y - top - height / 2.0])
    };
    let Some(from) = feature.place() else {
        feature.properties.pixel_box =
            feature.properties.pixel_box.map(|pixels| centred(pixels, x, y));
        return Ok(());
    };
    if y.abs() > 90.0 || x.abs() > 540.0 {
        return Err(Error::refused("`position` must be [longitude, latitude] in degrees"));
    }
    let to = LonLat::new(x, y).wrapped();
    // They were for the old place, and cannot always be worked out again.
    if feature.properties.source != Finder::Osm {
        feature.properties = feature.properties.clone().without_matches();
    }
    let shape = feature.outline.take().as_ref().and_then(polygons);
    let shape =
        shape.map(|shape| shape.translate(to.near(from.lon).lon - from.lon, to.lat - from.lat));
    let bounds = shape
        .as_ref()
        .and_then(BoundingRect::bounding_rect)
        .unwrap_or(geo::Rect::new((to.lon, to.lat), (to.lon, to.lat)));

    let pixel_box = |pixels| {
        let before = grid?.locate(from);
        let after = grid?.locate(to)?;
        Some(match before.filter(|_| shape.is_some()) {
            Some(before) => shifted(pixels, [after.x - before.x, after.y - before.y]),
            None => centred(pixels, after.x, after.y),
        })
    };
    feature.properties.pixel_box = feature.properties.pixel_box.and_then(pixel_box);
    feature.bbox = Some(Bbox::from(bounds).into());
    (feature.geometry, feature.outline) = (Some(point(to)), shape.map(outline_geometry));
    Ok(())
}
