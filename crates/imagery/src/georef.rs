use geoloupe_core::{EARTH_CIRCUMFERENCE_M, LonLat, Mercator, Pixel, Point, Rect, Size};
use geoloupe_geodata::{Crs, mercator_metres};

type Matrix = [[f64; 3]; 3];

/// Ties a pixel grid to the Earth.
#[derive(Clone, Debug)]
pub(crate) struct Georef {
    crs: Crs,
    /// The first pixel's corner. Kept out of the matrices, where it would swamp small terms.
    origin: [f64; 2],
    to_map: Matrix,
    to_pixel: Matrix,
}

impl Georef {
    /// From GDAL's six numbers: `x = t0 + column·t1 + row·t2`, `y = t3 + column·t4 + row·t5`.
    /// None if they squash the image to a line.
    pub(crate) fn affine(crs: Crs, t: [f64; 6]) -> Option<Self> {
        Self::new(crs, [t[0], t[3]], [[t[1], t[2], 0.0], [t[4], t[5], 0.0], [0.0, 0.0, 1.0]])
    }

    /// An upright Web Mercator grid whose pixel `(0, 0)` is at `corner`, with `world` pixels
    /// around the equator.
    pub(crate) fn mercator(corner: Point<Mercator>, world: f64) -> Self {
        let step = EARTH_CIRCUMFERENCE_M / world;
        let diagonal = |step: f64| [[step, 0.0, 0.0], [0.0, -step, 0.0], [0.0, 0.0, 1.0]];
        Self {
            crs: Crs::web_mercator(),
            origin: mercator_metres(corner),
            to_map: diagonal(step),
            to_pixel: diagonal(1.0 / step),
        }
    }

    /// For an image of a Web Mercator map, from its top-left, top-right, bottom-right and
    /// bottom-left corners. None unless they go clockwise round a convex shape.
    pub(crate) fn from_corners(size: Size, corners: [LonLat; 4]) -> Option<Self> {
        let crs = Crs::web_mercator();
        let mut lon = corners[0].lon;
        let mut points = [[0.0; 2]; 4];
        for (point, corner) in points.iter_mut().zip(corners) {
            lon = corner.near(lon).lon;
            *point = crs.project(LonLat::new(lon, corner.lat))?;
        }
        let minus = |a: [f64; 2], b: [f64; 2]| [a[0] - b[0], a[1] - b[1]];
        let cross = |a: [f64; 2], b: [f64; 2]| a[0] * b[1] - a[1] * b[0];
        let edge = |from: usize| minus(points[(from + 1) % 4], points[from % 4]);
        if !(0..4).all(|corner| cross(edge(corner), edge(corner + 1)) < 0.0) {
            return None;
        }
        // The projective map of the unit square onto a quadrilateral (Heckbert 1989, §2.2.3).
        let [_, right, far, down] = points.map(|point| minus(point, points[0]));
        let skew = minus(minus(far, right), down);
        let a = minus(right, far);
        let b = minus(down, far);
        let g = cross(skew, b) / cross(a, b);
        let h = cross(a, skew) / cross(a, b);
        let width = f64::from(size.width);
        let height = f64::from(size.height);
        let row =
            |axis: usize| [right[axis] * (1.0 + g) / width, down[axis] * (1.0 + h) / height, 0.0];
        Self::new(crs, points[0], [row(0), row(1), [g / width, h / height, 1.0]])
    }

    fn new(crs: Crs, origin: [f64; 2], to_map: Matrix) -> Option<Self> {
        let to_pixel = inverse(to_map);
        let finite = origin.iter().chain(to_pixel.as_flattened()).all(|value| value.is_finite());
        finite.then_some(Self { crs, origin, to_map, to_pixel })
    }

    /// Where a pixel is. None outside the projection's domain.
    pub(crate) fn place(&self, pixel: Point<Pixel>) -> Option<LonLat> {
        let [x, y] = apply(self.to_map, [pixel.x, pixel.y]);
        self.crs.unproject([x + self.origin[0], y + self.origin[1]])
    }

    /// The pixel at a place. The inverse of [`Self::place`].
    pub(crate) fn locate(&self, place: LonLat) -> Option<Point<Pixel>> {
        let [x, y] = self.crs.project(place)?;
        let [x, y] = apply(self.to_pixel, [x - self.origin[0], y - self.origin[1]]);
        Some(Point::new(x, y))
    }

    /// Where a pixel of this grid lies on another.
    pub(crate) fn carry(
        &self,
        pixel: Point<Pixel>,
        onto: &Self,
        near_lon: f64,
    ) -> Option<Point<Pixel>> {
        if self.crs == onto.crs && !self.crs.wraps() {
            let [x, y] = apply(self.to_map, [pixel.x, pixel.y]);
            let shift = |axis: usize| self.origin[axis] - onto.origin[axis];
            let [x, y] = apply(onto.to_pixel, [x + shift(0), y + shift(1)]);
            return Some(Point::new(x, y));
        }
        onto.locate(self.place(pixel)?.near(near_lon))
    }

    /// The box on another grid around a window of this one.
    pub(crate) fn carry_window(
        &self,
        window: Rect<Pixel>,
        onto: &Self,
        near_lon: f64,
    ) -> Option<Rect<Pixel>> {
        Rect::enclosing(rim(window).filter_map(|pixel| self.carry(pixel, onto, near_lon)))
    }
}

/// Points round a rectangle's edge, since a projection may bend its sides.
pub(crate) fn rim<S: Copy>(rect: Rect<S>) -> impl Iterator<Item = Point<S>> {
    let steps = (0..8).map(|step| f64::from(step) / 8.0);
    let units = steps.flat_map(|t| [(t, 0.0), (1.0, t), (1.0 - t, 1.0), (0.0, 1.0 - t)]);
    units.map(move |(x, y)| rect.point_at(Point::new(x, y)))
}

fn apply(matrix: Matrix, [x, y]: [f64; 2]) -> [f64; 2] {
    let [a, b, weight] = matrix.map(|row| row[0] * x + row[1] * y + row[2]);
    [a / weight, b / weight]
}

fn inverse(m: Matrix) -> Matrix {
    let cofactor = |row: usize, column: usize| {
        let at = |down: usize, across: usize| m[(row + down) % 3][(column + across) % 3];
        at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1)
    };
    let determinant: f64 = (0..3).map(|column| m[0][column] * cofactor(0, column)).sum();
    [0, 1, 2].map(|row| [0, 1, 2].map(|column| cofactor(column, row) / determinant))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SIZE: Size = Size { width: 800, height: 500 };

    fn turned_view(centre: LonLat, angle: f64) -> [LonLat; 4] {
        let middle = centre.to_mercator();
        let (sin, cos) = angle.sin_cos();
        [(-8.0, -5.0), (8.0, -5.0), (8.0, 5.0), (-8.0, 5.0)].map(|(x, y)| {
            let (x, y) = ((x * cos - y * sin) * 1e-6, (x * sin + y * cos) * 1e-6);
            LonLat::from_mercator(Point::new(middle.x + x, middle.y + y)).wrapped()
        })
    }

    #[test]
    fn latitude_is_never_interpolated() {
        let corners = [[0.0, 45.5], [1.0, 45.5], [1.0, 44.5], [0.0, 44.5]].map(LonLat::from);
        let middle = Georef::from_corners(SIZE, corners).unwrap().place(Point::new(400.0, 250.0));
        let off = middle.unwrap().distance(LonLat::new(0.5, 45.0));
        assert!((off - 242.0).abs() < 1.0, "{off}");
    }

    #[test]
    fn corners_out_of_order_are_refused() {
        let [a, b, c, d] = turned_view(LonLat::new(10.0, 50.0), 0.0);
        for corners in [[a, b, d, c], [a, d, c, b], [a, a, a, a]] {
            assert!(Georef::from_corners(SIZE, corners).is_none());
        }
    }

    proptest! {
        #[test]
        fn a_turned_capture_meets_its_corners_and_round_trips(
            lon in prop_oneof![Just(180.0), -180.0..180.0], lat in -80.0..80.0, angle in 0.0..6.3,
            x in 0.0..800.0, y in 0.0..500.0,
        ) {
            let corners = turned_view(LonLat::new(lon, lat), angle);
            let georef = Georef::from_corners(SIZE, corners).unwrap();
            for (pixel, corner) in Rect::of(SIZE).corners().into_iter().zip(corners) {
                prop_assert!(georef.place(pixel).unwrap().distance(corner) < 1e-3);
            }
            let back = georef.locate(georef.place(Point::new(x, y)).unwrap()).unwrap();
            prop_assert!((back.x - x).hypot(back.y - y) < 1e-3);
        }

        #[test]
        fn projected_grids_round_trip(x in 0.0..5e3, y in 0.0..5e3, which in 0..4_usize) {
            let (code, east, north, step) = [
                (32613, 519_467.0, 4_311_669.0, 0.15),
                (2056, 2_679_062.0, 1_248_000.0, 0.5),
                (5514, -648_047.0, -1_060_701.0, 0.5),
                (4326, 10.0, 60.0, 2e-6),
            ][which];
            let crs = Crs::from_code(code).unwrap();
            let georef = Georef::affine(crs, [east, step, 0.0, north, 0.0, -step]).unwrap();
            let back = georef.locate(georef.place(Point::new(x, y)).unwrap()).unwrap();
            prop_assert!((back.x - x).hypot(back.y - y) < 0.05);
        }
    }
}
