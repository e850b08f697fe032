//! Wiring: from the user's options and words to a search that is ready to run.

mod analysts;
mod context;
mod imagery;
mod model_slot;
mod options;

use std::sync::Arc;

use geoloupe_context::Lookups;
use geoloupe_core::{Scene, api::AnalystChoice};
use geoloupe_detector::Weights;
use geoloupe_imagery::{Catalogue, Source};
use geoloupe_net::{DiskCache, Net};
use geoloupe_search::{Context, Extent, Scope, Search, Turn};
pub use imagery::{Opened, SAMPLE, sample_for};
use model_slot::ModelSlot;
pub use options::{DEFAULT_MAX_CALLS, MOST_CALLS, Options};

use crate::error::{Error, Result};

const MAX_QUERY_LETTERS: usize = 1000;
const CACHE_BYTES: u64 = 1 << 30;

/// What all searches share.
pub struct Engine {
    pub options: Options,
    pub weights: Weights,
    pub model: ModelSlot,
    pub lookups: Lookups,
    pub catalogue: Catalogue,
    net: Net,
    cache: Arc<DiskCache>,
}

/// What one search is to do.
#[derive(Clone)]
pub struct Order {
    pub query: String,
    pub source: Arc<dyn Source>,
    pub extent: Extent,
    pub analyst: AnalystChoice,
    pub thorough: bool,
    pub max_calls: u32,
    pub scene_summary: bool,
    pub refine: bool,
    /// The searches that it follows up, oldest first, and their scene summary.
    pub thread: Vec<Turn>,
    pub scene: Option<Scene>,
}

impl Engine {
    pub fn new(options: Options) -> Result<Self> {
        let (net, data_dir) = (Net::new(options.offline), options.data_dir());
        let cache = Arc::new(DiskCache::new(data_dir.join("cache"), CACHE_BYTES));
        let reachable = |url: &url::Url, is_on: bool| {
            Some(url.clone()).filter(|url| is_on && net.check(url).is_ok())
        };
        let lookups = Lookups {
            net: net.clone(),
            cache: Some(cache.clone()),
            places_url: reachable(&options.places_url, !options.no_places),
            news_url: reachable(&options.news_url, options.news),
        };
        Ok(Self {
            weights: options.weights.as_deref().map_or_else(Weights::embedded, Weights::open)?,
            model: ModelSlot::open(&options, net.clone())?,
            catalogue: imagery::catalogue(&data_dir)?,
            options,
            lookups,
            net,
            cache,
        })
    }

    /// An order with this run's defaults.
    pub fn order(&self, query: &str, source: Arc<dyn Source>, extent: Extent) -> Order {
        Order {
            query: query.trim().to_owned(),
            source,
            extent,
            analyst: self.options.analyst,
            thorough: false,
            max_calls: self.options.max_calls.unwrap_or(DEFAULT_MAX_CALLS),
            scene_summary: false,
            refine: false,
            thread: Vec::new(),
            scene: None,
        }
    }

    /// Refuses what cannot be done as asked. Nothing is sent to a model yet.
    pub async fn prepare(&self, order: Order) -> Result<Search> {
        if order.query.chars().count() > MAX_QUERY_LETTERS {
            return Err(Error::refused(format!(
                "the query is past the limit of {MAX_QUERY_LETTERS} characters. Shorten it"
            )));
        }
        let scope = Scope::new(order.source.clone(), &order.extent).await?;
        let cast = self.cast(&order, &scope)?;
        Ok(Search {
            narrator: self.narrator(&order)?,
            context: Context { thread: order.thread, scene: order.scene, ..Context::default() },
            query: order.query,
            scope,
            analyst: cast.analyst,
            fallback: cast.fallback,
            thorough: order.thorough,
            max_calls: order.max_calls,
            concurrency: self.options.concurrency.into(),
            warnings: cast.note.into_iter().collect(),
        })
    }
}

/// Refuses a plan that is known to need more model calls than its budget.
pub fn check_budget(search: &Search) -> Result<()> {
    let (needed, budget) = (search.estimate()?.calls, search.max_calls);
    if needed > budget {
        return Err(Error::refused(format!(
            "this search needs {needed} model calls, and the budget is {budget}. Give --max-calls {needed}, or search a smaller area"
        )));
    }
    Ok(())
}
