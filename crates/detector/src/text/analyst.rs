//! Find by words as an analyst: pass 1 chooses the scales, and pass 2 sweeps and judges.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::try_join_all;
use geo::{BoundingRect, MultiPolygon};
use geoloupe_core::{
    AnalystKind, Finder, Finding, Pixel, Purpose, Rect, Unit, categories::Form, plural,
};
use geoloupe_search::{
    Analyst, AnalystError, Brief, Ending, ImageSpec, Listener, Outcome, Refusal, Request, Scope,
    Seen, Sink, View, assumed_scale_warning,
};
use tokio::sync::Semaphore;

use super::{
    TextNets,
    candidate::{Candidate, probability},
    gaps::GapWatcher,
    kinds::PlainFinder,
    objects::{Early, Hunt},
    target::{Contest, Target},
};
use crate::{Builtin, DetectorError, USUAL_THRESHOLD, outline::drawn, turns::give_way};

const MOST_THINGS: usize = 8;
/// Finds under the threshold are reported from this confidence up.
const LEAST_UNSURE: f64 = 0.1;
const CAUTION: &str = "A search by words is less sure than the built-in detector: it misses some things, and takes lookalikes for others. Check the finds.";

/// Finds what some noun phrases name.
pub struct ByWords {
    nets: Arc<TextNets>,
    scope: Scope,
    targets: Vec<Arc<Target>>,
    threshold: f64,
    /// It finds the query's other things.
    detector: Option<Builtin>,
    kinds: Vec<PlainFinder>,
    /// Whether a model judges its finds, which then need no caution.
    is_judged: bool,
    /// Windows take turns, so that the first finds come early.
    turns: Semaphore,
}

impl ByWords {
    /// `length_m` is how long the user says that the things are. Refuses imagery that is too coarse.
    pub fn new(
        nets: Arc<TextNets>,
        scope: &Scope,
        categories: &[&str],
        length_m: Option<f64>,
    ) -> Result<Self, Refusal> {
        if categories.len() > MOST_THINGS {
            return Err(Refusal::new(format!(
                "a search by words takes at most {MOST_THINGS} things at once"
            )));
        }
        let target = |category: &&str| Target::new(scope, category, length_m).map(Arc::new);
        let cores = crate::turns::cores();
        Ok(Self {
            nets,
            scope: scope.clone(),
            targets: categories.iter().map(target).collect::<Result<_, _>>()?,
            threshold: USUAL_THRESHOLD,
            detector: None,
            kinds: Vec::new(),
            is_judged: false,
            turns: Semaphore::new(cores.div_ceil(2)),
        })
    }

    /// With this threshold, if one is given.
    pub fn with_min_confidence(self, min_confidence: Option<f64>) -> Self {
        Self { threshold: min_confidence.unwrap_or(USUAL_THRESHOLD), ..self }
    }

    /// With the detector at work in the same search.
    pub fn beside(self, detector: Builtin) -> Self {
        Self { detector: Some(detector), ..self }
    }

    /// With `kind` sought only among the finds of `plain` by this detector.
    pub fn among(mut self, kind: &str, plain: &str, detector: Builtin) -> Self {
        self.kinds.push(PlainFinder { kind: kind.to_owned(), plain: plain.to_owned(), detector });
        self
    }

    fn plain_finder(&self, category: &str) -> Option<&PlainFinder> {
        self.kinds.iter().find(|finder| finder.kind == category)
    }

    fn sweeps_by_words(&self) -> impl Iterator<Item = Request<Unit>> {
        let free =
            self.targets.iter().filter(|target| self.plain_finder(&target.category).is_none());
        free.map(|target| self.sweep(target)).chain(self.kinds.iter().flat_map(PlainFinder::sweeps))
    }

    /// As the proposer of a hybrid search.
    pub fn for_judging(self) -> Self {
        Self { is_judged: true, ..self }
    }

    fn target(&self, category: &str) -> Option<&Arc<Target>> {
        self.targets.iter().find(|target| target.category == category)
    }

    fn sweep(&self, target: &Target) -> Request<Unit> {
        let [shortest, longest] = target.length_m;
        let size = if target.form == Form::Region {
            String::new()
        } else {
            format!(" of {shortest:.0} to {longest:.0} m")
        };
        let reason = format!("Sweep for {}{size} by their name", plural(&target.category));
        Request {
            categories: vec![target.category.clone()],
            metres_per_pixel: Some(target.sweep_metres_per_pixel(&self.scope)),
            ..Request::new(Purpose::Sweep, Rect::WHOLE, reason)
        }
    }

    fn finding(
        &self,
        target: &Target,
        outline: MultiPolygon,
        confidence: f64,
    ) -> Option<Finding<Pixel>> {
        let bounds = Rect::from(outline.bounding_rect()?);
        let scale = self.scope.working_scale();
        let [width, height] =
            [bounds.width * scale.x, bounds.height * scale.y].map(|side| side.max(1.0));
        Some(Finding {
            description: if target.form == Form::Region {
                String::new()
            } else {
                format!("Within about {width:.0} by {height:.0} m")
            },
            reasoning: format!("It looks like “{}”", target.phrases[0]),
            confidence: Some(confidence),
            outline: Some(outline),
            ..Finding::new(Finder::Text, &target.category, bounds)
        })
    }

    async fn hunt(
        &self,
        target: &Arc<Target>,
        source: Arc<GapWatcher>,
    ) -> Result<Hunt, DetectorError> {
        let phrases =
            try_join_all(target.phrases.iter().map(|phrase| self.nets.phrase(phrase))).await?;
        let contest = Contest::new(&target.category, &phrases);
        let mut scope = self.scope.clone();
        scope.source = source;
        Ok(Hunt {
            nets: self.nets.clone(),
            scope,
            target: target.clone(),
            contest: Arc::new(contest),
        })
    }

    async fn find(&self, hunt: &Hunt, view: &View, sink: Sink<'_>) -> Result<(), DetectorError> {
        let target = &hunt.target;
        let focus = view.window.stitch(view.focus);
        let least = self.threshold.min(LEAST_UNSURE);
        let report = |finding: Option<Finding<Pixel>>, how: fn(Finding<Unit>) -> Seen| {
            if let Some(finding) = finding.filter(|finding| finding.confidence >= Some(least)) {
                sink(how(finding.seen_in(view.window)));
            }
        };
        if target.form == Form::Region {
            for (piece, confidence) in hunt.regions(view.window, &view.image).await? {
                let finding = self.finding(target, piece.into(), confidence);
                report(finding.filter(|one| one.bounds.shared_area(focus) > 0.0), Seen::Finding);
            }
            return Ok(());
        }
        let outlined = |candidate: &Candidate, confidence| {
            self.finding(target, drawn(&candidate.mask, target.form)?, confidence)
        };
        let show = |early: Early<'_>| match early {
            Early::Peak(bounds) => {
                let place = Finding::new(Finder::Text, &target.category, bounds);
                let description = "A likely place, which is being checked".to_owned();
                sink(Seen::Hint(Finding { description, ..place }.seen_in(view.window)));
            }
            Early::Outline(one) => report(outlined(one, probability(one.log_odds)), Seen::Glimpse),
        };
        let candidates = hunt.candidates(focus, &show).await?;
        for (candidate, confidence) in hunt.judge(&candidates, focus).await? {
            report(outlined(candidate, confidence), Seen::Finding);
        }
        Ok(())
    }
}

#[async_trait]
impl Analyst for ByWords {
    fn name(&self) -> &'static str {
        self.kind().name()
    }

    fn kind(&self) -> AnalystKind {
        AnalystKind::Text
    }

    async fn prepare(&self, _listener: Listener<'_>) -> Result<(), AnalystError> {
        Ok(self.nets.load().await?)
    }

    fn eye(&self, pass: u8) -> ImageSpec {
        if pass == 1 { ImageSpec::Closed } else { ImageSpec::Detector }
    }

    async fn look(&self, view: View, brief: &Brief<'_>, sink: Sink<'_>) -> Outcome {
        if brief.pass == 1 {
            if !self.is_judged {
                sink(Seen::Warning(CAUTION.to_owned()));
            }
            if self.scope.scale.is_none() {
                sink(Seen::Warning(assumed_scale_warning()));
            }
            for sweep in self.sweeps_by_words() {
                sink(Seen::Text(format!("{}. ", sweep.reason)));
                sink(Seen::Request(sweep));
            }
        }
        let Some(target) = brief.categories.first().and_then(|category| self.target(category))
        else {
            return match &self.detector {
                Some(detector) => detector.look(view, brief, sink).await,
                None => Ending::Whole.into(),
            };
        };
        let _turn = self.turns.acquire().await;
        let source = GapWatcher::over(self.scope.source.clone());
        let ending = async {
            let hunt = self.hunt(target, source.clone()).await?;
            if let Some(finder) = self.plain_finder(&target.category) {
                return finder.look(&hunt, view, brief, sink).await;
            }
            let _place = give_way(brief.is_bulk).await;
            self.find(&hunt, &view, sink).await.map(|()| Ending::Whole)
        };
        match ending.await {
            Ok(ending) => {
                let missing = |gap| Ending::Truncated(format!("some imagery is missing: {gap}"));
                Outcome { is_complete: true, ..source.gap().map_or(ending, missing).into() }
            }
            Err(error) => Ending::Failed(error.to_string()).into(),
        }
    }

    fn sweeps(&self) -> Vec<Request<Unit>> {
        self.sweeps_by_words().chain(self.detector.iter().flat_map(Analyst::sweeps)).collect()
    }

    fn threshold(&self, category: &str) -> Option<f64> {
        self.target(category)
            .map(|_| self.threshold)
            .or_else(|| self.detector.as_ref()?.threshold(category))
    }

    fn squares(&self, category: &str) -> bool {
        match self.plain_finder(category) {
            Some(finder) => finder.detector.squares(&finder.plain),
            None => self.detector.as_ref().is_some_and(|detector| detector.squares(category)),
        }
    }
}
