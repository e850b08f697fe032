//! What listeners have been told, kept in step with what is known.

use std::collections::{HashMap, HashSet};

use geoloupe_core::{Entry, Event, Feature, Finder, Finding, Look, MergedFindings, Pixel};

use crate::{Analyst, Scope, placing};

/// Takes a search's events.
pub type Listener<'a> = &'a (dyn Fn(Event) + Sync);

pub(crate) struct FeaturePublisher<'a> {
    scope: &'a Scope,
    analyst: &'a dyn Analyst,
    listener: Listener<'a>,
    /// Merged in order of arrival, so provisional until the pass ends.
    live: MergedFindings,
    shown: HashMap<String, Feature>,
}

impl<'a> FeaturePublisher<'a> {
    pub(crate) fn new(scope: &'a Scope, analyst: &'a dyn Analyst, listener: Listener<'a>) -> Self {
        Self { scope, analyst, listener, live: MergedFindings::default(), shown: HashMap::new() }
    }

    pub(crate) fn sighted(&mut self, look: Look, position: usize, finding: Finding<Pixel>) {
        let (entry, swallowed) = self.live.absorb(look, position, finding);
        let entry = entry.clone();
        self.replace(&swallowed, &entry);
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

    /// In order of first sighting.
    pub(crate) fn into_features(mut self) -> Vec<Feature> {
        self.live.entries().filter_map(|entry| self.shown.remove(&entry.id)).collect()
    }

    pub(crate) fn is_shown(&self, id: &str) -> bool {
        self.shown.contains_key(id)
    }

    fn show(&mut self, entry: &Entry) {
        let finding = &entry.finding;
        if !self.scope.counts(self.analyst, finding) {
            return self.withdraw(&entry.id);
        }
        let mut feature = placing::feature(self.scope, entry.id.clone(), finding, entry.look.pass);
        feature.properties.verified =
            self.analyst.verifies().then_some(finding.finder != Finder::Builtin);
        if self.shown.get(&entry.id) != Some(&feature) {
            self.shown.insert(entry.id.clone(), feature.clone());
            (self.listener)(Event::Feature(Box::new(feature)));
        }
    }

    fn withdraw(&mut self, id: &str) {
        if self.shown.remove(id).is_some() {
            (self.listener)(Event::Retract { id: id.to_owned() });
        }
    }
}
