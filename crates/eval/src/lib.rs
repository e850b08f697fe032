//! Measuring an analyst against labels. The labels never reach a search.

mod ablation;
mod clicks;
mod coco;
mod errors_page;
pub mod examples;
mod matching;
mod scenes;
mod scores;
mod truth;

use std::{sync::Arc, time::Instant};

pub use ablation::Strategy;
pub use coco::Labelled;
pub use errors_page::errors_page;
use futures::{StreamExt, TryStreamExt, stream};
use geoloupe_core::{Feature, Pixel, Rect, Report, Status, plural};
use geoloupe_engine::{Engine, Error, Order, Result};
use geoloupe_imagery::{FileOptions, Source, open_file};
use geoloupe_search::{Extent, Finished};
pub use matching::Rule;
use matching::{Find, Matches};
pub use scenes::join_into_scenes;
pub use scores::{Scores, table};
use tokio_util::sync::CancellationToken;
pub use truth::from_geojson;

/// One image and what is truly in it.
#[derive(Clone)]
pub struct Case {
    name: String,
    image: Image,
    extent: Extent,
    truth: Truth,
    /// The boxes that a user is taken to have marked.
    like: Vec<Rect<Pixel>>,
}

#[derive(Clone)]
enum Image {
    File(std::path::PathBuf, Option<f64>),
    Open(Arc<dyn Source>),
}

#[derive(Clone)]
enum Truth {
    Objects(Vec<Object>),
    /// Only whether the image shows the thing.
    Present(bool),
}

#[derive(Clone, Copy, Debug)]
struct Object {
    /// Of no size, for a point.
    bounds: Rect<Pixel>,
    /// It counts neither way.
    is_ignored: bool,
}

/// One measurement.
#[derive(Clone)]
pub struct Trial<'a> {
    /// The engine, whose configuration says who looks.
    pub engine: &'a Engine,
    /// The category that is scored.
    pub category: &'a str,
    /// The words, if not the category's own name.
    pub query: Option<&'a str>,
    /// When a find counts as right.
    pub rule: Rule,
    /// Whether a model sweeps each image closely.
    pub thorough: bool,
    /// A way of looking to impose, in an ablation.
    pub strategy: Option<Strategy>,
}

/// What came of one case.
pub struct CaseResult<'a> {
    case: &'a Case,
    /// Or why the search was refused.
    report: std::result::Result<Report, String>,
    matches: Matches,
}

impl Case {
    async fn open(&self) -> Result<Arc<dyn Source>> {
        match &self.image {
            Image::Open(source) => Ok(source.clone()),
            Image::File(path, gsd) => {
                Ok(open_file(path, &FileOptions { gsd: *gsd, ..FileOptions::default() }).await?)
            }
        }
    }
}

impl Trial<'_> {
    /// Calls `tick` after each case. Fails if every search is refused.
    pub async fn run<'c>(
        &self,
        cases: &'c [Case],
        tick: impl Fn(),
    ) -> Result<(Scores, Vec<CaseResult<'c>>)> {
        let started = Instant::now();
        // Chips are too small to keep the cores busy alone. A scene is not.
        let at_once =
            if self.strategy.is_some() { 1 } else { self.engine.config.model_settings.concurrency };
        let outcomes =
            stream::iter(cases).map(|case| self.one(case)).buffered(at_once).inspect(|_| tick());
        let outcomes: Vec<_> = outcomes.try_collect().await?;
        if let Some(Err(cause)) = outcomes
            .first()
            .map(|outcome| &outcome.report)
            .filter(|_| outcomes.iter().all(|outcome| outcome.report.is_err()))
        {
            return Err(Error::refused(cause));
        }
        Ok((Scores::of(self, &outcomes, started.elapsed()), outcomes))
    }

    async fn one<'c>(&self, case: &'c Case) -> Result<CaseResult<'c>> {
        let source = case.open().await?;
        let query =
            self.query.map_or_else(|| format!("find {}", plural(self.category)), str::to_owned);
        // Every find counts, whatever it is called: a model may name a vehicle a car.
        let find = |feature: &Feature| {
            let bounds = source.grid().bounds_of(feature)?;
            Some(Find { bounds, confidence: feature.properties.confidence })
        };
        let (report, finds) = match self.search(case, source.clone(), &query).await {
            Ok(Finished { report, .. }) if report.status == Status::Failed => {
                (Ok(report), Vec::new())
            }
            Ok(Finished { report, features, .. }) => {
                (Ok(report), features.iter().filter_map(find).collect())
            }
            Err(Error::Refused(refusal)) => (Err(refusal.to_string()), Vec::new()),
            Err(error) => return Err(error),
        };
        let objects = if let Truth::Objects(objects) = &case.truth { &objects[..] } else { &[] };
        let scale = source.grid().scale_at(source.grid().extent().centre());
        Ok(CaseResult { case, report, matches: self.rule.apply(finds, objects, scale) })
    }

    async fn search(&self, case: &Case, source: Arc<dyn Source>, query: &str) -> Result<Finished> {
        let order = self.engine.order(query, source, case.extent.clone());
        let order = Order { thorough: self.thorough, like: case.like.clone(), osm: false, ..order };
        let mut job = self.engine.prepare(order).await?;
        // The figures must be those of the analyst that was named.
        job.search.fallback = None;
        if let Some(strategy) = self.strategy {
            strategy.impose(&mut job.search);
            job.plan = job.search.plan()?;
        }
        job.check_budget()?;
        Ok(self.engine.run(&job, None, &|_| {}, &CancellationToken::new()).await?.finished)
    }
}
