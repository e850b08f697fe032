//! A list of coloured shapes on the ground, in metres, that can be rendered at any scale.

use std::collections::HashMap;

use geoloupe_core::{Point, Size};
use image::RgbaImage;
use tiny_skia::{FillRule, Paint, Path, PathBuilder, Pixmap, Transform};

use super::{METRES_PER_PIXEL, Planted};
use crate::ImageryError;

pub(super) type Colour = [u8; 3];
pub(super) type Spot = (f32, f32);

/// Where the shadow of a point one metre up falls.
const SHADOW: Spot = (-0.28, -0.36);

#[derive(Default)]
pub(super) struct Sketch {
    /// With the height that they are painted at, lowest first once finished.
    shapes: Vec<(f32, Path, [u8; 4])>,
    planted: Vec<Planted>,
    /// Whether it shows the town some years ago.
    is_earlier: bool,
    /// How many things of each kind have come up so far.
    counts: HashMap<&'static str, u32>,
}

impl Sketch {
    pub(super) fn new(is_earlier: bool) -> Self {
        Self { is_earlier, ..Self::default() }
    }

    pub(super) fn planted(&self) -> &[Planted] {
        &self.planted
    }

    /// A pen on the ground, with the town's own origin and axes.
    pub(super) fn pen(&mut self) -> Pen<'_> {
        Pen { sketch: self, frame: Transform::identity(), height: 0.0, is_hidden: false }
    }

    pub(super) fn finished(mut self) -> Self {
        self.shapes.sort_by(|a, b| a.0.total_cmp(&b.0));
        self
    }

    pub(super) fn render(&self, window: [f32; 4], size: Size) -> Result<RgbaImage, ImageryError> {
        let [x, y, width, height] = window;
        let too_large = || ImageryError::processing("the view is too large to draw");
        let mut pixmap = Pixmap::new(size.width, size.height).ok_or_else(too_large)?;
        let view = Transform::from_translate(-x, -y)
            .post_scale(size.width as f32 / width, size.height as f32 / height);
        let mut paint = Paint::default();
        for (_, path, [red, green, blue, alpha]) in &self.shapes {
            let at = path.bounds();
            if at.right() > x && at.left() < x + width && at.bottom() > y && at.top() < y + height {
                paint.set_color_rgba8(*red, *green, *blue, *alpha);
                pixmap.fill_path(path, &paint, FillRule::Winding, view, None);
            }
        }
        RgbaImage::from_raw(size.width, size.height, pixmap.take_demultiplied())
            .ok_or_else(too_large)
    }
}

/// Draws in a frame of its own.
pub(super) struct Pen<'a> {
    sketch: &'a mut Sketch,
    frame: Transform,
    height: f32,
    /// Whether it draws what is not there on this date.
    is_hidden: bool,
}

/// The corners of a rectangle, from its middle and size.
pub(super) fn oblong((x, y): Spot, width: f32, depth: f32) -> [Spot; 4] {
    [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
        .map(|(u, v)| (x + u * width, y + v * depth))
}

/// A rectangle with its corners rounded off.
pub(super) fn rounded(centre: Spot, width: f32, depth: f32, radius: f32) -> Vec<Spot> {
    let hubs = oblong(centre, width - 2.0 * radius, depth - 2.0 * radius);
    let arc = |(quarter, (x, y)): (u8, Spot)| {
        (0..4_u8).map(move |step| {
            let angle = (f32::from(quarter) * 90.0 + 180.0 + f32::from(step) * 30.0).to_radians();
            (x + radius * angle.cos(), y + radius * angle.sin())
        })
    };
    (0..).zip(hubs).flat_map(arc).collect()
}

/// A colour in more or less light.
pub(super) fn lit(colour: Colour, light: f32) -> Colour {
    colour.map(|channel| (f32::from(channel) * light) as u8)
}

impl Pen<'_> {
    /// A pen whose origin is at `spot`, turned clockwise.
    pub(super) fn at(&mut self, (x, y): Spot, degrees: f32) -> Pen<'_> {
        let frame = self.frame.pre_translate(x, y).pre_rotate(degrees);
        Pen { sketch: self.sketch, frame, height: self.height, is_hidden: self.is_hidden }
    }

    /// A pen that paints over everything lower than `height`.
    pub(super) fn raised(&mut self, height: f32) -> Pen<'_> {
        Pen { sketch: self.sketch, frame: self.frame, height, is_hidden: self.is_hidden }
    }

    /// A pen for a thing of this kind. One in `every` is new, and so not on the earlier date.
    pub(super) fn sometimes_new(&mut self, kind: &'static str, every: u32) -> Pen<'_> {
        let is_hidden = self.is_turn(kind, every) && self.sketch.is_earlier;
        self.hiding(is_hidden)
    }

    /// A pen that draws one in `every` things of this kind, and only on the earlier date.
    pub(super) fn gone(&mut self, kind: &'static str, every: u32) -> Pen<'_> {
        let is_shown = self.is_turn(kind, every) && self.sketch.is_earlier;
        self.hiding(!is_shown)
    }

    fn is_turn(&mut self, kind: &'static str, every: u32) -> bool {
        let count = self.sketch.counts.entry(kind).or_default();
        *count += 1;
        (*count + 1).is_multiple_of(every)
    }

    fn hiding(&mut self, is_hidden: bool) -> Pen<'_> {
        Pen {
            sketch: self.sketch,
            frame: self.frame,
            height: self.height,
            is_hidden: self.is_hidden || is_hidden,
        }
    }

    /// How squarely a slope that faces this way meets the sun, from -1 to 1.
    pub(super) fn sunniness(&self, (x, y): Spot) -> f32 {
        let frame = self.frame;
        let facing = (frame.sx * x + frame.kx * y, frame.ky * x + frame.sy * y);
        -(facing.0 * SHADOW.0 + facing.1 * SHADOW.1) / SHADOW.0.hypot(SHADOW.1)
    }

    pub(super) fn fill(&mut self, corners: &[Spot], colour: Colour) {
        self.wash(corners, colour, 255);
    }

    pub(super) fn wash(&mut self, corners: &[Spot], [red, green, blue]: Colour, alpha: u8) {
        let ring = self.on_ground(corners);
        self.push(self.height, &[ring], [red, green, blue, alpha]);
    }

    /// The shadow of walls that stand on `corners`, cast on what is lower than this pen.
    pub(super) fn shadow(&mut self, corners: &[Spot], height: f32) {
        let ring = self.on_ground(corners);
        let steps = (0..=8_u8).map(|step| f32::from(step) / 8.0 * height);
        let moved =
            |by: f32| ring.iter().map(|(x, y)| (x + SHADOW.0 * by, y + SHADOW.1 * by)).collect();
        self.push(self.height - 0.01, &steps.map(moved).collect::<Vec<_>>(), [14, 20, 32, 135]);
    }

    /// Records the truth.
    pub(super) fn plant(&mut self, category: &'static str, corners: &[Spot]) {
        let pixels = |metres: f32| f64::from(metres / METRES_PER_PIXEL);
        let ring = self.on_ground(corners);
        let outline = ring.into_iter().map(|(x, y)| Point::new(pixels(x), pixels(y))).collect();
        self.sketch.planted.extend((!self.is_hidden).then_some(Planted { category, outline }));
    }

    fn on_ground(&self, corners: &[Spot]) -> Vec<Spot> {
        let Transform { sx, kx, ky, sy, tx, ty } = self.frame;
        corners.iter().map(|(x, y)| (sx * x + kx * y + tx, ky * x + sy * y + ty)).collect()
    }

    fn push(&mut self, height: f32, rings: &[Vec<Spot>], colour: [u8; 4]) {
        let mut path = PathBuilder::new();
        for (first, rest) in rings.iter().filter_map(|ring| ring.split_first()) {
            path.move_to(first.0, first.1);
            for (x, y) in rest {
                path.line_to(*x, *y);
            }
            path.close();
        }
        self.sketch
            .shapes
            .extend(path.finish().filter(|_| !self.is_hidden).map(|path| (height, path, colour)));
    }
}
