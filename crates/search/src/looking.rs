//! One look: read the crop, show it to the analyst, and map what it sees back to the source.

use std::sync::Arc;

use geoloupe_core::{
    Entry, Event, Finding, Look, MergedFindings, Pixel, Point, Purpose, Rect, RegionProgress,
    RegionState,
};
use geoloupe_imagery::Patch;
use image::RgbaImage;
use parking_lot::{Mutex, MutexGuard};

use crate::{
    Analyst, Brief, Budget, Calls, Earlier, Ending, ImageSpec, Request, Search, Seen, View,
    coverage::{CoverageGrid, is_valid_at},
    publisher::{FeaturePublisher, Listener, is_sure},
    region::Region,
    verdict::RunStats,
};

/// What the looks of a search share.
pub(crate) struct SearchRun<'a> {
    pub(crate) search: &'a Search,
    pub(crate) analyst: &'a dyn Analyst,
    pub(crate) budget: &'a Arc<Budget>,
    /// From 1, or 0 for the whole area.
    pub(crate) cell: usize,
    /// After it, no closer look is taken.
    pub(crate) last_pass: u8,
    pub(crate) listener: Listener<'a>,
    pub(crate) state: Mutex<State<'a>>,
}

pub(crate) struct State<'a> {
    pub(crate) publisher: FeaturePublisher<'a>,
    pub(crate) lattice: CoverageGrid,
    pub(crate) tally: RunStats,
}

/// What came of a look, to be merged in region order.
#[derive(Default)]
pub(crate) struct Sighting {
    pub(crate) findings: Vec<Finding<Pixel>>,
    pub(crate) requests: Vec<Request<Pixel>>,
    /// Ids of earlier findings that it saw well, and so refutes unless it confirms them.
    pub(crate) challenged: Vec<String>,
    pub(crate) text: String,
    glimpses: usize,
    /// None if the crop held no imagery.
    pub(crate) ending: Option<Ending>,
}

impl<'a> SearchRun<'a> {
    pub(crate) fn state(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock()
    }

    pub(crate) fn warn(&self, text: String) {
        if self.state().tally.warn(&text) {
            (self.listener)(Event::Warning { text });
        }
    }

    pub(crate) fn report_usage(&self) {
        let (calls, tokens) = self.budget.used();
        (self.listener)(Event::Usage { calls, tokens });
    }

    pub(crate) fn announce(
        &self,
        look: Look,
        of: usize,
        region: &Region,
        state: RegionState,
        found: usize,
        error: Option<String>,
    ) {
        (self.listener)(Event::Region(RegionProgress {
            pass: look.pass,
            index: look.index,
            of,
            state,
            reason: region.request.reason.clone(),
            purpose: region.request.purpose,
            footprint: self.search.scope.source.grid().footprint(region.window),
            window: region.window.to_array(),
            found,
            error,
        }));
    }

    /// `ending` is None if the crop held no imagery.
    pub(crate) fn announce_end(
        &self,
        look: Look,
        of: usize,
        region: &Region,
        ending: Option<&Ending>,
        found: usize,
    ) {
        let (state, error) = match ending {
            None => (RegionState::Skipped, None),
            Some(Ending::Whole) => (RegionState::Done, None),
            Some(Ending::Truncated(cause)) => (RegionState::Truncated, Some(cause.clone())),
            Some(Ending::Failed(cause) | Ending::Unreachable(cause)) => {
                (RegionState::Failed, Some(cause.clone()))
            }
        };
        self.announce(look, of, region, state, found, error);
        if matches!(self.analyst.eye(look.pass), ImageSpec::Model(_)) {
            self.report_usage();
        }
    }

    /// Looks at a region, and tells listeners when it begins and ends.
    pub(crate) async fn visit(
        &self,
        look: Look,
        of: usize,
        region: &Region,
        known: &MergedFindings,
        calls: Calls<'_>,
        closer_looks: u32,
    ) -> Sighting {
        self.announce(look, of, region, RegionState::Started, 0, None);
        let sighting = match self.read(look.pass, region).await {
            Ok(Some(patch)) => {
                let brief = Brief { closer_looks, ..self.brief(look.pass, region, known, &calls) };
                self.examine(look, region, patch, known, &brief).await
            }
            Ok(None) => Sighting::default(),
            Err(cause) => Sighting { ending: Some(Ending::Failed(cause)), ..Sighting::default() },
        };
        let sure = sighting.findings.iter().filter(|finding| is_sure(self.analyst, finding));
        self.announce_end(look, of, region, sighting.ending.as_ref(), sure.count());
        sighting
    }

    /// None where there is only no-data.
    async fn read(&self, pass: u8, region: &Region) -> Result<Option<Patch>, String> {
        if self.analyst.eye(pass) == ImageSpec::Closed {
            return Ok(Some(RgbaImage::default().into()));
        }
        let read = self.search.scope.source.read(region.window, region.size).await;
        let patch = read.map_err(|error| error.to_string())?;
        match (patch.is_blank(), patch.gaps.first()) {
            (true, Some(gap)) => Err(format!("the imagery could not be read: {gap}")),
            (true, None) => Ok(None),
            (false, _) => {
                for gap in &patch.gaps {
                    self.state().tally.is_partial = true;
                    self.warn(format!("Some imagery is missing, and was not searched: {gap}."));
                }
                Ok(Some(patch))
            }
        }
    }

    async fn examine(
        &self,
        look: Look,
        region: &Region,
        patch: Patch,
        known: &MergedFindings,
        brief: &Brief<'_>,
    ) -> Sighting {
        let Patch { image, coarseness, .. } = patch;
        let has_pixels = !image.is_empty();
        let shown = if has_pixels {
            self.state().lattice.shown_by(&image, region.window)
        } else {
            Vec::new()
        };
        let is_closer = |entry: &Entry| {
            region.request.purpose == Purpose::Verify || look.coarseness < entry.look.coarseness
        };
        let in_plain_sight = known
            .within(region.window)
            .filter(|entry| is_closer(entry) && is_all_valid(&image, region.window, entry));
        let mut challenged: Vec<_> = in_plain_sight.map(|entry| entry.id.clone()).collect();

        let sighting = Mutex::new(Sighting::default());
        let sink = |seen| {
            self.note(look, seen, &mut sighting.lock());
        };
        let outcome = self.analyst.look(self.view(region, image), brief, &sink).await;
        self.state().publisher.withdraw_hints(|hint| hint.look == look);

        let mut sighting = sighting.into_inner();
        if outcome.is_complete {
            sighting.requests.clear();
        }
        if outcome.ending == Ending::Whole {
            let real = look.coarseness.max(coarseness);
            self.state().lattice.mark_seen(&shown, real);
            challenged.retain(|id| outcome.sought.contains(id));
            sighting.challenged = challenged;
        }
        self.state().tally.has_looked |=
            has_pixels && matches!(outcome.ending, Ending::Whole | Ending::Truncated(_));
        Sighting { ending: Some(outcome.ending), ..sighting }
    }

    fn note(&self, look: Look, seen: Seen, sighting: &mut Sighting) {
        match seen {
            Seen::Text(text) => {
                sighting.text.push_str(&text);
                (self.listener)(Event::Text { text, pass: look.pass, index: look.index });
            }
            Seen::Finding(finding) => {
                let finding = finding.stitched(look.window);
                self.state().publisher.sighted(look, sighting.findings.len(), finding.clone());
                sighting.findings.push(finding);
            }
            Seen::Glimpse(finding) => {
                // Far past the positions of the findings, so that no id is used twice.
                let position = 100_000 + sighting.glimpses;
                sighting.glimpses += 1;
                self.state().publisher.sighted(look, position, finding.stitched(look.window));
            }
            Seen::Hint(finding) => {
                self.state().publisher.hinted(look, &finding.stitched(look.window));
            }
            Seen::Request(request) => sighting.requests.push(request.stitched(look.window)),
            Seen::Warning(text) => self.warn(text),
        }
    }

    pub(crate) fn view(&self, region: &Region, image: RgbaImage) -> View {
        let scope = &self.search.scope;
        let window = region.window;
        View {
            image,
            metres: scope.scale.map(|scale| [window.width * scale.x, window.height * scale.y]),
            footprint: scope.source.grid().footprint(window),
            window,
            in_capture: scope.window.relative(window),
            focus: window.relative(region.request.region),
            enlargement: scope.coarseness / region.coarseness(),
            is_sheet: false,
        }
    }

    pub(crate) fn brief<'b>(
        &'b self,
        pass: u8,
        region: &'b Region,
        known: &MergedFindings,
        calls: &'b Calls<'b>,
    ) -> Brief<'b> {
        let state = self.state();
        let wholly_in = |entry: &&Entry| {
            region.window.grown(1.0, 1.0).contains(entry.finding.bounds)
                && state.publisher.is_kept(&entry.id)
        };
        let earlier = |entry: &Entry| Earlier {
            id: entry.id.clone(),
            finding: entry.finding.seen_in(region.window),
        };
        Brief {
            query: &self.search.query,
            context: &self.search.context,
            pass,
            purpose: region.request.purpose,
            reason: &region.request.reason,
            categories: &region.request.categories,
            earlier: known.within(region.window).filter(wholly_in).map(earlier).collect(),
            is_marked: false,
            is_bulk: self.cell > 0,
            closer_looks: 0,
            calls,
        }
    }
}

fn is_all_valid(image: &RgbaImage, window: Rect<Pixel>, entry: &Entry) -> bool {
    let along = |step: u8| (f64::from(step) + 0.1) / 4.2;
    let points = (0..25)
        .map(|index| entry.finding.bounds.point_at(Point::new(along(index % 5), along(index / 5))));
    points.into_iter().all(|point| is_valid_at(image, window, point))
}
