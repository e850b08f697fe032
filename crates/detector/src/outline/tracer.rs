//! Outlining boxes, and what a person has clicked.

use geo::{
    BoundingRect, Buffer, MultiPolygon,
    buffer::{BufferStyle, LineJoin},
};
use geoloupe_core::{Pixel, Point, Rect, categories::Form};
use geoloupe_search::{Scope, tidied};
use rstar::{AABB, RTree, primitives::GeomWithData};

use super::{Mask, Outliner, Prompt, SIDE, SamView};
use crate::{
    DetectorError,
    lattice::{real_pixel, square_around},
    turns::in_turn,
};

/// A window is this many times as wide as the box that it is opened for.
const WINDOW_SIDES: f64 = 2.2;
/// A box under this share of a window's side waits for a closer window.
const LEAST_SHARE: f64 = 0.09;
/// In real pixels of the imagery. A closer window would show nothing more.
const LEAST_WINDOW: f64 = 160.0;
/// The same for a first click, where the size of the thing is not known.
const CLICK_WINDOW: f64 = 320.0;
/// Under either, the mask shows something other than what the box does.
const LEAST_BOX_IOU: f64 = 0.4;
const LEAST_QUALITY: f64 = 0.4;
/// In SAM's cells. An outline that reaches further past its box is right, and the box too small.
const MOST_RIM: f64 = 0.7;

/// Takes the index of a box, and its outline.
pub type Traced<'a> = &'a mut (dyn FnMut(usize, MultiPolygon) + Send);

/// What a person has marked, on the source's grid.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Marked {
    pub inside: Vec<Point<Pixel>>,
    pub outside: Vec<Point<Pixel>>,
    pub bounds: Option<Rect<Pixel>>,
}

impl Outliner {
    /// Outlines the thing in each box. A box whose mask is implausible is not reported.
    pub async fn trace(
        &self,
        scope: &Scope,
        boxes: &[(Rect<Pixel>, Form)],
        traced: Traced<'_>,
    ) -> Result<(), DetectorError> {
        for (window, members) in windows(scope, &boxes.iter().map(|one| one.0).collect::<Vec<_>>())
        {
            let Some(view) = self.view(scope.source.as_ref(), window).await? else { continue };
            let members: Vec<_> = members.into_iter().map(|index| (index, boxes[index])).collect();
            let outlines = in_turn(move || {
                let outlined = |(index, (bounds, form))| Ok((index, in_box(&view, bounds, form)?));
                members.into_iter().map(outlined).collect::<Result<Vec<_>, _>>()
            });
            for (index, outline) in outlines.await? {
                if let Some(outline) = outline {
                    traced(index, outline);
                }
            }
        }
        Ok(())
    }

    /// The one object that the marks mean. Further marks near the first reuse its window.
    pub async fn outline(
        &self,
        scope: &Scope,
        marked: Marked,
        form: Form,
    ) -> Result<Option<MultiPolygon>, DetectorError> {
        let Marked { inside, outside, bounds } = marked;
        let prompt = Prompt { inside, outside, bounds };
        let (centre, mut side) = match (bounds, prompt.inside.first()) {
            (Some(bounds), _) => (bounds.centre(), side_for(scope, bounds)),
            (None, Some(first)) => (*first, CLICK_WINDOW * real_pixel(scope)),
            (None, None) => return Ok(None),
        };
        let mut best = None;
        // A mask that reaches the window's edge is part of something larger.
        for _ in 0..3 {
            let window = square_around(scope, centre, side);
            side *= 2.0;
            if !prompt.inside.iter().all(|point| window.holds(*point)) {
                continue;
            }
            let Some(view) = self.view(scope.source.as_ref(), window).await? else { break };
            let prompt = prompt.clone();
            let mask = in_turn(move || meant(&view, &prompt)).await?;
            let is_cut = mask.as_ref().is_some_and(|mask| mask.cut_share() > 0.2);
            best = mask.or(best);
            if !is_cut || window == scope.source.grid().extent() {
                break;
            }
        }
        Ok(best.and_then(|mask| drawn(&mask, form)))
    }
}

/// A mask's outline, as a mapper would draw it.
pub(crate) fn drawn(mask: &Mask, form: Form) -> Option<MultiPolygon> {
    let pixel = [mask.window.width, mask.window.height].map(|side| side / f64::from(SIDE));
    let outline = tidied(&mask.outline()?, form, pixel);
    outline.bounding_rect().map(|_| outline)
}

fn meant(view: &SamView, prompt: &Prompt) -> Result<Option<Mask>, DetectorError> {
    let [single, readings @ ..] = view.masks(prompt)?;
    let is_ambiguous = prompt.bounds.is_none() && prompt.inside.len() + prompt.outside.len() == 1;
    let best = readings.into_iter().flatten().max_by(|a, b| a.quality.total_cmp(&b.quality));
    Ok(if is_ambiguous { best.or(single) } else { single.or(best) })
}

fn in_box(
    view: &SamView,
    bounds: Rect<Pixel>,
    form: Form,
) -> Result<Option<MultiPolygon>, DetectorError> {
    let [single, readings @ ..] =
        view.masks(&Prompt { bounds: Some(bounds), ..Prompt::default() })?;
    let merit = |mask: &Mask| mask.quality + mask.bounds.iou(bounds);
    let is_plausible =
        |mask: &Mask| mask.quality >= LEAST_QUALITY && mask.bounds.iou(bounds) >= LEAST_BOX_IOU;
    let plausible = readings.into_iter().flatten().filter(is_plausible);
    let best = plausible.max_by(|a, b| merit(a).total_cmp(&merit(b)));
    let outlined = |mask: Mask| without_rim(drawn(&mask, form)?, bounds, MOST_RIM * mask.cell()[0]);
    Ok(single.filter(is_plausible).or(best).and_then(outlined))
}

/// SAM often takes in a blurred rim, which adds a fifth to a small array. The box shows how wide it is.
fn without_rim(outline: MultiPolygon, bounds: Rect<Pixel>, most: f64) -> Option<MultiPolygon> {
    let reach = outline.bounding_rect()?;
    let rim = (reach.width() - bounds.width + reach.height() - bounds.height) / 4.0;
    if rim <= 0.0 {
        return Some(outline);
    }
    let style = BufferStyle::new(-rim.min(most)).line_join(LineJoin::Miter(0.5));
    let inner = outline.buffer_with_style(style);
    Some(if inner.0.len() == 1 { inner } else { outline })
}

fn long_side(scope: &Scope, bounds: Rect<Pixel>) -> f64 {
    let scale = scope.working_scale();
    (bounds.width * scale.x).max(bounds.height * scale.y)
}

fn side_for(scope: &Scope, bounds: Rect<Pixel>) -> f64 {
    (long_side(scope, bounds) * WINDOW_SIDES).max(LEAST_WINDOW * real_pixel(scope))
}

/// Few windows that between them show every box well, each with the indices of its boxes.
fn windows(scope: &Scope, boxes: &[Rect<Pixel>]) -> Vec<(Rect<Pixel>, Vec<usize>)> {
    let entry = |index: usize| GeomWithData::new([boxes[index].x, boxes[index].y], index);
    let mut waiting = RTree::bulk_load((0..boxes.len()).map(entry).collect());
    let mut largest_first: Vec<_> = (0..boxes.len()).collect();
    largest_first
        .sort_by(|a, b| long_side(scope, boxes[*b]).total_cmp(&long_side(scope, boxes[*a])));
    let mut windows = Vec::new();
    for first in largest_first {
        if waiting.remove(&entry(first)).is_none() {
            continue;
        }
        let side = side_for(scope, boxes[first]);
        let is_closest = side <= LEAST_WINDOW * real_pixel(scope);
        let with_members = |window: Rect<Pixel>| {
            let area = AABB::from_corners([window.x, window.y], [window.right(), window.bottom()]);
            let fits = |index: &usize| {
                window.contains(boxes[*index])
                    && (is_closest || long_side(scope, boxes[*index]) >= side * LEAST_SHARE)
            };
            let members = waiting.locate_in_envelope(area).map(|one| one.data).filter(fits);
            (window, members.collect::<Vec<_>>())
        };
        let centred = square_around(scope, boxes[first].centre(), side);
        let shifts = [0.2, 0.8, 0.5].map(|y| [0.2, 0.8, 0.5].map(|x| Point::new(x, y)));
        let tried = shifts
            .as_flattened()
            .iter()
            .map(|at| square_around(scope, centred.point_at(*at), side));
        let tried = tried.filter(|window| window.contains(boxes[first])).chain([centred]);
        let best = tried.map(with_members).max_by_key(|(_, members)| members.len());
        let (window, mut members) = best.unwrap_or((centred, Vec::new()));
        members.retain(|index| waiting.remove(&entry(*index)).is_some());
        members.push(first);
        windows.push((window, members));
    }
    windows
}

#[cfg(test)]
mod tests {
    use geo::{Area, CoordsIter, wkt};

    use super::*;

    #[test]
    fn an_outline_shrinks_a_little_towards_its_box_keeps_its_corners_and_never_grows() {
        let corner =
            wkt!(MULTIPOLYGON(((0. 0., 20. 0., 20. 10., 10. 10., 10. 20., 0. 20., 0. 0.))));
        // The third box is the right size, but shifted.
        for (x, side, area) in
            [(0.5, 19.0, 261.0), (4.0, 12.0, 224.0), (3.0, 20.0, 300.0), (-5.0, 30.0, 300.0)]
        {
            let outline = without_rim(corner.clone(), Rect::new(x, x, side, side), 1.0).unwrap();
            assert!((outline.unsigned_area() - area).abs() < 0.01, "{outline:?}");
            assert_eq!(outline.coords_count(), 7);
        }
    }
}
