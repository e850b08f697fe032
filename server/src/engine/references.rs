//! What is already known: the user's register, and OpenStreetMap.

use std::{
    collections::HashSet,
    sync::{Arc, OnceLock},
};

use geo::{BoundingRect, Centroid, MapCoords};
use geoloupe_context::{Mapped, OSM_CREDIT};
use geoloupe_core::{
    Event, Feature, Finder, Finding, LonLat, Properties, Rect, Report, Status, counted,
    known::{self, Known, Record},
};
use geoloupe_imagery::Register;
use geoloupe_search::{Listener, Scope};

use super::{Engine, Job, Order};
use crate::error::{Error, Result};

/// An address point lies at the house or the street, and the pool behind.
pub const USUAL_KNOWN_WITHIN: f64 = 25.0;
const FARTHEST_KNOWN: f64 = 500.0;
/// Mappers trace other imagery than ours.
const OSM_WITHIN: f64 = 8.0;

pub struct References {
    register: Option<Arc<Register>>,
    within_m: f64,
    asks_osm: bool,
    /// Kept for re-ranking.
    map: OnceLock<OnTheMap>,
}

/// What OpenStreetMap has in the area.
#[derive(Clone, Default)]
struct OnTheMap {
    /// The categories that it was asked for. Nothing is said of others.
    categories: Vec<String>,
    mapped: Vec<Mapped>,
    features: Vec<Feature>,
    warning: Option<String>,
}

impl References {
    /// Also gives what the user should know of the register.
    pub(super) fn of(order: &Order, scope: &Scope) -> Result<(Self, Vec<String>)> {
        let own = Self {
            register: order.register.clone(),
            within_m: order.known_within,
            asks_osm: order.osm,
            map: OnceLock::new(),
        };
        if !(0.0..=FARTHEST_KNOWN).contains(&own.within_m) {
            return Err(Error::refused(format!(
                "a record may lie from 0 to {FARTHEST_KNOWN} m from its object"
            )));
        }
        let Some(register) = &own.register else { return Ok((own, Vec::new())) };
        let around = scope.window.grown(scope.window.width, scope.window.height);
        let grid = scope.source.grid();
        let around = grid.bbox_of(around).or(grid.bbox()).ok_or_else(|| {
            Error::refused(format!(
                "{} has no position, so it cannot be compared with a register",
                scope.source.about().name
            ))
        })?;
        let places: Vec<_> =
            register.records.iter().filter_map(|record| record.shape.centroid()).collect();
        let mut warnings = Vec::from_iter(register.warning.clone());
        if !places.iter().any(|at| around.holds(LonLat::new(at.x(), at.y()))) {
            if places.iter().any(|at| around.holds(LonLat::new(at.y(), at.x()))) {
                return Err(Error::refused(
                    "the register's latitudes and longitudes look swapped. Check its columns",
                ));
            }
            warnings.push(
                "No record of the register lies near the area. Check that it covers this place."
                    .to_owned(),
            );
        }
        if register.unplaced > 0 {
            let count = counted(register.unplaced, "record");
            warnings.push(format!("The register has {count} with no position, so an unmatched find may still be in it."));
        }
        Ok((own, warnings))
    }

    /// Says of each find whether it is known. A mapped object that a find matches gives way to it.
    pub fn compare(&self, features: &mut Vec<Feature>, listener: Listener<'_>) {
        let mut map = self.map.get().cloned().unwrap_or_default();
        tokio::task::block_in_place(|| self.mark(&map, features));
        let is_marked = |own: &&Feature| own.properties.known.or(own.properties.osm).is_some();
        features
            .iter()
            .filter(is_marked)
            .for_each(|own| listener(Event::Feature(Box::new(own.clone()))));
        let matched = features.iter().filter(|own| own.properties.osm == Some(Known::Matched));
        let matched: HashSet<_> = matched.filter_map(|own| own.properties.osm_id.clone()).collect();
        let is_found = |own: &mut Feature| {
            own.properties.osm_id.as_ref().is_some_and(|id| matched.contains(id))
        };
        map.features
            .extract_if(.., is_found)
            .for_each(|Feature { id, .. }| listener(Event::Retract { id }));
        features.extend(map.features);
    }

    /// Adds what came of the comparison.
    pub(super) fn report(&self, features: &[Feature], report: &mut Report) {
        if report.status != Status::Failed {
            report.summary += &tallies(features);
        }
        let Some(map) = self.map.get() else { return };
        report.warnings.extend(map.warning.clone());
        report.attribution.extend((!map.categories.is_empty()).then(|| OSM_CREDIT.to_owned()));
    }

    fn mark(&self, map: &OnTheMap, features: &mut [Feature]) {
        let listed = |ids: Vec<String>| (!ids.is_empty()).then(|| ids.join("; "));
        if let Some(register) = &self.register {
            let verdicts = known::compare(features, &register.records, self.within_m);
            for (feature, verdict) in features.iter_mut().zip(verdicts) {
                feature.properties.known = verdict.as_ref().map(|verdict| verdict.known);
                feature.properties.known_id = verdict.and_then(|verdict| listed(verdict.ids));
            }
        }
        for category in &map.categories {
            // A model names things freely, so with one category asked for, its finds are of it.
            let is_of = |own: &&mut Feature| {
                let is_named_freely =
                    matches!(own.properties.source, Finder::Vision | Finder::Example);
                (is_named_freely && map.categories.len() == 1)
                    || own.properties.category == *category
            };
            let mut own: Vec<_> = features.iter_mut().filter(is_of).collect();
            let mapped = map.mapped.iter().filter(|mapped| mapped.category == *category);
            let records: Vec<Record> = mapped.map(|mapped| mapped.record.clone()).collect();
            let finds: Vec<_> = own.iter().map(|feature| (**feature).clone()).collect();
            for (feature, verdict) in
                own.iter_mut().zip(known::compare(&finds, &records, OSM_WITHIN))
            {
                feature.properties.osm = verdict.as_ref().map(|verdict| verdict.known);
                feature.properties.osm_id = verdict.and_then(|verdict| listed(verdict.ids));
            }
        }
    }
}

/// ` In the register: 3 matched, 1 ambiguous, 2 unmatched.`, and the same for OpenStreetMap.
pub fn tallies(features: &[Feature]) -> String {
    let (mapped, found): (Vec<_>, Vec<_>) =
        features.iter().partition(|own| own.properties.source == Finder::Osm);
    let more = if mapped.is_empty() {
        String::new()
    } else {
        format!(" OpenStreetMap has {} more.", mapped.len())
    };
    let tally = |name: &str, field: fn(&Properties) -> Option<Known>| {
        let count =
            |known| found.iter().filter(|own| field(&own.properties) == Some(known)).count();
        match [Known::Matched, Known::Ambiguous, Known::Unmatched].map(count) {
            [0, 0, 0] => String::new(),
            [yes, maybe, no] => {
                format!(" In {name}: {yes} matched, {maybe} ambiguous, {no} unmatched.")
            }
        }
    };
    tally("the register", |own| own.known) + &tally("OpenStreetMap", |own| own.osm) + &more
}

impl Engine {
    /// Asks OpenStreetMap, and shows what it has at once. A failure is only a warning.
    pub async fn look_up(&self, job: &Job, listener: Listener<'_>) {
        if job.references.asks_osm && job.references.map.get().is_none() {
            let map = self.ask_osm(job, listener).await;
            job.references.map.get_or_init(|| map);
        }
    }

    async fn ask_osm(&self, job: &Job, listener: Listener<'_>) -> OnTheMap {
        let scope = &job.search.scope;
        let found = match scope.source.grid().bbox_of(scope.window) {
            Some(bbox) => self
                .lookups
                .mapped(&job.search.query, bbox)
                .await
                .map_err(|error| error.to_string()),
            None => Err("the image has no position".to_owned()),
        };
        match found {
            Ok((categories, mapped)) => {
                let features: Vec<_> =
                    mapped.iter().filter_map(|mapped| feature(scope, mapped)).collect();
                for own in &features {
                    listener(Event::Feature(Box::new(own.clone())));
                }
                OnTheMap { categories, mapped, features, warning: None }
            }
            Err(cause) => {
                let text = format!("The finds were not compared with OpenStreetMap: {cause}.");
                listener(Event::Warning { text: text.clone() });
                OnTheMap { warning: Some(text), ..OnTheMap::default() }
            }
        }
    }
}

/// None if it lies outside the area.
fn feature(scope: &Scope, mapped: &Mapped) -> Option<Feature> {
    let locate = |at: geo::Coord| {
        let pixel = scope.source.grid().locate(LonLat::new(at.x, at.y)).ok_or(())?;
        Ok::<_, ()>(geo::Coord { x: pixel.x, y: pixel.y })
    };
    let shape = mapped.record.shape.try_map_coords(locate).ok()?;
    let mut finding =
        Finding::new(Finder::Osm, &mapped.category, Rect::from(shape.bounding_rect()?));
    finding.outline = match shape {
        geo::Geometry::Polygon(one) => Some(one.into()),
        many => many.try_into().ok(),
    };
    finding.name = mapped.name.clone().unwrap_or(finding.name);
    "OpenStreetMap has it".clone_into(&mut finding.reasoning);
    let (has_outline, is_inside) = (finding.outline.is_some(), scope.holds(finding.point()));
    let mut feature = geoloupe_search::feature(scope, String::new(), &finding, 0);
    feature.id =
        format!("osm-{}", mapped.record.id.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    feature.outline = feature.outline.filter(|_| has_outline);
    (feature.properties.osm, feature.properties.osm_id) =
        (Some(Known::Matched), Some(mapped.record.id.clone()));
    is_inside.then_some(feature)
}
