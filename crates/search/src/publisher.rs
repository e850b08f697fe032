//! What listeners have been told, kept in step with what is known.

use std::collections::{HashMap, HashSet};

use geoloupe_core::{
    Entry, Event, Feature, Finder, Finding, Look, MergedFindings, Pixel, Rect, rounded,
};

use crate::{Analyst, Scope, placing, squaring};

/// How far squaring may move an outline, in the pixels that it was seen in.
const NEIGHBOUR_REACH: f64 = 10.0;

/// Takes a search's events.
pub type Listener<'a> = &'a (dyn Fn(Event) + Sync);

pub(crate) struct FeaturePublisher<'a> {
    scope: &'a Scope,
    analyst: &'a dyn Analyst,
    listener: Listener<'a>,
    /// Merged in order of arrival, so provisional until the pass ends.
    live: MergedFindings,
    shown: HashMap<String, Feature>,
    /// In the area, but under the analyst's threshold.
    unsure: HashMap<String, Feature>,
    /// The finds of both kinds whose outlines were redrawn.
    squared: HashMap<String, Finding<Pixel>>,
    hints: Vec<Hint>,
    hints_given: usize,
}

/// A [`Seen::Hint`](crate::Seen::Hint) that listeners have been shown.
pub(crate) struct Hint {
    id: String,
    pub(crate) look: Look,
    bounds: Rect<Pixel>,
}

impl<'a> FeaturePublisher<'a> {
    pub(crate) fn new(scope: &'a Scope, analyst: &'a dyn Analyst, listener: Listener<'a>) -> Self {
        Self {
            scope,
            analyst,
            listener,
            live: MergedFindings::default(),
            shown: HashMap::new(),
            unsure: HashMap::new(),
            squared: HashMap::new(),
            hints: Vec::new(),
            hints_given: 0,
        }
    }

    pub(crate) fn sighted(&mut self, look: Look, position: usize, finding: Finding<Pixel>) {
        self.withdraw_hints(|hint| hint.bounds.shared_area(finding.bounds) > 0.0);
        let (entry, swallowed) = self.live.absorb(look, position, finding);
        let entry = entry.clone();
        self.replace(&swallowed, &entry);
    }

    pub(crate) fn hinted(&mut self, look: Look, finding: &Finding<Pixel>) {
        if self.scope.counts(self.analyst, finding) {
            self.hints_given += 1;
            let id = format!("hint-{}-{}", look.cell, self.hints_given);
            let feature = placing::feature(self.scope, id.clone(), finding, look.pass);
            (self.listener)(Event::Feature(Box::new(feature)));
            self.hints.push(Hint { id, look, bounds: finding.bounds });
        }
    }

    pub(crate) fn withdraw_hints(&mut self, is_over: impl Fn(&Hint) -> bool) {
        for Hint { id, .. } in self.hints.extract_if(.., |hint| is_over(hint)) {
            (self.listener)(Event::Retract { id });
        }
    }

    /// Takes in what a cell found.
    pub(crate) fn adopt(&mut self, entry: Entry) {
        let (entry, swallowed) = self.live.adopt(entry);
        let entry = entry.clone();
        self.replace(&swallowed, &entry);
    }

    pub(crate) fn merged(&self) -> &MergedFindings {
        &self.live
    }

    fn replace(&mut self, swallowed: &[String], entry: &Entry) {
        for id in swallowed {
            self.withdraw(id);
        }
        self.show(entry);
    }

    /// Replaces the provisional features with a pass's settled ones.
    pub(crate) fn settle(&mut self, settled: &MergedFindings) {
        let ids: HashSet<_> = settled.entries().map(|entry| entry.id.as_str()).collect();
        let live = std::mem::replace(&mut self.live, settled.clone());
        for entry in live.entries().filter(|entry| !ids.contains(entry.id.as_str())) {
            self.withdraw(&entry.id);
        }
        let before: HashMap<_, _> = live.entries().map(|entry| (&entry.id, entry)).collect();
        for entry in settled.entries().filter(|entry| before.get(&entry.id) != Some(entry)) {
            self.show(entry);
        }
    }

    pub(crate) fn set_purpose(&mut self, id: &str, purpose: String) {
        if let Some(feature) = self.shown.get_mut(id) {
            feature.properties.purpose = Some(purpose);
            (self.listener)(Event::Feature(Box::new(feature.clone())));
        }
    }

    /// Those in the result, and those under the threshold. Both are in order of first sighting.
    pub(crate) fn into_features(mut self) -> (Vec<Feature>, Vec<Feature>) {
        self.withdraw_hints(|_| true);
        let live = std::mem::take(&mut self.live);
        for entry in live.entries() {
            if let Some(finding) = self.clear_of_neighbours(&live, entry) {
                self.publish(entry, &finding);
            }
        }
        let in_order = |mut features: HashMap<_, _>| {
            live.entries().filter_map(|entry| features.remove(&entry.id)).collect()
        };
        (in_order(self.shown), in_order(self.unsure))
    }

    /// Whether it is in the result.
    pub(crate) fn is_shown(&self, id: &str) -> bool {
        self.shown.contains_key(id)
    }

    /// Whether it is in the result, or would be at a lower threshold.
    pub(crate) fn is_kept(&self, id: &str) -> bool {
        self.shown.contains_key(id) || self.unsure.contains_key(id)
    }

    /// None if it overlaps none. The surer one keeps its shape, so no threshold changes an outline.
    fn clear_of_neighbours(&self, live: &MergedFindings, entry: &Entry) -> Option<Finding<Pixel>> {
        let outline = self.squared.get(&entry.id)?;
        let reach = NEIGHBOUR_REACH * entry.look.coarseness;
        let outranks = |other: &&Entry| {
            other.finding.category == outline.category
                && self.is_kept(&other.id)
                && (other.finding.confidence, &other.id) > (outline.confidence, &entry.id)
        };
        let surer = live.within(outline.bounds.grown(reach, reach)).filter(outranks);
        surer.filter_map(|other| self.squared.get(&other.id)).fold(None, |so_far, other| {
            squaring::cleared(self.scope, entry, so_far.as_ref().unwrap_or(outline), other)
                .or(so_far)
        })
    }

    fn show(&mut self, entry: &Entry) {
        let is_built =
            entry.finding.outline.is_some() && self.analyst.squares(&entry.finding.category);
        let squared = is_built.then(|| squaring::squared(self.scope, entry)).flatten();
        self.squared.remove(&entry.id);
        self.publish(entry, squared.as_ref().unwrap_or(&entry.finding));
        if let Some(squared) = squared.filter(|_| self.is_kept(&entry.id)) {
            self.squared.insert(entry.id.clone(), squared);
        }
    }

    fn publish(&mut self, entry: &Entry, finding: &Finding<Pixel>) {
        if !self.scope.counts(self.analyst, finding) {
            return self.withdraw(&entry.id);
        }
        let mut feature = placing::feature(self.scope, entry.id.clone(), finding, entry.look.pass);
        feature.properties.verified = self
            .analyst
            .verifies()
            .then_some(matches!(finding.finder, Finder::Vision | Finder::Hybrid));
        if !is_sure(self.analyst, finding) {
            self.withdraw(&entry.id);
            self.unsure.insert(entry.id.clone(), feature);
            return;
        }
        self.unsure.remove(&entry.id);
        let before = self.shown.get(&entry.id);
        feature.properties.purpose = before.and_then(|before| before.properties.purpose.clone());
        if before != Some(&feature) {
            self.shown.insert(entry.id.clone(), feature.clone());
            (self.listener)(Event::Feature(Box::new(feature)));
        }
    }

    fn withdraw(&mut self, id: &str) {
        self.unsure.remove(id);
        if self.shown.remove(id).is_some() {
            (self.listener)(Event::Retract { id: id.to_owned() });
        }
    }
}

/// Whether its confidence, as a feature states it, reaches the analyst's threshold.
pub(crate) fn is_sure(analyst: &dyn Analyst, finding: &Finding<Pixel>) -> bool {
    let threshold = analyst.threshold(&finding.category);
    finding
        .confidence
        .zip(threshold)
        .is_none_or(|(confidence, least)| rounded(confidence, 3) >= least)
}
