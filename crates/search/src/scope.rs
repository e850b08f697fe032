//! The ground that a search covers, on its source's grid.

use std::{ops::Deref, sync::Arc};

use geo::{
    Area as _, BooleanOps, BoundingRect, Coord, Densify, Euclidean, InteriorPoint, MapCoords,
    MultiPolygon, Translate,
};
use geoloupe_core::{Advice, Bbox, Finding, LonLat, Pixel, Point, Rect, Scale, Size};
use geoloupe_geodata::Area;
use geoloupe_imagery::{Grid, Source};
use serde::{Deserialize, Serialize};

use crate::{
    Analyst, Refusal,
    shape::{IndexedArea, area_within},
};

/// What a detector takes an image with no scale to be.
pub const ASSUMED_METRES_PER_PIXEL: f64 = 0.2;
/// An area's edges are followed in steps of this many degrees, since projections bend them.
const EDGE_STEP: f64 = 0.02;
/// An area that fills less than this share of its box is a few plots that lie far apart.
const SCATTERED: f64 = 0.01;

/// The warning that goes with [`ASSUMED_METRES_PER_PIXEL`].
pub fn assumed_scale_warning() -> String {
    format!(
        "The image has no scale, so {ASSUMED_METRES_PER_PIXEL} m/px was assumed. {}.",
        Advice::GiveScale
    )
}

/// Where the user said to search.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Extent {
    Whole,
    Area(Area),
    Window(Rect<Pixel>),
}

/// A source, and the part of it to search.
#[derive(Clone)]
pub struct Scope {
    /// The imagery.
    pub source: Arc<dyn Source>,
    /// The part of it.
    pub plot: Plot,
}

/// An area or one of its cells, on a source's grid.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plot {
    /// The capture: whole pixels around the area or the cell.
    pub window: Rect<Pixel>,
    /// Ground metres per pixel of the grid.
    pub scale: Option<Scale>,
    /// The capture of the whole area. A cell's crops may reach into its neighbours.
    pub(crate) whole: Rect<Pixel>,
    /// Grid pixels to each real pixel of the best imagery there.
    pub(crate) coarseness: f64,
    /// The share of the user's area that lies within the source.
    pub(crate) on_imagery: f64,
    /// The area, or as much of it as is in and around the cell. None is all of the window.
    shape: Option<IndexedArea>,
}

impl Deref for Scope {
    type Target = Plot;

    fn deref(&self) -> &Plot {
        &self.plot
    }
}

impl Plot {
    /// The part in `window`, with `margin` pixels of the area's shape around it, if there is any.
    pub(crate) fn part(&self, window: Rect<Pixel>, margin: f64) -> Option<Self> {
        let shape = self.shape.as_ref().map(|shape| shape.cut_to(window.grown(margin, margin)));
        let part = Self { window, shape, on_imagery: 1.0, ..*self };
        (part.pixels() > 0.0).then_some(part)
    }

    /// The size of the area within the window.
    pub(crate) fn pixels(&self) -> f64 {
        self.shape.as_ref().map_or(self.window.area(), |shape| shape.area_in(self.window))
    }

    /// The box around each of the area's polygons.
    pub(crate) fn pieces(&self) -> Vec<Rect<Pixel>> {
        let Some(shape) = &self.shape else { return vec![self.window] };
        let boxes = shape.polygons().iter().filter_map(BoundingRect::bounding_rect);
        boxes.filter_map(|bounds| Rect::from(bounds).intersection(self.window)).collect()
    }
}

impl Scope {
    /// A square of ground around a find, `context` times as long as it and at least `least_metres`.
    pub(crate) fn surroundings(
        &self,
        bounds: Rect<Pixel>,
        context: f64,
        least_metres: f64,
    ) -> Rect<Pixel> {
        let scale = self.working_scale();
        let metres =
            ((bounds.width * scale.x).max(bounds.height * scale.y) * context).max(least_metres);
        Rect::around(bounds.centre(), metres / scale.x, metres / scale.y).snapped()
    }

    /// Refuses an area that misses the imagery.
    pub async fn new(source: Arc<dyn Source>, extent: &Extent) -> Result<Self, Refusal> {
        Ok(Self::unprobed(source, extent)?.probed().await)
    }

    /// As [`Self::new`], but takes the imagery to be as sharp as its grid, and so fetches nothing.
    pub fn unprobed(source: Arc<dyn Source>, extent: &Extent) -> Result<Self, Refusal> {
        let grid = source.grid();
        let name = &source.about().name;
        let (window, shape, on_imagery) = match extent {
            Extent::Whole => (grid.extent(), None, 1.0),
            Extent::Window(window) => {
                let missed = || Refusal::new(format!("the window lies outside {name}"));
                (window.intersection(grid.extent()).ok_or_else(missed)?, None, 1.0)
            }
            Extent::Area(area) => {
                let covered = grid.bbox().ok_or_else(|| {
                    Refusal::new(format!(
                        "{name} has no position, so it cannot be searched by area. Search all of it"
                    ))
                })?;
                let (window, shape, share) =
                    fit(area, grid, covered).ok_or_else(|| miss(area.bbox(), covered, name))?;
                (window, Some(shape.into()), share)
            }
        };
        let window = window.snapped();
        let scale = grid.scale_at(window.centre());
        let plot = Plot { window, scale, whole: window, coarseness: 1.0, on_imagery, shape };
        Ok(Self { source, plot })
    }

    /// Asks the source how sharp its imagery really is here. A tile service may take a while.
    pub async fn probed(mut self) -> Self {
        // Between plots that lie far apart there may be other imagery, or none.
        let largest = self.pieces().into_iter().max_by(|a, b| a.area().total_cmp(&b.area()));
        let is_scattered = self.pixels() < self.window.area() * SCATTERED;
        let sample = largest.filter(|_| is_scattered).unwrap_or(self.window);
        self.plot.coarseness = self.source.coarseness_in(sample).await;
        self
    }

    /// The scale, or the assumed one.
    pub fn working_scale(&self) -> Scale {
        self.scale.unwrap_or(Scale::square(ASSUMED_METRES_PER_PIXEL))
    }

    /// The resolution of the best imagery there.
    pub fn finest_metres_per_pixel(&self) -> Option<f64> {
        self.scale.map(|scale| scale.mean() * self.coarseness)
    }

    /// The size of the area.
    pub fn area_km2(&self) -> Option<f64> {
        self.scale.map(|scale| self.pixels() * scale.x * scale.y / 1e6)
    }

    /// The middle of the capture.
    pub fn centre(&self) -> Option<LonLat> {
        self.source.grid().place(self.window.centre()).map(LonLat::wrapped)
    }

    /// The size at which a window has this long side, and square pixels on the ground.
    pub fn fitted(&self, window: Rect<Pixel>, side: u32) -> Size {
        self.working_scale().fitted(window, side)
    }

    /// Whether a finding belongs in the result.
    pub(crate) fn counts(&self, analyst: &dyn Analyst, finding: &Finding<Pixel>) -> bool {
        let Scale { x, y } = self.working_scale();
        self.holds(finding.point()) && analyst.keeps(finding, finding.area() * x * y)
    }

    /// Whether a point is in the area. A cell also holds the edges of its neighbours.
    pub fn holds(&self, point: Point<Pixel>) -> bool {
        self.whole.holds(point) && self.shape.as_ref().is_none_or(|shape| shape.holds(point))
    }

    /// A point in each of the area's polygons.
    pub(crate) fn inner_points(&self) -> impl Iterator<Item = Point<Pixel>> {
        let polygons = self.shape.iter().flat_map(IndexedArea::polygons);
        let points = polygons.filter_map(InteriorPoint::interior_point);
        points.map(|point| Point::new(point.x(), point.y()))
    }

    pub(crate) fn touches(&self, rect: Rect<Pixel>) -> bool {
        self.window.shared_area(rect) > 0.0
            && self.shape.as_ref().is_none_or(|shape| shape.touches(rect))
    }
}

/// The window around the area, its shape in pixels, and the share of it that is on the grid.
fn fit(area: &Area, grid: &Grid, covered: Bbox) -> Option<(Rect<Pixel>, MultiPolygon, f64)> {
    let middle = area.bbox().centre();
    let asked = area.shape().translate(middle.near(covered.centre().lon).lon - middle.lon, 0.0);
    // Far from its home a projection gives nonsense, so the area is first cut to the imagery.
    let near = if area.bbox().corners().iter().all(|corner| covered.holds(*corner)) {
        asked.clone()
    } else {
        asked.intersection(Area::from(covered).shape())
    };
    let locate = |Coord { x, y }| {
        grid.locate(LonLat::new(x, y)).map(|at| Coord { x: at.x, y: at.y }).ok_or(())
    };
    let shape = Euclidean.densify(&near, EDGE_STEP).try_map_coords(locate).ok()?;
    let window = Rect::from(shape.bounding_rect()?).intersection(grid.extent())?;
    let inside = area_within(&shape, window) / shape.unsigned_area();
    let share = inside * near.unsigned_area() / asked.unsigned_area();
    (share > 0.0).then_some((window, shape, if share > 0.995 { 1.0 } else { share }))
}

fn miss(asked: Bbox, covered: Bbox, name: &str) -> Refusal {
    let [west, south, east, north] = asked.into();
    let swapped = Bbox::try_from([south, west, north, east])
        .is_ok_and(|other| other.intersection(covered).is_some());
    let remedy = if swapped {
        "Latitude and longitude look swapped: longitude comes first"
    } else {
        "Choose an area within it"
    };
    Refusal::new(format!(
        "the area ({asked}) lies outside the imagery: {name} covers {covered}. {remedy}"
    ))
}
