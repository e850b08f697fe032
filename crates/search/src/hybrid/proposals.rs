//! The model's own first boxes, for things that the detector does not know.

use std::sync::Arc;

use geoloupe_core::{Entry, Event, Finder, MergedFindings, boxes_roughly_agree};

use super::{JOURNAL_NUMBER, JUDGING_PASS};
use crate::{
    Budget, CellBackends, CellResult, Plan, Scope, Search,
    looking::{SearchRun, State},
};

/// The share of the budget that the overview and its closer looks may take.
const SHARE: f64 = 0.75;
/// A model's find needs no second look if it was seen this many pixels long, or in full detail.
const PLAIN_PIXELS: f64 = 24.0;
/// From this overlap with the model's box, a candidate's outline is that of the same object.
const FITTING_IOU: f64 = 0.6;

/// Whether the model has had a good look at it.
pub(super) fn is_checked(entry: &Entry, scope: &Scope) -> bool {
    let bounds = entry.finding.bounds;
    let coarseness = entry.look.coarseness;
    let is_plain = coarseness <= scope.coarseness * 1.5
        || bounds.width.max(bounds.height) >= PLAIN_PIXELS * coarseness;
    entry.finding.finder == Finder::Hybrid || (entry.finding.finder == Finder::Vision && is_plain)
}

impl SearchRun<'_> {
    /// The model's part so far: what an earlier run has stored, and its proposals if it makes any.
    pub(crate) async fn propose(&self, plan: &Plan, backends: &CellBackends) -> CellResult {
        let Some(judge) = self.analyst.judge() else { return CellResult::default() };
        let stored = backends.journal.as_ref().and_then(|journal| journal.read(JOURNAL_NUMBER));
        let stored = stored.unwrap_or_default();
        self.budget.unpromised().count(stored.tokens);
        let is_done = stored.tally.has_looked && !stored.tally.is_partial;
        let share = (f64::from(self.budget.spare()) * SHARE).ceil() as u32;
        if !judge.proposes || is_done || (share == 0 && stored.tally.has_looked) {
            return stored;
        }
        let budget = Arc::new(Budget::under(Some(self.budget.clone()), share, 0));
        let listener = |event| match event {
            Event::Usage { .. } => self.report_usage(),
            Event::Warning { text } => self.warn(text),
            _ => {}
        };
        let search =
            Search { thorough: false, ..self.search.within(self.search.scope.plot.clone()) };
        let run = SearchRun {
            // After the last cell, so that its ids are new.
            cell: plan.cells.len() + 1,
            last_pass: JUDGING_PASS - 1,
            ..search.start_run(judge.model, &budget, &listener)
        };
        run.run_passes().await;
        self.budget.unpromised().count(budget.used().1);
        let State { publisher, lattice, mut tally } = run.state.into_inner();
        if self.analyst.sweeps().is_empty() {
            tally.seen = lattice.seen(&search.scope);
        }
        let entries = publisher.merged().entries().cloned().collect();
        let mut proposed = CellResult { entries, tally, ..stored };
        self.keep_models_part(&mut proposed, backends);
        proposed
    }

    /// So that a resumed search pays for no call twice.
    pub(super) fn keep_models_part(&self, part: &mut CellResult, backends: &CellBackends) {
        part.tokens = self.budget.used().1;
        let kept = backends.journal.as_ref().map(|journal| journal.keep(JOURNAL_NUMBER, part));
        if let Some(Err(cause)) = kept {
            self.warn(format!(
                "The model's verdicts cannot be stored, so they would be asked for again after an interruption: {cause}."
            ));
        }
    }

    /// Adds the model's proposals to the local candidates, one entry an object.
    pub(super) fn join_proposals(&self, proposed: &CellResult) -> MergedFindings {
        proposed.tally.warnings.iter().for_each(|text| self.warn(text.clone()));
        let mut state = self.state();
        state.tally.add_outcome(&proposed.tally);
        state.tally.calls_wanted += proposed.tally.calls_wanted;
        let mut merged = state.publisher.merged().clone();
        let mut added = Vec::new();
        for mut proposal in proposed.entries.iter().cloned() {
            let bounds = proposal.finding.bounds;
            let is_same = |local: &Entry| boxes_roughly_agree(local.finding.bounds, bounds);
            let fit = |local: &Entry| local.finding.bounds.iou(bounds);
            let same = merged.within(bounds).filter(|local| is_same(local));
            if let Some(best) = same.max_by(|a, b| fit(a).total_cmp(&fit(b)))
                && fit(best) >= FITTING_IOU
            {
                proposal.finding.bounds = best.finding.bounds;
                proposal.finding.outline.clone_from(&best.finding.outline);
            }
            merged.retract(bounds, is_same);
            // A model's confidence is too rough to cut by.
            let least = self.analyst.threshold(&proposal.finding.category);
            let confidence = proposal.finding.confidence;
            proposal.finding.confidence = confidence.map(|one| one.max(least.unwrap_or(one)));
            added.push(proposal);
        }
        for proposal in added {
            merged.insert(proposal);
        }
        state.publisher.settle(&merged);
        merged
    }
}
