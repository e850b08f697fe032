//! One window: running a net on it, and reporting what is sure and what is doubtful.

use std::ops::Range;

use geoloupe_core::{Finding, Pixel, Purpose, Rect, Unit};
use geoloupe_search::{Request, Seen, Sink};
use image::RgbaImage;

use crate::{
    DetectorError, centres,
    manifest::{Head, Kind},
    maps::Maps,
    masks,
    net::Network,
};

/// A peak's height moves more with the window's position than a mask's mean does.
const MASK_DOUBT: f64 = 0.05;
const CENTRE_DOUBT: f64 = 0.12;
const CALIBRATED_DOUBT: f64 = 0.15;
/// Lower peaks are noise.
const LOWEST_PEAK: f32 = 0.1;
const SECOND_LOOKS_PER_WINDOW: usize = 4;
/// In pixels. A larger object gains little from a second look, and costs much.
const LARGEST_DOUBTFUL: f64 = 64.0;

/// What one head saw in one image, in its pixels.
pub(crate) struct Detection {
    head: Head,
    objects: Vec<Finding<Pixel>>,
    /// The confidences that are worth a second look.
    doubtful: Range<f64>,
    /// The side of a pixel.
    metres: f64,
}

/// `both_ways` also looks at the image turned half round, and takes the mean of the two.
pub(crate) fn detect(
    net: &Network,
    heads: Vec<Head>,
    image: &RgbaImage,
    focus: Rect<Unit>,
    both_ways: bool,
) -> Result<Vec<Detection>, DetectorError> {
    let whole = Rect::of(image.dimensions().into());
    let run = |turned| net.run(image, &heads, whole.stitch(focus), turned);
    let straight = run(false)?;
    let mut turned = if both_ways { run(true)? } else { Vec::new() }.into_iter();
    let detection = |(head, mut maps): (Head, Maps)| {
        let turned = turned.next();
        if head.kind == Kind::Centres {
            let floor = LOWEST_PEAK.min(head.threshold / 2.0);
            let mut objects = centres::objects(&maps, image, &head.category, floor);
            if let Some(turned) = turned {
                centres::average(
                    &mut objects,
                    &centres::objects(&centres::turned_back(turned), image, &head.category, floor),
                );
            }
            return Detection::new(head, objects, net.spec.gsd_m);
        }
        if let Some(mut turned) = turned {
            turned.turn_half_round();
            maps.average_with(&turned);
        }
        let mut objects = masks::objects(&maps, image, &head, net.spec.gsd_m);
        let margin = head.box_margin_m / net.spec.gsd_m;
        for Finding { bounds, .. } in &mut objects {
            *bounds = bounds.grown(margin, margin).intersection(whole).unwrap_or(*bounds);
        }
        // A small crop would split touching roofs differently, so those get no second look.
        let detection = Detection::new(head, objects, net.spec.gsd_m);
        if maps.channels == 1 { detection } else { Detection { doubtful: 0.0..0.0, ..detection } }
    };
    Ok(heads.into_iter().zip(straight).map(detection).collect())
}

/// The confidences near a head's threshold.
fn doubtful(head: &Head) -> Range<f64> {
    let threshold = f64::from(head.threshold);
    let around = |middle: f64, doubt: f64| middle - doubt..middle + doubt;
    match (head.kind, head.calibration) {
        (Kind::Mask, None) => around(threshold, MASK_DOUBT),
        (Kind::Mask, Some(_)) => around(threshold, CALIBRATED_DOUBT),
        (Kind::Centres, None) => around(threshold, CENTRE_DOUBT),
        // A steep calibration does not make a peak's height any steadier.
        (Kind::Centres, Some(calibration)) => {
            let scores = around(calibration.score_for(threshold), CENTRE_DOUBT);
            calibration.confidence(scores.start, 0.0)..calibration.confidence(scores.end, 0.0)
        }
    }
}

impl Detection {
    fn new(head: Head, mut objects: Vec<Finding<Pixel>>, metres: f64) -> Self {
        if let Some(calibration) = head.calibration {
            for object in &mut objects {
                let area_m2 = object.area() * metres * metres;
                object.confidence =
                    object.confidence.map(|score| calibration.confidence(score, area_m2));
            }
        }
        Self { doubtful: doubtful(&head), head, objects, metres }
    }

    pub(crate) fn head(&self) -> &Head {
        &self.head
    }

    /// Sends the objects from the confidence `least` up that belong to `focus`, and asks to see
    /// those near the head's own threshold again.
    pub(crate) fn report(
        self,
        whole: Rect<Pixel>,
        focus: Rect<Unit>,
        least: f64,
        is_second: bool,
        sink: Sink<'_>,
    ) {
        let focus = whole.stitch(focus);
        let metres = self.metres;
        let threshold = f64::from(self.head.threshold);
        let mut doubtful = Vec::new();
        for mut object in self.objects {
            let bounds = object.bounds;
            let confidence = object.confidence.unwrap_or(0.0);
            // A neighbouring window holds what lies in the margin. A cut outline is joined later.
            let is_own = match self.head.kind {
                Kind::Mask => bounds.shared_area(focus) > 0.0,
                Kind::Centres => focus.grown(2.0, 2.0).holds(bounds.centre()),
            };
            let is_small = bounds.width.max(bounds.height) <= LARGEST_DOUBTFUL;
            if !is_second
                && is_small
                && focus.holds(bounds.centre())
                && self.doubtful.contains(&confidence)
            {
                doubtful.push(((confidence - threshold).abs(), bounds));
            }
            if is_own && confidence >= least {
                object.description = format!(
                    "Within about {:.0} by {:.0} m",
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_same_peaks_get_a_second_look_with_and_without_a_calibration() {
        let head = |threshold: f64, calibration: serde_json::Value| -> Head {
            let mut head = json!({ "category": "mast", "kind": "centres", "threshold": threshold });
            head["calibration"] = calibration;
            serde_json::from_value(head).unwrap()
        };
        let plain = head(0.35, json!(null));
        let steep = head(0.7, json!({ "score": 5.145, "bias": 4.048 }));
        for (score, wanted) in [(0.2, false), (0.25, true), (0.45, true), (0.5, false)] {
            let confidence = steep.calibration.unwrap().confidence(score, 50.0);
            assert_eq!(doubtful(&plain).contains(&score), wanted);
            assert_eq!(doubtful(&steep).contains(&confidence), wanted);
        }
    }
}
