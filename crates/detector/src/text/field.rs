//! How well each patch of an area fits a thing, at one level.

use std::{ops::Range, sync::Arc};

use futures::{StreamExt, TryStreamExt, stream};
use geoloupe_core::{Pixel, Point, Rect};
use geoloupe_search::Scope;
use nalgebra::DMatrix;

use super::{
    TextNets,
    siglip::PATCH,
    target::{Contest, Fit, Level},
};
use crate::{DetectorError, lattice::Axis, window_cache::Window};

const AT_ONCE: usize = 3;
/// The side of SAM's windows, and the step between them, in patches.
const VIEW_PATCHES: f64 = 32.0;
const VIEW_STEP: f64 = 24.0;

/// The patches of a level.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub(super) level: Level,
    x: Axis,
    y: Axis,
}

/// One of SigLIP's windows, in patches across and down.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Tile {
    core: [Range<i64>; 2],
    shown: [Range<i64>; 2],
}

impl Lattice {
    pub(super) fn new(scope: &Scope, level: Level) -> Self {
        let (extent, scale) = (scope.source.grid().extent(), scope.working_scale());
        // Rounded, so that nearby views of a projected source share their windows.
        let step =
            |metres: f64| ((level.patch_metres(scope) / metres).log2() * 16.0).round() / 16.0;
        Self {
            level,
            x: Axis::new(extent.x, extent.width, step(scale.x).exp2()),
            y: Axis::new(extent.y, extent.height, step(scale.y).exp2()),
        }
    }

    fn patches_in(self, area: Rect<Pixel>) -> [Range<i64>; 2] {
        [self.x.patches_in(area.x, area.right()), self.y.patches_in(area.y, area.bottom())]
    }

    fn rect(self, [across, down]: &[Range<i64>; 2]) -> Rect<Pixel> {
        let [left, right] = [across.start, across.end].map(|edge| self.x.pixel(edge as f64));
        let [top, bottom] = [down.start, down.end].map(|edge| self.y.pixel(edge as f64));
        Rect::between(left, top, right, bottom)
    }

    pub(super) fn middle(self, [x, y]: [i64; 2]) -> Point<Pixel> {
        Point::new(self.x.pixel(x as f64 + 0.5), self.y.pixel(y as f64 + 0.5))
    }

    /// A patch's width and height, in source pixels.
    pub(super) fn steps(self) -> [f64; 2] {
        [self.x.step, self.y.step]
    }

    pub(super) fn tiles(self, area: Rect<Pixel>) -> Vec<Tile> {
        let [across, down] = self.patches_in(area);
        let columns = self.x.windows(&across);
        let row = |(core_y, shown_y): (Range<i64>, Range<i64>)| {
            columns.iter().cloned().map(move |(core_x, shown_x)| Tile {
                core: [core_x, core_y.clone()],
                shown: [shown_x, shown_y.clone()],
            })
        };
        self.y.windows(&down).into_iter().flat_map(row).collect()
    }

    /// The middle and the side in metres of the window in which SAM is asked about a point.
    pub(super) fn view_of(self, scope: &Scope, at: Point<Pixel>) -> (Point<Pixel>, f64) {
        let middle = |axis: Axis, pixel: f64| {
            let steps = ((axis.along(pixel) - VIEW_PATCHES / 2.0) / VIEW_STEP).round();
            axis.pixel(steps * VIEW_STEP + VIEW_PATCHES / 2.0)
        };
        let metres = VIEW_PATCHES * self.x.step * scope.working_scale().x;
        (Point::new(middle(self.x, at.x), middle(self.y, at.y)), metres)
    }

    /// None where there is no imagery.
    pub(super) async fn embed(
        self,
        nets: &TextNets,
        scope: &Scope,
        tile: &Tile,
    ) -> Result<Option<Arc<DMatrix<f32>>>, DetectorError> {
        let [width, height] = tile.shown.clone().map(|span| (span.end - span.start) as u32 * PATCH);
        match Window::read(scope.source.as_ref(), self.rect(&tile.shown), (width, height).into())
            .await?
        {
            Some(window) => nets.patches(window).await.map(Some),
            None => Ok(None),
        }
    }
}

impl Tile {
    /// In the order of its embeddings.
    pub(super) fn patches(&self) -> impl Iterator<Item = [i64; 2]> + use<> {
        each(&self.shown)
    }
}

fn each([across, down]: &[Range<i64>; 2]) -> impl Iterator<Item = [i64; 2]> + use<> {
    let across = across.clone();
    down.clone().flat_map(move |y| across.clone().map(move |x| [x, y]))
}

pub(super) struct Field {
    pub(super) lattice: Lattice,
    patches: [Range<i64>; 2],
    /// None where nothing was looked at.
    fits: Vec<Option<Fit>>,
}

impl Field {
    /// Looks at those of the area's tiles whose ground `is_wanted`.
    pub(super) async fn of(
        nets: &TextNets,
        scope: &Scope,
        contest: &Contest,
        lattice: Lattice,
        area: Rect<Pixel>,
        is_wanted: impl Fn(Rect<Pixel>) -> bool,
    ) -> Result<Self, DetectorError> {
        let mut tiles = lattice.tiles(area);
        tiles.retain(|tile| lattice.rect(&tile.core).intersection(area).is_some_and(&is_wanted));
        let patches = lattice.patches_in(area);
        let mut field = Self { lattice, fits: vec![None; each(&patches).count()], patches };
        let embed = |tile: Tile| async move {
            lattice.embed(nets, scope, &tile).await.map(|embeddings| (tile, embeddings))
        };
        let mut embedded = stream::iter(tiles).map(embed).buffered(AT_ONCE);
        while let Some((tile, embeddings)) = embedded.try_next().await? {
            let fits = embeddings.map(|embeddings| contest.fits(&embeddings)).unwrap_or_default();
            for (patch @ [x, y], fit) in tile.patches().zip(fits) {
                let is_own = tile.core[0].contains(&x) && tile.core[1].contains(&y);
                if let Some(index) = field.index(patch).filter(|_| is_own) {
                    field.fits[index] = Some(fit);
                }
            }
        }
        Ok(field)
    }

    fn index(&self, [x, y]: [i64; 2]) -> Option<usize> {
        let [across, down] = &self.patches;
        let index = (y - down.start) * (across.end - across.start) + x - across.start;
        (across.contains(&x) && down.contains(&y)).then_some(index as usize)
    }

    fn fit(&self, patch: [i64; 2]) -> Option<Fit> {
        self.fits[self.index(patch)?]
    }

    pub(super) fn at(&self, point: Point<Pixel>) -> Option<Fit> {
        self.fit(
            [self.lattice.x.along(point.x), self.lattice.y.along(point.y)]
                .map(|along| along.floor() as i64),
        )
    }

    /// With a little of its neighbours'.
    pub(super) fn smooth_margin(&self, patch @ [x, y]: [i64; 2]) -> Option<f64> {
        let middle = self.fit(patch)?.margin;
        let weight = |apart: i64| if apart == 0 { 0.79 } else { 0.105 };
        let near = each(&[x - 1..x + 2, y - 1..y + 2]);
        let term = |other: [i64; 2]| {
            weight(other[0] - x)
                * weight(other[1] - y)
                * self.fit(other).map_or(middle, |fit| fit.margin)
        };
        Some(near.map(term).sum())
    }

    /// The patches in `area` whose smoothed margin passes `floor`, best first.
    pub(super) fn above(&self, floor: f64, area: Rect<Pixel>) -> Vec<([i64; 2], f64)> {
        let scored = each(&self.lattice.patches_in(area))
            .filter_map(|patch| Some((patch, self.smooth_margin(patch)?)));
        let mut patches: Vec<_> = scored.filter(|(_, margin)| *margin > floor).collect();
        patches.sort_by(|a, b| b.1.total_cmp(&a.1));
        patches
    }

    /// The middles of the patches that join a peak and have a good third of its margin. None if
    /// the patch is no peak.
    pub(super) fn hill(&self, peak: [i64; 2], margin: f64) -> Option<Vec<Point<Pixel>>> {
        let mut hill = vec![peak];
        let mut next = 0;
        while let Some(&[x, y]) = hill.get(next) {
            for other in each(&[x - 1..x + 2, y - 1..y + 2]) {
                match self.smooth_margin(other) {
                    Some(higher) if higher > margin => return None,
                    Some(height) if height > margin * 0.35 && !hill.contains(&other) => {
                        hill.push(other);
                    }
                    _ => {}
                }
            }
            next += 1;
        }
        Some(hill.into_iter().map(|patch| self.lattice.middle(patch)).collect())
    }
}
