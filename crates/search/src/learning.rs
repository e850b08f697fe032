//! Analysts that learn from examples, and from a person's verdicts on their finds.

use async_trait::async_trait;
use geoloupe_core::{Finding, Pixel, Point};
use serde_json::Value;

use crate::AnalystError;

/// The middles of the finds that the user has judged.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Verdicts {
    pub accepted: Vec<Point<Pixel>>,
    pub rejected: Vec<Point<Pixel>>,
}

/// What an analyst that learns can do beside looking. It must have been prepared.
///
/// What it has learned is JSON that only an analyst of its kind need understand.
#[async_trait]
pub trait Learner: Send + Sync {
    /// All that another machine needs to search as it does.
    fn scorer(&self) -> Option<Value>;

    /// Whether its area is small enough for [`Self::rerank`].
    fn can_rerank(&self) -> bool;

    /// All the finds from this confidence up, once the verdicts are learned from.
    async fn rerank(
        &self,
        verdicts: Verdicts,
        threshold: f64,
    ) -> Result<Vec<Finding<Pixel>>, AnalystError>;

    /// Its examples with the verdicts, in a form that finds their like in other imagery.
    async fn examples(&self, verdicts: Verdicts) -> Result<Value, AnalystError>;
}
