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
mod settings;
mod spec;

use std::{sync::Arc, time::Duration};

use geoloupe_context::Lookups;
use geoloupe_core::{Pixel, Rect, Scene, api::AnalystChoice};
use geoloupe_detector::{Backbone, Lesson, Weights};
use geoloupe_imagery::{Area, Catalogue, Source};
use geoloupe_net::{DiskCache, Net};
use geoloupe_search::{Context, Extent, Scope, Search, Turn};
pub use imagery::{Opened, SAMPLE, sample_for};
pub use job::{Ended, Job};
pub use journal::{CellFolder, Keeping};
use model_slot::ModelSlot;
pub use options::{MOST_CALLS, Options};
pub use osm::OnTheMap;
pub use references::{NamedRegister, References, USUAL_KNOWN_WITHIN};
pub use settings::Settings;
pub use spec::Spec;

use crate::{
    error::{Error, Result, blocking},
    queue::Broker,
};

const MAX_QUERY_LETTERS: usize = 1000;
const CACHE_BYTES: u64 = 1 << 30;
/// How long a request waits for a tile service to show how sharp it is.
const PROBE_WAIT: Duration = Duration::from_secs(2);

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
    /// In place of those that are now saved under the query's words.
    pub saved_examples: Option<Lesson>,
    /// Why the analyst is not the one that the user would expect.
    pub note: Option<String>,
    pub cell_metres: Option<f64>,
    pub register: Option<NamedRegister>,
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
            saved_examples: None,
            note: None,
            cell_metres: self.options.cell_size,
            register: None,
            known_within: USUAL_KNOWN_WITHIN,
            osm: self.options.asks_osm(),
            stays_here: false,
        }
    }

    /// Refuses what cannot be done as asked. Nothing is sent to a model yet.
    pub async fn prepare(&self, order: Order) -> Result<Job> {
        let scope = unprobed_scope(&order).await?.probed().await;
        self.prepare_in(order, scope).await
    }

    /// As [`Self::prepare`], but does not wait long for a slow tile service. The job is then
    /// provisional, and must be prepared again before it runs.
    pub async fn prepare_promptly(&self, order: Order) -> Result<Job> {
        let unprobed = unprobed_scope(&order).await?;
        let probed = tokio::time::timeout(PROBE_WAIT, unprobed.clone().probed()).await;
        let is_provisional = probed.is_err();
        Ok(Job { is_provisional, ..self.prepare_in(order, probed.unwrap_or(unprobed)).await? })
    }

    async fn prepare_in(&self, mut order: Order, scope: Scope) -> Result<Job> {
        self.add_saved_examples(&mut order)?;
        let cast = self.cast(&order, &scope)?;
        order.note = order.note.or(cast.note);
        let (references, doubts) = References::of(&order, &scope)?;
        let placing = order.area().and_then(Area::warning).map(str::to_owned);
        let search = Search {
            narrator: self.narrator(&order)?,
            context: Context {
                thread: order.thread.clone(),
                scene: order.scene.clone(),
                ..Context::default()
            },
            query: order.query.clone(),
            scope,
            analyst: cast.analyst,
            fallback: cast.fallback,
            thorough: order.thorough,
            max_calls: order.max_calls,
            concurrency: self.options.concurrency.into(),
            cell_metres: order.cell_metres,
            warnings: order.note.clone().into_iter().chain(placing).chain(doubts).collect(),
        };
        let (mut plan, search) = blocking(move || Ok((search.plan()?, search))).await?;
        if cast.examples.is_some() {
            plan.estimate.download_mb += self.backbone.download_bytes() as f64 / 1e6;
        }
        Ok(Job { order, search, plan, examples: cast.examples, references, is_provisional: false })
    }
}

impl Order {
    pub fn area(&self) -> Option<&Area> {
        if let Extent::Area(area) = &self.extent { Some(area) } else { None }
    }
}

async fn unprobed_scope(order: &Order) -> Result<Scope> {
    if order.query.chars().count() > MAX_QUERY_LETTERS {
        return Err(Error::refused(format!(
            "the query is past the limit of {MAX_QUERY_LETTERS} characters. Shorten it"
        )));
    }
    let Order { source, extent, .. } = order.clone();
    blocking(move || Ok(Scope::unprobed(source, &extent)?)).await
}
