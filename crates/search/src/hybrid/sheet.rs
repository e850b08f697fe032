//! The images on which a model judges: contact sheets of candidates, and the whole view.

use geoloupe_core::{Entry, Finding, Pixel, Rect, Size, Unit};
use image::{Rgba, RgbaImage, imageops};

use crate::{Earlier, Scope, marks};

/// The candidates on a sheet, and on one that is filled because the budget is short.
pub(super) const USUAL_PANELS: usize = 30;
pub(super) const MOST_PANELS: usize = 36;
const GUTTER: u32 = 4;
/// A panel's ground is at least this many times as long as its candidate, and this many metres,
/// so that "on a red roof" can be judged and a partial frame corrected.
const CONTEXT: f64 = 2.4;
const LEAST_METRES: f64 = 14.0;
const MOST_ENLARGEMENT: f64 = 3.0;

/// A window of the imagery, and where it is on the image.
struct Panel {
    window: Rect<Pixel>,
    place: Rect<Unit>,
}

/// An image's layout, with the finds that are numbered on it from 1.
pub(super) struct Sheet<'a> {
    pub(super) marked: Vec<&'a Entry>,
    /// One for each find, or else one of the whole view.
    panels: Vec<Panel>,
    pub(super) size: Size,
    pub(super) is_whole_view: bool,
}

impl<'a> Sheet<'a> {
    /// A panel for each candidate, within `side` pixels.
    pub(super) fn of(scope: &Scope, marked: Vec<&'a Entry>, side: u32) -> Self {
        let columns = (marked.len() as f64).sqrt().ceil() as u32;
        let rows = (marked.len() as u32).div_ceil(columns);
        let pitch = side / columns.max(3);
        let size = Size { width: columns * pitch, height: rows * pitch };
        let inner = f64::from(pitch - GUTTER);
        let finest = scope.working_scale().mean() * scope.coarseness;
        let least_metres = LEAST_METRES.max(inner / MOST_ENLARGEMENT * finest);
        let panel = |(entry, index): (&&Entry, u32)| {
            let [x, y] = [index % columns, index / columns].map(|at| at * pitch + GUTTER / 2);
            Panel {
                window: scope.surroundings(entry.finding.bounds, CONTEXT, least_metres),
                place: Rect::of(size).relative(Rect::new(x.into(), y.into(), inner, inner)),
            }
        };
        let panels = marked.iter().zip(0..).map(panel).collect();
        Self { marked, panels, size, is_whole_view: false }
    }

    /// All of the area, with the finds so far.
    pub(super) fn whole_view(scope: &Scope, marked: Vec<&'a Entry>, side: u32) -> Self {
        let panels = vec![Panel { window: scope.window, place: Rect::WHOLE }];
        Self { marked, panels, size: scope.fitted(scope.window, side), is_whole_view: true }
    }

    /// Around all of its ground.
    pub(super) fn window(&self) -> Option<Rect<Pixel>> {
        self.panels.iter().map(|panel| panel.window).reduce(Rect::union)
    }

    fn panel_of(&self, index: usize) -> &Panel {
        &self.panels[if self.is_whole_view { 0 } else { index }]
    }

    /// The finds, as they lie on the image.
    pub(super) fn earlier(&self) -> Vec<Earlier> {
        let earlier = |(index, entry): (usize, &&Entry)| {
            let Panel { window, place } = self.panel_of(index);
            let bounds = place.stitch(window.relative(entry.finding.bounds));
            let finding = Finding::new(entry.finding.finder, &entry.finding.category, bounds);
            Earlier { id: entry.id.clone(), finding }
        };
        self.marked.iter().enumerate().map(earlier).collect()
    }

    /// A box of the image on the source's grid, cut to the panel of the find with this index, or
    /// else to the one that holds its middle.
    pub(super) fn locate(&self, bounds: Rect<Unit>, index: Option<usize>) -> Option<Rect<Pixel>> {
        let panel = match index {
            Some(index) => self.panel_of(index),
            None => self.panels.iter().find(|panel| panel.place.holds(bounds.centre()))?,
        };
        let inside =
            bounds.intersection(panel.place).filter(|_| panel.place.holds(bounds.centre()))?;
        Some(panel.window.stitch(panel.place.relative(inside)))
    }

    /// Reads the panels, and draws the frames and numbers. An error says why it cannot.
    pub(super) async fn draw(&self, scope: &Scope) -> Result<RgbaImage, String> {
        let mut image =
            RgbaImage::from_pixel(self.size.width, self.size.height, Rgba([0, 0, 0, 255]));
        let whole = Rect::of(self.size);
        for panel in &self.panels {
            let place = whole.stitch(panel.place);
            let read = scope.source.read(panel.window, Size::nearest(place.width, place.height));
            let patch = read.await.map_err(|error| error.to_string())?;
            // A candidate that cannot be seen would be taken for wrong.
            if let Some(gap) = patch.gaps.first() {
                return Err(format!("the imagery could not be read: {gap}"));
            }
            imageops::replace(
                &mut image,
                &patch.image,
                place.x.round() as i64,
                place.y.round() as i64,
            );
        }
        let boxes: Vec<_> = self.earlier().iter().map(|earlier| earlier.finding.bounds).collect();
        if self.is_whole_view {
            marks::draw_boxes(&mut image, &boxes);
            return Ok(image);
        }
        for ((panel, bounds), number) in self.panels.iter().zip(boxes).zip(1..) {
            let metres = scope.scale.map(|scale| panel.window.width * scale.x);
            marks::draw_panel(&mut image, panel.place, bounds, number, metres);
        }
        Ok(image)
    }
}
