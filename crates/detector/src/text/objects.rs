//! Finding the things that are counted, in one window of a sweep.

use std::sync::Arc;

use geoloupe_core::{Pixel, Point, Rect};
use geoloupe_search::Scope;

use super::{
    TextNets,
    candidate::Candidate,
    field::{Field, Lattice},
    target::{Contest, Target},
};
use crate::{
    DetectorError,
    lattice::square_around,
    outline::{Mask, Prompt, SamView},
    turns::in_turn,
};

// Margins, in hundredths of a cosine.
/// From this, SAM is asked about a patch, if it is run there anyway.
const SEED_MARGIN: f64 = -0.5;
/// From this, a patch is worth running SAM for.
const VIEW_MARGIN: f64 = 0.5;
/// From this, the ground is worth a look at the next closer level.
const HINT_MARGIN: f64 = 0.2;
/// In pixels of a level. Shorter things leave no hint on it.
const HINT_PIXELS: f64 = 14.0;
/// From this, a peak is shown before it is outlined.
const SHOWN_MARGIN: f64 = 1.0;
const MOST_PEAKS_SHOWN: usize = 5;

// Log-odds.
/// From this, an outline is worth keeping.
const LEAST: f64 = -2.5;
/// From this, its patches need not be asked about again.
const SETTLED: f64 = 0.5;
/// From this, it is shown at once, and needs no closer look.
const SURE: f64 = 1.2;

/// SAM's own estimate, from which a mask may be cut into courts.
const BLOCK_QUALITY: f64 = 0.87;
/// In SAM's cells. A shorter court's direction cannot be told.
const SHORTEST_SLICE: f64 = 14.0;
/// Neighbours share the ground between them, so a court in a block is this much more slender.
const IN_A_BLOCK: f64 = 1.1;

const MOST_PROMPTS_A_VIEW: usize = 250;
/// A view is left after this many prompts in a row that bring nothing new.
const MOST_FRUITLESS_PROMPTS: usize = 20;

/// What stays the same through one look for one thing.
#[derive(Clone)]
pub(super) struct Hunt {
    pub(super) nets: Arc<TextNets>,
    pub(super) scope: Scope,
    pub(super) target: Arc<Target>,
    pub(super) contest: Arc<Contest>,
}

struct Seed {
    at: Point<Pixel>,
    margin: f64,
    /// The middles of the patches of its hill, if it is a peak.
    hill: Option<Vec<Point<Pixel>>>,
}

/// What is worth showing before the candidates are judged.
pub(super) enum Early<'a> {
    /// The ground around a peak of the margin.
    Peak(Rect<Pixel>),
    Outline(&'a Candidate),
}

/// All that is known so far.
#[derive(Default)]
struct Known {
    fields: Vec<Field>,
    candidates: Vec<Candidate>,
}

impl Hunt {
    /// The outlines in and around `focus` that may be the thing, several to an object.
    /// `show` is given the first strong peaks, and the good outlines as they come.
    pub(super) async fn candidates(
        &self,
        focus: Rect<Pixel>,
        show: &(dyn Fn(Early<'_>) + Sync),
    ) -> Result<Vec<Candidate>, DetectorError> {
        let mut known = Known::default();
        let mut glimpsed: Vec<Rect<Pixel>> = Vec::new();
        let mut peaks_shown = 0;
        for level in &self.target.levels {
            let lattice = Lattice::new(&self.scope, *level);
            let [x, y] = lattice.steps();
            let field = self.field(lattice, focus.grown(x, y), &known).await?;
            let views = self.seeds_by_view(&field, focus);
            known.fields.push(field);
            if glimpsed.is_empty() && peaks_shown == 0 {
                let seeds = views.iter().flat_map(|(_, seeds)| seeds);
                let hills =
                    seeds.filter(|seed| seed.margin > SHOWN_MARGIN).filter_map(Seed::ground);
                for hill in hills.take(MOST_PEAKS_SHOWN) {
                    peaks_shown += 1;
                    show(Early::Peak(hill.grown(x / 2.0, y / 2.0)));
                }
            }
            for (window, seeds) in views {
                if seeds.iter().all(|seed| seed.margin <= VIEW_MARGIN || known.explains(seed.at)) {
                    continue;
                }
                let view = self.nets.outliner.view(self.scope.source.as_ref(), window).await?;
                let Some(view) = view else { continue };
                let hunt = self.clone();
                known =
                    in_turn(move || hunt.ask(&view, &seeds, &mut known).map(|()| known)).await?;
                known.candidates.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
                for good in known.candidates.iter().take_while(|one| one.log_odds > SURE) {
                    if !glimpsed.iter().any(|shown| shown.holds(good.mask.bounds.centre())) {
                        glimpsed.push(good.mask.bounds);
                        show(Early::Outline(good));
                    }
                }
            }
        }
        let hunt = self.clone();
        in_turn(move || {
            let Known { fields, mut candidates } = known;
            for candidate in &mut candidates {
                candidate.score(&hunt.scope, &hunt.target, &fields);
                if tracing::enabled!(tracing::Level::TRACE) {
                    let measures = candidate.measures(&hunt.scope, &hunt.target, &fields);
                    hunt.log("outline", candidate, &measures);
                }
            }
            candidates.retain(|candidate| candidate.log_odds >= LEAST);
            Ok(candidates)
        })
        .await
    }

    /// `benchmarks/fit_words.py` fits the weights to these lines.
    pub(super) fn log(&self, stage: &str, candidate: &Candidate, measures: &[f64]) {
        let (image, category) = (&self.scope.source.about().name, &self.target.category);
        tracing::trace!(stage, image, category, bounds = ?candidate.mask.bounds.to_array(), ?measures);
    }

    /// Skips the ground where the coarser level would have shown a hint, and showed none that is
    /// not yet explained.
    async fn field(
        &self,
        lattice: Lattice,
        area: Rect<Pixel>,
        known: &Known,
    ) -> Result<Field, DetectorError> {
        let [shortest, longest] = self.target.length_m;
        let shows_hints = |field: &&Field| {
            let usual =
                (shortest * longest).sqrt() / field.lattice.level.metres_per_pixel(&self.scope);
            usual >= HINT_PIXELS && lattice.level.0 > 0
        };
        let coarser = known.fields.last().filter(shows_hints);
        let has_hint = |field: &Field, ground| {
            let hints = field.above(HINT_MARGIN, ground);
            hints.into_iter().any(|(patch, _)| !known.explains(field.lattice.middle(patch)))
        };
        let is_wanted = |ground| coarser.is_none_or(|field| has_hint(field, ground));
        Field::of(&self.nets, &self.scope, &self.contest, lattice, area, is_wanted).await
    }

    /// SAM's windows, each with its seeds. Both are best first.
    fn seeds_by_view(&self, field: &Field, focus: Rect<Pixel>) -> Vec<(Rect<Pixel>, Vec<Seed>)> {
        let mut views: Vec<(Rect<Pixel>, Vec<Seed>)> = Vec::new();
        for (patch, margin) in field.above(SEED_MARGIN, focus) {
            let at = field.lattice.middle(patch);
            let (middle, metres) = field.lattice.view_of(&self.scope, at);
            let window = square_around(&self.scope, middle, metres);
            let seed = Seed {
                at,
                margin,
                hill: (margin > VIEW_MARGIN).then(|| field.hill(patch, margin)).flatten(),
            };
            match views.iter_mut().find(|(open, _)| *open == window) {
                Some((_, seeds)) => seeds.push(seed),
                None if margin > VIEW_MARGIN => views.push((window, vec![seed])),
                None => {}
            }
        }
        views
    }

    /// Courts that lie side by side on one surface are one mask to SAM, which is cut into them.
    fn slices(&self, mask: &Mask) -> Vec<Mask> {
        let Some(elongation) = self.target.elongation.filter(|_| self.target.is_standard()) else {
            return Vec::new();
        };
        let cell_m = mask.cell()[0] * self.scope.working_scale().x;
        let [shortest, longest] = self.target.length_m.map(|metres| metres / cell_m);
        mask.slices(shortest.max(SHORTEST_SLICE)..=longest * 1.15, elongation * IN_A_BLOCK)
    }

    /// Asks SAM what lies at each seed, and keeps the outlines that may be the thing.
    fn ask(&self, view: &SamView, seeds: &[Seed], known: &mut Known) -> Result<(), DetectorError> {
        let first = known.candidates.len();
        let patch = known.fields.last().map_or([1.0; 2], |field| field.lattice.steps());
        let mut fruitless = 0;
        let mut asked = 0;
        for seed in seeds {
            let mut masks = Vec::new();
            if !known.is_settled(seed.at, first) {
                (asked, fruitless) = (asked + 1, fruitless + 1);
                let prompt = Prompt { inside: vec![seed.at], ..Prompt::default() };
                masks.extend(view.masks(&prompt)?.into_iter().flatten());
            }
            let is_block = |mask: &&Mask| {
                seed.margin > VIEW_MARGIN && mask.holds(seed.at) && mask.quality >= BLOCK_QUALITY
            };
            let slices: Vec<_> =
                masks.iter().filter(is_block).flat_map(|mask| self.slices(mask)).collect();
            // A bridge has no edge at its ends, so its outline may be the road's part in the hill, or
            // else the hill itself.
            if let Some(hill) =
                seed.hill.as_ref().and_then(|hill| Mask::around(view.window, hill, patch))
            {
                let prompt = Prompt { bounds: Some(hill.bounds), ..Prompt::default() };
                let is_long = self.target.is_long();
                let parts: Vec<_> = masks
                    .iter()
                    .filter(|_| is_long)
                    .filter_map(|mask| mask.cut_to(&hill))
                    .collect();
                masks.extend(view.masks(&prompt)?.into_iter().flatten().chain(parts).chain([hill]));
            }
            for mask in masks.into_iter().chain(slices) {
                let mut candidate = Candidate::new(mask, view);
                candidate.score(&self.scope, &self.target, &known.fields);
                if candidate.log_odds > -1.0
                    && !known.is_settled(candidate.mask.bounds.centre(), first)
                {
                    fruitless = 0;
                }
                // A closer level may yet raise it.
                if candidate.log_odds > 2.0 * LEAST {
                    known.candidates.push(candidate);
                }
            }
            if asked >= MOST_PROMPTS_A_VIEW || fruitless >= MOST_FRUITLESS_PROMPTS {
                break;
            }
        }
        Ok(())
    }
}

impl Seed {
    /// The box around its hill, if it is a peak.
    fn ground(&self) -> Option<Rect<Pixel>> {
        Rect::enclosing(self.hill.iter().flatten().copied())
    }
}

impl Known {
    /// Whether a sure outline lies at or beside the point, and so accounts for its margin.
    fn explains(&self, at: Point<Pixel>) -> bool {
        self.candidates
            .iter()
            .filter(|one| one.log_odds > SURE && one.is_clear() && !one.mask.is_derived)
            .any(|Candidate { mask, .. }| {
                let halo = mask.area().sqrt() / 4.0;
                mask.bounds.grown(halo, halo).holds(at)
            })
    }

    /// Whether a good outline holds the point, among the candidates from index `first` on.
    fn is_settled(&self, at: Point<Pixel>, first: usize) -> bool {
        self.candidates[first..].iter().any(|one| one.log_odds > SETTLED && one.mask.holds(at))
    }
}
