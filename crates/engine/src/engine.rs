//! From a configuration and an order to a search that is ready to run.

use std::{sync::Arc, time::Duration};

use geoloupe_context::Lookups;
use geoloupe_core::{
    Pixel, Rect, Scene,
    answer::USUAL_KWP_PER_M2,
    api::{AnalystChoice, Remedy, ReplyLimits},
};
use geoloupe_detector::{
    Backbone, LearnedExamples, ModelStore, Outliner, PatchDescriber, TextNets, Weights,
};
use geoloupe_geodata::{Area, Zones};
use geoloupe_imagery::{Catalogue, Source};
use geoloupe_net::{DiskCache, HttpClient};
use geoloupe_search::{Context, Extent, Scope, Search, Turn};

use crate::{
    Config, EarlierResult, Job, ModelSlot, NamedRegister, References, USUAL_KNOWN_WITHIN,
    WorkerPool, context,
    error::{Error, Result, blocking},
    imagery,
    model_slot::check_max_tokens,
};

const MAX_QUERY_LETTERS: usize = 1000;
const CACHE_BYTES: u64 = 1 << 30;
/// How long a request waits for a tile service to show how sharp it is.
const PROBE_WAIT: Duration = Duration::from_secs(2);

/// What all searches share: the nets, the vision model and the connections to outside services.
pub struct Engine {
    /// What it was made with.
    pub config: Config,
    /// The built-in detector's nets.
    pub weights: Weights,
    /// The vision model, which may be changed while the engine runs.
    pub model: ModelSlot,
    /// Place names, news and OpenStreetMap.
    pub lookups: Lookups,
    /// The net for finding by example.
    pub backbone: Arc<Backbone>,
    /// Where the downloaded nets are kept.
    pub models: ModelStore,
    /// The nets for finding by words.
    pub text: Arc<TextNets>,
    /// The net that draws outlines.
    pub outliner: Arc<Outliner>,
    /// The HTTP client, which enforces [`Config::offline`].
    pub net: HttpClient,
    pub(crate) catalogue: Catalogue,
    pub(crate) workers: Option<Arc<dyn WorkerPool>>,
    pub(crate) cache: Arc<DiskCache>,
}

/// What one search is to do.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "they are switches")]
pub struct Order {
    /// What to find, in the user's words.
    pub query: String,
    /// The imagery.
    pub source: Arc<dyn Source>,
    /// Imagery of an earlier date, to compare with.
    pub before: Option<Arc<dyn Source>>,
    /// The part of the imagery to search.
    pub extent: Extent,
    /// Who should look.
    pub analyst: AnalystChoice,
    /// Whether a model sweeps all of the area closely.
    pub thorough: bool,
    /// The budget of model requests.
    pub max_calls: u32,
    /// How much the model may write and think, in place of its own limits.
    pub reply_limits: ReplyLimits,
    /// Whether to spend one more call on what kind of place it is.
    pub scene_summary: bool,
    /// Whether a model that answers with marks looks closely at every find.
    pub refine: bool,
    /// In place of a local analyst's own threshold, from 0 to 1.
    pub min_confidence: Option<f64>,
    /// Whether the `text` analyst leaves to the detector the things that it knows.
    pub detector_helps: bool,
    /// Whether finds that have only a box are outlined.
    pub trace: bool,
    /// The searches that it follows up, oldest first.
    pub thread: Vec<Turn>,
    /// The scene summary of those searches, if one was made.
    pub scene: Option<Scene>,
    /// Examples to find more of.
    pub like: Vec<Rect<Pixel>>,
    /// In place of those that are now saved under the query's words.
    pub saved_examples: Option<LearnedExamples>,
    /// Why the analyst is not the one that the user would expect.
    pub note: Option<String>,
    /// The side of the cells that a large area is cut into.
    pub cell_metres: Option<f64>,
    /// A register to compare the finds with.
    pub register: Option<NamedRegister>,
    /// How many metres a record may lie from its object.
    pub known_within: f64,
    /// Whether to compare the finds with OpenStreetMap.
    pub osm: bool,
    /// Whether only this machine has the imagery, as it does an upload.
    pub stays_here: bool,
    /// Named polygons to total the finds by.
    pub zones: Option<Arc<Zones>>,
    /// The peak power of a square metre of solar panel, in kilowatts.
    pub kwp_per_m2: f64,
    /// The result that it follows up. Its finds are used where the query only narrows or relates them.
    pub earlier: Option<Arc<EarlierResult>>,
}

impl Engine {
    /// Loads the nets and the settings. Nothing is fetched yet.
    pub fn new(config: Config) -> Result<Self> {
        let net = HttpClient::allowing(config.offline, config.allowed_hosts.clone());
        let cache = Arc::new(DiskCache::new(config.data_dir.join("cache"), CACHE_BYTES));
        let reachable = |url: &Option<url::Url>| url.clone().filter(|url| net.check(url).is_ok());
        let lookups = Lookups {
            net: net.clone(),
            cache: Some(cache.clone()),
            places_url: reachable(&config.places_url),
            news_url: reachable(&config.news_url),
            osm: Some(context::osm_source(&config)?),
        };
        let models = ModelStore::new(config.models_dir.clone(), net.clone());
        let outliner = Arc::new(Outliner::new(models.clone()));
        Ok(Self {
            weights: config.weights.as_deref().map_or_else(Weights::embedded, Weights::open)?,
            model: ModelSlot::open(&config, net.clone())?,
            catalogue: imagery::catalogue(&config.data_dir)?,
            backbone: Arc::new(Backbone::in_store(config.example_model.clone(), models.clone())),
            text: Arc::new(TextNets::new(models.clone(), outliner.clone())),
            outliner,
            models,
            workers: None,
            config,
            lookups,
            net,
            cache,
        })
    }

    /// Hands the cells of large searches to these workers, rather than searching them here.
    pub fn with_workers(self, workers: Option<Arc<dyn WorkerPool>>) -> Self {
        Self { workers, ..self }
    }

    /// The budget of a search that asks for no other: the saved model's, within the configuration's.
    pub fn usual_calls(&self) -> u32 {
        let saved = self.model.options().max_calls;
        saved.map_or(self.config.usual_calls(), |saved| {
            saved.min(self.config.max_calls.unwrap_or(saved))
        })
    }

    /// An order for these words on this imagery, with the configuration's defaults for the rest.
    pub fn order(&self, query: &str, source: Arc<dyn Source>, extent: Extent) -> Order {
        Order {
            query: query.trim().to_owned(),
            source,
            before: None,
            extent,
            analyst: self.config.analyst,
            thorough: false,
            max_calls: self.usual_calls(),
            reply_limits: ReplyLimits::default(),
            scene_summary: false,
            refine: false,
            min_confidence: self.config.min_confidence,
            detector_helps: false,
            trace: self.config.trace,
            thread: Vec::new(),
            scene: None,
            like: Vec::new(),
            saved_examples: None,
            note: None,
            cell_metres: self.config.cell_size,
            register: None,
            known_within: USUAL_KNOWN_WITHIN,
            osm: self.config.osm,
            stays_here: false,
            zones: None,
            kwp_per_m2: USUAL_KWP_PER_M2,
            earlier: None,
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
        let (assignment, chosen) = self.assign(&order, &scope)?;
        order.note = order.note.or(chosen.note);
        order.detector_helps |= order.analyst == AnalystChoice::Auto;
        if order.trace {
            self.models.require("outlining", Remedy::DownloadOutlineModel)?;
        }
        let (references, doubts) = References::of(&order, &scope)?;
        let placing = order.area().and_then(Area::warning).map(str::to_owned);
        let is_unused = order.min_confidence.is_some() && !chosen.analyst.kind().sweeps_locally();
        let unused = is_unused.then(|| {
            "The least confidence was not used: a vision model's confidence is too rough to cut by."
                .to_owned()
        });
        let narrator = self.narrator(&order)?;
        let is_asked = chosen.analyst.model().is_some();
        let unlimited = (order.reply_limits != ReplyLimits::default() && !is_asked).then(|| {
            "The token limit and the reasoning effort were not used: no vision model looked."
                .to_owned()
        });
        let notes = [order.note.clone(), assignment.note.clone(), placing, unused, unlimited]
            .into_iter()
            .flatten();
        let search = Search {
            prices: self.model.prices().filter(|_| is_asked || narrator.is_some()),
            narrator,
            describer: Some(Arc::new(PatchDescriber(self.backbone.clone()))),
            context: Context {
                thread: order.thread.clone(),
                scene: order.scene.clone(),
                ..Context::default()
            },
            query: assignment.words.clone(),
            scope,
            analyst: chosen.analyst,
            fallback: chosen.fallback,
            thorough: order.thorough && assignment.looks,
            max_calls: order.max_calls,
            concurrency: self.config.model_settings.concurrency,
            cell_metres: order.cell_metres,
            warnings: notes.chain(doubts).collect(),
        };
        let (mut plan, search) = blocking(move || Ok((search.plan()?, search))).await?;
        plan.estimate.reading = assignment.inquiry.question.to_string();
        if let Some(metres) = assignment.length_m {
            let length = format!(" They are about {} m long.", geoloupe_core::rounded(metres, 1));
            plan.estimate.reading.push_str(&length);
        }
        if !assignment.looks {
            (plan.estimate.windows, plan.estimate.download_mb) = (0, 0.0);
        }
        plan.estimate.download_mb += search.analyst.download_bytes() as f64 / 1e6;
        let mut job = Job {
            spec: self.resolve(&order, search.analyst.kind(), &search.query),
            order,
            search,
            plan,
            references,
            is_provisional: false,
            assignment,
        };
        self.plan_earlier(&mut job).await?;
        Ok(job)
    }
}

impl Order {
    /// The area, if the extent is one.
    pub fn area(&self) -> Option<&Area> {
        if let Extent::Area(area) = &self.extent { Some(area) } else { None }
    }
}

/// Refuses a power that no panel has, such as one given in watts.
pub fn check_kwp_per_m2(kwp_per_m2: f64) -> Result<()> {
    if (0.01..=1.0).contains(&kwp_per_m2) {
        return Ok(());
    }
    Err(Error::refused(
        "the power of a square metre of panel must be from 0.01 to 1 kWp, such as 0.2",
    ))
}

async fn unprobed_scope(order: &Order) -> Result<Scope> {
    if order.query.chars().count() > MAX_QUERY_LETTERS {
        return Err(Error::refused(format!(
            "the query is past the limit of {MAX_QUERY_LETTERS} characters. Shorten it"
        )));
    }
    if order.min_confidence.is_some_and(|least| !(0.0..=1.0).contains(&least)) {
        return Err(Error::refused("the least confidence must be from 0 to 1, such as 0.3"));
    }
    check_kwp_per_m2(order.kwp_per_m2)?;
    check_max_tokens(order.reply_limits.max_tokens)?;
    let Order { source, extent, .. } = order.clone();
    blocking(move || Ok(Scope::unprobed(source, &extent)?)).await
}
