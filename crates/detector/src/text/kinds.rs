//! A kind of a thing that the detector knows, such as "damaged buildings". The detector finds the
//! plain things, and a crop of each is held against the words.

use geo::Contains;
use geoloupe_core::{Finder, Finding, Pixel, Point, Unit};
use geoloupe_search::{Analyst, Brief, Ending, Request, Seen, Sink, View};
use parking_lot::Mutex;

use super::{candidate::probability, objects::Hunt};
use crate::{Builtin, DetectorError};

/// Who finds the plain things of one kind.
pub(super) struct PlainFinder {
    /// The kind's category.
    pub(super) kind: String,
    /// The plain thing's category.
    pub(super) plain: String,
    pub(super) detector: Builtin,
}

impl PlainFinder {
    pub(super) fn sweeps(&self) -> impl Iterator<Item = Request<Unit>> {
        let of_kind = |sweep| Request { categories: vec![self.kind.clone()], ..sweep };
        self.detector.sweeps().into_iter().map(of_kind)
    }

    /// Reports each plain thing as the kind, with a confidence that says how well the words fit.
    pub(super) async fn look(
        &self,
        hunt: &Hunt,
        view: View,
        brief: &Brief<'_>,
        sink: Sink<'_>,
    ) -> Result<Ending, DetectorError> {
        let (window, found) = (view.window, Mutex::new(Vec::new()));
        let keep = |seen| {
            if let Seen::Finding(finding) = seen {
                found.lock().push(finding.stitched(window));
            }
        };
        let brief = Brief { categories: std::slice::from_ref(&self.plain), ..brief.clone() };
        let outcome = self.detector.look(view, &brief, &keep).await;
        for plain in found.into_inner() {
            let shape = plain.shape();
            let holds = |at: Point<Pixel>| shape.contains(&geo::Point::new(at.x, at.y));
            let margin = hunt.close_margin(plain.bounds, holds).await?;
            let finding = Finding {
                description: plain.description,
                reasoning: format!("It looks like “{}”", hunt.target.phrases[0]),
                confidence: Some(probability(margin)),
                outline: plain.outline,
                ..Finding::new(Finder::Text, &self.kind, plain.bounds)
            };
            sink(Seen::Finding(finding.seen_in(window)));
        }
        Ok(outcome.ending)
    }
}
