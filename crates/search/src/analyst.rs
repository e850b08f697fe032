use async_trait::async_trait;
use geoloupe_core::{AnalystKind, Finding, MergedFindings, Pixel, Purpose, Rect, Scene, Unit};

use crate::{Brief, Judge, Learner, Listener, Scope, View};

/// Whoever looks. One is made for each search, so it may hold what it made of the query.
#[async_trait]
pub trait Analyst: Send + Sync {
    /// As `--analyst` spells it.
    fn name(&self) -> &'static str;

    /// Which kind it is. The default serves analysts that were written before this method.
    fn kind(&self) -> AnalystKind {
        match self.eye(2) {
            ImageSpec::Detector if self.verifies() => AnalystKind::Hybrid,
            ImageSpec::Detector => AnalystKind::Builtin,
            ImageSpec::Closed | ImageSpec::Model(_) => AnalystKind::Vision,
        }
    }

    /// The vision model, if one takes part.
    fn model(&self) -> Option<&str> {
        None
    }

    /// Whether a model checks its finds, so that each says if it was checked.
    fn verifies(&self) -> bool {
        false
    }

    /// The model that judges its finds once all of the area is swept.
    fn judge(&self) -> Option<Judge<'_>> {
        None
    }

    /// The side of it that learns from examples and verdicts, if it has one.
    fn learner(&self) -> Option<&dyn Learner> {
        None
    }

    /// How much [`Self::prepare`] would download.
    fn download_bytes(&self) -> u64 {
        0
    }

    /// Gets it ready to look, by loading nets or studying examples. Calling it again costs nothing.
    async fn prepare(&self, _listener: Listener<'_>) -> Result<(), AnalystError> {
        Ok(())
    }

    /// How the regions of a pass are to be shown to it.
    fn eye(&self, pass: u8) -> ImageSpec;

    /// Looks at one region, and tells `sink` what it sees as it goes.
    async fn look(&self, view: View, brief: &Brief<'_>, sink: Sink<'_>) -> Outcome;

    /// The sweeps that are known before anything is seen, for estimates and `--thorough`.
    fn sweeps(&self) -> Vec<Request<Unit>>;

    /// Regions to open once a pass is merged, given how many model calls are left.
    fn follow_up(
        &self,
        _pass: u8,
        _found: &MergedFindings,
        _scope: &Scope,
        _calls: u32,
    ) -> Vec<Request<Pixel>> {
        Vec::new()
    }

    /// Whether a whole object belongs in the result, given its outline's or box's area.
    fn keeps(&self, _finding: &Finding<Pixel>, _area_m2: f64) -> bool {
        true
    }

    /// The confidence from which its finds of a category are in the result. The rest are kept
    /// aside, so that the threshold can be lowered without another search.
    fn threshold(&self, _category: &str) -> Option<f64> {
        None
    }

    /// Whether its outlines of a category are redrawn with straight walls and right angles.
    fn squares(&self, _category: &str) -> bool {
        false
    }
}

/// Why an analyst cannot get ready, or learn.
#[derive(Clone, Debug, thiserror::Error)]
pub enum AnalystError {
    /// It cannot be done as asked.
    #[error("{0}")]
    Refused(String),
    /// Something outside the request failed.
    #[error("{0}")]
    Failed(String),
}

/// How regions are cut and scaled for an analyst.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageSpec {
    /// It plans without seeing any pixels.
    Closed,
    /// At exactly the resolution that it requested. Free.
    Detector,
    /// Scaled to this long side. Each look costs a call.
    Model(u32),
}

/// A region that an analyst wants to see.
#[derive(Clone, Debug, PartialEq)]
pub struct Request<S> {
    /// Where.
    pub region: Rect<S>,
    /// The kind of look. The loop cuts a sweep into windows.
    pub purpose: Purpose,
    /// Why, for people and for the next prompt.
    pub reason: String,
    /// What to look for there.
    pub categories: Vec<String>,
    /// The resolution wanted.
    pub metres_per_pixel: Option<f64>,
}

impl<S> Request<S> {
    /// With no categories, at whatever resolution.
    pub fn new(purpose: Purpose, region: Rect<S>, reason: impl Into<String>) -> Self {
        Self {
            region,
            purpose,
            reason: reason.into(),
            categories: Vec::new(),
            metres_per_pixel: None,
        }
    }
}

impl Request<Unit> {
    pub(crate) fn stitched(self, crop: Rect<Pixel>) -> Request<Pixel> {
        let Self { region, purpose, reason, categories, metres_per_pixel } = self;
        Request { region: crop.stitch(region), purpose, reason, categories, metres_per_pixel }
    }
}

/// What an analyst streams.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Seen {
    Text(String),
    Finding(Finding<Unit>),
    /// Shown at once, and withdrawn when the pass ends. A `Finding` of the object takes its place.
    Glimpse(Finding<Unit>),
    /// A place that is being examined. It is shown until something is seen there or the look ends,
    /// and is never in a result.
    Hint(Finding<Unit>),
    Request(Request<Unit>),
    Warning(String),
}

/// Where an analyst streams to.
pub type Sink<'a> = &'a (dyn Fn(Seen) + Sync);

/// How a look ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// All of the answer arrived.
    Whole,
    /// Part of the answer is missing, for this reason. What arrived stands.
    Truncated(String),
    /// There is no answer, for this reason.
    Failed(String),
    /// There is no answer, because the analyst could not be reached at all.
    Unreachable(String),
}

/// The end of a look.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// How it ended.
    pub ending: Ending,
    /// If true, its requests open no regions.
    pub is_complete: bool,
    /// The ids of the earlier findings that it would have reported, had it seen them.
    pub sought: Vec<String>,
}

impl From<Ending> for Outcome {
    fn from(ending: Ending) -> Self {
        Self { ending, is_complete: false, sought: Vec::new() }
    }
}

/// Whoever writes the scene summary.
#[async_trait]
pub trait Narrator: Send + Sync {
    /// Reads the whole view, with the findings in `brief.earlier`.
    async fn narrate(&self, view: View, brief: &Brief<'_>) -> Result<Narration, String>;

    /// The long side of the image that it wants.
    fn image_side(&self) -> u32;
}

/// A scene summary.
#[derive(Clone, Debug, Default)]
pub struct Narration {
    /// The place as a whole.
    pub scene: Scene,
    /// Ids of findings, and what each is for.
    pub purposes: Vec<(String, String)>,
}
