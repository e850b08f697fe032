//! What is already known: the user's register and zones, and OpenStreetMap.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock},
};

use geo::Centroid;
use geoloupe_context::{OSM_CREDIT, osm_category};
use geoloupe_core::{
    Event, Feature, Finder, LonLat, Report, counted,
    known::{self, Known, Record, Verdict},
    summary,
};
use geoloupe_geodata::{Register, Zones};
use geoloupe_search::{Listener, Scope};

use crate::{
    Order,
    error::{Error, Result, blocking_in_place},
    osm::OnTheMap,
};

/// An address point lies at the house or the street, and the pool behind.
pub const USUAL_KNOWN_WITHIN: f64 = 25.0;
const FARTHEST_KNOWN: f64 = 500.0;
/// Mappers trace other imagery than ours.
const OSM_WITHIN: f64 = 8.0;

/// A register, and what the user calls it.
#[derive(Clone)]
pub struct NamedRegister {
    /// For reports, such as its file's name.
    pub name: String,
    /// Its records.
    pub register: Arc<Register>,
}

/// What a search's finds are compared with.
#[derive(Default)]
pub struct References {
    register: Option<NamedRegister>,
    within_m: f64,
    zones: Option<Arc<Zones>>,
    pub(crate) asks_osm: bool,
    /// Kept for re-ranking.
    pub(crate) map: OnceLock<OnTheMap>,
}

impl References {
    /// For comparing again after a review, with what a search had looked up.
    pub fn restored(
        register: Option<NamedRegister>,
        within_m: Option<f64>,
        map: Option<OnTheMap>,
    ) -> Self {
        Self {
            register,
            within_m: within_m.unwrap_or(USUAL_KNOWN_WITHIN),
            zones: None,
            asks_osm: false,
            map: map.map(OnceLock::from).unwrap_or_default(),
        }
    }

    /// With the zones, for finds that are new or have moved.
    pub fn with_zones(self, zones: Option<Arc<Zones>>) -> Self {
        Self { zones, ..self }
    }

    /// Whether [`Self::zone_of`] has zones to go by.
    pub fn has_zones(&self) -> bool {
        self.zones.is_some()
    }

    /// The name of the zone that holds a feature's point.
    pub fn zone_of(&self, feature: &Feature) -> Option<String> {
        self.zones.as_ref()?.name_at(feature.place()?).map(str::to_owned)
    }

    /// Whether there is nothing to compare with.
    pub fn is_empty(&self) -> bool {
        self.register.is_none() && self.map.get().is_none()
    }

    /// What OpenStreetMap had, if it was asked.
    pub fn on_the_map(&self) -> Option<&OnTheMap> {
        self.map.get()
    }

    /// For a report's `compared_with`.
    pub fn description(&self) -> Option<String> {
        Some(format!("{}, within {} m", self.register.as_ref()?.name, self.within_m))
    }

    /// Also gives what the user should know of the register.
    pub(crate) fn of(order: &Order, scope: &Scope) -> Result<(Self, Vec<String>)> {
        let references = Self {
            register: order.register.clone(),
            within_m: order.known_within,
            zones: order.zones.clone(),
            asks_osm: order.osm,
            map: OnceLock::new(),
        };
        if !(0.0..=FARTHEST_KNOWN).contains(&references.within_m) {
            return Err(Error::refused(format!(
                "a record may lie from 0 to {FARTHEST_KNOWN} m from its object"
            )));
        }
        if references.has_zones() && !scope.source.grid().is_placed() {
            let name = &scope.source.about().name;
            return Err(Error::refused(format!(
                "{name} has no position, so its finds lie in no zone"
            )));
        }
        let mut warnings: Vec<_> =
            order.zones.iter().flat_map(|zones| zones.warnings.clone()).collect();
        let Some(NamedRegister { register, .. }) = &references.register else {
            return Ok((references, warnings));
        };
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
        warnings.extend(register.warning.clone());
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
        Ok((references, warnings))
    }

    /// Says of each find whether it is known, and appends the mapped objects that no find matches.
    ///
    /// A find that is rejected or set aside is left as it is, and takes no record from another.
    pub fn compare(&self, features: &mut Vec<Feature>, listener: Listener<'_>) {
        let mut finds: Vec<_> =
            features.iter_mut().filter(|find| find.properties.counts()).collect();
        blocking_in_place(|| {
            self.match_register(&mut finds);
            self.map.get().inspect(|map| match_map(map, &mut finds));
        });
        let mut matched = HashSet::new();
        for find in finds {
            if find.properties.known.or(find.properties.osm).is_some() {
                listener(Event::Feature(Box::new(find.clone())));
            }
            if find.properties.osm == Some(Known::Matched) {
                matched.extend(find.properties.osm_id.clone());
            }
        }
        for mapped in self.map.get().into_iter().flat_map(|map| &map.features) {
            if mapped.properties.osm_id.as_ref().is_some_and(|id| matched.contains(id)) {
                listener(Event::Retract { id: mapped.id.clone() });
            } else {
                features.push(mapped.clone());
            }
        }
    }

    /// Adds the credits and the warnings of the comparison.
    pub(crate) fn report(&self, features: &[Feature], report: &mut Report, listener: Listener<'_>) {
        let properties =
            || features.iter().map(|feature| &feature.properties).filter(|find| find.counts());
        report.compared_with = self.description();
        let Some(map) = self.map.get() else { return };
        report.warnings.extend(map.warning.clone());
        if map.categories.is_empty() {
            return;
        }
        report.attribution.push(OSM_CREDIT.to_owned());
        let left = properties().filter(|find| find.source != Finder::Osm && find.osm.is_none());
        if let Some(things) = summary::by_category(left) {
            let text = format!(
                "Not compared with OpenStreetMap: {things}. Their kind was not looked up, or the extract has none of it or does not reach them."
            );
            listener(Event::Warning { text: text.clone() });
            report.warnings.push(text);
        }
    }

    fn match_register(&self, finds: &mut [&mut Feature]) {
        let Some(NamedRegister { register, .. }) = &self.register else { return };
        let verdicts =
            known::compare(finds.iter().map(|find| &**find), &register.records, self.within_m);
        for (find, verdict) in finds.iter_mut().zip(verdicts) {
            (find.properties.known, find.properties.known_id) = members(verdict);
        }
    }
}

/// Only a find of a kind that was looked up, on ground that was, can be called unmapped.
fn match_map(map: &OnTheMap, finds: &mut [&mut Feature]) {
    let mut kinds = HashMap::new();
    let mut by_kind = HashMap::<Option<&str>, Vec<_>>::new();
    for find in finds {
        (find.properties.osm, find.properties.osm_id) = (None, None);
        let category = &find.properties.category;
        let kind = *kinds.entry(category.clone()).or_insert_with(|| osm_category(category));
        if map.coverage.zip(find.place()).is_some_and(|(covered, place)| covered.holds(place)) {
            by_kind.entry(kind).or_default().push(find);
        }
    }
    for category in &map.categories {
        let Some(finds) = by_kind.get_mut(&Some(category.as_str())) else { continue };
        let mapped = map.mapped.iter().filter(|mapped| mapped.category == *category);
        let records: Vec<Record> = mapped.map(|mapped| mapped.record.clone()).collect();
        let verdicts = known::compare(finds.iter().map(|find| &***find), &records, OSM_WITHIN);
        for (find, verdict) in finds.iter_mut().zip(verdicts) {
            (find.properties.osm, find.properties.osm_id) = members(verdict);
        }
    }
}

/// A verdict as a feature's properties hold it.
fn members(verdict: Option<Verdict>) -> (Option<Known>, Option<String>) {
    let Some(Verdict { known, ids }) = verdict else { return (None, None) };
    (Some(known), (!ids.is_empty()).then(|| ids.join("; ")))
}
