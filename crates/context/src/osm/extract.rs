//! A GeoJSON extract, as overpass-turbo, osmium and ogr2ogr write it.

use std::collections::HashMap;

use geo::{BoundingRect, ConvexHull, Geometry};
use geoloupe_core::{Bbox, known::Record, listed, plural};
use serde::Deserialize;
use serde_json::Value;

use super::{Mapped, tags::Thing};
use crate::LookupError;

/// An extract of a rare thing reaches some way past the last of them.
const COVERAGE_MARGIN_M: f64 = 500.0;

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
        let text = text.replace('\u{1e}', " ");
        let mut objects = Vec::new();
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

    /// The ground that it was probably cut from.
    pub(super) fn coverage(&self) -> Option<Bbox> {
        let corners = self.0.iter().flat_map(|object| object.bbox.corners());
        Some(Bbox::enclosing(corners)?.grown(COVERAGE_MARGIN_M))
    }

    /// The things that it holds any of. It may have been saved without the others, or their tags.
    pub(super) fn speaks_of<'a>(
        &self,
        things: &[&'a Thing],
    ) -> Result<Vec<&'a Thing>, LookupError> {
        let is_held = |thing: &&Thing| self.0.iter().any(|object| object.is(thing));
        let held: Vec<_> = things.iter().copied().filter(is_held).collect();
        if held.is_empty() {
            let names: Vec<_> = things.iter().map(|thing| plural(thing.category)).collect();
            return Err(LookupError::Declined(format!(
                "nothing in the extract has the tags of {}. Save it with its tags",
                listed(&names, "or")
            )));
        }
        Ok(held)
    }

    pub(super) fn within(&self, things: &[&Thing], bbox: Bbox) -> Result<Vec<Mapped>, LookupError> {
        // Or everything there would be called unmapped.
        if !self.coverage().is_some_and(|covered| covered.touches(bbox)) {
            return Err(LookupError::Declined("the extract has nothing in this area".to_owned()));
        }
        let mut mapped = Vec::new();
        for object in self.0.iter().filter(|object| object.bbox.touches(bbox)) {
            mapped.extend(things.iter().filter(|thing| object.is(thing)).map(|thing| Mapped {
                record: object.record.clone(),
                category: thing.category.to_owned(),
                name: object.tags.get("name").map(|name| name.chars().take(160).collect()),
            }));
        }
        Ok(mapped)
    }
}

impl Object {
    fn is(&self, thing: &Thing) -> bool {
        thing.fits(|key| self.tags.get(key).map(String::as_str))
    }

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
