//! Comparing finds with a register, one to one.
//!
//! Records are parcels and address points, which do not sit on the object. A wrong "unmatched"
//! accuses someone, so any doubt is "ambiguous".

use geo::{BoundingRect, Contains, Distance, Euclidean, Geometry, HasDimensions, Point};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};
use serde::{Deserialize, Serialize};

use crate::{EARTH_CIRCUMFERENCE_M, Feature, LonLat};

/// Imagery and registers disagree by about this many metres.
const MISALIGNMENT: f64 = 3.0;
/// A rival must be this many times as far away, and the misalignment more, to be ruled out.
const RIVAL_RATIO: f64 = 2.0;
const MOST_LISTED: usize = 5;
/// It bounds the work. A find with more records near it than this is ambiguous anyway.
const MOST_NEAR: usize = 200;

/// Whether a register has a find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Known {
    /// One record is clearly its own.
    Matched,
    /// No record could be its own.
    Unmatched,
    /// A record may be its own, or another find's.
    Ambiguous,
}

impl Known {
    /// What goes before the register's name in a sentence: `in`, `maybe in` or `not in`.
    pub fn preposition(self) -> &'static str {
        match self {
            Self::Matched => "in",
            Self::Ambiguous => "maybe in",
            Self::Unmatched => "not in",
        }
    }
}

/// One entry of a register.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// As the register names it.
    pub id: String,
    /// In longitude and latitude.
    pub shape: Geometry,
}

/// What a register says of one find.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Whether it has it.
    pub known: Known,
    /// The record that matches, or the nearest few that may.
    pub ids: Vec<String>,
}

/// A find and a record that are near enough to belong together.
#[derive(Clone, Copy)]
struct Pair {
    find: usize,
    record: usize,
    metres: f64,
    /// Whether one holds the other's point.
    is_within: bool,
}

impl Pair {
    fn rules_out(self, rival: Self) -> bool {
        !rival.is_within
            && (self.is_within || rival.metres > RIVAL_RATIO * self.metres + MISALIGNMENT)
    }
}

/// A verdict for each feature; none for one with no position.
pub fn compare<'a>(
    features: impl IntoIterator<Item = &'a Feature>,
    records: &[Record],
    within_m: f64,
) -> Vec<Option<Verdict>> {
    let features: Vec<_> = features.into_iter().collect();
    let pairs = pairs(&features, records, within_m);
    let mut of_find = vec![Vec::new(); features.len()];
    let mut of_record = vec![Vec::new(); records.len()];
    for pair in &pairs {
        of_find[pair.find].push(*pair);
        of_record[pair.record].push(*pair);
    }
    let mut assigned: Vec<Option<Pair>> = vec![None; features.len()];
    let mut owner: Vec<Option<Pair>> = vec![None; records.len()];
    // Each match frees others of a rival.
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &pair in &pairs {
            let is_open =
                |pair: &Pair| assigned[pair.find].is_none() && owner[pair.record].is_none();
            let is_rival = |other: &&Pair| {
                is_open(other) && (other.find, other.record) != (pair.find, pair.record)
            };
            let mut rivals =
                of_find[pair.find].iter().chain(&of_record[pair.record]).filter(is_rival);
            if is_open(&pair) && rivals.all(|rival| pair.rules_out(*rival)) {
                (assigned[pair.find], owner[pair.record]) = (Some(pair), Some(pair));
                has_changed = true;
            }
        }
    }
    // Only a parcel that holds its own find is surely not that of a find well outside it.
    let may_be_own = |pair: &&Pair| {
        let is_parcel =
            records[pair.record].shape.dimensions() == geo::dimensions::Dimensions::TwoDimensional;
        let is_taken = owner[pair.record].is_some_and(|owner| owner.is_within && is_parcel);
        !is_taken || pair.metres <= MISALIGNMENT
    };
    let verdict = |(index, feature): (usize, &Feature)| {
        feature.place()?;
        let id = |pair: &Pair| records[pair.record].id.clone();
        if let Some(pair) = &assigned[index] {
            return Some(Verdict { known: Known::Matched, ids: vec![id(pair)] });
        }
        let ids: Vec<_> =
            of_find[index].iter().filter(may_be_own).take(MOST_LISTED).map(id).collect();
        Some(Verdict {
            known: if ids.is_empty() { Known::Unmatched } else { Known::Ambiguous },
            ids,
        })
    };
    features.into_iter().enumerate().map(verdict).collect()
}

/// Nearest first.
fn pairs(features: &[&Feature], records: &[Record], within_m: f64) -> Vec<Pair> {
    let indexed = |(index, record): (usize, &Record)| {
        let bounds = record.shape.bounding_rect()?;
        let corners = Rectangle::<[f64; 2]>::from_corners(bounds.min().into(), bounds.max().into());
        Some(GeomWithData::new(corners, index))
    };
    let index = RTree::bulk_load(records.iter().enumerate().filter_map(indexed).collect());
    let mut pairs = Vec::new();
    for (find, feature) in features.iter().enumerate() {
        let Some((place, shape)) = feature.place().zip(feature.shape()) else { continue };
        let shape = place.flatten(&shape);
        let reach =
            shape.bounding_rect().map_or(0.0, |bounds| bounds.width().hypot(bounds.height()));
        for turn in [-360.0, 0.0, 360.0] {
            let around = envelope(LonLat::new(place.lon + turn, place.lat), reach + within_m);
            let near = index.locate_in_envelope_intersecting(around);
            let before = pairs.len();
            for record in near.map(|item| item.data) {
                if pairs.len() - before > MOST_NEAR {
                    break;
                }
                let other = place.flatten(&records[record].shape);
                let metres = Euclidean.distance(&shape, &other);
                let is_within = match &other {
                    Geometry::Point(point) => shape.contains(point),
                    other => other.contains(&Point::new(0.0, 0.0)),
                };
                pairs.extend((metres <= within_m).then_some(Pair {
                    find,
                    record,
                    metres,
                    is_within,
                }));
            }
        }
    }
    let order = |pair: &Pair| (!pair.is_within, pair.metres.to_bits(), pair.find, pair.record);
    pairs.sort_by_key(order);
    pairs.dedup_by_key(|pair| (pair.find, pair.record));
    pairs
}

fn envelope(LonLat { lon, lat }: LonLat, metres: f64) -> AABB<[f64; 2]> {
    let up = metres * 360.0 / EARTH_CIRCUMFERENCE_M;
    let across = up / lat.to_radians().cos().max(1e-3);
    AABB::from_corners([lon - across, lat - up], [lon + across, lat + up])
}
