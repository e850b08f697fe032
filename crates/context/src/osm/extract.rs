//! A GeoJSON extract, as overpass-turbo, osmium and ogr2ogr write it.

use std::collections::HashMap;

use geo::{BoundingRect, ConvexHull, Geometry};
use geoloupe_core::{Bbox, known::Record};
use serde::Deserialize;
use serde_json::Value;

use super::{Mapped, tags::Thing};
use crate::LookupError;

/// Mapped objects, with their tags.
pub struct Extract(Vec<Object>);

struct Object {
    record: Record,
    bbox: Bbox,
    tags: HashMap<String, String>,
}

impl Extract {
    /// From a collection, or a sequence of features. An error reads on from the file's name.
    pub fn read(text: &str) -> Result<Self, String> {
        let (text, mut objects) = (text.replace('\u{1e}', " "), Vec::new());
        for value in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
            let value = value.map_err(|error| format!("is not GeoJSON: {error}"))?;
            for feature in
                value["features"].as_array().map_or(std::slice::from_ref(&value), Vec::as_slice)
            {
                objects.extend(Object::read(feature, objects.len() + 1));
            }
        }
        if objects.is_empty() {
            Err("holds no feature with a geometry".to_owned())
        } else {
            Ok(Self(objects))
        }
    }

    pub(super) fn within(&self, things: &[&Thing], bbox: Bbox) -> Result<Vec<Mapped>, LookupError> {
        let meets = |own: Bbox| own.intersection(bbox).is_some() || bbox.holds(own.centre());
        // Or everything there would be called unmapped.
        let covered = Bbox::enclosing(self.0.iter().flat_map(|object| object.bbox.corners()));
        if !covered.is_some_and(meets) {
            return Err(LookupError::Declined("the extract has nothing in this area".to_owned()));
        }
        let mapped = |object: &Object| {
            let thing = things
                .iter()
                .find(|thing| thing.fits(|key| object.tags.get(key).map(String::as_str)))?;
            let name = object.tags.get("name").map(|name| name.chars().take(160).collect());
            Some(Mapped {
                record: object.record.clone(),
                category: thing.category.to_owned(),
                name,
            })
        };
        Ok(self.0.iter().filter(|object| meets(object.bbox)).filter_map(mapped).collect())
    }
}

impl Object {
    fn read(feature: &Value, number: usize) -> Option<Self> {
        let shape =
            match Geometry::try_from(geojson::Geometry::deserialize(&feature["geometry"]).ok()?)
                .ok()?
            {
                // Some tools write a closed way as a line.
                Geometry::LineString(line) => line.convex_hull().into(),
                shape => shape,
            };
        let bbox = shape.bounding_rect()?.into();
        let properties = &feature["properties"];
        let members =
            [properties, &properties["tags"]].into_iter().filter_map(Value::as_object).flatten();
        let mut tags: HashMap<_, _> = members
            .filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())))
            .collect();
        // GDAL's `"key"=>"value","key"=>"value"`.
        let others = tags.remove("other_tags").unwrap_or_default();
        let pairs =
            others.trim_matches('"').split("\",\"").filter_map(|pair| pair.split_once("\"=>\""));
        tags.extend(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())));
        let ids = ["@id", "osm_id", "osm_way_id", "id"].map(|name| &properties[name]);
        let id = [&feature["id"]].into_iter().chain(ids).find(|id| !id.is_null());
        let id = id.map_or_else(
            || number.to_string(),
            |id| id.as_str().map_or_else(|| id.to_string(), str::to_owned),
        );
        Some(Self { record: Record { id, shape }, bbox, tags })
    }
}
