//! What version 0.1 exported from this crate, and has been renamed or moved since.

#[deprecated = "renamed to `ExampleInput`"]
pub use crate::ExampleInput as Shown;

/// See [`crate::LearnedExamples`].
#[deprecated = "renamed to `LearnedExamples`"]
pub type Lesson = crate::LearnedExamples;

/// See [`crate::TrainedScorer`].
#[deprecated = "renamed to `TrainedScorer`"]
pub type Likeness = crate::TrainedScorer;

/// See [`geoloupe_search::Verdicts`].
#[deprecated = "moved to `geoloupe_search`"]
pub type Verdicts = geoloupe_search::Verdicts;

impl crate::ByExample {
    /// As a report spells it.
    #[deprecated = "use `AnalystKind::Example.name()`"]
    pub const NAME: &str = geoloupe_core::AnalystKind::Example.name();
}
