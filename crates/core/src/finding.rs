use geo::{Area, Centroid, Contains, InteriorPoint, MapCoords, MultiPolygon};
use serde::{Deserialize, Serialize};

use crate::{Pixel, Point, Rect, Unit, display_name};

/// Who found a thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Finder {
    /// The embedded detector.
    Builtin,
    /// A vision model.
    Vision,
    /// A net on this machine, confirmed by a vision model.
    Hybrid,
    /// Likeness to the user's examples.
    Example,
    /// Likeness to the user's words.
    Text,
    /// OpenStreetMap.
    Osm,
    /// A person.
    User,
}

/// One thing that an analyst saw, placed in the space `S`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Finding<S> {
    /// A short label.
    pub name: String,
    /// In `snake_case`, singular.
    pub category: String,
    /// What it looks like.
    pub description: String,
    /// Why it is taken for that.
    pub reasoning: String,
    /// From 0 to 1.
    pub confidence: Option<f64>,
    /// Who saw it.
    pub finder: Finder,
    /// The box around it.
    pub bounds: Rect<S>,
    /// Its real shape in the same space, where the analyst traces one.
    pub outline: Option<MultiPolygon>,
    /// The id of an earlier finding that this one relabels, leaving its geometry alone.
    pub revises: Option<String>,
}

impl<S: Copy> Finding<S> {
    /// A finding with only a category and a box.
    pub fn new(finder: Finder, category: &str, bounds: Rect<S>) -> Self {
        Self {
            name: display_name(category),
            category: category.to_owned(),
            description: String::new(),
            reasoning: String::new(),
            confidence: None,
            finder,
            bounds,
            outline: None,
            revises: None,
        }
    }

    /// The outline, or else the box.
    pub fn shape(&self) -> MultiPolygon {
        self.outline.clone().unwrap_or_else(|| self.bounds.to_polygon().into())
    }

    /// The area of [`Self::shape`].
    pub fn area(&self) -> f64 {
        self.outline.as_ref().map_or(self.bounds.area(), Area::unsigned_area)
    }

    /// A point that is on the thing, also when it is shaped like an L.
    pub fn point(&self) -> Point<S> {
        let on_outline = self.outline.as_ref().and_then(|outline| {
            let centroid = outline.centroid().filter(|centroid| outline.contains(centroid));
            centroid.or_else(|| outline.interior_point())
        });
        on_outline.map_or(self.bounds.centre(), |point| Point::new(point.x(), point.y()))
    }

    /// The same finding in another space, in which `from` is `to`.
    fn carried<T: Copy>(self, from: Rect<S>, to: Rect<T>) -> Finding<T> {
        let carry = |rect| to.stitch(from.relative(rect));
        let place = |coord: geo::Coord| {
            let Rect { x, y, .. } = carry(Rect::new(coord.x, coord.y, 0.0, 0.0));
            geo::Coord { x, y }
        };
        Finding {
            bounds: carry(self.bounds),
            outline: self.outline.map(|outline| outline.map_coords(place)),
            name: self.name,
            category: self.category,
            description: self.description,
            reasoning: self.reasoning,
            confidence: self.confidence,
            finder: self.finder,
            revises: self.revises,
        }
    }
}

impl Finding<Unit> {
    /// The same finding on the source's grid, given the crop that it was seen in.
    pub fn stitched(self, crop: Rect<Pixel>) -> Finding<Pixel> {
        self.carried(Rect::WHOLE, crop)
    }
}

impl Finding<Pixel> {
    /// The same finding on an image of `crop`. The inverse of [`Finding::stitched`].
    pub fn seen_in(&self, crop: Rect<Pixel>) -> Finding<Unit> {
        self.clone().carried(crop, Rect::WHOLE)
    }
}
