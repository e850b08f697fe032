//! Tidying an outline that was traced freely, only where that changes it little.

use geo::{Area, BooleanOps, Centroid, MultiPolygon, Polygon, Translate};
use geoloupe_core::categories::Form;

use super::{Frame, ring, squared_part};

/// The overlap that a redrawing needs, if the thing is known to have that form and if it is not.
const EXPECTED_IOU: f64 = 0.84;
const UNEXPECTED_IOU: f64 = 0.94;

/// Round things as circles and built things with right angles. `pixel` is the width and height,
/// on the source's grid, of a pixel of the image that it was traced on.
pub fn tidied(outline: &MultiPolygon, form: Form, [x, y]: [f64; 2]) -> MultiPolygon {
    let frame = Frame { pixel: geo::coord! { x: x, y: y } };
    frame.leave(&frame.enter(outline).iter().map(|part| tidied_part(part, form)).collect())
}

fn tidied_part(part: &Polygon, form: Form) -> Polygon {
    let fits = |drawn: &Polygon, usual_form: Form| {
        let shared = drawn.intersection(part).unsigned_area();
        let least = if form == usual_form { EXPECTED_IOU } else { UNEXPECTED_IOU };
        shared >= least * (drawn.unsigned_area() + part.unsigned_area() - shared)
    };
    let disc =
        |middle: geo::Point| ring::disc(part.unsigned_area()).translate(middle.x(), middle.y());
    let walled = || match form {
        Form::Built => Some(squared_part(part)),
        _ => ring::rectangle(part),
    };
    (part.centroid().map(disc).filter(|drawn| fits(drawn, Form::Round)))
        .or_else(|| walled().filter(|drawn| fits(drawn, Form::Built)))
        .unwrap_or_else(|| part.clone())
}

#[cfg(test)]
mod tests {
    use geo::{Buffer, CoordsIter, Scale, wkt};

    use super::*;

    #[test]
    fn a_form_is_imposed_only_where_it_nearly_fits() {
        let corners = |shape: &MultiPolygon, form| tidied(shape, form, [1.0; 2]).coords_count() - 1;
        let oval = geo::Point::new(0.0, 0.0).buffer(30.0).scale_xy(1.15, 1.0);
        assert_eq!(corners(&oval, Form::Round), 24);
        assert_eq!(tidied(&oval, Form::Free, [1.0; 2]), oval);
        let rounded = wkt!(POLYGON((0. 0., 60. 0., 60. 25., 0. 25., 0. 0.))).buffer(4.0);
        assert_eq!(corners(&rounded, Form::Built), 4);
        assert_eq!(corners(&rounded, Form::Round), 4);
    }
}
