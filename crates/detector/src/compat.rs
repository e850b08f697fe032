//! What version 0.1 exported from this crate, and has been renamed since.

#[deprecated = "renamed to `ExampleInput`"]
pub use crate::ExampleInput as Shown;

/// See [`crate::LearnedExamples`].
#[deprecated = "renamed to `LearnedExamples`"]
pub type Lesson = crate::LearnedExamples;

/// See [`crate::TrainedScorer`].
#[deprecated = "renamed to `TrainedScorer`"]
pub type Likeness = crate::TrainedScorer;
