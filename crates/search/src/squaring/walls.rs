//! Cutting a ring of points into the few straight walls that explain it best.

use std::ops::{Add, Range, Sub};

use geo::{Coord, Vector2DOps};

/// A slanted wall costs this many times an upright one, so it is drawn only where it is plain.
const SLANT_COST: f64 = 3.0;
/// Walls that meet farther than this from the ring, in pixels, get a short wall between them.
const FARTHEST_CORNER: f64 = 8.0;

#[derive(Clone, Copy, PartialEq)]
enum Heading {
    Across,
    Down,
    Slanted,
}

const HEADINGS: [Heading; 3] = [Heading::Across, Heading::Down, Heading::Slanted];

/// Sums over points, from which the line through them follows.
#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    x: f64,
    y: f64,
    xx: f64,
    xy: f64,
    yy: f64,
}

impl Add<Coord> for Sums {
    type Output = Self;

    fn add(self, Coord { x, y }: Coord) -> Self {
        Self {
            count: self.count + 1.0,
            x: self.x + x,
            y: self.y + y,
            xx: self.xx + x * x,
            xy: self.xy + x * y,
            yy: self.yy + y * y,
        }
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            count: self.count - other.count,
            x: self.x - other.x,
            y: self.y - other.y,
            xx: self.xx - other.xx,
            xy: self.xy - other.xy,
            yy: self.yy - other.yy,
        }
    }
}

impl Sums {
    /// The sums of `xx`, `xy` and `yy` about the mean.
    fn scatter(self) -> [f64; 3] {
        let Self { count, x, y, xx, xy, yy } = self;
        [xx - x * x / count, xy - x * y / count, yy - y * y / count]
    }

    /// The squared distances from the best line of each of [`HEADINGS`].
    fn errors(self) -> [f64; 3] {
        let [xx, xy, yy] = self.scatter();
        [yy, xx, (xx + yy - ((xx - yy).powi(2) + 4.0 * xy * xy).sqrt()) / 2.0]
    }
}

pub(super) struct Wall {
    heading: Heading,
    points: Range<usize>,
    sums: Sums,
}

impl Wall {
    fn middle(&self) -> Coord {
        Coord { x: self.sums.x, y: self.sums.y } / self.sums.count
    }

    fn direction(&self) -> Coord {
        let [xx, xy, yy] = self.sums.scatter();
        let (y, x) = match self.heading {
            Heading::Across => (0.0, 1.0),
            Heading::Down => (1.0, 0.0),
            Heading::Slanted => ((2.0 * xy).atan2(xx - yy) / 2.0).sin_cos(),
        };
        Coord { x, y }
    }

    fn nearest(&self, to: Coord) -> Coord {
        self.middle() + self.direction() * (to - self.middle()).dot_product(self.direction())
    }
}

/// The walls with the least sum of squared distances plus `cost` for each wall. The ring must
/// start at a corner.
pub(super) fn fit(ring: &[Coord], cost: f64) -> Vec<Wall> {
    let mut sums = vec![Sums::default()];
    for (index, point) in ring.iter().enumerate() {
        sums.push(sums[index] + *point);
    }
    let costs = [cost, cost, cost * SLANT_COST];
    // For each end and last heading: the least total, that wall's start, and the heading before.
    let mut best = vec![[(f64::INFINITY, 0, 0); 3]; sums.len()];
    best[0] = [(0.0, 0, 0); 3];
    for end in 2..sums.len() {
        for start in 0..end - 1 {
            let errors = (sums[end] - sums[start]).errors();
            for heading in 0..3 {
                for before in 0..3 {
                    let total = best[start][before].0 + errors[heading] + costs[heading];
                    let turns = before != heading || HEADINGS[heading] == Heading::Slanted;
                    if turns && total < best[end][heading].0 {
                        best[end][heading] = (total, start, before);
                    }
                }
            }
        }
    }
    let mut end = ring.len();
    let mut heading =
        (0..3).min_by(|a, b| best[end][*a].0.total_cmp(&best[end][*b].0)).unwrap_or(0);
    let mut walls = Vec::new();
    while end > 0 {
        let (_, start, before) = best[end][heading];
        let sums = sums[end] - sums[start];
        walls.push(Wall { heading: HEADINGS[heading], points: start..end, sums });
        (end, heading) = (start, before);
    }
    walls.reverse();
    walls
}

/// By how many radians the upright walls' points lie turned from their headings.
pub(super) fn tilt(walls: &[Wall]) -> f64 {
    let mut sine = 0.0;
    let mut cosine = 0.0;
    for wall in walls.iter().filter(|wall| wall.heading != Heading::Slanted) {
        let [xx, xy, yy] = wall.sums.scatter();
        let sign = if wall.heading == Heading::Across { 1.0 } else { -1.0 };
        sine += sign * 2.0 * xy;
        cosine += sign * (xx - yy);
    }
    sine.atan2(cosine) / 2.0
}

/// Where each wall meets the next.
pub(super) fn corners(walls: &[Wall], ring: &[Coord]) -> Vec<Coord> {
    let mut corners = Vec::new();
    for (wall, next) in walls.iter().zip(walls.iter().cycle().skip(1)) {
        let joint = (ring[wall.points.end - 1] + ring[next.points.start]) / 2.0;
        let along = (next.middle() - wall.middle()).wedge_product(next.direction())
            / wall.direction().wedge_product(next.direction());
        let crossing = wall.middle() + wall.direction() * along;
        if (crossing - joint).magnitude() <= FARTHEST_CORNER {
            corners.push(crossing);
        } else {
            corners.extend([wall.nearest(joint), next.nearest(joint)]);
        }
    }
    corners
}
