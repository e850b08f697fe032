//! Comparing the finds of two dates, which lie on one grid.
//!
//! A find with no match is not yet a change: the analyst may have missed it on the other date.

mod likeness;
mod offset;
mod pairs;
mod plane;

use futures::{StreamExt, stream};
use geo::{Area, BooleanOps, Coord, MapCoords, MultiPolygon};
use geoloupe_core::{
    Change, Feature, LonLat, Pixel, Point, Rect, categories::stands_for, polygons,
};
pub use offset::offset;
pub use pairs::{Judged, PairJudge};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

use crate::Scope;

/// Finds are one object if this much of one lies on the other date's, which may be in pieces.
const MATCHING_SHARE: f64 = 0.4;
/// From this likeness the ground is the same on both dates, and below the next it is not.
const ALIKE: f64 = 0.55;
const UNLIKE: f64 = 0.45;
/// A faint find of the other date counts from this confidence.
const FAINT: f64 = 0.15;
const READS_AT_ONCE: usize = 4;

/// What one date's search found.
pub struct Date<'a> {
    /// Its imagery.
    pub scope: &'a Scope,
    /// Its finds.
    pub finds: &'a [Feature],
    /// Those under the analyst's threshold.
    pub unsure: &'a [Feature],
    /// Whether the analyst looked at a place.
    pub has_seen: &'a (dyn Fn(Point<Pixel>) -> bool + Sync),
}

/// What the finds and the pixels say of one find.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// The other date has a find there.
    Matched,
    /// The other date did not show the place.
    Unseen,
    /// The other date has no find there.
    Unmatched {
        /// How alike the ground is on both dates, from -1 to 1.
        likeness: f64,
        /// Whether the other date has a find there that is under the threshold.
        is_faint: bool,
    },
}

impl Evidence {
    /// `if_changed` is what the find is, if the other date truly lacks it.
    pub fn verdict(self, if_changed: Change) -> Change {
        match self {
            Self::Matched | Self::Unmatched { likeness: ALIKE.., .. } => Change::Same,
            Self::Unmatched { likeness: ..UNLIKE, is_faint: false } => if_changed,
            Self::Unseen | Self::Unmatched { .. } => Change::Uncertain,
        }
    }

    /// Whether a closer look could decide it.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Unmatched { likeness: ..ALIKE, .. })
    }
}

/// The evidence on each find of `date`.
pub async fn weigh(date: &Date<'_>, other: &Date<'_>) -> Vec<Evidence> {
    let sure = Shapes::of(other.scope, other.finds.iter());
    let faint = Shapes::of(
        other.scope,
        other.unsure.iter().filter(|find| find.properties.confidence >= Some(FAINT)),
    );
    let evidence = async |index: usize| {
        let find = &date.finds[index];
        let Some((bounds, shape)) = shape_of(date.scope, find) else { return Evidence::Unseen };
        let category = &find.properties.category;
        if sure.cover(category, bounds, &shape) {
            return Evidence::Matched;
        }
        match likeness::between([date.scope, other.scope], bounds, &shape).await {
            Some(likeness) if likeness >= ALIKE || (other.has_seen)(bounds.centre()) => {
                Evidence::Unmatched { likeness, is_faint: faint.cover(category, bounds, &shape) }
            }
            _ => Evidence::Unseen,
        }
    };
    let all: Vec<_> = (0..date.finds.len()).map(evidence).collect();
    stream::iter(all).buffered(READS_AT_ONCE).collect().await
}

/// A find's box and its shape, on the grid.
fn shape_of(scope: &Scope, find: &Feature) -> Option<(Rect<Pixel>, MultiPolygon)> {
    let grid = scope.source.grid();
    let bounds = grid.bounds_of(find)?;
    let locate = |at: Coord| {
        grid.locate(LonLat::new(at.x, at.y)).map(|at| Coord { x: at.x, y: at.y }).ok_or(())
    };
    let outline = find
        .outline
        .as_ref()
        .and_then(polygons)
        .and_then(|outline| outline.try_map_coords(locate).ok());
    Some((bounds, outline.unwrap_or_else(|| bounds.to_polygon().into())))
}

/// A find's bounds, with its category and its shape.
type Shape<'a> = GeomWithData<Rectangle<[f64; 2]>, (&'a str, MultiPolygon)>;

struct Shapes<'a>(RTree<Shape<'a>>);

impl<'a> Shapes<'a> {
    fn of(scope: &Scope, finds: impl Iterator<Item = &'a Feature>) -> Self {
        let entry = |find: &'a Feature| {
            let (bounds, shape) = shape_of(scope, find)?;
            let corners =
                Rectangle::from_corners([bounds.x, bounds.y], [bounds.right(), bounds.bottom()]);
            Some(GeomWithData::new(corners, (find.properties.category.as_str(), shape)))
        };
        Self(RTree::bulk_load(finds.filter_map(entry).collect()))
    }

    /// Whether those of its kind cover enough of a shape.
    fn cover(&self, category: &str, bounds: Rect<Pixel>, shape: &MultiPolygon) -> bool {
        let around = AABB::from_corners([bounds.x, bounds.y], [bounds.right(), bounds.bottom()]);
        let near = self.0.locate_in_envelope_intersecting(around).map(|entry| &entry.data);
        let of_kind =
            near.filter(|(other, _)| stands_for(other, category) || stands_for(category, other));
        let shared: f64 = of_kind.map(|(_, other)| other.intersection(shape).unsigned_area()).sum();
        shared > 0.0 && shared >= MATCHING_SHARE * shape.unsigned_area()
    }
}
