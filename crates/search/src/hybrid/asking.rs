//! Showing the model one sheet, and reading its verdicts.

use geoloupe_core::{
    Entry, Event, Finder, Finding, Look, MergedFindings, Pixel, Purpose, Rect, RegionState, Unit,
};
use parking_lot::Mutex;

use super::{JUDGING_PASS, sheet::Sheet};
use crate::{
    Analyst, Brief, Calls, Ending, Request, Seen, View, looking::SearchRun, region::Region,
};

/// A box that agrees this well with a candidate's corrects nothing, so the outline stays.
const AGREEING_IOU: f64 = 0.7;

/// What the model made of one sheet.
pub(super) struct Answer {
    pub(super) look: Look,
    /// For each marked find, what it is if the model picked it.
    pub(super) picked: Vec<Option<Finding<Pixel>>>,
    /// What it saw that had no frame.
    pub(super) added: Vec<Finding<Pixel>>,
    pub(super) ending: Ending,
}

impl SearchRun<'_> {
    /// `index` of `of` is the sheet's place among the regions of the pass, from 1.
    pub(super) async fn ask_about(
        &self,
        model: &dyn Analyst,
        sheet: &Sheet<'_>,
        [index, of]: [usize; 2],
        calls: Calls<'_>,
    ) -> Answer {
        let scope = &self.search.scope;
        let reason = if sheet.is_whole_view {
            "Look for what the detector missed".to_owned()
        } else {
            format!("Judge {}", geoloupe_core::counted(sheet.marked.len(), "candidate"))
        };
        let window = sheet.window().unwrap_or(scope.window);
        let request = Request::new(Purpose::Verify, window, reason);
        let region = Region { request, window, size: sheet.size, bounds: scope.whole };
        let look = region.look(self.cell, JUDGING_PASS, index);
        self.announce(look, of, &region, RegionState::Started, 0, None);
        let findings = Mutex::new(Vec::new());
        let sink = |seen| match seen {
            Seen::Finding(finding) => findings.lock().push(finding),
            Seen::Text(text) => (self.listener)(Event::Text { text, pass: look.pass, index }),
            Seen::Warning(text) => self.warn(text),
            Seen::Glimpse(_) | Seen::Hint(_) | Seen::Request(_) => {}
        };
        let ending = match sheet.draw(scope).await {
            Ok(image) => {
                let view = View { is_sheet: !sheet.is_whole_view, ..self.view(&region, image) };
                let brief = Brief {
                    earlier: sheet.earlier(),
                    is_marked: true,
                    ..self.brief(look.pass, &region, &MergedFindings::default(), &calls)
                };
                model.look(view, &brief, &sink).await.ending
            }
            Err(cause) => Ending::Failed(cause),
        };
        let picked = vec![None; sheet.marked.len()];
        let mut answer = Answer { look, picked, added: Vec::new(), ending };
        for finding in findings.into_inner() {
            self.take_verdict(sheet, finding, &mut answer);
        }
        let found = answer.picked.iter().flatten().count() + answer.added.len();
        self.announce_end(look, of, &region, Some(&answer.ending), found);
        answer
    }

    fn take_verdict(&self, sheet: &Sheet<'_>, finding: Finding<Unit>, answer: &mut Answer) {
        let is_revised = |entry: &&Entry| finding.revises.as_ref() == Some(&entry.id);
        let index = sheet.marked.iter().position(is_revised);
        let located = sheet.locate(finding.bounds, index);
        if located.is_none() {
            self.warn("The model gave a box outside its panel, which was not used.".to_owned());
        }
        let said = Finding { revises: None, ..finding.stitched(Rect::new(0.0, 0.0, 1.0, 1.0)) };
        let least = |category: &str| self.analyst.threshold(category).unwrap_or(0.0);
        let Some(index) = index else {
            let confidence = said.confidence.map(|one| one.max(least(&said.category)));
            return answer.added.extend(located.map(|bounds| Finding {
                bounds,
                confidence,
                ..said
            }));
        };
        let candidate = &sheet.marked[index].finding;
        let (bounds, outline) = match located {
            Some(bounds) if bounds.iou(candidate.bounds) < AGREEING_IOU => (bounds, None),
            _ => (candidate.bounds, candidate.outline.clone()),
        };
        // A model's confidence is near chance, and the detector's is not.
        let least = least(&candidate.category).max(least(&said.category));
        let confidence = candidate.confidence.map(|one| one.max(least));
        answer.picked[index] =
            Some(Finding { finder: Finder::Hybrid, confidence, bounds, outline, ..said });
    }
}
