//! Findings as they leave the program: GeoJSON (RFC 7946).

use std::collections::BTreeMap;

use geo::{CoordsIter, MultiPolygon};
use geojson::{Geometry, GeometryValue};
use serde::{Deserialize, Serialize};

use crate::{Change, Colour, Finder, LonLat, known::Known};

/// What a person decided about a feature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Review {
    #[default]
    Pending,
    Accepted,
    Rejected,
}

impl Review {
    /// As outputs spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
        }
    }
}

/// Why a find is no part of the answer. It is kept, since a review may change that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SetAside {
    /// It bears on the answer, as the panels do on "houses with panels". It is listed, but not exported.
    Related,
    /// It does not meet the conditions. It is neither listed nor exported.
    Excluded,
}

/// Which geometry an export carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum GeometryKind {
    /// A point on the object.
    #[default]
    Point,
    /// The object's outline, or its box where none was traced.
    Outline,
}

/// The properties of a [`Feature`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Properties {
    /// A short label.
    pub name: String,
    /// What it looks like.
    pub description: String,
    /// In `snake_case`, singular.
    pub category: String,
    /// From 0 to 1.
    pub confidence: Option<f64>,
    /// In a search by words: its confidence before reviews of other finds moved it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_confidence: Option<f64>,
    /// Why it is taken for that.
    pub reasoning: String,
    /// The pass that gave this version of it.
    pub pass: u8,
    /// Who found it.
    pub source: Finder,
    /// Only from a real outline.
    pub area_m2: Option<f64>,
    /// What a person decided.
    pub review: Review,
    /// `[x, y, width, height]` in the upright pixels of a single file or capture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pixel_box: Option<[f64; 4]>,
    /// In a `hybrid` search, whether the model looked at it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verified: Option<bool>,
    /// What it is probably for, from the scene summary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub purpose: Option<String>,
    /// Whether the user's register has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<Known>,
    /// The record that it matches, or those that it may match, joined by `; `.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_id: Option<String>,
    /// Whether OpenStreetMap has it. ODbL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub osm: Option<Known>,
    /// As `known_id`, such as `way/123`. ODbL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub osm_id: Option<String>,
    /// The name of the zone that holds its point.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    /// The estimated peak power of an array, or of those on a building, in kilowatts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kwp: Option<f64>,
    /// Its colour, where the query names one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub colour: Option<Colour>,
    /// Its place from 1, where the query asks for the largest or smallest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<usize>,
    /// With two dates, what became of it between them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// Why it is no part of the answer, if it is not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_aside: Option<SetAside>,
    /// On the subject of a relation: `CATEGORY_count` and `CATEGORY_area_m2` of the other things.
    #[serde(flatten)]
    #[cfg_attr(feature = "openapi", schema(ignore))]
    pub related: BTreeMap<String, serde_json::Value>,
}

impl Properties {
    /// With only a category, and a name that repeats it.
    pub fn new(source: Finder, category: &str) -> Self {
        Self {
            name: crate::display_name(category),
            description: String::new(),
            category: category.to_owned(),
            confidence: None,
            first_confidence: None,
            reasoning: String::new(),
            pass: 0,
            source,
            area_m2: None,
            review: Review::Pending,
            pixel_box: None,
            verified: None,
            purpose: None,
            known: None,
            known_id: None,
            osm: None,
            osm_id: None,
            zone: None,
            kwp: None,
            colour: None,
            rank: None,
            change: None,
            set_aside: None,
            related: BTreeMap::new(),
        }
    }

    /// Whether it is in the result: it meets the query's conditions, and nobody has rejected it.
    pub fn counts(&self) -> bool {
        self.review != Review::Rejected && self.set_aside.is_none()
    }

    /// With what a register and OpenStreetMap say of `other`, in place of its own verdicts.
    pub fn with_matches_of(self, other: &Self) -> Self {
        let Self { known, known_id, osm, osm_id, .. } = other.clone();
        Self { known, known_id, osm, osm_id, ..self }
    }

    /// With nothing said by a register or OpenStreetMap.
    pub fn without_matches(self) -> Self {
        Self { known: None, known_id: None, osm: None, osm_id: None, ..self }
    }
}

/// A GeoJSON polygon or multipolygon, for the `geo` algorithms.
pub fn polygons(geometry: &Geometry) -> Option<MultiPolygon> {
    multipolygon(geometry.clone().try_into().ok()?)
}

/// None for a shape that is not one polygon or several.
pub fn multipolygon(shape: geo::Geometry) -> Option<MultiPolygon> {
    match shape {
        geo::Geometry::Polygon(one) => Some(one.into()),
        many => many.try_into().ok(),
    }
}

/// One object as a GeoJSON Feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type")]
pub struct Feature {
    /// Unique within the search, and kept through updates.
    pub id: String,
    /// `[west, south, east, north]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bbox: Option<[f64; 4]>,
    /// A point on it; none if the image has no position.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub geometry: Option<Geometry>,
    /// The rest of what is known.
    pub properties: Properties,
    /// Travels beside the point in events, so that a map can draw both.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub outline: Option<Geometry>,
}

impl Feature {
    /// Reads a JSON array of features. It is not generic, so it is optimised as this crate is.
    #[inline(never)]
    pub fn list_from_json(text: &str) -> serde_json::Result<Vec<Self>> {
        serde_json::from_str(text)
    }

    /// The point on it.
    pub fn place(&self) -> Option<LonLat> {
        match &self.geometry.as_ref()?.value {
            GeometryValue::Point { coordinates } => {
                Some(LonLat::new(coordinates[0], coordinates[1]))
            }
            _ => None,
        }
    }

    /// Where an [`Edit`](crate::api::Edit) would have to put it to leave it where it is.
    pub fn position(&self) -> Option<[f64; 2]> {
        let middle = |[x, y, width, height]: [f64; 4]| [x + width / 2.0, y + height / 2.0];
        self.place().map(Into::into).or(self.properties.pixel_box.map(middle))
    }

    /// Its outline, or else its point, in longitude and latitude.
    pub fn shape(&self) -> Option<geo::Geometry> {
        self.outline.clone().or_else(|| self.geometry.clone())?.try_into().ok()
    }

    /// Whether both have an outline, and it is the same to within a centimetre.
    pub fn has_outline_of(&self, other: &Self) -> bool {
        let [ours, theirs] =
            [self, other].map(|feature| feature.outline.as_ref().and_then(polygons));
        ours.zip(theirs).is_some_and(|(ours, theirs)| {
            let is_close = |(a, b): (geo::Coord, geo::Coord)| (a.x - b.x).hypot(a.y - b.y) < 1e-7;
            ours.coords_count() == theirs.coords_count()
                && ours.coords_iter().zip(theirs.coords_iter()).all(is_close)
        })
    }

    /// Takes the place, the outline and the area of another.
    pub fn take_shape_of(&mut self, other: Self) {
        (self.geometry, self.outline, self.bbox) = (other.geometry, other.outline, other.bbox);
        self.properties.area_m2 = other.properties.area_m2;
        self.properties.pixel_box = other.properties.pixel_box;
    }

    /// With just the one geometry, as in a file.
    pub fn exported(&self, kind: GeometryKind) -> Self {
        let geometry = match kind {
            GeometryKind::Outline if self.outline.is_some() => &self.outline,
            _ => &self.geometry,
        };
        Self { geometry: geometry.clone(), outline: None, ..self.clone() }
    }
}
