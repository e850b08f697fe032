//! Find by example as an analyst: pass 1 plans the sweep, and pass 2 runs it.

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use geoloupe_core::{
    AnalystKind, Event, Finder, Finding, Pixel, Purpose, Rect, Scale, Unit, plural,
};
use geoloupe_search::{
    Analyst, AnalystError, Brief, Ending, ImageSpec, Learner, Listener, Outcome, Refusal, Request,
    Scope, Seen, Sink, Verdicts, View, assumed_scale_warning,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::OnceCell;

use super::{
    BACKBONE_NAME, Backbone, LearnedExamples, Patches, USUAL_THRESHOLD,
    field::{Field, Key, key_at, middle_of},
    peaks::{Scorer, score_for},
    study::{Judged, Positives, Study},
    subject::{ExampleInput, Subject},
    tile::PATCH,
};
use crate::{
    DetectorError,
    turns::{blocking, give_way},
};

/// The tiles nearest to the examples that are learned from.
const STUDY_TILES: usize = 40;
/// Of an area that can be ranked again. With the studied ones, they fill half of the cache.
const MOST_RANKED_TILES: usize = 216;
/// Verdicts that are learned from, of each kind. More would be slow, and add little.
const MOST_VERDICTS: usize = 200;

/// All that a sweep needs, once the examples are studied.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrainedScorer {
    subject: Subject,
    scorer: Scorer,
}

/// Finds what looks like the examples.
pub struct ByExample {
    subject: Subject,
    field: Field,
    scale: Scale,
    /// Of saved examples, on an image with no scale.
    is_scale_assumed: bool,
    positives: Arc<Positives>,
    study: OnceCell<Study>,
    scorer: OnceLock<Scorer>,
    threshold: f64,
}

impl ByExample {
    /// Refuses examples that are off the imagery, or too small on it. Nothing is learned yet.
    pub fn new(
        backbone: Arc<Backbone>,
        scope: &Scope,
        category: String,
        shown: ExampleInput,
    ) -> Result<Self, Refusal> {
        let subject = Subject::of(scope, category, &shown)?;
        let lattice = subject.lattice;
        let spot = |example: &Rect<Pixel>| {
            (lattice.patches(example.centre()), lattice.sides(example.width, example.height))
        };
        Ok(Self {
            is_scale_assumed: scope.scale.is_none() && subject.boxes.is_empty(),
            positives: Arc::new(match shown {
                ExampleInput::Boxes(boxes) => Positives::Marked(boxes.iter().map(spot).collect()),
                ExampleInput::Saved(lesson) => Positives::Saved(lesson.descriptors()),
            }),
            subject,
            field: Field::new(backbone, scope.source.clone(), lattice),
            scale: scope.working_scale(),
            study: OnceCell::new(),
            scorer: OnceLock::new(),
            threshold: USUAL_THRESHOLD,
        })
    }

    /// With what another machine has learned.
    pub fn taught(
        backbone: Arc<Backbone>,
        scope: &Scope,
        likeness: TrainedScorer,
    ) -> Result<Self, Refusal> {
        let TrainedScorer { subject, scorer } = likeness;
        let lattice = subject.lattice;
        if !scorer.is_sound() {
            return Err(Refusal::new("what was learned of the examples is damaged"));
        }
        Ok(Self {
            subject,
            field: Field::new(backbone, scope.source.clone(), lattice),
            scale: scope.working_scale(),
            is_scale_assumed: false,
            positives: Arc::new(Positives::Marked(Vec::new())),
            study: OnceCell::new(),
            scorer: scorer.into(),
            threshold: USUAL_THRESHOLD,
        })
    }

    /// With this threshold, if one is given.
    pub fn with_min_confidence(self, min_confidence: Option<f64>) -> Self {
        Self { threshold: min_confidence.unwrap_or(USUAL_THRESHOLD), ..self }
    }

    /// Learns from the examples, once. The backbone must be loaded.
    pub async fn study(&self) -> Result<(), DetectorError> {
        let study = self.studied().await?;
        self.scorer.get_or_init(|| study.scorer(&[]));
        Ok(())
    }

    /// None until they are studied.
    pub fn likeness(&self) -> Option<TrainedScorer> {
        let scorer = self.scorer.get()?.clone();
        Some(TrainedScorer { subject: self.subject.clone(), scorer })
    }

    /// Whether the area's features fit in the cache.
    pub fn can_rerank(&self) -> bool {
        let lattice = self.field.lattice;
        lattice.keys(lattice.area).nth(MOST_RANKED_TILES).is_none()
    }

    /// All the finds from this confidence up, with the verdicts learned from.
    pub async fn rerank(
        &self,
        verdicts: Verdicts,
        threshold: f64,
    ) -> Result<Vec<Finding<Pixel>>, DetectorError> {
        let area = self.field.lattice.area;
        if !self.can_rerank() {
            return Err(DetectorError::Refused(
                "this area is too large to re-rank. Review a smaller one, save its examples, and search for their name".to_owned(),
            ));
        }
        let scorer = self.studied().await?.scorer(&self.judged(verdicts).await?);
        self.find(scorer, area, threshold).await
    }

    /// What is worth saving: the examples, the accepted finds, and the surest unjudged ones.
    pub async fn lesson(&self, verdicts: Verdicts) -> Result<LearnedExamples, DetectorError> {
        let study = self.studied().await?;
        let judged = self.judged(verdicts).await?;
        let [width, height] = self.subject.sides;
        // Less the background's mean, which takes this imagery's own look away.
        let descriptors = study.positives(&judged).map(|positive| positive - &study.mean);
        Ok(LearnedExamples::new([width * self.scale.x, height * self.scale.y], descriptors))
    }

    async fn studied(&self) -> Result<&Study, DetectorError> {
        let learn = async || {
            let tiles = self.field.tiles(self.study_keys()).await?;
            let positives = self.positives.clone();
            let size = self.subject.size;
            let no_imagery = || {
                DetectorError::Refused(
                    "there is no imagery at an example, or none around it".to_owned(),
                )
            };
            blocking(move || Study::new(&tiles, &positives, size).ok_or_else(no_imagery)).await
        };
        self.study.get_or_try_init(learn).await
    }

    /// Tiles of the area, which the sweep needs anyway, and those next to each example.
    fn study_keys(&self) -> Vec<Key> {
        let lattice = self.field.lattice;
        let extent = self.field.source.grid().extent();
        let mut centres: Vec<_> =
            self.subject.boxes.iter().map(|example| example.centre()).collect();
        centres.extend(centres.is_empty().then(|| lattice.area.centre()));
        let windows = centres.iter().flat_map(|at| {
            [
                lattice.around(*at, 14.0).intersection(lattice.area),
                lattice.around(*at, 1.0).intersection(extent),
            ]
        });
        let mut keys: Vec<_> = windows.flatten().flat_map(|window| lattice.keys(window)).collect();
        let distance = |key: &Key| {
            centres
                .iter()
                .map(|at| (lattice.patches(*at) - middle_of(*key)).norm())
                .fold(f64::MAX, f64::min)
        };
        keys.sort_by(|a, b| distance(a).total_cmp(&distance(b)).then(a.cmp(b)));
        keys.dedup();
        keys.truncate(STUDY_TILES);
        keys
    }

    async fn judged(
        &self,
        Verdicts { accepted, rejected }: Verdicts,
    ) -> Result<Vec<Judged>, DetectorError> {
        let mut judged = Vec::new();
        for (is_accepted, points) in [(true, accepted), (false, rejected)] {
            for point in points.into_iter().take(MOST_VERDICTS) {
                let at = self.field.lattice.patches(point);
                let tile = self.field.tile(key_at(at)).await?;
                let descriptor =
                    tile.and_then(|tile| tile.describe(at, Patches::repeat(self.subject.size)));
                judged.extend(descriptor.map(|descriptor| Judged { at, descriptor, is_accepted }));
            }
        }
        Ok(judged)
    }

    /// The examples and their like, whose middles are in `window`.
    async fn find(
        &self,
        scorer: Scorer,
        window: Rect<Pixel>,
        threshold: f64,
    ) -> Result<Vec<Finding<Pixel>>, DetectorError> {
        let lattice = self.field.lattice;
        let Subject { category, sides: [width, height], boxes, .. } = &self.subject;
        // A higher peak just outside may stand for the same object.
        let Some(reach) = window.grown(*width, *height).intersection(lattice.area) else {
            return Ok(Vec::new());
        };
        let tiles = self.field.tiles(lattice.keys(reach).collect()).await?;
        let least = score_for(threshold.clamp(0.01, 0.999));
        let peaks = blocking(move || Ok(scorer.sweep(&tiles, least))).await?;
        let finding = |bounds, confidence, reasoning: &str| Finding {
            confidence: Some(confidence),
            reasoning: reasoning.to_owned(),
            ..Finding::new(Finder::Example, category, bounds)
        };
        let like = peaks.into_iter().map(|peak| (lattice.pixel(peak.at), peak.confidence()));
        let like = like.filter(|(at, _)| !boxes.iter().any(|example| example.holds(*at)));
        let like = like.map(|(at, confidence)| {
            finding(Rect::around(at, *width, *height), confidence, "It looks like the examples")
        });
        let marked =
            boxes.iter().map(|example| finding(*example, 1.0, "You marked it as an example"));
        Ok(marked.chain(like).filter(|find| window.holds(find.bounds.centre())).collect())
    }
}

#[async_trait]
impl Learner for ByExample {
    fn scorer(&self) -> Option<Value> {
        serde_json::to_value(self.likeness()?).ok()
    }

    fn can_rerank(&self) -> bool {
        Self::can_rerank(self)
    }

    async fn rerank(
        &self,
        verdicts: Verdicts,
        threshold: f64,
    ) -> Result<Vec<Finding<Pixel>>, AnalystError> {
        Ok(Self::rerank(self, verdicts, threshold).await?)
    }

    async fn examples(&self, verdicts: Verdicts) -> Result<Value, AnalystError> {
        serde_json::to_value(self.lesson(verdicts).await?)
            .map_err(|error| AnalystError::Failed(error.to_string()))
    }
}

#[async_trait]
impl Analyst for ByExample {
    fn name(&self) -> &'static str {
        self.kind().name()
    }

    fn kind(&self) -> AnalystKind {
        AnalystKind::Example
    }

    fn learner(&self) -> Option<&dyn Learner> {
        Some(self)
    }

    fn download_bytes(&self) -> u64 {
        self.field.backbone.download_bytes()
    }

    async fn prepare(&self, listener: Listener<'_>) -> Result<(), AnalystError> {
        let progress = |share| listener(Event::Download { name: BACKBONE_NAME.to_owned(), share });
        self.field.backbone.load(&progress).await?;
        // One that another machine has taught has no examples to study.
        if self.scorer.get().is_none() {
            self.study().await?;
        }
        Ok(())
    }

    fn eye(&self, pass: u8) -> ImageSpec {
        if pass == 1 { ImageSpec::Closed } else { ImageSpec::Detector }
    }

    async fn look(&self, view: View, brief: &Brief<'_>, sink: Sink<'_>) -> Outcome {
        if brief.pass == 1 {
            if self.is_scale_assumed {
                sink(Seen::Warning(assumed_scale_warning()));
            }
            self.sweeps().into_iter().map(Seen::Request).for_each(sink);
            return Ending::Whole.into();
        }
        let Some(scorer) = self.scorer.get().cloned() else {
            return Ending::Failed("the examples were not studied".to_owned()).into();
        };
        let _place = give_way(brief.is_bulk).await;
        match self.find(scorer, view.window.stitch(view.focus), self.threshold).await {
            Ok(findings) => {
                for finding in findings {
                    sink(Seen::Finding(finding.seen_in(view.window)));
                }
                Outcome { is_complete: true, ..Ending::Whole.into() }
            }
            Err(error) => Ending::Failed(error.to_string()).into(),
        }
    }

    fn sweeps(&self) -> Vec<Request<Unit>> {
        let reason = format!("Sweep for {} like the examples", plural(&self.subject.category));
        let metres = self.field.lattice.step[0] * self.scale.x / PATCH as f64;
        vec![Request {
            metres_per_pixel: Some(metres),
            ..Request::new(Purpose::Sweep, Rect::<Unit>::WHOLE, reason)
        }]
    }
}
