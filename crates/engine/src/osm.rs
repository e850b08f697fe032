//! Asking OpenStreetMap, and making features of what it has.

use std::collections::HashSet;

use geo::{BoundingRect, MapCoords};
use geoloupe_context::Mapped;
use geoloupe_core::{
    Bbox, Event, Feature, Finder, Finding, LonLat, Rect, known::Known, multipolygon, plural,
    question::Condition,
};
use geoloupe_search::{Listener, Scope};
use serde::{Deserialize, Serialize};

use crate::{Engine, Job};

/// What OpenStreetMap has in the area.
#[derive(Default, Serialize, Deserialize)]
pub struct OnTheMap {
    /// The categories that it was asked for. Nothing is said of others.
    pub(crate) categories: Vec<String>,
    /// The ground that it answered for.
    pub(crate) coverage: Option<Bbox>,
    pub(crate) mapped: Vec<Mapped>,
    pub(crate) features: Vec<Feature>,
    pub(crate) warning: Option<String>,
}

impl Engine {
    /// Asks OpenStreetMap, and shows what it has at once. A failure is only a warning.
    pub(crate) async fn look_up(&self, job: &Job, listener: Listener<'_>) {
        if job.references.asks_osm && job.references.map.get().is_none() {
            let map = self.ask_osm(job, listener).await;
            job.references.map.get_or_init(|| map);
        }
    }

    async fn ask_osm(&self, job: &Job, listener: Listener<'_>) -> OnTheMap {
        let scope = &job.search.scope;
        let bbox = scope.source.grid().bbox_of(scope.window);
        let found = match bbox {
            Some(bbox) => self
                .lookups
                .mapped(&subject_words(job), bbox)
                .await
                .map_err(|error| error.to_string()),
            None => Err("the image has no position".to_owned()),
        };
        match found {
            Ok((categories, mapped)) => {
                // A greenhouse is a building too, and is shown once, as the narrower of the two.
                let (buildings, others): (Vec<_>, Vec<_>) =
                    mapped.iter().partition(|mapped| mapped.category == "building");
                let mut shown = HashSet::new();
                let once = others
                    .into_iter()
                    .chain(buildings)
                    .filter(|mapped| shown.insert(&mapped.record.id));
                // Nothing tells whether a mapped object meets a condition, so none is offered as missed.
                let mut conditions = job.assignment.inquiry.question.conditions();
                let are_missed =
                    conditions.all(|condition| matches!(condition, Condition::Area(_)));
                let mut features: Vec<_> = once
                    .filter(|_| are_missed)
                    .filter_map(|mapped| feature(scope, mapped))
                    .collect();
                for feature in &mut features {
                    feature.properties.zone = job.references.zone_of(feature);
                }
                for feature in &features {
                    listener(Event::Feature(Box::new(feature.clone())));
                }
                let coverage = bbox.and_then(|bbox| self.lookups.osm_coverage(bbox));
                OnTheMap { categories, coverage, mapped, features, warning: None }
            }
            Err(cause) => {
                let text = format!("The finds were not compared with OpenStreetMap: {cause}.");
                listener(Event::Warning { text: text.clone() });
                OnTheMap { warning: Some(text), ..OnTheMap::default() }
            }
        }
    }
}

/// The things that belong in the result, without those that they are related to.
fn subject_words(job: &Job) -> String {
    let question = &job.assignment.inquiry.question;
    let named: Vec<_> =
        question.subjects.iter().filter_map(|one| one.category.as_deref()).map(plural).collect();
    if named.is_empty() { question.words.clone().unwrap_or_default() } else { named.join(" and ") }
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
    finding.outline = multipolygon(shape);
    finding.name = mapped.name.clone().unwrap_or(finding.name);
    "OpenStreetMap has it".clone_into(&mut finding.reasoning);
    let has_outline = finding.outline.is_some();
    let is_inside = scope.holds(finding.point());
    let mut feature = geoloupe_search::feature(scope, String::new(), &finding, 0);
    feature.id =
        format!("osm-{}", mapped.record.id.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
    feature.outline = feature.outline.filter(|_| has_outline);
    (feature.properties.osm, feature.properties.osm_id) =
        (Some(Known::Matched), Some(mapped.record.id.clone()));
    is_inside.then_some(feature)
}
