//! The detector proposes, and a model picks.

use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{
    AnalystKind, Finder, Finding, MergedFindings, Pixel, Purpose, Rect, Unit, median,
};

use crate::{Analyst, Brief, ImageSpec, Outcome, Request, Scope, Seen, Sink, View, marks};

const CHECKING_PASS: u8 = 3;
/// More marks than this on one image get mixed up.
const MARKS_PER_CROP: usize = 24;
/// The side of a close crop, in sides of a typical candidate; doubled until the budget suffices.
const CROP_SIDES: [f64; 3] = [12.0, 24.0, 48.0];

/// The detector does passes 1 and 2. In pass 3 the model picks among its finds.
pub struct Hybrid {
    /// Proposes candidates.
    pub detector: Arc<dyn Analyst>,
    /// Picks those that fit the whole query.
    pub model: Arc<dyn Analyst>,
}

#[async_trait]
impl Analyst for Hybrid {
    fn name(&self) -> &'static str {
        self.kind().name()
    }

    fn kind(&self) -> AnalystKind {
        AnalystKind::Hybrid
    }

    fn model(&self) -> Option<&str> {
        self.model.model()
    }

    fn verifies(&self) -> bool {
        true
    }

    fn eye(&self, pass: u8) -> ImageSpec {
        if pass < CHECKING_PASS { self.detector.eye(pass) } else { self.model.eye(pass) }
    }

    async fn look(&self, mut view: View, brief: &Brief<'_>, sink: Sink<'_>) -> Outcome {
        if brief.pass < CHECKING_PASS {
            let outcome = self.detector.look(view, brief, sink).await;
            // Pass 3 is the model's, so the detector takes no second look.
            return Outcome { is_complete: brief.pass > 1, ..outcome };
        }
        let mut brief = Brief { is_marked: true, ..brief.clone() };
        brief.earlier.retain(|earlier| view.focus.holds(earlier.finding.bounds.centre()));
        let boxes: Vec<_> = brief.earlier.iter().map(|earlier| earlier.finding.bounds).collect();
        marks::draw_boxes(&mut view.image, &boxes);
        let relay = |mut seen| {
            if let Seen::Finding(finding) = &mut seen
                && let Some(picked) = brief
                    .earlier
                    .iter()
                    .find(|earlier| finding.revises.as_ref() == Some(&earlier.id))
            {
                // A model's confidence is near chance, and the detector's is not.
                (finding.finder, finding.confidence) = (Finder::Hybrid, picked.finding.confidence);
            }
            sink(seen);
        };
        Outcome { is_complete: true, ..self.model.look(view, &brief, &relay).await }
    }

    fn sweeps(&self) -> Vec<Request<Unit>> {
        self.detector.sweeps()
    }

    fn follow_up(
        &self,
        pass: u8,
        found: &MergedFindings,
        scope: &Scope,
        calls: u32,
    ) -> Vec<Request<Pixel>> {
        if pass + 1 != CHECKING_PASS {
            return Vec::new();
        }
        let candidates = found.entries().filter(|entry| scope.counts(self, &entry.finding));
        let boxes: Vec<_> = candidates.map(|entry| entry.finding.bounds).collect();
        let Some(typical) = median(boxes.iter().map(|bounds| bounds.width.max(bounds.height)))
        else {
            return vec![Request::new(
                Purpose::Verify,
                scope.window,
                "Look for what the detector missed",
            )];
        };
        let mut crops = Vec::new();
        for factor in CROP_SIDES {
            crops.clear();
            group(boxes.clone(), typical * factor, &mut crops);
            if crops.len() <= calls as usize {
                break;
            }
        }
        // Room around each candidate, so that "on a red roof" can be judged.
        let room = typical * 1.5;
        let request = |crop: Rect<Pixel>| {
            Request::new(
                Purpose::Verify,
                crop.grown(room, room),
                "Check the detector's finds against the query",
            )
        };
        crops.into_iter().map(request).collect()
    }

    fn keeps(&self, finding: &Finding<Pixel>, area_m2: f64) -> bool {
        self.detector.keeps(finding, area_m2)
    }

    fn squares(&self, category: &str) -> bool {
        self.detector.squares(category)
    }
}

/// Splits the boxes at the widest gap near their middle, until each group fits a crop.
fn group(mut boxes: Vec<Rect<Pixel>>, side: f64, crops: &mut Vec<Rect<Pixel>>) {
    let Some(around) = boxes.iter().copied().reduce(Rect::union) else { return };
    if boxes.len() == 1
        || (boxes.len() <= MARKS_PER_CROP && around.width.max(around.height) <= side)
    {
        return crops.push(around);
    }
    let along = |bounds: &Rect<Pixel>| {
        if around.width > around.height { bounds.centre().x } else { bounds.centre().y }
    };
    boxes.sort_by(|a, b| along(a).total_cmp(&along(b)));
    let gap = |at: &usize| along(&boxes[*at]) - along(&boxes[at - 1]);
    let near_middle = (boxes.len() / 4).max(1)..=boxes.len() * 3 / 4;
    let cut = near_middle.max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(1);
    let rest = boxes.split_off(cut);
    group(boxes, side, crops);
    group(rest, side, crops);
}
