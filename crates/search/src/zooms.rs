//! Which closer looks are worth a call, and how many the budget allows.

use geoloupe_core::{MergedFindings, Pixel, Purpose};

use crate::{ImageSpec, Request, looking::SearchRun, region::Region};

/// More closer looks than this would make one reply unwieldy.
const MOST_CLOSER_LOOKS: u32 = 24;
/// A request is cut up if it would be shown this many times coarser than its things need.
const TOO_COARSE: f64 = 1.4;
/// While the pieces pass the budget, they are made coarser by this factor.
const COARSENING: f64 = 1.15;

impl SearchRun<'_> {
    /// How many closer looks each of a pass's regions may ask for, once their own calls are set aside.
    pub(crate) fn closer_looks(&self, pass: u8, regions: &[Region]) -> Vec<u32> {
        let spare = match self.last_pass - pass {
            0 => 0,
            _ if pass == 1 && self.search.thorough => 0,
            1 => self.budget.spare(),
            // The closer looks may want some of their own.
            _ => (self.budget.spare() * 3).div_ceil(4),
        };
        let count = regions.len() as u32;
        let share = |(region, index): (&Region, u32)| {
            let share = spare / count + u32::from(index < spare % count);
            if region.is_fully_enlarged(&self.search.scope) {
                0
            } else {
                share.min(MOST_CLOSER_LOOKS)
            }
        };
        regions.iter().zip(0..).map(share).collect()
    }

    /// The regions of `pass`. Wide zooms are cut up as finely as their things need and the budget allows.
    pub(crate) fn regions_for(
        &self,
        pass: u8,
        requests: &[Request<Pixel>],
        seen: &[Region],
        known: &MergedFindings,
    ) -> Vec<Region> {
        let scope = &self.search.scope;
        let eye = self.analyst.eye(pass);
        let needed = self.analyst.sweeps().into_iter().filter_map(|sweep| sweep.metres_per_pixel);
        let finest = scope.working_scale().mean() * scope.coarseness;
        let may_cut = matches!(eye, ImageSpec::Model(_)) && pass <= self.last_pass;
        let mut metres =
            needed.reduce(f64::min).filter(|_| may_cut).map(|metres| metres.max(finest));
        loop {
            let mut regions: Vec<Region> = Vec::new();
            let mut is_any_cut = false;
            let mut is_any_skipped = false;
            for request in requests {
                let mut pieces = Region::for_request(scope, eye, request.clone(), known);
                let is_zoom = request.purpose == Purpose::Zoom;
                let shown_at =
                    pieces.first().map(|whole| whole.coarseness() * scope.working_scale().mean());
                if is_zoom && metres.is_some_and(|metres| shown_at > Some(metres * TOO_COARSE)) {
                    let region = request.region.intersection(scope.whole).unwrap_or(request.region);
                    let sweep = Request {
                        purpose: Purpose::Sweep,
                        metres_per_pixel: metres,
                        region,
                        ..request.clone()
                    };
                    pieces = Region::for_request(scope, eye, sweep, known);
                    is_any_cut = true;
                }
                // A grid mark is placed on a crop without the grid, however closely it was seen.
                let is_placing = request.purpose == Purpose::Verify && may_cut;
                let earlier = if is_zoom { seen } else { &[] };
                is_any_skipped |= pieces
                    .iter()
                    .all(|piece| earlier.iter().any(|other| other.shows(piece, scope)))
                    && is_zoom;
                for piece in pieces {
                    let is_shown = |other: &Region| other.shows(&piece, scope);
                    if !((is_zoom || is_placing) && earlier.iter().chain(&regions).any(is_shown)) {
                        regions.push(piece);
                    }
                }
            }
            if !is_any_cut || regions.len() <= self.budget.spare() as usize {
                if is_any_skipped {
                    self.warn("A closer look that the model asked for was not taken, since it would have shown nothing new.".to_owned());
                }
                return regions;
            }
            metres = metres.map(|metres| metres * COARSENING);
        }
    }
}
