//! The examples' size, and the scale at which their like is sought.

use geoloupe_core::{Pixel, Rect, median};
use geoloupe_search::{ASSUMED_METRES_PER_PIXEL, Refusal, Scope};
use serde::{Deserialize, Serialize};

use super::{LearnedExamples, field::Lattice, tile::PATCH};

/// Imagery is resampled so that an example is about this many pixels wide, in half octaves.
const TARGET_PIXELS: f64 = 42.0;
/// Enlarging further is slow: at this, a 1024 px view is 7 × 7 tiles at most.
const MOST_ZOOM: f64 = 1.64;
const LEAST_PIXELS: f64 = 4.0;
/// The most examples that a search takes.
pub const MOST_EXAMPLES: usize = 20;

/// What the user has shown.
#[derive(Clone, Debug)]
pub enum ExampleInput {
    /// Boxes on this imagery.
    Boxes(Vec<Rect<Pixel>>),
    /// Examples from elsewhere.
    Saved(LearnedExamples),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Subject {
    pub(super) category: String,
    /// The usual width and height, in source pixels.
    pub(super) sides: [f64; 2],
    /// The usual side, in patches.
    pub(super) size: f64,
    /// The user's own boxes.
    pub(super) boxes: Vec<Rect<Pixel>>,
    pub(super) lattice: Lattice,
}

impl Subject {
    pub(super) fn of(
        scope: &Scope,
        category: String,
        shown: &ExampleInput,
    ) -> Result<Self, Refusal> {
        let scale = scope.working_scale();
        let (sides, side, boxes) = match shown {
            ExampleInput::Boxes(boxes) => {
                check(boxes, scope)?;
                let usual = |measure: fn(&Rect<Pixel>) -> f64| {
                    median(boxes.iter().map(measure)).unwrap_or(0.0)
                };
                (
                    [usual(|example| example.width), usual(|example| example.height)],
                    usual(|example| example.area().sqrt()),
                    boxes.clone(),
                )
            }
            ExampleInput::Saved(LearnedExamples { metres: [width, height], .. }) => {
                let sides = [width / scale.x, height / scale.y];
                (sides, (sides[0] * sides[1]).sqrt(), Vec::new())
            }
        };
        let finest = scope.finest_metres_per_pixel().unwrap_or(ASSUMED_METRES_PER_PIXEL);
        let pixels = side * scale.mean() / finest;
        if pixels < LEAST_PIXELS {
            return Err(Refusal::new(format!(
                "the examples are only {pixels:.1} pixels wide on this imagery, and need {LEAST_PIXELS}. Use sharper imagery"
            )));
        }
        let half_octaves = (2.0 * (MOST_ZOOM * pixels / TARGET_PIXELS).log2()).round().max(0.0);
        let patch_metres = PATCH as f64 * finest / MOST_ZOOM * (half_octaves / 2.0).exp2();
        let lattice =
            Lattice { area: scope.window, step: [patch_metres / scale.x, patch_metres / scale.y] };
        Ok(Self { category, sides, size: side * scale.mean() / patch_metres, boxes, lattice })
    }
}

fn check(boxes: &[Rect<Pixel>], scope: &Scope) -> Result<(), Refusal> {
    let extent = scope.source.grid().extent();
    let name = &scope.source.about().name;
    if boxes.len() > MOST_EXAMPLES {
        return Err(Refusal::new(format!(
            "give at most {MOST_EXAMPLES} examples; three are usually enough"
        )));
    }
    for example in boxes {
        let [x, y, width, height] = example.to_array().map(f64::round);
        if !(example.width > 0.0
            && example.height > 0.0
            && example.area() <= extent.area()
            && extent.holds(example.centre()))
        {
            return Err(Refusal::new(format!(
                "the example {x},{y},{width},{height} is not a box on {name}, which is {} by {} pixels. Give its left, top, width and height",
                extent.width, extent.height
            )));
        }
    }
    Ok(())
}
