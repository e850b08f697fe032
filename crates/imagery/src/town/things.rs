//! How each kind of thing looks from above. Each is drawn around its pen's origin.

use fastrand::Rng;

use super::sketch::{Colour, Pen, Spot, lit, oblong, rounded};

const ORIGIN: Spot = (0.0, 0.0);
const ROOFS: [Colour; 7] = [
    [158, 92, 70],
    [176, 116, 88],
    [128, 122, 116],
    [150, 146, 140],
    [134, 108, 90],
    [182, 172, 156],
    [104, 100, 98],
];
const PAINTS: [Colour; 8] = [
    [236, 236, 234],
    [228, 230, 232],
    [176, 180, 186],
    [150, 154, 160],
    [38, 40, 46],
    [160, 38, 36],
    [44, 72, 128],
    [92, 96, 102],
];
const GLASS: Colour = [30, 38, 48];

pub(super) fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + rng.f32() * (high - low)
}

/// A pitched roof whose ridge runs along x, perhaps with an array on its sunnier slope.
pub(super) fn house(pen: &mut Pen, rng: &mut Rng, width: f32, depth: f32) {
    let pen = &mut pen.raised(5.0);
    let eaves = oblong(ORIGIN, width, depth);
    let colour = lit(ROOFS[rng.usize(..ROOFS.len())], between(rng, 0.9, 1.1));
    pen.shadow(&eaves, between(rng, 4.0, 6.5));
    pen.fill(&eaves, lit(colour, 0.8));
    pen.plant("building", &eaves);
    let hip = if rng.bool() { depth * 0.32 } else { 0.0 };
    let west = (hip - width / 2.0, 0.0);
    let east = (width / 2.0 - hip, 0.0);
    let [a, b, c, d] = eaves;
    for (slope, facing) in [
        ([a, b, east, west], (0.0, -1.0)),
        ([c, d, west, east], (0.0, 1.0)),
        ([d, a, west, west], (-1.0, 0.0)),
        ([b, c, east, east], (1.0, 0.0)),
    ] {
        pen.fill(&slope, lit(colour, 0.96 + 0.2 * pen.sunniness(facing)));
    }
    for course in 1..(depth / 0.36) as u8 {
        let y = f32::from(course) * 0.36 - depth / 2.0;
        pen.wash(
            &oblong((0.0, y), width - 2.0 * hip * (1.0 - y.abs() * 2.0 / depth), 0.06),
            [0; 3],
            34,
        );
    }
    pen.fill(&oblong(ORIGIN, width - 2.0 * hip, 0.22), lit(colour, 1.22));
    let sunny = pen.sunniness((0.0, 1.0)).signum();
    let chimney = oblong((between(rng, -2.5, 2.5), -sunny * 1.5), 0.6, 0.8);
    pen.raised(6.0).shadow(&chimney, 1.5);
    pen.raised(6.0).fill(&chimney, [170, 160, 150]);
    if rng.f32() < 0.36 {
        let columns = rng.u8(4..=((width - 2.0 * hip - 1.0) as u8).max(4));
        solar_array(
            &mut pen.sometimes_new("array", 5).at((0.0, sunny * depth / 4.0), 0.0),
            rng,
            columns,
            2,
        );
    }
}

/// Modules of 1 m by 1.65 m, edge to edge.
pub(super) fn solar_array(pen: &mut Pen, rng: &mut Rng, columns: u8, rows: u8) {
    let width = f32::from(columns);
    let depth = f32::from(rows) * 1.65;
    let whole = oblong(ORIGIN, width + 0.06, depth + 0.06);
    let cells = [[36, 48, 82], [30, 36, 54], [48, 62, 98]][rng.usize(..3)];
    pen.fill(&whole, [138, 146, 160]);
    pen.plant("solar_panel", &whole);
    for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row))) {
        let centre =
            (f32::from(column) + 0.5 - width / 2.0, (f32::from(row) + 0.5) * 1.65 - depth / 2.0);
        pen.fill(&oblong(centre, 0.92, 1.56), lit(cells, between(rng, 0.93, 1.08)));
    }
}

/// A flat roof with rows of arrays and some plant.
pub(super) fn warehouse(pen: &mut Pen, rng: &mut Rng, width: f32, depth: f32) {
    let pen = &mut pen.raised(7.0);
    let walls = oblong(ORIGIN, width, depth);
    pen.shadow(&walls, 7.0);
    pen.fill(&walls, [214, 212, 206]);
    pen.fill(&oblong(ORIGIN, width - 0.8, depth - 0.8), [186, 186, 182]);
    pen.plant("building", &walls);
    for row in [-1.0, 0.0, 1.0] {
        solar_array(
            &mut pen.at((-width / 8.0, row * depth / 3.4), 0.0),
            rng,
            (width * 0.55) as u8,
            2,
        );
        let unit = oblong((width * between(rng, 0.28, 0.4), row * depth / 3.4), 1.8, 1.4);
        pen.raised(8.0).shadow(&unit, 1.4);
        pen.raised(8.0).fill(&unit, [222, 224, 224]);
    }
}

/// Nose along x.
pub(super) fn car(pen: &mut Pen, rng: &mut Rng) {
    let pen = &mut pen.raised(1.5);
    let length = between(rng, 4.1, 4.8);
    let paint = PAINTS[rng.usize(..PAINTS.len())];
    let body = rounded(ORIGIN, length, 1.82, 0.45);
    pen.shadow(&body, 1.4);
    pen.fill(&body, lit(paint, 0.9));
    pen.fill(&rounded(ORIGIN, length - 0.3, 1.5, 0.4), paint);
    pen.fill(&rounded((-0.3, 0.0), length * 0.62, 1.54, 0.35), GLASS);
    pen.fill(&rounded((-0.42, 0.0), length * 0.36, 1.3, 0.2), lit(paint, 1.05));
    pen.plant("vehicle", &body);
}

pub(super) fn pool(pen: &mut Pen, rng: &mut Rng) {
    let length = between(rng, 6.0, 8.5);
    let width = between(rng, 3.2, 4.2);
    let radius = if rng.bool() { 0.1 } else { 1.3 };
    let water = rounded(ORIGIN, length, width, radius);
    let colour = [[84, 186, 208], [66, 164, 204], [112, 200, 208]][rng.usize(..3)];
    pen.fill(&oblong(ORIGIN, length + 2.4, width + 2.2), [204, 192, 172]);
    pen.fill(&rounded(ORIGIN, length + 0.6, width + 0.6, radius + 0.3), [230, 226, 216]);
    pen.fill(&water, colour);
    for deeper in [0.8, 0.6, 0.4] {
        let centre = (length * (1.0 - deeper) * 0.36, 0.0);
        pen.wash(&rounded(centre, length * deeper, width * 0.8, 1.1), [20, 100, 170], 34);
    }
    pen.plant("swimming_pool", &water);
}

/// A crown of many tufts, brighter towards the sun.
pub(super) fn tree(pen: &mut Pen, rng: &mut Rng, radius: f32) {
    let pen = &mut pen.raised(4.0);
    let leaves = [[62, 88, 46], [50, 76, 46], [80, 100, 50]][rng.usize(..3)];
    let crown = blob(rng, ORIGIN, radius, 22);
    pen.shadow(&crown, radius * 1.7);
    pen.fill(&crown, lit(leaves, 0.55));
    for _ in 0..(radius * radius * 11.0) as u32 {
        let reach = rng.f32().sqrt() * 0.85;
        let (sin, cos) = between(rng, 0.0, 6.3).sin_cos();
        let light = between(rng, 0.72, 1.25) + 0.4 * reach * pen.sunniness((cos, sin));
        let size = between(rng, 0.3, 0.7);
        pen.fill(
            &blob(rng, (cos * reach * radius, sin * reach * radius), size, 7),
            lit(leaves, light),
        );
    }
    pen.plant("tree", &crown);
}

/// A ragged disc.
pub(super) fn blob(rng: &mut Rng, (x, y): Spot, radius: f32, corners: u8) -> Vec<Spot> {
    let corner = |index: u8| {
        let (sin, cos) = (f32::from(index) / f32::from(corners) * std::f32::consts::TAU).sin_cos();
        let reach = radius * between(rng, 0.84, 1.1);
        (x + cos * reach, y + sin * reach)
    };
    (0..corners).map(corner).collect()
}
