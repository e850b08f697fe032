//! An outline that may be the thing, and how likely its measures make that.

use geo::{ConvexHull, Distance, Euclidean, MultiPoint, Polygon};
use geoloupe_core::{Pixel, Point, categories::Form};
use geoloupe_search::Scope;

use super::{
    field::Field,
    target::{BEST_PIXELS, Fit, Target},
};
use crate::{
    lattice::real_pixel,
    outline::{Mask, SamView},
};

const SAMPLES: usize = 80;
/// How far from the usual the shape of a thing is taken to be, if none is usual.
const UNKNOWN_SHAPE: f64 = 0.35;
/// The share of one outline's hull in another's from which they are one object.
const SAME_SHARE: f64 = 0.25;
/// A piece of under half the area, within this share of the whole's width, is a part of it.
const PART_REACH: f64 = 0.3;
/// A length may be this many octaves out of its range at no cost, since stated scales are often wrong.
const LENGTH_LEEWAY: f64 = 0.3;
/// With fewer of SAM's cells to its side, a mask is only a blob.
const CLEAR_CELLS: f64 = 8.0;
/// Of a court, a sure mask in the usual proportions is preferred, and then a slice of a block.
const TYPICAL_QUALITY: f64 = 0.7;
const TYPICAL_PREFERENCE: f64 = 3.0;
const SLICE_PREFERENCE: f64 = 1.5;
/// The ground around a peak may hold several things, and must not swallow their outlines.
const HILL_PREFERENCE: f64 = -1.5;
/// For each doubling of the area. Any stretch of a bridge looks like a bridge.
const STRETCH_PREFERENCE: f64 = 0.5;

/// The weights of [`Candidate::measures`] and then a bias, for the log-odds that an outline is
/// the whole of one thing. They are adjusted from fits by `benchmarks/fit_words.py`.
const WEIGHTS: [f64; 18] = [
    0.79, -0.09, 0.2, -0.55, 0.28, 1.55, -0.29, 2.33, -8.21, -4.45, -1.78, -0.99, -1.97, -2.33,
    -0.73, -2.94, -1.35, 0.13,
];

pub(super) struct Candidate {
    pub(super) mask: Mask,
    /// The mean red, green and blue, from 0 to 1.
    pub(super) colour: [f64; 3],
    pub(super) log_odds: f64,
    /// Log-odds that count only in choosing among the outlines of one object.
    pub(super) preference: f64,
    /// Whether it is longer than the thing usually is, and so may be a group or the ground around it.
    pub(super) is_oversized: bool,
    inside: Vec<Point<Pixel>>,
    around: Vec<Point<Pixel>>,
    hull: Polygon,
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

impl Candidate {
    /// It is not yet scored.
    pub(super) fn new(mask: Mask, view: &SamView) -> Self {
        let inside: Vec<_> = mask.points(SAMPLES).collect();
        let rim = (0.3 * mask.area().sqrt()).max(3.0 * mask.cell()[0]);
        let surround = mask.bounds.grown(rim, rim);
        let grid = (0..81).map(|index| [index % 9, index / 9].map(|step| f64::from(step) / 8.0));
        let around =
            grid.map(|[x, y]| surround.point_at(Point::new(x, y))).filter(|at| !mask.holds(*at));
        let colours: Vec<_> = inside.iter().map(|at| view.colour_at(*at)).collect();
        Self {
            colour: [0, 1, 2]
                .map(|band| mean(colours.iter().map(|colour| colour[band])).unwrap_or(0.0)),
            hull: mask
                .points(4 * SAMPLES)
                .map(|at| (at.x, at.y))
                .collect::<MultiPoint>()
                .convex_hull(),
            around: around.collect(),
            log_odds: f64::MIN,
            preference: 0.0,
            is_oversized: false,
            inside,
            mask,
        }
    }

    pub(super) fn score(&mut self, scope: &Scope, target: &Target, fields: &[Field]) {
        let measures = self.measures(scope, target, fields).into_iter().chain([1.0]);
        self.log_odds = measures.zip(WEIGHTS).map(|(measure, weight)| measure * weight).sum();
        let spread = self.mask.spread();
        let length = spread.length * self.mask.cell()[0] * scope.working_scale().x;
        self.is_oversized = length > target.length_m[1] * LENGTH_LEEWAY.exp2();
        let is_near = |usual: f64| (spread.elongation / usual).log2().abs() < 0.35;
        let is_typical = target.is_standard()
            && self.mask.quality >= TYPICAL_QUALITY
            && self.cells_across() >= CLEAR_CELLS
            && target.elongation.is_some_and(is_near);
        self.preference = match (is_typical, self.mask.is_derived) {
            (true, false) => TYPICAL_PREFERENCE,
            (true, true) => SLICE_PREFERENCE,
            (false, _) if target.is_long() => STRETCH_PREFERENCE * self.mask.area().log2(),
            (false, true) => HILL_PREFERENCE,
            (false, false) => 0.0,
        };
    }

    /// How well its patches fit the words, how clean SAM's mask is, and how usual its shape is.
    pub(super) fn measures(&self, scope: &Scope, target: &Target, fields: &[Field]) -> [f64; 17] {
        let scale = scope.working_scale();
        let spread = self.mask.spread();
        let length = spread.length * self.mask.cell()[0] * scale.x;
        let width = (self.mask.area() * scale.x * scale.y).sqrt();
        // The levels count by how near the outline is to the size that SigLIP knows best.
        let mut fit = [0.0; 5];
        let mut total = 1e-30;
        for field in fields {
            let pixels = (length * width).sqrt() / field.lattice.level.metres_per_pixel(scope);
            let weight = (-(pixels / BEST_PIXELS).log2().powi(2)).exp();
            if let Some(terms) = self.fit_in(field) {
                fit.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
                total += weight;
            }
        }
        let [margin, top, share, lead, contrast] = fit.map(|sum| sum / total);
        let [shortest, longest] = target.length_m;
        let octaves_over = |ratio: f64| ratio.log2().max(0.0);
        let gaps = |form| f64::from(target.form == form) * (1.0 - spread.compactness);
        [
            margin,
            top,
            share,
            lead,
            contrast,
            self.mask.quality,
            self.mask.stability,
            self.mask.wholeness,
            octaves_over(shortest / length / LENGTH_LEEWAY.exp2()).powi(2),
            octaves_over(length / longest / LENGTH_LEEWAY.exp2()).powi(2),
            target.elongation.map_or(UNKNOWN_SHAPE, |usual| {
                (spread.elongation / usual).log2().abs() / if target.is_long() { 2.0 } else { 1.0 }
            }),
            self.mask.cut_share().min(2.0),
            gaps(Form::Round),
            gaps(Form::Built),
            // Shadows have the shapes of the things that cast them.
            (0.3 - self.colour.iter().sum::<f64>() / 3.0).max(0.0) * 10.0,
            octaves_over(16.0 * real_pixel(scope) / width),
            octaves_over(CLEAR_CELLS / self.cells_across()),
        ]
    }

    /// Whether it was seen closely enough, and is small enough, for its shape to be trusted.
    pub(super) fn is_clear(&self) -> bool {
        !self.is_oversized && self.cells_across() >= 0.75 * CLEAR_CELLS
    }

    fn cells_across(&self) -> f64 {
        (self.mask.area() / self.mask.cell()[0] / self.mask.cell()[1]).sqrt()
    }

    /// Its mean and best margin, the share with a margin, its lead, and that over its surround's.
    fn fit_in(&self, field: &Field) -> Option<[f64; 5]> {
        let fits = |points: &[Point<Pixel>]| -> Vec<Fit> {
            points.iter().filter_map(|at| field.at(*at)).collect()
        };
        let inside = Some(fits(&self.inside)).filter(|fits| 2 * fits.len() >= self.inside.len())?;
        let margins = || inside.iter().map(|fit| fit.margin);
        let lead = mean(inside.iter().map(|fit| fit.lead))?;
        Some([
            mean(margins())?,
            margins().fold(f64::MIN, f64::max),
            mean(margins().map(|margin| f64::from(margin > 0.0)))?,
            lead,
            lead - mean(fits(&self.around).iter().map(|fit| fit.lead)).unwrap_or(lead),
        ])
    }

    /// Whether it shows the same object as a likelier one, or its shadow, or a part of it.
    pub(super) fn repeats(&self, likelier: &Self) -> bool {
        let (area, other_area) = (self.mask.area(), likelier.mask.area());
        let reach = if area < other_area / 2.0 { PART_REACH * other_area.sqrt() } else { 0.0 };
        let lies_in = |inner: &Self, outer: &Self, reach: f64| {
            let is_near = |at: &&Point<Pixel>| {
                Euclidean.distance(&geo::Point::new(at.x, at.y), &outer.hull) <= reach
            };
            inner.inside.iter().filter(is_near).count() as f64
                >= SAME_SHARE * inner.inside.len() as f64
        };
        self.mask.bounds.grown(reach, reach).shared_area(likelier.mask.bounds) > 0.0
            && (lies_in(self, likelier, reach) || lies_in(likelier, self, 0.0))
    }

    /// From 0 to 1, by size and colour.
    pub(super) fn likeness(&self, other: &Self) -> f64 {
        let sizes = (self.mask.area() / other.mask.area()).log2().powi(2) / 1.5;
        let colours: f64 = self.colour.iter().zip(other.colour).map(|(a, b)| (a - b).powi(2)).sum();
        (-sizes - colours / 0.08).exp()
    }
}

pub(super) fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
