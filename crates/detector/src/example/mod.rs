//! Find by example: a linear discriminant on DINOv2's patch features and on colour, which is
//! learned from a few boxes and the ground around them.

mod analyst;
mod backbone;
mod describer;
mod field;
mod lesson;
mod peaks;
mod study;
mod subject;
mod tile;

pub use analyst::{ByExample, TrainedScorer};
pub use backbone::{BACKBONE_NAME, Backbone};
pub use describer::PatchDescriber;
pub use lesson::LearnedExamples;
pub use subject::{ExampleInput, MOST_EXAMPLES};

/// The confidence at the threshold that is chosen from the examples alone.
pub const USUAL_THRESHOLD: f64 = 0.5;

/// A position or a size, in patches of the resampled imagery.
type Patches = nalgebra::Vector2<f64>;
/// What a patch or an object looks like.
type Descriptor = nalgebra::DVector<f32>;
