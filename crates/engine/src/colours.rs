//! Reading the colours of finds from the imagery.

use geo::{Contains, Point as GeoPoint};
use geoloupe_core::{
    Colour, Feature, Pixel, Point, Rect, Size, counted, polygons, question::Question,
};
use geoloupe_imagery::{Patch, Source};

/// A find is sampled at this many points each way.
const SIDE: u32 = 16;
/// The corners of a box show the ground, so only this much of its middle is read.
const MIDDLE_OF_BOX: f64 = 0.5;

/// Gives a colour to each find that the question needs one of. Warns of those that stay without.
pub(crate) async fn add_colours(
    question: &Question,
    source: &dyn Source,
    finds: Vec<&mut Feature>,
) -> Option<String> {
    let mut unread = 0;
    for find in finds {
        let category = &find.properties.category;
        let is_needed =
            question.things().any(|thing| thing.needs_colour() && thing.covers(category));
        if is_needed && find.properties.colour.is_none() {
            find.properties.colour = colour_of(find, source).await;
            unread += usize::from(find.properties.colour.is_none());
        }
    }
    (unread > 0).then(|| {
        format!(
            "The imagery gave no colour for {}, so the answer may lack some.",
            counted(unread, "find")
        )
    })
}

async fn colour_of(find: &Feature, source: &dyn Source) -> Option<Colour> {
    let grid = source.grid();
    let bounds = grid.bounds_of(find)?;
    let outline =
        find.outline.as_ref().filter(|_| find.properties.area_m2.is_some()).and_then(polygons);
    let share = if outline.is_some() { 1.0 } else { MIDDLE_OF_BOX };
    let [width, height] = [bounds.width, bounds.height].map(|side| (side * share).max(3.0));
    let centre = bounds.centre();
    let window =
        Rect::<Pixel>::from([centre.x - width / 2.0, centre.y - height / 2.0, width, height]);
    let image = source.read(window, Size::from((SIDE, SIDE))).await.ok()?.image;
    let is_inside = |x: u32, y: u32| {
        let [x, y] = [x, y].map(|index| (f64::from(index) + 0.5) / f64::from(SIDE));
        let place =
            grid.place(window.point_at(Point::new(x, y))).map(geoloupe_core::LonLat::wrapped);
        outline
            .as_ref()
            .zip(place)
            .is_none_or(|(shape, at)| shape.contains(&GeoPoint::new(at.lon, at.lat)))
    };
    let pixels = image
        .enumerate_pixels()
        .filter(|(x, y, pixel)| pixel[3] >= Patch::VALID && is_inside(*x, *y));
    Colour::of_pixels(&pixels.map(|(.., pixel)| [pixel[0], pixel[1], pixel[2]]).collect::<Vec<_>>())
}
