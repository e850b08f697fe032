//! From an analyst's requests to the crops that are really cut.

use geoloupe_core::{Look, MergedFindings, Pixel, Purpose, Rect, Size};

use crate::{ImageSpec, Request, Scope, cuts};

/// A detector's window, and the margin that it shares with each neighbour, in its own pixels.
const DETECTOR_SIDE: f64 = 768.0;
const DETECTOR_MARGIN: f64 = 24.0;
/// For a model, as shares of the image's side: the same margin, and how far a cut may move.
const MODEL_MARGIN: f64 = 0.05;
const MODEL_SLACK: f64 = 0.04;
/// Models aim their crops loosely.
const ZOOM_PADDING: f64 = 0.05;
const SMALLEST_CROP: f64 = 24.0;
/// A model's crop is widened until it is enlarged no more than this, so that it keeps its context.
const MOST_ENLARGEMENT: f64 = 3.0;
/// Once a model has seen ground enlarged this much, a closer look shows it nothing new.
const FULL_ENLARGEMENT: f64 = 1.8;
const NARROWEST_CROP: f64 = 0.25;

/// One crop.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    /// Its `region` is the focus.
    pub(crate) request: Request<Pixel>,
    /// Whole pixels of the source.
    pub(crate) window: Rect<Pixel>,
    pub(crate) size: Size,
    /// What the crop was kept within.
    pub(crate) bounds: Rect<Pixel>,
}

impl Region {
    pub(crate) fn capture(scope: &Scope, eye: ImageSpec) -> Self {
        let request = Request::new(Purpose::Capture, scope.window, "The whole view");
        Self::cut(scope, eye, request, scope.window, scope.whole)
    }

    /// The crops that answer a request.
    pub(crate) fn for_request(
        scope: &Scope,
        eye: ImageSpec,
        request: Request<Pixel>,
        known: &MergedFindings,
    ) -> Vec<Self> {
        if request.purpose == Purpose::Sweep {
            return Sweep::new(scope, eye, &request).regions(known);
        }
        if !scope.touches(request.region.grown(0.5, 0.5)) {
            return Vec::new();
        }
        let asked = request.region;
        let wanted = if request.purpose == Purpose::Zoom {
            let long = (asked.width.max(asked.height) * NARROWEST_CROP).max(SMALLEST_CROP);
            let padded = |side: f64| (side * (1.0 + 2.0 * ZOOM_PADDING)).max(long);
            Rect::around(asked.centre(), padded(asked.width), padded(asked.height))
        } else {
            let [x, y] = match eye {
                ImageSpec::Model(_) => [asked.width, asked.height].map(|side| side * ZOOM_PADDING),
                _ => step(scope, eye, &request).map(|step| step * 2.0 * DETECTOR_MARGIN),
            };
            asked.grown(x, y)
        };
        let wanted = match eye {
            ImageSpec::Model(side) => {
                let least = f64::from(side) * scope.coarseness / MOST_ENLARGEMENT;
                let widening = (least / wanted.width.max(wanted.height)).max(1.0);
                Rect::around(wanted.centre(), wanted.width * widening, wanted.height * widening)
            }
            _ => wanted,
        };
        // A model's crop stays in the capture, unless a find that it is to check juts out of it.
        let checked = known.within(asked).filter(|_| request.purpose == Purpose::Verify);
        let reach = checked.fold(scope.whole, |reach, entry| reach.union(entry.finding.bounds));
        vec![Self::cut(scope, eye, request, wanted, reach)]
    }

    fn cut(
        scope: &Scope,
        eye: ImageSpec,
        request: Request<Pixel>,
        wanted: Rect<Pixel>,
        reach: Rect<Pixel>,
    ) -> Self {
        // A detector sees past the capture, so that what stands on the area's edge is whole.
        let bounds = if eye == ImageSpec::Detector { scope.source.grid().extent() } else { reach };
        let window = match request.purpose {
            Purpose::Sweep => wanted.intersection(bounds).unwrap_or(wanted),
            _ => wanted.clamped(bounds),
        }
        .snapped();
        let size = match (eye, step(scope, eye, &request)) {
            (ImageSpec::Model(side), _) => scope.fitted(window, side),
            (_, [x, y]) => Size::nearest(window.width / x, window.height / y),
        };
        Self { request, window, size, bounds }
    }

    /// Source pixels to each pixel of the image.
    pub(crate) fn coarseness(&self) -> f64 {
        (self.window.area() / Rect::of(self.size).area()).sqrt()
    }

    pub(crate) fn is_fully_enlarged(&self, scope: &Scope) -> bool {
        scope.coarseness / self.coarseness() >= FULL_ENLARGEMENT
    }

    /// As the region with this index in its pass, from 1.
    pub(crate) fn look(&self, cell: usize, pass: u8, index: usize) -> Look {
        Look {
            cell,
            pass,
            index,
            window: self.window,
            coarseness: self.coarseness(),
            extent: self.bounds,
        }
    }

    /// Whether `other` would show nothing that this does not.
    pub(crate) fn shows(&self, other: &Self, scope: &Scope) -> bool {
        let asked = other.request.region.intersection(other.window).unwrap_or(other.window);
        (self.coarseness() <= other.coarseness() * 1.1 || self.is_fully_enlarged(scope))
            && self.window.shared_area(asked) >= asked.area() * 0.99
    }
}

/// Source pixels to each pixel of a sweep's images, across and down.
fn step(scope: &Scope, eye: ImageSpec, request: &Request<Pixel>) -> [f64; 2] {
    let scale = scope.working_scale();
    let finest = scale.mean() * scope.coarseness;
    let metres = match (eye, request.metres_per_pixel) {
        (ImageSpec::Detector, Some(wanted)) => wanted,
        (_, Some(wanted)) if scope.scale.is_some() => wanted.max(finest),
        _ => finest,
    };
    [metres / scale.x, metres / scale.y]
}

/// A request cut into even, overlapping windows.
pub(crate) struct Sweep<'a> {
    scope: &'a Scope,
    eye: ImageSpec,
    request: &'a Request<Pixel>,
    step: [f64; 2],
    /// In the image's pixels.
    side: f64,
    margin: f64,
    slack: f64,
    parts: [usize; 2],
}

impl<'a> Sweep<'a> {
    pub(crate) fn new(scope: &'a Scope, eye: ImageSpec, request: &'a Request<Pixel>) -> Self {
        let (side, margin, slack) = match eye {
            ImageSpec::Model(side) => {
                [1.0, MODEL_MARGIN, MODEL_SLACK].map(|share| share * f64::from(side)).into()
            }
            _ => (DETECTOR_SIDE, DETECTOR_MARGIN, 0.0),
        };
        let step = step(scope, eye, request);
        // A cell's margins reach into its neighbours, and a model's image cannot grow to hold them.
        let is_tight = eye != ImageSpec::Detector && scope.window != scope.whole;
        let alone = if is_tight { side - 2.0 * margin } else { side };
        let parts = |pixels: f64| {
            if pixels <= alone { 1 } else { cuts::count(pixels, side - 2.0 * (margin + slack)) }
        };
        let parts = [parts(request.region.width / step[0]), parts(request.region.height / step[1])];
        Self { scope, eye, request, step, side, margin, slack, parts }
    }

    /// Source pixels to each pixel of its images.
    pub(crate) fn coarseness(&self) -> f64 {
        (self.step[0] * self.step[1]).sqrt()
    }

    /// The side of the ground that one window is there for, in source pixels.
    pub(crate) fn stride(&self) -> f64 {
        (self.side - 2.0 * (self.margin + self.slack)) * self.coarseness()
    }

    pub(crate) fn regions(&self, known: &MergedFindings) -> Vec<Region> {
        let span = |rect: Rect<Pixel>, axis| {
            if axis == 0 { rect.x..rect.right() } else { rect.y..rect.bottom() }
        };
        let [across, down] = [0, 1].map(|axis| {
            let objects: Vec<_> =
                known.entries().map(|entry| span(entry.finding.bounds, axis)).collect();
            cuts::place(
                &span(self.request.region, axis),
                self.parts[axis],
                self.slack * self.step[axis],
                &objects,
            )
        });
        let cells = down
            .windows(2)
            .flat_map(|y| across.windows(2).map(|x| Rect::between(x[0], y[0], x[1], y[1])));
        let region = |focus: Rect<Pixel>| {
            let wanted = focus.grown(self.margin * self.step[0], self.margin * self.step[1]);
            Region::cut(
                self.scope,
                self.eye,
                Request { region: focus, ..self.request.clone() },
                wanted,
                self.scope.whole,
            )
        };
        cells.filter(|cell| self.scope.touches(*cell)).map(region).collect()
    }
}
