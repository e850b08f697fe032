//! What zooming buys: the same analyst under four ways of searching.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use async_trait::async_trait;
use geoloupe_core::{Finder, Finding, Pixel, Purpose, Rect, Size, Unit, api::Placement};
use geoloupe_engine::Result;
use geoloupe_imagery::{from_pixels, placed, resample};
use geoloupe_search::{
    ASSUMED_METRES_PER_PIXEL, Analyst, Brief, CellBackends, Ending, Extent, ImageSpec, Outcome,
    Request, Scope, Search, Seen, Sink, View,
};
use image::RgbaImage;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

const STAND_IN_SIDE: u32 = 1024;
/// The stand-in divides its view into this many cells a side, and zooms into the fullest four.
const CELLS: u8 = 3;

/// A way of looking, to be compared with the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// The capture alone.
    OnePass,
    /// One zoom a pass, cut from the capture rather than read afresh.
    Enlarge,
    /// The usual zoom loop.
    Loop,
    /// The loop, with a sweep of everything.
    Thorough,
}

impl Strategy {
    /// Every strategy, cheapest first.
    pub const ALL: [Self; 4] = [Self::OnePass, Self::Enlarge, Self::Loop, Self::Thorough];

    pub(super) fn name(self) -> &'static str {
        ["one pass", "enlarge", "loop", "thorough"][self as usize]
    }

    pub(super) fn impose(self, search: &mut Search) {
        let mut analyst = search.analyst.clone();
        if analyst.kind().sweeps_locally() {
            analyst = Arc::new(StandIn(analyst));
        }
        // Cells would give each part of a scene a capture of its own.
        search.cell_metres = Some(f64::INFINITY);
        search.thorough = self == Self::Thorough;
        search.analyst = match self {
            Self::OnePass | Self::Enlarge => Arc::new(Hobbled {
                analyst,
                may_enlarge: self == Self::Enlarge,
                capture: Mutex::default(),
            }),
            Self::Loop | Self::Thorough => analyst,
        };
    }
}

/// An analyst that may not zoom, or only into the pixels of the capture.
struct Hobbled {
    analyst: Arc<dyn Analyst>,
    may_enlarge: bool,
    capture: Mutex<RgbaImage>,
}

impl Hobbled {
    fn enlarged(&self, view: &View, pass: u8) -> Result<RgbaImage> {
        let mut capture = self.capture.lock();
        if pass == 1 {
            capture.clone_from(&view.image);
        }
        Ok(resample(
            &capture,
            Rect::of(capture.dimensions().into()).stitch(view.in_capture),
            view.image.dimensions().into(),
        )?)
    }
}

#[async_trait]
impl Analyst for Hobbled {
    fn name(&self) -> &'static str {
        self.analyst.name()
    }

    fn model(&self) -> Option<&str> {
        self.analyst.model()
    }

    fn eye(&self, pass: u8) -> ImageSpec {
        self.analyst.eye(pass)
    }

    async fn look(&self, view: View, brief: &Brief<'_>, sink: Sink<'_>) -> Outcome {
        let image = match self.enlarged(&view, brief.pass) {
            Ok(image) => image,
            Err(error) => return Ending::Failed(error.to_string()).into(),
        };
        let may_zoom = AtomicBool::new(self.may_enlarge);
        let relay = |seen| {
            if !matches!(seen, Seen::Request(_)) || may_zoom.swap(false, Ordering::Relaxed) {
                sink(seen);
            }
        };
        self.analyst.look(View { image, ..view }, brief, &relay).await
    }

    fn sweeps(&self) -> Vec<Request<Unit>> {
        self.analyst.sweeps()
    }
}

/// The detector in a model's place: it sees one 1024 px image a call, and chooses its zooms.
struct StandIn(Arc<dyn Analyst>);

impl StandIn {
    async fn detect(&self, image: RgbaImage, metres_per_pixel: f64) -> Result<Vec<Finding<Unit>>> {
        let whole = Rect::<Pixel>::of(Size::from(image.dimensions()));
        let source = placed(from_pixels("the view", image), Placement::Scale(metres_per_pixel))?;
        let search =
            Search::new(String::new(), Scope::new(source, &Extent::Whole).await?, self.0.clone());
        let found = search
            .run(&search.plan()?, &CellBackends::default(), &|_| {}, &CancellationToken::new())
            .await
            .features
            .into_iter()
            .map(|feature| feature.properties);
        let finding = |properties: geoloupe_core::Properties| {
            Some(Finding {
                confidence: properties.confidence,
                ..Finding::new(
                    Finder::Builtin,
                    &properties.category,
                    whole.relative(properties.pixel_box?.into()),
                )
            })
        };
        Ok(found.filter_map(finding).collect())
    }
}

#[async_trait]
impl Analyst for StandIn {
    fn name(&self) -> &'static str {
        "stand-in"
    }

    fn eye(&self, _pass: u8) -> ImageSpec {
        ImageSpec::Model(STAND_IN_SIDE)
    }

    async fn look(&self, view: View, brief: &Brief<'_>, sink: Sink<'_>) -> Outcome {
        let step = view
            .metres
            .map_or(ASSUMED_METRES_PER_PIXEL, |[width, _]| width / f64::from(view.image.width()));
        brief.calls.take().await;
        let findings = match self.detect(view.image, step).await {
            Ok(findings) => findings,
            Err(error) => return Ending::Failed(error.to_string()).into(),
        };
        let side = 1.0 / f64::from(CELLS);
        let cell = |index: u8| {
            Rect::new(f64::from(index % CELLS) * side, f64::from(index / CELLS) * side, side, side)
        };
        let mut cells: Vec<_> = (0..CELLS * CELLS).map(cell).collect();
        cells.sort_by_key(|cell| {
            std::cmp::Reverse(
                findings.iter().filter(|finding| cell.holds(finding.bounds.centre())).count(),
            )
        });
        cells.into_iter().take(4).for_each(|cell| {
            sink(Seen::Request(Request::new(Purpose::Zoom, cell, "Most finds are here")));
        });
        for finding in findings {
            sink(Seen::Finding(finding));
        }
        let is_complete = self
            .sweeps()
            .iter()
            .filter_map(|sweep| sweep.metres_per_pixel)
            .all(|needed| step <= needed * 1.25);
        Outcome {
            ending: Ending::Whole,
            is_complete,
            sought: brief.earlier.iter().map(|earlier| earlier.id.clone()).collect(),
        }
    }

    fn sweeps(&self) -> Vec<Request<Unit>> {
        self.0.sweeps()
    }
}
