//! A search's state, folded from its events.

use std::{collections::BTreeMap, ops::Deref, sync::Arc};

use geoloupe_core::{
    CellProgress, Cells, Event, Feature, Pixel, Rect, RegionProgress, RegionState, Report,
};
use indexmap::IndexMap;

const WAITING: &str = "Waiting for other searches to end";

/// One version of a feature. Comparing versions by identity keeps thousands of them cheap.
#[derive(Clone, Debug)]
pub struct Item(Arc<Feature>);

impl Item {
    pub fn version(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl From<Feature> for Item {
    fn from(feature: Feature) -> Self {
        Self(Arc::new(feature))
    }
}

impl Deref for Item {
    type Target = Feature;

    fn deref(&self) -> &Feature {
        &self.0
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// By id, in order of arrival.
pub type Finds = IndexMap<String, Item>;

#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub progress: RegionProgress,
    /// What the analyst said of it.
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// By pass and index.
    pub regions: BTreeMap<(u8, usize), Region>,
    /// By index, in a search that is cut into cells.
    pub cells: BTreeMap<usize, CellProgress>,
    /// What stands in for a region: a wait, the cells or a download, and the share that is done.
    pub headline: Option<(String, f64)>,
}

pub fn fold(event: Event, report: &mut Report, progress: &mut Progress, finds: &mut Finds) {
    match event {
        Event::Queued {} => progress.headline = Some((WAITING.to_owned(), 0.0)),
        Event::Pass { pass } => {
            report.passes = pass;
            progress.headline.take_if(|(text, _)| text == WAITING);
        }
        Event::Region(region) => {
            let key = (region.pass, region.index);
            let text = progress.regions.remove(&key).map(|before| before.text).unwrap_or_default();
            progress.regions.insert(key, Region { progress: region, text });
        }
        Event::Text { text, pass, index } => {
            if let Some(region) = progress.regions.get_mut(&(pass, index)) {
                region.text.push_str(&text);
            }
        }
        Event::Cell(cell) => {
            let Cells { total, done, failed, .. } = *report.cells.insert(cell.cells);
            progress.headline = Some((cell.heading(), (done + failed) as f64 / total as f64));
            progress.cells.insert(cell.index, cell);
        }
        Event::Download { name, share } => {
            progress.headline = (share < 1.0).then(|| (format!("Downloading {name}, once"), share));
        }
        Event::Resumed {} => {
            report.reopen();
            *progress = Progress::default();
        }
        Event::Feature(_) | Event::Retract { .. } => fold_finds(event, finds),
        Event::Warning { text } => report.warnings.push(text),
        Event::Usage { calls, tokens } => (report.calls, report.tokens) = (calls, tokens),
        Event::Done(last) => *report = *last,
    }
}

/// Takes in a `feature` or a `retract`, and ignores other events.
pub fn fold_finds(event: Event, finds: &mut Finds) {
    match event {
        // The page hears its own changes again, which must not draw them again.
        Event::Feature(feature) if finds.get(&feature.id).is_none_or(|item| **item != *feature) => {
            finds.insert(feature.id.clone(), (*feature).into());
        }
        Event::Retract { id } => drop(finds.shift_remove(&id)),
        _ => {}
    }
}

impl Progress {
    /// The first region that is being looked at, or else the last that was.
    pub fn current(&self) -> Option<&Region> {
        let open =
            self.regions.values().find(|region| region.progress.state == RegionState::Started);
        open.or(self.regions.values().next_back())
    }

    /// The share of the present pass that is over.
    pub fn share_done(&self) -> f64 {
        if let Some((_, share)) = self.headline {
            return share;
        }
        let Some(last) = self.regions.values().next_back().map(|region| &region.progress) else {
            return 0.0;
        };
        let over = self
            .regions
            .range((last.pass, 0)..)
            .filter(|(_, region)| region.progress.state != RegionState::Started);
        over.count() as f64 / last.of as f64
    }

    /// The regions of the next pass that lie in this one more than in any of its neighbours.
    pub fn children(&self, (pass, index): (u8, usize)) -> Vec<(u8, usize)> {
        let of_pass = |pass: u8| self.regions.range((pass, 0)..(pass + 1, 0));
        let window = |region: &Region| Rect::<Pixel>::from(region.progress.window);
        let Some(parent_window) = self.regions.get(&(pass, index)).map(window) else {
            return Vec::new();
        };
        let is_child = |child: Rect<Pixel>| {
            let held = |parent| window(parent).shared_area(child) as u64;
            pass == 1
                || (parent_window.shared_area(child) > 0.0
                    && of_pass(pass)
                        .rev()
                        .max_by_key(|(_, parent)| held(parent))
                        .is_some_and(|(key, _)| key.1 == index))
        };
        of_pass(pass + 1)
            .filter(|(_, child)| is_child(window(child)))
            .map(|(key, _)| *key)
            .collect()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use geoloupe_core::Status;
    use serde_json::{Value, json};

    use super::*;

    pub fn feature(id: &str, category: &str, confidence: f64, area: Option<f64>) -> Value {
        json!({ "type": "Feature", "id": id, "geometry": null, "properties": {
            "name": "", "description": "", "category": category, "confidence": confidence, "reasoning": "",
            "pass": 1, "source": "vision", "area_m2": area, "review": "pending" } })
    }

    fn region(pass: u8, index: usize, state: &str, x: f64) -> (&'static str, Value) {
        let side = 400.0 / f64::from(pass * pass);
        (
            "region",
            json!({ "pass": pass, "index": index, "of": 2, "state": state, "reason": "", "purpose": "zoom", "window": [x, 0, side, side], "found": 0 }),
        )
    }

    #[test]
    fn events_fold_into_features_regions_and_a_report() {
        let events = [
            ("queued", json!({})),
            ("pass", json!({ "pass": 1 })),
            region(1, 1, "started", 0.0),
            ("text", json!({ "text": "A town", "pass": 1, "index": 1 })),
            ("feature", feature("a", "car", 0.5, None)),
            ("feature", feature("b", "car", 0.5, None)),
            region(1, 1, "done", 0.0),
            region(2, 1, "done", 0.0),
            region(2, 2, "started", 90.0),
            region(3, 1, "done", 95.0),
            ("feature", feature("a", "van", 0.9, None)),
            ("retract", json!({ "id": "b" })),
            ("done", json!(Report { status: Status::Partial, ..Report::default() })),
        ];
        let (mut report, mut progress, mut finds) = Default::default();
        for (name, data) in events {
            fold(
                Event::from_wire(name, &data.to_string()).unwrap(),
                &mut report,
                &mut progress,
                &mut finds,
            );
        }
        assert_eq!(
            finds.values().map(|item| item.properties.category.as_str()).collect::<Vec<_>>(),
            ["van"]
        );
        assert_eq!(progress.regions[&(1, 1)].text, "A town");
        assert_eq!(progress.current().unwrap().progress.heading(), "Pass 2 of 3 · region 2 of 2");
        assert_eq!(
            [(1, 1), (2, 1), (2, 2)].map(|key| progress.children(key)),
            [vec![(2, 1), (2, 2)], vec![], vec![(3, 1)]]
        );
        assert_eq!((report.status, progress.headline), (Status::Partial, None));
    }
}
