//! The zoom loop: up to three passes, each merged in the order of its regions.

use std::collections::HashSet;

use futures::{StreamExt, stream};
use geoloupe_core::{Advice, Event, MergedFindings, Pixel, counted};

use crate::{Ending, ImageSpec, Request, looking::SearchRun, region::Region};

impl SearchRun<'_> {
    /// All the passes.
    pub(crate) async fn run_passes(&self) {
        let scope = &self.search.scope;
        let mut merged = MergedFindings::default();
        let mut seen = Vec::new();
        let mut regions = vec![Region::capture(scope, self.analyst.eye(1))];
        for pass in 1..=self.last_pass {
            let mut requests = self.pass(pass, &regions, &mut merged).await;
            seen.append(&mut regions);
            if pass == 1 && self.search.thorough && self.state().tally.has_looked {
                requests = self.search.sweeps(self.analyst);
            }
            requests.extend(self.analyst.follow_up(pass, &merged, scope, self.budget.spare()));
            regions = self.regions_for(pass + 1, &requests, &seen, &merged);
            if regions.is_empty() {
                break;
            }
        }
        if !regions.is_empty() {
            let more = counted(regions.len(), "more region");
            self.warn(format!(
                "The last pass asked to zoom into {more}. Search a smaller area to see closer."
            ));
        }
    }

    /// Looks at the regions side by side, and merges them in order. Gives their requests.
    async fn pass(
        &self,
        pass: u8,
        regions: &[Region],
        merged: &mut MergedFindings,
    ) -> Vec<Request<Pixel>> {
        let is_paid = matches!(self.analyst.eye(pass), ImageSpec::Model(_));
        let grant =
            |_| if is_paid { self.budget.promise() } else { Some(self.budget.unpromised()) };
        let grants: Vec<_> = regions.iter().map_while(grant).collect();
        let of = grants.len();
        if of < regions.len() {
            self.note_dropped(pass, regions.len() - of);
        }
        if of == 0 {
            return Vec::new();
        }
        self.state().tally.passes = pass;
        (self.listener)(Event::Pass { pass });
        let look = |index: usize| regions[index].look(self.cell, pass, index + 1);
        let closer_looks = &self.closer_looks(pass, &regions[..of]);
        let known = &*merged;
        let visits: Vec<_> = (grants.into_iter().enumerate())
            .map(|(index, calls)| {
                Box::pin(async move {
                    let visit = self.visit(
                        look(index),
                        of,
                        &regions[index],
                        known,
                        calls,
                        closer_looks[index],
                    );
                    (index, visit.await)
                })
            })
            .collect();
        // One more than the cores, so that a crop is decoded while others are looked at.
        let cores = std::thread::available_parallelism().map_or(2, |cores| cores.get().min(8));
        let at_once = if is_paid { self.search.concurrency.max(1) } else { cores + 1 };
        let mut sightings: Vec<_> = stream::iter(visits).buffer_unordered(at_once).collect().await;
        sightings.sort_by_key(|(index, _)| *index);

        let mut requests = Vec::new();
        let mut challenged = HashSet::new();
        for (index, sighting) in sightings {
            self.note_ending(pass, sighting.ending.as_ref());
            if pass == 1 && self.analyst.eye(1) != ImageSpec::Closed {
                self.state().tally.overview = sighting.text;
            }
            for (position, finding) in sighting.findings.into_iter().enumerate() {
                merged.absorb(look(index), position, finding);
            }
            requests.extend(sighting.requests);
            challenged.extend(sighting.challenged);
        }
        let before = merged.entries().count();
        merged.retract(self.search.scope.whole, |entry| {
            entry.confirmed_in < pass && challenged.contains(&entry.id)
        });
        // What the model said in pass 1 is outdated by a closer look, unless it was asked only to
        // describe the view and no find is withdrawn.
        let is_outdated = pass > 1 && !self.search.query.trim().is_empty();
        if is_outdated || merged.entries().count() < before {
            self.state().tally.overview.clear();
        }
        self.state().publisher.settle(merged);
        requests
    }

    fn note_dropped(&self, pass: u8, count: usize) {
        let dropped = counted(count, "region");
        let limit = self.search.max_calls;
        let cause = format!(
            "{dropped} of pass {pass} went unseen: the budget of {limit} model calls is spent. {}",
            Advice::RaiseBudget
        );
        self.warn(format!("{cause}."));
        let tally = &mut self.state().tally;
        tally.is_partial = true;
        tally.calls_wanted += count as u32;
        tally.first_failure.get_or_insert(cause);
    }

    pub(crate) fn note_ending(&self, pass: u8, ending: Option<&Ending>) {
        let mut state = self.state();
        let tally = &mut state.tally;
        let warning = match ending {
            None | Some(Ending::Whole) => return,
            Some(Ending::Truncated(cause)) => {
                format!("An answer in pass {pass} is incomplete: {cause}.")
            }
            Some(ending @ (Ending::Failed(cause) | Ending::Unreachable(cause))) => {
                tally.is_unreachable |= matches!(ending, Ending::Unreachable(_));
                tally.first_failure.get_or_insert_with(|| cause.clone());
                format!("A region of pass {pass} failed: {cause}.")
            }
        };
        tally.is_partial = true;
        // When nothing was seen at all, the cause is the search's error instead.
        if tally.has_looked {
            drop(state);
            self.warn(warning);
        }
    }
}
