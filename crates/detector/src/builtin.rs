//! The detector as an analyst: pass 1 plans the sweeps, pass 2 runs them, pass 3 looks again.

use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{AnalystKind, Finding, Pixel, Purpose, Rect, Unit, listed, plural, rounded};
use geoloupe_search::{
    ASSUMED_METRES_PER_PIXEL, Analyst, Brief, Ending, ImageSpec, Outcome, Refusal, Request, Seen,
    Sink, Turn, View, assumed_scale_warning,
};

use crate::{
    Weights,
    detection::detect,
    manifest::Head,
    net::Network,
    query::Targets,
    turns::{give_way, in_turn},
};

/// Without a limit in the manifest, imagery may be this many times coarser than the net's own.
const COARSEST: f64 = 3.0;

/// Finds under the threshold are reported from this confidence up.
const LEAST_UNSURE: f64 = 0.05;
/// A loss of F1 to coarse imagery that is worth a warning.
const NOTABLE_LOSS: f64 = 0.05;
/// From this share of a head's limit on, imagery gets that warning whatever was measured.
const NEAR_LIMIT: f64 = 0.85;

/// Who applies the conditions of a query, such as "on red roofs".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conditions {
    /// Nobody can, so they refuse the search.
    Refuse,
    /// A model will.
    LeaveToModel,
}

/// The detector, set for one query.
pub struct Builtin {
    query: Targets,
    /// Each net that is needed, with the heads that are.
    work: Vec<(Arc<Network>, Vec<Head>)>,
    warnings: Vec<String>,
    /// In place of each head's own threshold.
    min_confidence: Option<f64>,
    reports_unsure: bool,
}

impl Builtin {
    /// Reads the query. Refuses what it does not know, and imagery that is too coarse.
    pub fn new(
        weights: &Weights,
        text: &str,
        thread: &[Turn],
        conditions: Conditions,
        metres_per_pixel: Option<f64>,
    ) -> Result<Self, Refusal> {
        let query = Targets::read(text, thread, &weights.heads().collect::<Vec<_>>(), conditions)?;
        let mut work = Vec::new();
        let mut warnings = Vec::new();
        let mut too_coarse = Vec::new();
        let finest = metres_per_pixel.unwrap_or(ASSUMED_METRES_PER_PIXEL);
        for net in &weights.nets {
            let mut heads = Vec::new();
            for head in net.spec.heads.iter().filter(|head| query.wants(&head.category)) {
                let needed = head.max_gsd_m.unwrap_or(net.spec.gsd_m * COARSEST);
                // A nominal 0.6 m product measures a little more or less on the ground.
                if finest > needed * 1.03 {
                    too_coarse.push((&head.category, needed));
                } else {
                    warnings
                        .extend(metres_per_pixel.and_then(|metres| coarse_warning(head, metres)));
                    heads.push(head.clone());
                }
            }
            work.extend((!heads.is_empty()).then(|| (net.clone(), heads)));
        }
        let is_sought = |category: &String| {
            work.iter().flat_map(|(_, heads)| heads).any(|head: &Head| head.category == *category)
        };
        let too_coarse: Vec<_> = (too_coarse.into_iter())
            .filter(|(category, _)| !is_sought(category))
            .map(|(category, needed)| format!("{} need {needed} m/px or finer", plural(category)))
            .collect();
        if !too_coarse.is_empty() {
            let cause = format!(
                "the imagery is too coarse, at {finest:.2} m/px: {}",
                listed(&too_coarse, "and")
            );
            if work.is_empty() || !query.is_for_everything {
                return Err(Refusal::new(format!("{cause}. Use sharper imagery")));
            }
            warnings.push(format!("Some things were not sought, since {cause}."));
        }
        warnings.extend(metres_per_pixel.is_none().then(assumed_scale_warning));
        warnings.extend(query.notes.iter().cloned());
        Ok(Self { query, work, warnings, min_confidence: None, reports_unsure: false })
    }

    /// With this threshold for every category, if one is given.
    pub fn with_min_confidence(self, min_confidence: Option<f64>) -> Self {
        Self { min_confidence, ..self }
    }

    /// Also reports the finds under its threshold, which a search keeps out of its result.
    pub fn with_unsure_finds(self) -> Self {
        Self { reports_unsure: true, ..self }
    }

    fn heads_of<'a>(&'a self, category: &'a str) -> impl Iterator<Item = &'a Head> {
        self.work.iter().flat_map(|(_, heads)| heads).filter(move |head| head.category == category)
    }

    fn threshold_of(&self, head: &Head) -> f64 {
        self.min_confidence.unwrap_or_else(|| rounded(f64::from(head.threshold), 6))
    }

    /// The nets that a view was cut for. Several may find one category, each at its own resolution.
    fn nets_for(&self, view: &View, categories: &[String]) -> Vec<(Arc<Network>, Vec<Head>)> {
        let asked = |(net, heads): &(Arc<Network>, Vec<Head>)| {
            let heads = heads.iter().filter(|head| categories.contains(&head.category));
            Some((net.clone(), heads.cloned().collect::<Vec<_>>()))
                .filter(|(_, heads)| !heads.is_empty())
        };
        let mut nets: Vec<_> = self.work.iter().filter_map(asked).collect();
        let width =
            view.metres.map_or(view.window.width * ASSUMED_METRES_PER_PIXEL, |[width, _]| width);
        let misfit =
            |net: &Network| (net.spec.gsd_m * f64::from(view.image.width()) / width).ln().abs();
        let least = nets.iter().map(|(net, _)| misfit(net)).fold(f64::MAX, f64::min);
        nets.retain(|(net, _)| misfit(net) <= least);
        nets
    }

    fn plan(&self, sink: Sink<'_>) -> Outcome {
        self.warnings.iter().for_each(|text| sink(Seen::Warning(text.clone())));
        for sweep in self.sweeps() {
            sink(Seen::Text(format!("{}. ", sweep.reason)));
            sink(Seen::Request(sweep));
        }
        Ending::Whole.into()
    }
}

#[async_trait]
impl Analyst for Builtin {
    fn name(&self) -> &'static str {
        self.kind().name()
    }

    fn kind(&self) -> AnalystKind {
        AnalystKind::Builtin
    }

    fn eye(&self, pass: u8) -> ImageSpec {
        if pass == 1 { ImageSpec::Closed } else { ImageSpec::Detector }
    }

    async fn look(&self, view: View, brief: &Brief<'_>, sink: Sink<'_>) -> Outcome {
        let nets = self.nets_for(&view, brief.categories);
        if nets.is_empty() {
            return self.plan(sink);
        }
        let whole = Rect::of(view.image.dimensions().into());
        let focus = view.focus;
        let image = Arc::new(view.image);
        let is_second = brief.purpose == Purpose::Verify;
        let _place = give_way(brief.is_bulk).await;
        for (net, heads) in nets {
            let image = image.clone();
            let detected =
                match in_turn(move || detect(&net, heads, &image, focus, is_second)).await {
                    Ok(detected) => detected,
                    Err(error) => return Ending::Failed(error.to_string()).into(),
                };
            for detection in detected {
                let threshold = self.threshold_of(detection.head());
                // A search cuts by one threshold a category, which a stricter net's finds would pass.
                let is_lowest = self.threshold(&detection.head().category) >= Some(threshold);
                let least = if self.reports_unsure && is_lowest {
                    threshold.min(LEAST_UNSURE)
                } else {
                    threshold
                };
                detection.report(whole, focus, least, is_second, sink);
            }
        }
        let doubted = |finding: &Finding<Unit>| {
            brief.categories.contains(&finding.category) && finding.bounds.iou(focus) > 0.5
        };
        let sought = brief.earlier.iter().filter(|earlier| is_second && doubted(&earlier.finding));
        Outcome {
            ending: Ending::Whole,
            is_complete: is_second,
            sought: sought.map(|earlier| earlier.id.clone()).collect(),
        }
    }

    fn sweeps(&self) -> Vec<Request<Unit>> {
        let sweep = |(net, heads): &(Arc<Network>, Vec<Head>)| {
            let things: Vec<_> = heads.iter().map(|head| plural(&head.category)).collect();
            let reason = format!("Sweep for {} at {} m/px", listed(&things, "and"), net.spec.gsd_m);
            Request {
                categories: heads.iter().map(|head| head.category.clone()).collect(),
                metres_per_pixel: Some(net.spec.gsd_m),
                ..Request::new(Purpose::Sweep, Rect::WHOLE, reason)
            }
        };
        self.work.iter().map(sweep).collect()
    }

    fn keeps(&self, finding: &Finding<Pixel>, area_m2: f64) -> bool {
        self.query.allows(&finding.category, area_m2)
    }

    fn threshold(&self, category: &str) -> Option<f64> {
        self.heads_of(category).map(|head| self.threshold_of(head)).reduce(f64::min)
    }

    fn squares(&self, category: &str) -> bool {
        self.heads_of(category).any(|head| head.squared)
    }
}

/// What was measured at about the imagery's resolution, if that is notably worse or near the limit.
fn coarse_warning(head: &Head, metres: f64) -> Option<String> {
    let &[sharp, best] = head.f1_by_gsd.first()?;
    let misfit = |level: &[f64; 2]| (level[0] - metres).abs();
    let &[coarse, f1] = head.f1_by_gsd.iter().min_by(|a, b| misfit(a).total_cmp(&misfit(b)))?;
    let is_near_limit = head.max_gsd_m.is_some_and(|limit| metres > limit * NEAR_LIMIT);
    (is_near_limit || best - f1 >= NOTABLE_LOSS - 1e-9).then(|| {
        format!(
            "At {metres:.2} m/px the imagery is coarse for {}. On imagery that was reduced to {coarse} m/px, the detector's measured F1 is {f1:.2}, against {best:.2} at {sharp} m/px. Imagery that was taken so coarse may do worse.",
            plural(&head.category)
        )
    })
}
