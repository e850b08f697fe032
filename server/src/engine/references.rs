//! What is already known: the user's register, and OpenStreetMap.

use std::{
    collections::HashSet,
    sync::{Arc, OnceLock},
};

use geo::Centroid;
use geoloupe_context::OSM_CREDIT;
use geoloupe_core::{
    Event, Feature, Finder, LonLat, Properties, Report, Status, counted,
    known::{self, Known, Record},
};
use geoloupe_imagery::Register;
use geoloupe_search::{Listener, Scope};

use super::{Order, osm::OnTheMap};
use crate::error::{Error, Result};

/// An address point lies at the house or the street, and the pool behind.
pub const USUAL_KNOWN_WITHIN: f64 = 25.0;
const FARTHEST_KNOWN: f64 = 500.0;
/// Mappers trace other imagery than ours.
const OSM_WITHIN: f64 = 8.0;

pub struct References {
    register: Option<Arc<Register>>,
    within_m: f64,
    pub(super) asks_osm: bool,
    /// Kept for re-ranking.
    pub(super) map: OnceLock<OnTheMap>,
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
        let nothing = OnTheMap::default();
        let map = self.map.get().unwrap_or(&nothing);
        tokio::task::block_in_place(|| self.mark(map, features));
        let is_marked = |own: &&Feature| own.properties.known.or(own.properties.osm).is_some();
        features
            .iter()
            .filter(is_marked)
            .for_each(|own| listener(Event::Feature(Box::new(own.clone()))));
        let matched = features.iter().filter(|own| own.properties.osm == Some(Known::Matched));
        let matched: HashSet<_> = matched.filter_map(|own| own.properties.osm_id.clone()).collect();
        for mapped in &map.features {
            if mapped.properties.osm_id.as_ref().is_some_and(|id| matched.contains(id)) {
                listener(Event::Retract { id: mapped.id.clone() });
            } else {
                features.push(mapped.clone());
            }
        }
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
            let verdicts = known::compare(&*features, &register.records, self.within_m);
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
            let verdicts =
                known::compare(own.iter().map(|feature| &**feature), &records, OSM_WITHIN);
            for (feature, verdict) in own.iter_mut().zip(verdicts) {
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
