//! The detector as an analyst: pass 1 plans the sweeps, pass 2 runs them, pass 3 looks again.

use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{Finding, Pixel, Purpose, Rect, Unit, listed, plural};
use geoloupe_search::{
    ASSUMED_METRES_PER_PIXEL, Analyst, Brief, Ending, Eye, Outcome, Refusal, Request, Seen, Sink,
    Turn, View,
};
use image::RgbaImage;

use crate::{
    DetectorError, Weights, centres,
    manifest::{Head, Kind},
    masks,
    net::Net,
    query::{Query, Vocabulary},
};

/// An object this near its threshold, on either side, is doubtful.
const DOUBT: f64 = 0.05;
const SECOND_LOOKS_PER_WINDOW: usize = 4;
/// In pixels. A larger object gains little from a second look, and costs much.
const LARGEST_DOUBTFUL: f64 = 64.0;
/// Without a limit in the manifest, imagery may be this many times coarser than the net's own.
const COARSEST: f64 = 3.0;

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
    query: Query,
    /// Each net that is needed, with the heads that are.
    work: Vec<(Arc<Net>, Vec<Head>)>,
    warnings: Vec<String>,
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
        let query = Query::read(text, thread, &Vocabulary::of(weights.heads()), conditions)?;
        let (mut work, mut warnings, mut too_coarse) = (Vec::new(), Vec::new(), Vec::new());
        let finest = metres_per_pixel.unwrap_or(ASSUMED_METRES_PER_PIXEL);
        for net in &weights.nets {
            let mut heads = Vec::new();
            for head in net.spec.heads.iter().filter(|head| query.wants(&head.category)) {
                let needed = head.max_gsd_m.unwrap_or(net.spec.gsd_m * COARSEST);
                // A nominal 0.6 m product measures a little more or less on the ground.
                if finest > needed * 1.03 {
                    too_coarse
                        .push(format!("{} need {needed} m/px or finer", plural(&head.category)));
                } else {
                    heads.push(head.clone());
                }
            }
            work.extend((!heads.is_empty()).then(|| (net.clone(), heads)));
        }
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
        if metres_per_pixel.is_none() {
            warnings.push(format!("The image has no scale, so {ASSUMED_METRES_PER_PIXEL} m/px was assumed. Give the real one with --gsd."));
        }
        warnings.extend(query.notes.iter().cloned());
        Ok(Self { query, work, warnings })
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
        "builtin"
    }

    fn eye(&self, pass: u8) -> Eye {
        if pass == 1 { Eye::Closed } else { Eye::Detector }
    }

    async fn look(&self, view: View, brief: &Brief<'_>, sink: Sink<'_>) -> Outcome {
        let asked = |head: &Head| brief.categories.contains(&head.category);
        let Some((net, heads)) = self.work.iter().find(|(_, heads)| heads.iter().any(asked)) else {
            return self.plan(sink);
        };
        let (whole, focus) = (Rect::of(view.image.dimensions().into()), view.focus);
        let (net, heads): (_, Vec<_>) =
            (net.clone(), heads.iter().filter(|head| asked(head)).cloned().collect());
        let is_second = brief.purpose == Purpose::Verify;
        let metres = net.spec.gsd_m;
        let detected =
            tokio::task::spawn_blocking(move || detect(&net, heads, &view.image, is_second)).await;
        let detected = match detected
            .map_err(|error| error.to_string())
            .and_then(|result| result.map_err(|error| error.to_string()))
        {
            Ok(detected) => detected,
            Err(cause) => return Ending::Failed(cause).into(),
        };
        for detection in detected {
            detection.report(whole, focus, metres, is_second, sink);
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
        let sweep = |(net, heads): &(Arc<Net>, Vec<Head>)| {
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
}

/// What one head saw in one image, in its pixels.
struct Detection {
    head: Head,
    objects: Vec<Finding<Pixel>>,
    /// Whether an object's confidence says enough for a second look to be worth its time.
    can_doubt: bool,
}

fn detect(
    net: &Net,
    heads: Vec<Head>,
    image: &RgbaImage,
    both_ways: bool,
) -> Result<Vec<Detection>, DetectorError> {
    let mut maps = net.run(image, &heads, false)?;
    if both_ways {
        for (maps, turned) in maps.iter_mut().zip(net.run(image, &heads, true)?) {
            maps.average_with_turned(&turned);
        }
    }
    let detection = |(head, maps): (Head, _)| {
        let objects = match head.kind {
            Kind::Mask => {
                masks::objects(&maps, image, &head, head.min_area_m2 / net.spec.gsd_m.powi(2))
            }
            Kind::Centres => centres::objects(&maps, image, &head),
        };
        Detection { can_doubt: maps.channels == 1, head, objects }
    };
    Ok(heads.into_iter().zip(maps).map(detection).collect())
}

impl Detection {
    fn report(
        self,
        whole: Rect<Pixel>,
        focus: Rect<Unit>,
        metres: f64,
        is_second: bool,
        sink: Sink<'_>,
    ) {
        let (focus, threshold) = (whole.stitch(focus), f64::from(self.head.threshold));
        let mut doubtful = Vec::new();
        for mut object in self.objects {
            let (bounds, confidence) = (object.bounds, object.confidence.unwrap_or(0.0));
            // A neighbouring window holds what lies in the margin. A cut outline is joined later.
            let is_own = match self.head.kind {
                Kind::Mask => bounds.shared_area(focus) > 0.0,
                Kind::Centres => focus.grown(2.0, 2.0).holds(bounds.centre()),
            };
            let is_small = bounds.width.max(bounds.height) <= LARGEST_DOUBTFUL;
            if self.can_doubt
                && !is_second
                && is_small
                && focus.holds(bounds.centre())
                && (confidence - threshold).abs() < DOUBT
            {
                doubtful.push(((confidence - threshold).abs(), bounds));
            }
            if is_own && confidence >= threshold {
                object.description = format!(
                    "About {:.0} by {:.0} m",
                    (bounds.width * metres).max(1.0),
                    (bounds.height * metres).max(1.0)
                );
                let again = if is_second { ", and again on a second look" } else { "" };
                object.reasoning = format!("The built-in detector saw it at {metres} m/px{again}");
                sink(Seen::Finding(object.seen_in(whole)));
            }
        }
        doubtful.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, bounds) in doubtful.into_iter().take(SECOND_LOOKS_PER_WINDOW) {
            let reason =
                format!("Look again at a doubtful {}", self.head.category.replace('_', " "));
            sink(Seen::Request(Request {
                categories: vec![self.head.category.clone()],
                metres_per_pixel: Some(metres),
                ..Request::new(Purpose::Verify, whole.relative(bounds), reason)
            }));
        }
    }
}
