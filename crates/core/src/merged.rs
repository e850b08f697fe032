//! The findings of a search, kept so that one object is one entry.

use std::collections::BTreeMap;

use geo::BooleanOps;
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};
use serde::{Deserialize, Serialize};

use crate::{Finding, Pixel, Rect, matching};

/// One region as an analyst saw it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// From 1, or 0 in a search that is not cut into cells.
    pub cell: usize,
    /// From 1.
    pub pass: u8,
    /// The region's number within its pass, from 1.
    pub index: usize,
    /// The crop that was really cut.
    pub window: Rect<Pixel>,
    /// Source pixels to each pixel of the image: smaller is closer.
    pub coarseness: f64,
    /// The imagery's extent. Its edge hides nothing that another look could show.
    pub extent: Rect<Pixel>,
}

impl Look {
    pub(crate) fn id(&self) -> (usize, u8, usize) {
        (self.cell, self.pass, self.index)
    }

    /// How near the window's edge a box may end and still be taken as cut by it.
    pub(crate) fn slack(&self) -> f64 {
        3.0 * self.coarseness
    }

    fn cuts(&self, bounds: Rect<Pixel>) -> bool {
        let reach = bounds.grown(self.slack(), self.slack());
        reach.intersection(self.extent).is_some_and(|reach| !self.window.contains(reach))
    }
}

/// One object, as best seen so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Cell, pass, region and position of the first sighting, so it does not depend on timing.
    pub id: String,
    /// What and where.
    pub finding: Finding<Pixel>,
    /// The look that gave the finding.
    pub look: Look,
    /// The last pass that saw any of it.
    pub confirmed_in: u8,
    pub(crate) cut: bool,
    /// The ground that the looks behind this entry covered.
    pub(crate) seen: Rect<Pixel>,
}

impl Entry {
    /// Whether it was seen whole, and its middle is clearly not in `area`.
    pub fn lies_outside(&self, area: Rect<Pixel>) -> bool {
        let slack = self.look.slack();
        !self.cut && !area.grown(slack, slack).holds(self.finding.bounds.centre())
    }
}

type Indexed = GeomWithData<Rectangle<[f64; 2]>, usize>;

/// Merges sightings into objects.
#[derive(Clone, Debug, Default)]
pub struct MergedFindings {
    /// Keyed by order of arrival.
    entries: BTreeMap<usize, Entry>,
    index: RTree<Indexed>,
    arrivals: usize,
}

impl MergedFindings {
    /// The objects, in order of first sighting.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    /// The objects whose boxes touch `area`, in order of first sighting.
    pub fn within(&self, area: Rect<Pixel>) -> impl Iterator<Item = &Entry> {
        self.keys_within(area).into_iter().filter_map(|key| self.entries.get(&key))
    }

    /// Takes in the `position`th finding of a look. Returns the entry that now stands for it,
    /// and the ids of entries that turned out to be other pieces of the same object.
    pub fn absorb(
        &mut self,
        look: Look,
        position: usize,
        finding: Finding<Pixel>,
    ) -> (&Entry, Vec<String>) {
        let cell = if look.cell == 0 { String::new() } else { format!("{}-", look.cell) };
        self.adopt(Entry {
            id: format!("{cell}{}-{}-{}", look.pass, look.index, position + 1),
            cut: look.cuts(finding.bounds),
            confirmed_in: look.pass,
            seen: look.window,
            finding,
            look,
        })
    }

    /// Merges in an entry of another set, such as a cell's.
    pub fn adopt(&mut self, mut merged: Entry) -> (&Entry, Vec<String>) {
        let matches = self.matches(&merged);
        let mut swallowed = Vec::new();
        // Oldest last, so that its id is the one that stays.
        for earlier in matches.iter().rev().filter_map(|&key| self.take(key)) {
            swallowed.push(earlier.id.clone());
            merged = combine(earlier, merged);
        }
        swallowed.pop();
        self.arrivals += 1;
        let key = matches.first().copied().unwrap_or(self.arrivals);
        self.index.insert(indexed(key, &merged));
        (self.entries.entry(key).or_insert(merged), swallowed)
    }

    /// Drops the entries within `area` that `refuted` picks.
    pub fn retract(&mut self, area: Rect<Pixel>, refuted: impl Fn(&Entry) -> bool) {
        for key in self.keys_within(area) {
            if self.entries.get(&key).is_some_and(&refuted) {
                self.take(key);
            }
        }
    }

    /// Adds an entry that is known to be another object than all the rest.
    pub fn insert(&mut self, entry: Entry) {
        self.arrivals += 1;
        self.index.insert(indexed(self.arrivals, &entry));
        self.entries.insert(self.arrivals, entry);
    }

    /// Lets `revised` change or drop each entry. Nothing is merged.
    pub fn revise(&mut self, revised: impl Fn(Entry) -> Option<Entry>) {
        let entries = std::mem::take(&mut self.entries).into_iter();
        self.entries = entries.filter_map(|(key, entry)| Some((key, revised(entry)?))).collect();
        let indexed = self.entries.iter().map(|(key, entry)| indexed(*key, entry));
        self.index = RTree::bulk_load(indexed.collect());
    }

    fn matches(&self, new: &Entry) -> Vec<usize> {
        let reach = 2.0 * new.look.slack();
        let keys = self.keys_within(new.finding.bounds.grown(reach, reach));
        let near = keys.iter().filter_map(|key| Some((*key, self.entries.get(key)?)));
        if let Some(id) = &new.finding.revises {
            return near.filter(|(_, old)| &old.id == id).map(|(key, _)| key).collect();
        }
        let near: Vec<_> =
            near.filter(|(_, old)| old.finding.category == new.finding.category).collect();
        let best = |related: &dyn Fn(&Entry) -> bool| {
            let overlap = |old: &Entry| old.finding.bounds.iou(new.finding.bounds);
            let related = near.iter().filter(|(_, old)| related(old));
            related.max_by(|a, b| overlap(a.1).total_cmp(&overlap(b.1))).map(|(key, _)| *key)
        };
        let whole = best(&|old| matching::are_same(&old.finding, &new.finding))
            .or_else(|| best(&|old| !old.cut && matching::are_pieces(old, new)))
            .or_else(|| best(&|old| !new.cut && matching::refines(new, old)));
        let is_piece = |old: &Entry| old.cut && matching::are_pieces(old, new);
        let joined = near.iter().filter(|(key, old)| Some(*key) == whole || is_piece(old));
        joined.map(|(key, _)| *key).collect()
    }

    fn keys_within(&self, area: Rect<Pixel>) -> Vec<usize> {
        let envelope = AABB::from_corners([area.x, area.y], [area.right(), area.bottom()]);
        let mut keys: Vec<_> =
            self.index.locate_in_envelope_intersecting(envelope).map(|item| item.data).collect();
        keys.sort_unstable();
        keys
    }

    fn take(&mut self, key: usize) -> Option<Entry> {
        let entry = self.entries.remove(&key)?;
        self.index.remove(&indexed(key, &entry));
        Some(entry)
    }
}

fn indexed(key: usize, entry: &Entry) -> Indexed {
    let bounds = entry.finding.bounds;
    let corners = Rectangle::from_corners([bounds.x, bounds.y], [bounds.right(), bounds.bottom()]);
    GeomWithData::new(corners, key)
}

/// Makes one entry of two sightings of an object.
fn combine(old: Entry, new: Entry) -> Entry {
    let id = old.id.clone();
    let confirmed_in = new.confirmed_in;
    // A detector's outline is better geometry than any model's box.
    let relabels = new.finding.revises.is_some()
        || (old.finding.outline.is_some() && new.finding.outline.is_none());
    let combined = if relabels {
        let Finding { bounds, outline, .. } = old.finding;
        let finding = Finding { bounds, outline, revises: None, ..new.finding };
        Entry { finding, look: new.look, ..old }
    } else if old.cut && new.cut {
        join_pieces(old, new)
    } else if rank(&new) > rank(&old) {
        new
    } else {
        old
    };
    Entry { id, confirmed_in, ..combined }
}

/// Whole beats cut, then later beats earlier, closer beats farther and sure beats unsure.
fn rank(entry: &Entry) -> (bool, u8, f64, Option<f64>) {
    (!entry.cut, entry.look.pass, -entry.look.coarseness, entry.finding.confidence)
}

fn join_pieces(a: Entry, b: Entry) -> Entry {
    let (mut larger, smaller) = if a.finding.area() >= b.finding.area() { (a, b) } else { (b, a) };
    larger.seen = larger.seen.union(smaller.seen);
    larger.finding.bounds = larger.finding.bounds.union(smaller.finding.bounds);
    larger.finding.outline =
        larger.finding.outline.zip(smaller.finding.outline).map(|(a, b)| a.union(&b));
    larger
}
