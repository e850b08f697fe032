//! Placing an image by points whose positions are known.

#[derive(Clone, Copy)]
pub(crate) struct ControlPoint {
    pub(crate) from: [f64; 2],
    pub(crate) to: [f64; 2],
}

/// The affine transform that comes nearest to some control points.
pub(crate) struct Fit {
    /// GDAL's six numbers.
    pub(crate) transform: [f64; 6],
    /// How far it misses the worst point, in the units that the points come from.
    miss: f64,
}

impl Fit {
    /// By least squares. None unless there are three points that are not in a line.
    pub(crate) fn to(points: &[ControlPoint]) -> Option<Self> {
        let mean = |value: &dyn Fn(&ControlPoint) -> f64| {
            points.iter().map(value).sum::<f64>() / points.len() as f64
        };
        let from = [0, 1].map(|axis| mean(&|point| point.from[axis]));
        let spread = |point: &ControlPoint, axis: usize| point.from[axis] - from[axis];
        let [xx, xy, yy] = [(0, 0), (0, 1), (1, 1)]
            .map(|(a, b)| mean(&|point| spread(point, a) * spread(point, b)));
        let determinant = xx * yy - xy * xy;
        let row = |axis: usize| {
            let to = mean(&|point| point.to[axis]);
            let [x, y] = [0, 1].map(|by| mean(&|point| spread(point, by) * (point.to[axis] - to)));
            let [across, down] = [x * yy - y * xy, y * xx - x * xy].map(|term| term / determinant);
            [to - across * from[0] - down * from[1], across, down]
        };
        let ([a, b, c], [d, e, f]) = (row(0), row(1));
        let miss = |ControlPoint { from: [x, y], to }: &ControlPoint| {
            (a + b * x + c * y - to[0]).hypot(d + e * x + f * y - to[1]) / b.hypot(e)
        };
        (determinant > 1e-9 * xx * yy).then(|| Self {
            transform: [a, b, c, d, e, f],
            miss: points.iter().map(miss).fold(0.0, f64::max),
        })
    }

    /// The transform that applies `first`, and then this one.
    pub(crate) fn after(&self, first: [f64; 6]) -> [f64; 6] {
        let [a, b, c, d, e, f] = self.transform;
        let [x, xx, xy, y, yx, yy] = first;
        [
            a + b * x + c * y,
            b * xx + c * yx,
            b * xy + c * yy,
            d + e * x + f * y,
            e * xx + f * yx,
            e * xy + f * yy,
        ]
    }

    pub(super) fn warning(&self, name: &str) -> Option<String> {
        (self.miss > 2.0).then(|| {
            format!(
                "{name} is placed by control points that it misses by up to {:.0} pixels, so positions \
                 are rough. `gdalwarp -tps -of COG` bends an image to fit them.",
                self.miss
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(pixels: &[[f64; 2]]) -> Vec<ControlPoint> {
        let point = |&[x, y]: &[f64; 2]| ControlPoint {
            from: [x, y],
            to: [600_000.0 + 0.5 * x + 0.1 * y, 4_000_000.0 + 0.1 * x - 0.5 * y],
        };
        pixels.iter().map(point).collect()
    }

    #[test]
    fn exact_points_give_their_transform_and_a_stray_one_warns() {
        let mut points = points(&[[0.0, 0.0], [900.0, 10.0], [880.0, 700.0], [5.0, 650.0]]);
        let fit = Fit::to(&points).unwrap();
        let expected = [600_000.0, 0.5, 0.1, 4_000_000.0, 0.1, -0.5];
        assert!(fit.transform.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6));
        assert_eq!(fit.warning("a.tif"), None);
        points[2].to[0] += 20.0;
        assert!(Fit::to(&points).unwrap().warning("a.tif").unwrap().contains("10 pixels"));
    }

    #[test]
    fn points_in_a_line_place_nothing() {
        assert!(Fit::to(&points(&[[0.0, 0.0], [5.0, 5.0], [9.0, 9.0]])).is_none());
        assert!(Fit::to(&[]).is_none());
    }
}
