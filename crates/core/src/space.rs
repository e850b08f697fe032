//! Points and rectangles whose type names their space, so that mixing two does not compile.
//!
//! In every space x grows to the right and y downwards.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

/// A source's own pixel grid. `(0, 0)` is the outer corner of the top-left pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pixel;

/// Fractions of one image, 0 to 1 from its top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit;

/// Fractions of the Web Mercator square, 0 to 1 from 180° W, 85° N.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mercator;

/// The size of an image, in whole pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl Size {
    /// The nearest whole size, at least one pixel each way.
    pub fn nearest(width: f64, height: f64) -> Self {
        Self { width: (width.round() as u32).max(1), height: (height.round() as u32).max(1) }
    }
}

impl From<(u32, u32)> for Size {
    fn from((width, height): (u32, u32)) -> Self {
        Self { width, height }
    }
}

/// Ground metres per pixel along each axis. They differ for imagery stored in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// Along a row.
    pub x: f64,
    /// Down a column.
    pub y: f64,
}

impl Scale {
    /// Square pixels.
    pub const fn square(metres: f64) -> Self {
        Self { x: metres, y: metres }
    }

    /// The side of a square pixel with the same area.
    pub fn mean(self) -> f64 {
        (self.x * self.y).sqrt()
    }

    /// The size at which a window has this long side, and square pixels on the ground.
    pub fn fitted(self, window: Rect<Pixel>, side: u32) -> Size {
        let width = window.width * self.x;
        let height = window.height * self.y;
        let gain = f64::from(side) / width.max(height);
        Size::nearest(width * gain, height * gain)
    }
}

/// A position in the space `S`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point<S> {
    /// From the left.
    pub x: f64,
    /// From the top.
    pub y: f64,
    space: PhantomData<S>,
}

impl<S> Point<S> {
    /// The point at `(x, y)`.
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y, space: PhantomData }
    }
}

/// An upright rectangle in the space `S`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Rect<S> {
    /// The left edge.
    pub x: f64,
    /// The top edge.
    pub y: f64,
    /// Never negative.
    pub width: f64,
    /// Never negative.
    pub height: f64,
    #[serde(skip)]
    space: PhantomData<S>,
}

impl<S: Copy> Rect<S> {
    /// From the top-left corner and the size.
    pub const fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width, height, space: PhantomData }
    }

    /// From any two opposite corners.
    pub fn between(x1: f64, y1: f64, x2: f64, y2: f64) -> Self {
        Self::new(x1.min(x2), y1.min(y2), (x2 - x1).abs(), (y2 - y1).abs())
    }

    /// From the centre and the size.
    pub fn around(centre: Point<S>, width: f64, height: f64) -> Self {
        Self::new(centre.x - width / 2.0, centre.y - height / 2.0, width, height)
    }

    /// The smallest rectangle that holds all the points, if there are any.
    pub fn enclosing(points: impl IntoIterator<Item = Point<S>>) -> Option<Self> {
        points.into_iter().map(|point| Self::around(point, 0.0, 0.0)).reduce(Self::union)
    }

    /// The right edge.
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    /// The bottom edge.
    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    /// The middle.
    pub fn centre(self) -> Point<S> {
        Point::new(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    /// Top left, top right, bottom right, bottom left.
    pub fn corners(self) -> [Point<S>; 4] {
        let right = self.right();
        let bottom = self.bottom();
        [(self.x, self.y), (right, self.y), (right, bottom), (self.x, bottom)]
            .map(|(x, y)| Point::new(x, y))
    }

    /// Width times height.
    pub fn area(self) -> f64 {
        self.width * self.height
    }

    /// What both cover, unless that has no area.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let left = self.x.max(other.x);
        let right = self.right().min(other.right());
        let top = self.y.max(other.y);
        let bottom = self.bottom().min(other.bottom());
        (right > left && bottom > top).then(|| Self::between(left, top, right, bottom))
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        Self::between(
            self.x.min(other.x),
            self.y.min(other.y),
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        )
    }

    /// The area that both cover.
    pub fn shared_area(self, other: Self) -> f64 {
        self.intersection(other).map_or(0.0, Self::area)
    }

    /// Intersection over union.
    pub fn iou(self, other: Self) -> f64 {
        let shared = self.shared_area(other);
        if shared > 0.0 { shared / (self.area() + other.area() - shared) } else { 0.0 }
    }

    /// Whether the point is inside or on the edge.
    pub fn holds(self, point: Point<S>) -> bool {
        (self.x..=self.right()).contains(&point.x) && (self.y..=self.bottom()).contains(&point.y)
    }

    /// Whether all of `other` is inside, allowing for rounding.
    pub fn contains(self, other: Self) -> bool {
        let slack = self.width.max(self.height) * 1e-7;
        other.corners().into_iter().all(|corner| self.grown(slack, slack).holds(corner))
    }

    /// With each side moved outwards.
    pub fn grown(self, by_x: f64, by_y: f64) -> Self {
        Self::new(self.x - by_x, self.y - by_y, self.width + 2.0 * by_x, self.height + 2.0 * by_y)
    }

    /// Slid inside `bounds`, and shrunk only where it is larger than they are.
    pub fn clamped(self, bounds: Self) -> Self {
        let width = self.width.min(bounds.width);
        let height = self.height.min(bounds.height);
        let x = self.x.min(bounds.right() - width).max(bounds.x);
        let y = self.y.min(bounds.bottom() - height).max(bounds.y);
        Self::new(x, y, width, height)
    }

    /// Where a point of an image of this rectangle lies: `origin + relative × size`.
    pub fn point_at(self, relative: Point<Unit>) -> Point<S> {
        Point::new(self.x + relative.x * self.width, self.y + relative.y * self.height)
    }

    /// Where a box on an image of this rectangle lies.
    pub fn stitch(self, relative: Rect<Unit>) -> Self {
        let origin = self.point_at(Point::new(relative.x, relative.y));
        Self::new(origin.x, origin.y, relative.width * self.width, relative.height * self.height)
    }

    /// Where `inner` appears on an image of this rectangle. The inverse of [`Self::stitch`].
    pub fn relative(self, inner: Self) -> Rect<Unit> {
        Rect::new(
            (inner.x - self.x) / self.width,
            (inner.y - self.y) / self.height,
            inner.width / self.width,
            inner.height / self.height,
        )
    }

    /// `[x, y, width, height]`.
    pub fn to_array(self) -> [f64; 4] {
        [self.x, self.y, self.width, self.height]
    }

    /// The same shape for the `geo` algorithms.
    pub fn to_polygon(self) -> geo::Polygon {
        geo::Rect::new((self.x, self.y), (self.right(), self.bottom())).to_polygon()
    }
}

impl<S: Copy> From<[f64; 4]> for Rect<S> {
    fn from([x, y, width, height]: [f64; 4]) -> Self {
        Self::new(x, y, width, height)
    }
}

impl<S: Copy> From<geo::Rect> for Rect<S> {
    fn from(rect: geo::Rect) -> Self {
        Self::new(rect.min().x, rect.min().y, rect.width(), rect.height())
    }
}

impl Rect<Unit> {
    /// The whole image.
    pub const WHOLE: Self = Self::new(0.0, 0.0, 1.0, 1.0);
}

impl Rect<Pixel> {
    /// All the pixels of an image of this size.
    pub fn of(size: Size) -> Self {
        Self::new(0.0, 0.0, size.width.into(), size.height.into())
    }

    /// Grown to whole pixels. An edge that misses one only by rounding stays on it.
    pub fn snapped(self) -> Self {
        const SLACK: f64 = 1e-4;
        let left = (self.x + SLACK).floor();
        let top = (self.y + SLACK).floor();
        let right = (self.right() - SLACK).ceil().max(left + 1.0);
        let bottom = (self.bottom() - SLACK).ceil().max(top + 1.0);
        Self::between(left, top, right, bottom)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rects<S: Copy + std::fmt::Debug>(span: f64) -> impl Strategy<Value = Rect<S>> {
        let side = span / 1e3..span;
        (-span..span, -span..span, side.clone(), side)
            .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
    }

    fn close<S: Copy>(a: Rect<S>, b: Rect<S>) -> bool {
        a.to_array().iter().zip(b.to_array()).all(|(a, b)| (a - b).abs() < 1e-6)
    }

    #[test]
    fn a_box_in_a_crop_lands_at_origin_plus_relative_times_size() {
        let crop = Rect::<Pixel>::new(1000.0, 200.0, 400.0, 100.0);
        let stitched = crop.stitch(Rect::new(0.25, 0.5, 0.5, 0.25));
        assert_eq!(stitched, Rect::new(1100.0, 250.0, 200.0, 25.0));
    }

    proptest! {
        #[test]
        fn clamping_stays_inside_and_keeps_what_fits(
            rect in rects::<Pixel>(1e4), bounds in rects(1e4),
        ) {
            let clamped = rect.clamped(bounds);
            prop_assert!(bounds.contains(clamped));
            prop_assert!(close(clamped.clamped(bounds), clamped));
            if let Some(visible) = rect.intersection(bounds) {
                prop_assert!(clamped.contains(visible));
            }
        }

        #[test]
        fn relative_undoes_stitch(crop in rects::<Pixel>(1e5), inner in rects(1.0)) {
            prop_assert!(close(crop.relative(crop.stitch(inner)), inner));
        }

        #[test]
        fn stitching_through_two_crops_equals_stitching_once(
            capture in rects::<Pixel>(1e4), crop in rects(1.0), inner in rects(1.0),
        ) {
            let stepwise = capture.stitch(crop).stitch(inner);
            prop_assert!(close(stepwise, capture.stitch(crop.stitch(inner))));
        }

        #[test]
        fn snapping_gives_whole_pixels_around_the_rectangle(rect in rects::<Pixel>(1e4)) {
            let snapped = rect.snapped();
            prop_assert!(snapped.grown(1e-3, 1e-3).contains(rect));
            prop_assert!(snapped.to_array().iter().all(|value| value.fract() == 0.0));
        }
    }
}
