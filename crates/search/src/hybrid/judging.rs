//! Pass 3 of a hybrid search: which candidates the model is shown, and what its verdicts change.

use std::collections::HashMap;

use futures::{StreamExt, stream};
use geoloupe_core::{
    Advice, Entry, Event, Finder, Finding, Look, MergedFindings, Pixel, Size, boxes_roughly_agree,
    counted,
};

use super::{
    JUDGING_PASS, Judge,
    learner::{Describer, Evidence, Learner, log_odds, probability},
    proposals::is_checked,
    sheet::{MOST_PANELS, Sheet, USUAL_PANELS},
};
use crate::{CellBackends, CellResult, Ending, ImageSpec, looking::SearchRun};

/// A short budget is spent in this many rounds, each on what the last has left most in doubt.
const ROUNDS: usize = 3;
/// Describing more candidates than this would take longer than the sweep did.
const MOST_DESCRIBED: usize = 10_000;
const DESCRIBED_AT_ONCE: usize = 64;
/// The whole view is looked over if it is at most this many times coarser than the sweep.
const COARSEST_VIEW: f64 = 2.0;
/// More frames than this would hide what lies between them.
const MOST_FRAMES: usize = 100;

/// A verdict holds for a candidate with this id and this box, whichever run found it.
fn key(entry: &Entry) -> String {
    format!("{} {:.0?}", entry.id, entry.finding.bounds.to_array())
}

struct Judging<'a, 's> {
    run: &'a SearchRun<'s>,
    judge: Judge<'a>,
    backends: &'a CellBackends,
    side: u32,
    /// Before any verdict.
    proposed: &'a MergedFindings,
    candidates: Vec<&'a Entry>,
    /// The model's part, with the verdicts so far.
    part: CellResult,
    sheets_shown: usize,
    /// Whether a whole round has failed, so that no more is spent.
    is_failing: bool,
}

impl SearchRun<'_> {
    /// Has the analyst's model, if it has one, judge all that was found. `part` is from `propose`.
    pub(crate) async fn judge_candidates(&self, part: CellResult, backends: &CellBackends) {
        let Some(judge) = self.analyst.judge() else { return };
        let ImageSpec::Model(side) = judge.model.eye(JUDGING_PASS) else { return };
        let scope = &self.search.scope;
        let proposed = &self.join_proposals(&part);
        if !self.state().tally.has_looked {
            return;
        }
        let is_due = |entry: &&Entry| {
            scope.counts(self.analyst, &entry.finding) && !is_checked(entry, scope)
        };
        let candidates = proposed.entries().filter(is_due).collect();
        let mut judging = Judging {
            run: self,
            judge,
            backends,
            side,
            proposed,
            candidates,
            part,
            sheets_shown: 0,
            is_failing: false,
        };
        let open = judging.open();
        let spare = self.budget.spare() as usize;
        if open.len() <= spare * MOST_PANELS {
            judging.show(&open, open.len().div_ceil(USUAL_PANELS).min(spare)).await;
        } else {
            judging.show_most_informative(spare).await;
        }
        judging.look_for_missed().await;
    }
}

impl Judging<'_, '_> {
    /// The indices of the candidates with no verdict.
    fn open(&self) -> Vec<usize> {
        let is_open =
            |index: &usize| !self.part.verdicts.contains_key(&key(self.candidates[*index]));
        (0..self.candidates.len()).filter(is_open).collect()
    }

    fn begin_sheets(&mut self, count: usize) -> usize {
        if self.sheets_shown == 0 && count > 0 {
            self.run.state().tally.passes = JUDGING_PASS;
            (self.run.listener)(Event::Pass { pass: JUDGING_PASS });
        }
        self.sheets_shown += count;
        self.sheets_shown - count
    }

    /// Has these candidates judged, spread evenly over this many sheets.
    async fn show(&mut self, indices: &[usize], count: usize) {
        let run = self.run;
        let model = self.judge.model;
        let sheet = |at: usize| {
            let share = &indices[at * indices.len() / count..(at + 1) * indices.len() / count];
            let marked = share.iter().map(|index| self.candidates[*index]).collect();
            Sheet::of(&run.search.scope, marked, self.side)
        };
        let sheets: Vec<_> = (0..count).map(sheet).collect();
        let before = self.begin_sheets(count);
        let mut asked = Vec::new();
        for (sheet, number) in sheets.iter().zip(before + 1..) {
            let Some(calls) = run.budget.promise() else { break };
            let answer = run.ask_about(model, sheet, [number, before + count], calls);
            asked.push(Box::pin(answer));
        }
        let mut answers = stream::iter(asked).buffered(run.search.concurrency.max(1));
        self.is_failing = count > 0;
        for sheet in &sheets {
            let Some(answer) = answers.next().await else { break };
            run.note_ending(JUDGING_PASS, Some(&answer.ending));
            self.is_failing &= !matches!(answer.ending, Ending::Whole | Ending::Truncated(_));
            for (entry, picked) in sheet.marked.iter().zip(answer.picked) {
                // Only a whole answer says that what it leaves out is wrong.
                if picked.is_some() || answer.ending == Ending::Whole {
                    self.part.verdicts.insert(key(entry), picked);
                }
            }
            self.add(answer.look, answer.added);
            run.keep_models_part(&mut self.part, self.backends);
            self.settle(None);
        }
        self.settle(None);
    }

    /// Spends `spare` calls where they teach most, and lets the verdicts decide on the rest.
    async fn show_most_informative(&mut self, mut spare: usize) {
        let learner = Learner::new(&self.evidence().await);
        let learn = |judging: &Self| {
            let verdict = |(index, entry): (usize, &&Entry)| {
                Some((index, judging.part.verdicts.get(&key(entry))?.is_some()))
            };
            let verdicts: Vec<_> =
                judging.candidates.iter().enumerate().filter_map(verdict).collect();
            learner.log_odds(&verdicts)
        };
        for rounds_left in (1..=ROUNDS).rev() {
            let count = spare.div_ceil(rounds_left).min(self.run.budget.spare() as usize);
            if count == 0 || self.is_failing {
                break;
            }
            spare -= count;
            let odds = learn(self);
            let mut open = self.open();
            let room = count * MOST_PANELS;
            let mut chosen: Vec<_> = if self.part.verdicts.is_empty() {
                // The first verdicts should span the sure and the doubtful.
                open.sort_by(|a, b| odds[*a].total_cmp(&odds[*b]));
                (0..room).map(|at| open[(2 * at + 1) * open.len() / (2 * room)]).collect()
            } else {
                open.sort_by(|a, b| odds[*a].abs().total_cmp(&odds[*b].abs()));
                open.into_iter().take(room).collect()
            };
            chosen.sort_unstable();
            self.show(&chosen, count).await;
        }
        self.settle(Some(&learn(self)));
        let left = self.open().len();
        let limit = self.run.search.max_calls;
        if !self.is_failing {
            self.run.warn(format!(
                "{left} of {} went unchecked: the budget of {limit} model calls is spent. The model's verdicts on the others decided which of them are in the result. {}.",
                counted(self.candidates.len(), "candidate"),
                Advice::RaiseBudget
            ));
        }
        let tally = &mut self.run.state().tally;
        tally.is_partial = true;
        tally.calls_wanted += left.div_ceil(USUAL_PANELS) as u32;
    }

    fn threshold(&self, finding: &Finding<Pixel>) -> f64 {
        self.run.analyst.threshold(&finding.category).unwrap_or(0.5)
    }

    async fn evidence(&self) -> Vec<Evidence> {
        let has_verdicts = self.run.budget.spare() > 0 || !self.part.verdicts.is_empty();
        let looks = match &self.run.search.describer {
            _ if !has_verdicts => Ok(Vec::new()),
            _ if self.candidates.len() > MOST_DESCRIBED => {
                Err(format!("there are over {MOST_DESCRIBED}"))
            }
            Some(describer) => self.looks(describer.as_ref()).await,
            None => Ok(Vec::new()),
        };
        let looks = looks.inspect_err(|cause| {
            self.run.warn(format!(
                "Unchecked candidates are compared with the checked ones only by score and size, not by their looks: {cause}."
            ));
        });
        let mut looks = looks.unwrap_or_default().into_iter();
        let evidence = |Entry { finding, .. }: &&Entry| Evidence {
            prior: log_odds(finding.confidence.unwrap_or(0.8)) - log_odds(self.threshold(finding)),
            area: finding.area(),
            look: looks.next().unwrap_or_default(),
        };
        self.candidates.iter().map(evidence).collect()
    }

    async fn looks(&self, describer: &dyn Describer) -> Result<Vec<Vec<f32>>, String> {
        let scope = &self.run.search.scope;
        let size = Size::from((describer.crop_side(), describer.crop_side()));
        let mut looks = Vec::new();
        for batch in self.candidates.chunks(DESCRIBED_AT_ONCE) {
            let mut crops = Vec::new();
            for entry in batch {
                let window = scope.surroundings(entry.finding.bounds, 2.0, 0.0);
                let patch = scope.source.read(window, size).await;
                crops.push(patch.map_err(|error| error.to_string())?.image);
            }
            looks.extend(describer.describe(crops).await?);
        }
        Ok(looks)
    }

    /// Where one image shows the area well, the model looks over it for what has no candidate.
    async fn look_for_missed(&mut self) {
        let run = self.run;
        let scope = &run.search.scope;
        let found = run.state().publisher.merged().clone();
        let is_shown = |entry: &&Entry| run.state().publisher.is_shown(&entry.id);
        let sheet = Sheet::whole_view(scope, found.entries().filter(is_shown).collect(), self.side);
        let metres = scope.working_scale().x * scope.window.width / f64::from(sheet.size.width);
        let sweeps = run.analyst.sweeps().into_iter().filter_map(|sweep| sweep.metres_per_pixel);
        let is_sharp = sweeps.reduce(f64::min).is_some_and(|swept| metres <= swept * COARSEST_VIEW);
        let is_useful =
            self.candidates.is_empty() || (is_sharp && sheet.marked.len() <= MOST_FRAMES);
        let is_due =
            is_useful && !self.judge.proposes && !self.is_failing && self.open().is_empty();
        let Some(calls) = is_due.then(|| run.budget.promise()).flatten() else { return };
        let number = self.begin_sheets(1) + 1;
        let answer = run.ask_about(self.judge.model, &sheet, [number; 2], calls).await;
        run.note_ending(JUDGING_PASS, Some(&answer.ending));
        self.add(answer.look, answer.added);
        self.settle(None);
    }

    fn add(&mut self, look: Look, findings: Vec<Finding<Pixel>>) {
        let mut added = MergedFindings::default();
        for (position, finding) in findings.into_iter().enumerate() {
            added.absorb(look, position, finding);
        }
        let is_new = |entry: &&Entry| self.part.added.iter().all(|old| old.id != entry.id);
        let added: Vec<_> = added.entries().filter(is_new).cloned().collect();
        self.part.added.extend(added);
    }

    /// Tells listeners what the verdicts have changed. `odds` are those of the candidates, and
    /// take the place of the confidence of the unchecked ones.
    fn settle(&self, odds: Option<&[f64]>) {
        let learnt: HashMap<_, _> =
            self.candidates.iter().map(|entry| &entry.id).zip(odds.into_iter().flatten()).collect();
        let mut merged = self.proposed.clone();
        merged.revise(|mut entry| {
            match (self.part.verdicts.get(&key(&entry)), learnt.get(&entry.id)) {
                (Some(verdict), _) => entry.finding = verdict.clone()?,
                (None, Some(odds)) if entry.finding.finder != Finder::Vision => {
                    let odds = *odds + log_odds(self.threshold(&entry.finding));
                    entry.finding.confidence = Some(probability(odds));
                }
                (None, _) => {}
            }
            Some(entry)
        });
        // A corrected box takes in the other pieces of its object.
        for candidate in &self.candidates {
            let Some(Some(verdict)) = self.part.verdicts.get(&key(candidate)) else { continue };
            let whole = verdict.bounds;
            let is_corrected = whole != candidate.finding.bounds;
            if is_corrected && merged.within(whole).any(|entry| entry.id == candidate.id) {
                merged.retract(whole, |other| {
                    let piece = other.finding.bounds;
                    other.id != candidate.id
                        && other.finding.category == verdict.category
                        && piece.shared_area(whole) >= piece.area() * 0.7
                });
            }
        }
        for addition in &self.part.added {
            let bounds = addition.finding.bounds;
            if !merged.within(bounds).any(|other| boxes_roughly_agree(other.finding.bounds, bounds))
            {
                merged.insert(addition.clone());
            }
        }
        self.run.state().publisher.settle(&merged);
    }
}
