//! Wiring: from the user's options and words to a search that is ready to run.

mod analysts;
mod context;
mod examples;
mod imagery;
mod job;
mod journal;
mod model_slot;
mod options;
mod osm;
mod references;
mod spec;

use std::sync::Arc;

use geoloupe_context::Lookups;
use geoloupe_core::{Pixel, Rect, Scene, api::AnalystChoice};
use geoloupe_detector::{Backbone, Weights};
use geoloupe_imagery::{Area, Catalogue, Register, Source};
use geoloupe_net::{DiskCache, Net};
use geoloupe_search::{Context, Extent, Scope, Search, Turn};
pub use imagery::{Opened, SAMPLE, sample_for};
pub use job::{Ended, Job};
pub use journal::{CellFolder, Keeping};
use model_slot::ModelSlot;
pub use options::{MOST_CALLS, Options};
use references::References;
pub use references::{USUAL_KNOWN_WITHIN, tallies};
pub use spec::Spec;

use crate::{
    error::{Error, Result, blocking},
    queue::Broker,
};

const MAX_QUERY_LETTERS: usize = 1000;
const CACHE_BYTES: u64 = 1 << 30;

/// What all searches share.
pub struct Engine {
    pub options: Options,
    pub weights: Weights,
    pub model: ModelSlot,
    pub lookups: Lookups,
    pub catalogue: Catalogue,
    pub backbone: Arc<Backbone>,
    /// Where cells are handed out, if not searched here.
    pub broker: Option<Broker>,
    pub net: Net,
    cache: Arc<DiskCache>,
}

/// What one search is to do.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "they are switches")]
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
    /// Examples to find more of.
    pub like: Vec<Rect<Pixel>>,
    pub register: Option<Arc<Register>>,
    pub known_within: f64,
    pub osm: bool,
    /// Whether only this machine has the imagery, as it does an upload.
    pub stays_here: bool,
}

impl Engine {
    pub fn new(options: Options) -> Result<Self> {
        let (net, data_dir) =
            (Net::allowing(options.offline, options.allow_host.clone()), options.data_dir());
        let cache = Arc::new(DiskCache::new(data_dir.join("cache"), CACHE_BYTES));
        let reachable = |url: &url::Url, is_on: bool| {
            Some(url.clone()).filter(|url| is_on && net.check(url).is_ok())
        };
        let lookups = Lookups {
            net: net.clone(),
            cache: Some(cache.clone()),
            places_url: reachable(&options.places_url, !options.no_places),
            news_url: reachable(&options.news_url, options.news),
            osm: Some(context::osm_source(&options)?),
        };
        Ok(Self {
            weights: options.weights.as_deref().map_or_else(Weights::embedded, Weights::open)?,
            model: ModelSlot::open(&options, net.clone())?,
            catalogue: imagery::catalogue(&data_dir)?,
            backbone: Arc::new(Backbone::new(options.example_model.clone(), net.clone())),
            broker: None,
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
            max_calls: self.options.usual_calls(),
            scene_summary: false,
            refine: false,
            thread: Vec::new(),
            scene: None,
            like: Vec::new(),
            register: None,
            known_within: USUAL_KNOWN_WITHIN,
            osm: self.options.asks_osm(),
            stays_here: false,
        }
    }

    /// Refuses what cannot be done as asked. Nothing is sent to a model yet.
    pub async fn prepare(&self, order: Order) -> Result<Job> {
        if order.query.chars().count() > MAX_QUERY_LETTERS {
            return Err(Error::refused(format!(
                "the query is past the limit of {MAX_QUERY_LETTERS} characters. Shorten it"
            )));
        }
        let scope = Scope::new(order.source.clone(), &order.extent).await?;
        let cast = self.cast(&order, &scope)?;
        let (references, doubts) = References::of(&order, &scope)?;
        let area = if let Extent::Area(area) = &order.extent { Some(area) } else { None };
        let placing = area.and_then(Area::warning).map(str::to_owned);
        let search = Search {
            narrator: self.narrator(&order)?,
            context: Context { thread: order.thread, scene: order.scene, ..Context::default() },
            query: order.query,
            scope,
            analyst: cast.analyst,
            fallback: cast.fallback,
            thorough: order.thorough,
            max_calls: order.max_calls,
            concurrency: self.options.concurrency.into(),
            cell_metres: self.options.cell_size,
            warnings: cast.note.into_iter().chain(placing).chain(doubts).collect(),
        };
        let (mut plan, search) = blocking(move || Ok((search.plan()?, search))).await?;
        if cast.examples.is_some() {
            plan.estimate.download_mb += self.backbone.download_bytes() as f64 / 1e6;
        }
        Ok(Job {
            search,
            plan,
            examples: cast.examples,
            references,
            refine: order.refine,
            near: area.map(Area::bbox),
            stays_here: order.stays_here,
        })
    }
}
