//! One ragged ring, redrawn with straight walls and right angles. Units are the net's pixels.

use std::f64::consts::{PI, TAU};

use geo::{
    Area, BooleanOps, Centroid, Coord, Euclidean, InterpolateLine, Length, LineString,
    MinimumRotatedRect, Point, Polygon, Rotate, Scale, Simplify, Translate, Validation,
    Vector2DOps,
};

use super::walls;

/// Points along a ring. The time to fit walls grows with its square.
const MOST_POINTS: f64 = 240.0;
const CLOSEST_POINTS: f64 = 1.5;
/// What a wall must save to be drawn, as distance squared times length, on a small ring.
const WALL_COST: f64 = 14.0;
/// From this side up, a wall must save more in proportion.
const SMALL_SIDE: f64 = 25.0;
/// Where a drawing has a spike, one with fewer walls is tried.
const COST_FACTORS: [f64; 3] = [1.0, 2.5, 6.0];
const SHARPEST_DEGREES: f64 = 55.0;
/// Under this side, a ring shows no more than a rectangle's worth.
const SPECK_SIDE: f64 = 7.0;
/// A redrawing that overlaps the ring less than this is wrong.
const LEAST_IOU: f64 = 0.7;
/// A ring is a circle if its radius varies by less than this share, and is at least this long.
const ROUND_WITHIN: f64 = 0.035;
const LEAST_RADIUS: f64 = 9.0;
const CIRCLE_CORNERS: u8 = 24;

/// Where no such drawing fits, it is only simplified.
pub(super) fn squared(ring: &LineString) -> Polygon {
    let given = Polygon::new(ring.clone(), Vec::new());
    let Some(middle) = given.centroid() else { return given };
    let area = given.unsigned_area();
    let length = Euclidean.length(ring);
    let count = (length / CLOSEST_POINTS).clamp(12.0, MOST_POINTS) as u32;
    let along =
        |index| Euclidean.point_at_ratio_from_start(ring, f64::from(index) / f64::from(count));
    let points: LineString = (0..count).filter_map(along).map(|point| point - middle).collect();
    let cost = WALL_COST * (area.sqrt() / SMALL_SIDE).max(1.0) * f64::from(count) / length;

    let mut degrees = main_direction(&points.0);
    degrees += walls::tilt(&walls::fit(&upright(&points, degrees), cost)).to_degrees();
    let level = upright(&points, degrees);
    let with_walls = |cost: f64| {
        let corners = walls::corners(&walls::fit(&level, cost), &level);
        let drawn = Polygon::new(corners.into(), Vec::new()).simplify(0.3);
        (area.sqrt() >= SPECK_SIDE && drawn.exterior().0.len() > 4 && !has_spike(drawn.exterior()))
            .then_some(drawn)
    };
    let in_place = |shape: Polygon| {
        shape.rotate_around_point(degrees, Point::default()).translate(middle.x(), middle.y())
    };
    let fits = |shape: &Polygon| {
        shape.is_valid() && {
            let shared = shape.intersection(&given).unsigned_area();
            shared >= LEAST_IOU * (shape.unsigned_area() + area - shared)
        }
    };
    let walled = COST_FACTORS.into_iter().filter_map(|factor| with_walls(cost * factor));
    let mut drawings =
        circle(&level, area).into_iter().chain(walled).map(in_place).chain(rectangle(&given));
    let simplified = || Some(given.simplify(1.0)).filter(fits);
    let drawn = drawings.find(fits).or_else(simplified);
    drawn.unwrap_or_else(|| given.clone())
}

/// The direction, in degrees, that most of the ring runs along or square to.
fn main_direction(points: &[Coord]) -> f64 {
    let quadrupled = |angle: f64| Coord { x: (4.0 * angle).cos(), y: (4.0 * angle).sin() };
    let chords = points.iter().zip(points.iter().cycle().skip(3)).map(|(from, to)| *to - *from);
    let chords: Vec<_> = chords.map(|chord| quadrupled(chord.y.atan2(chord.x))).collect();
    let support = |degrees: f64| -> f64 {
        let wanted = quadrupled(degrees.to_radians());
        chords.iter().map(|chord| chord.dot_product(wanted).max(0.0).powi(3)).sum()
    };
    let tried =
        (0..45).map(|step| f64::from(step) * 2.0).map(|degrees| (degrees, support(degrees)));
    tried.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |(degrees, _)| degrees)
}

/// Turned so that the main direction runs across, and starting at an outer corner.
fn upright(points: &LineString, degrees: f64) -> Vec<Coord> {
    let mut level = points.rotate_around_point(-degrees, Point::default()).0;
    let outward = |index: &usize| level[*index].x + level[*index].y;
    let corner = (0..level.len()).max_by(|a, b| outward(a).total_cmp(&outward(b)));
    level.rotate_left(corner.unwrap_or(0));
    level
}

fn circle(points: &[Coord], area: f64) -> Option<Polygon> {
    let radius = (area / PI).sqrt();
    let error: f64 = points.iter().map(|point| (point.magnitude() / radius - 1.0).powi(2)).sum();
    let is_round = radius >= LEAST_RADIUS && (error / points.len() as f64).sqrt() < ROUND_WITHIN;
    is_round.then(|| disc(area))
}

/// A circle of this area, around the origin.
pub(super) fn disc(area: f64) -> Polygon {
    let step = TAU / f64::from(CIRCLE_CORNERS);
    let radius = (2.0 * area / f64::from(CIRCLE_CORNERS) / step.sin()).sqrt();
    let corner = |index| {
        let (y, x) = (step * f64::from(index)).sin_cos();
        Coord { x, y } * radius
    };
    Polygon::new((0..CIRCLE_CORNERS).map(corner).collect(), Vec::new())
}

/// Two walls that meet at a sharp angle reach far past the roof.
fn has_spike(ring: &LineString) -> bool {
    let walls: Vec<_> = ring.lines().filter_map(|wall| wall.delta().try_normalize()).collect();
    let mut corners = walls.iter().zip(walls.iter().cycle().skip(1));
    corners.any(|(wall, next)| wall.dot_product(*next) < -SHARPEST_DEGREES.to_radians().cos())
}

/// The smallest rectangle around it, shrunk to its area.
pub(super) fn rectangle(shape: &Polygon) -> Option<Polygon> {
    let around = shape.minimum_rotated_rect()?;
    Some(around.scale((shape.unsigned_area() / around.unsigned_area()).sqrt()))
}

#[cfg(test)]
mod tests {
    use geo::{Buffer, Densify, MapCoords, wkt};

    use super::*;

    /// As a net would draw it: with rounded corners and wavy walls, and turned.
    fn ragged(shape: &Polygon, degrees: f64) -> LineString {
        let rounded = shape.buffer(-2.0).buffer(2.0).0.remove(0);
        let wavy = Euclidean.densify(&rounded, 1.0).map_coords(|Coord { x, y }| Coord {
            x: x + 0.5 * (y * 0.7).sin(),
            y: y + 0.5 * (x * 0.9).sin(),
        });
        wavy.rotate_around_point(degrees, Point::default()).exterior().clone()
    }

    fn assert_restored(shape: &Polygon) {
        for degrees in [0.0, 17.0, 45.0, 71.0] {
            let drawn = squared(&ragged(shape, degrees));
            let drawn = drawn.rotate_around_point(-degrees, Point::default()).exterior().clone();
            assert_eq!(drawn.0.len(), shape.exterior().0.len(), "{degrees}°: {drawn:?}");
            for corner in shape.exterior() {
                let is_near = |other: &Coord| (*other - *corner).magnitude() < 1.5;
                assert!(drawn.0.iter().any(is_near), "{degrees}°: {corner:?} in {drawn:?}");
            }
        }
    }

    #[test]
    fn a_rectangle_and_an_l_get_their_corners_back_at_any_angle() {
        assert_restored(&wkt!(POLYGON((0. 0., 40. 0., 40. 25., 0. 25., 0. 0.))));
        assert_restored(&wkt!(POLYGON((0. 0., 60. 0., 60. 20., 25. 20., 25. 50., 0. 50., 0. 0.))));
    }

    #[test]
    fn a_wall_that_is_plainly_slanted_stays_so() {
        assert_restored(&wkt!(POLYGON((0. 0., 90. 0., 90. 30., 50. 70., 0. 70., 0. 0.))));
    }

    #[test]
    fn a_tail_becomes_no_spike() {
        let tailed = wkt!(POLYGON((0. 0., 40. 0., 40. 14., 62. 27., 40. 30., 0. 30., 0. 0.)));
        assert!(has_spike(tailed.exterior()));
        assert!(!has_spike(squared(&ragged(&tailed, 20.0)).exterior()));
    }

    #[test]
    fn a_round_roof_stays_round() {
        let disc = Point::new(5.0, 5.0).buffer(20.0).0.remove(0);
        let drawn = squared(&ragged(&disc, 0.0));
        assert_eq!(drawn.exterior().0.len(), usize::from(CIRCLE_CORNERS) + 1);
        assert!((drawn.unsigned_area() / disc.unsigned_area() - 1.0).abs() < 0.03);
    }

    #[test]
    fn a_speck_becomes_a_rectangle_of_its_area() {
        let speck = wkt!(POLYGON((1. 0., 5. 0., 6. 1., 6. 3., 5. 4., 1. 4., 0. 3., 0. 1., 1. 0.)));
        let drawn = squared(speck.exterior());
        assert_eq!(drawn.exterior().0.len(), 5);
        assert!((drawn.unsigned_area() / speck.unsigned_area() - 1.0).abs() < 0.1, "{drawn:?}");
    }
}
