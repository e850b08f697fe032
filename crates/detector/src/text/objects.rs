//! Finding the things that are counted, in one window of a sweep.

use std::sync::Arc;

use geoloupe_core::{Pixel, Point, Rect};
use geoloupe_search::Scope;

use super::{
    TextNets,
    candidate::{Candidate, distinct},
    field::{Field, Lattice},
    target::{Contest, Target},
};
use crate::{
    DetectorError,
    lattice::square_around,
    outline::{Prompt, SamView},
    turns::in_turn,
};

// Margins, in hundredths of a cosine.
/// From this, SAM is asked about a patch, if it is run there anyway.
const SEED_MARGIN: f64 = -0.5;
/// From this, a patch is worth running SAM for.
const VIEW_MARGIN: f64 = 0.4;
/// From this, the ground is worth a look at the next closer level.
const HINT_MARGIN: f64 = -0.2;
/// In pixels of a level. Shorter things leave no hint on it.
const HINT_PIXELS: f64 = 14.0;

// Log-odds.
/// From this, an outline is worth keeping.
const LEAST: f64 = -2.2;
/// From this, its patches need not be asked about again.
const SETTLED: f64 = 0.5;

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
    /// The box around its hill, if it is a peak.
    hill: Option<Rect<Pixel>>,
}

/// All that is known so far.
#[derive(Default)]
struct Known {
    fields: Vec<Field>,
    candidates: Vec<Candidate>,
}

impl Hunt {
    /// The likeliest outline of each object in and around `focus`. `glimpse` is shown the good
    /// ones as they come.
    pub(super) async fn candidates(
        &self,
        focus: Rect<Pixel>,
        glimpse: &(dyn Fn(&Candidate) + Sync),
    ) -> Result<Vec<Candidate>, DetectorError> {
        let mut known = Known::default();
        let mut glimpsed: Vec<Rect<Pixel>> = Vec::new();
        for level in &self.target.levels {
            let lattice = Lattice::new(&self.scope, *level);
            let [x, y] = lattice.steps();
            let field = self.field(lattice, focus.grown(x, y), known.fields.last()).await?;
            let views = self.seeds_by_view(&field, focus);
            known.fields.push(field);
            for (window, seeds) in views {
                if seeds.iter().all(|seed| known.is_settled(seed.at, 0)) {
                    continue;
                }
                let view = self.nets.outliner.view(self.scope.source.as_ref(), window).await?;
                let Some(view) = view else { continue };
                let hunt = self.clone();
                known = in_turn(move || hunt.ask(&view, &seeds, &mut known).map(|()| known)).await?;
                known.candidates.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
                for good in known.candidates.iter().take_while(|one| one.log_odds > 2.0 * SETTLED) {
                    if !glimpsed.iter().any(|shown| shown.holds(good.mask.bounds.centre())) {
                        glimpsed.push(good.mask.bounds);
                        glimpse(good);
                    }
                }
            }
        }
        let hunt = self.clone();
        in_turn(move || {
            let Known { fields, mut candidates } = known;
            for candidate in &mut candidates {
                candidate.score(&hunt.scope, &hunt.target, &fields);
                let measures = candidate.measures(&hunt.scope, &hunt.target, &fields);
                hunt.log("outline", candidate, &measures);
            }
            Ok(distinct(candidates, LEAST))
        })
        .await
    }

    /// `benchmarks/fit_words.py` fits the weights to these lines.
    pub(super) fn log(&self, stage: &str, candidate: &Candidate, measures: &[f64]) {
        let (image, category) = (&self.scope.source.about().name, &self.target.category);
        tracing::trace!(stage, image, category, bounds = ?candidate.mask.bounds.to_array(), ?measures);
    }

    /// Skips the ground where the coarser level would have shown a hint, and showed none.
    async fn field(&self, lattice: Lattice, area: Rect<Pixel>, coarser: Option<&Field>) -> Result<Field, DetectorError> {
        let [shortest, longest] = self.target.length_m;
        let shows_hints = |field: &&Field| {
            let usual = (shortest * longest).sqrt() / field.lattice.level.metres_per_pixel(&self.scope);
            usual >= HINT_PIXELS && lattice.level.0 > 0
        };
        let coarser = coarser.filter(shows_hints);
        let is_wanted = |ground| coarser.is_none_or(|field| !field.above(HINT_MARGIN, ground).is_empty());
        Field::of(&self.nets, &self.scope, &self.contest, lattice, area, is_wanted).await
    }

    /// SAM's windows, each with its seeds. Both are best first.
    fn seeds_by_view(&self, field: &Field, focus: Rect<Pixel>) -> Vec<(Rect<Pixel>, Vec<Seed>)> {
        let mut views: Vec<(Rect<Pixel>, Vec<Seed>)> = Vec::new();
        for (patch, margin) in field.above(SEED_MARGIN, focus) {
            let at = field.lattice.middle(patch);
            let (middle, metres) = field.lattice.view_of(&self.scope, at);
            let window = square_around(&self.scope, middle, metres);
            let seed = Seed { at, hill: (margin > VIEW_MARGIN).then(|| field.hill(patch, margin)).flatten() };
            match views.iter_mut().find(|(open, _)| *open == window) {
                Some((_, seeds)) => seeds.push(seed),
                None if margin > VIEW_MARGIN => views.push((window, vec![seed])),
                None => {}
            }
        }
        views
    }

    /// Asks SAM what lies at each seed, and keeps the outlines that may be the thing.
    fn ask(&self, view: &SamView, seeds: &[Seed], known: &mut Known) -> Result<(), DetectorError> {
        let first = known.candidates.len();
        let mut fruitless = 0;
        let mut asked = 0;
        for seed in seeds {
            let point = (!known.is_settled(seed.at, first))
                .then(|| Prompt { inside: vec![seed.at], ..Prompt::default() });
            let hill = seed.hill.and_then(|hill| hill.intersection(view.window));
            let boxed = hill.map(|bounds| Prompt { bounds: Some(bounds), ..Prompt::default() });
            for prompt in point.into_iter().chain(boxed) {
                (asked, fruitless) = (asked + 1, fruitless + 1);
                for mask in view.masks(&prompt)?.into_iter().flatten() {
                    let mut candidate = Candidate::new(mask, view);
                    candidate.score(&self.scope, &self.target, &known.fields);
                    if candidate.log_odds > -1.0 && !known.is_settled(candidate.mask.bounds.centre(), first) {
                        fruitless = 0;
                    }
                    // A closer level may yet raise it.
                    if candidate.log_odds > 2.0 * LEAST {
                        known.candidates.push(candidate);
                    }
                }
            }
            if asked >= MOST_PROMPTS_A_VIEW || fruitless >= MOST_FRUITLESS_PROMPTS {
                break;
            }
        }
        Ok(())
    }
}

impl Known {
    /// Whether a good outline holds the point, among the candidates from index `first` on.
    fn is_settled(&self, at: Point<Pixel>, first: usize) -> bool {
        self.candidates[first..].iter().any(|one| one.log_odds > SETTLED && one.mask.holds(at))
    }
}
