//! Where things stand: streets, blocks and plots.

use fastrand::Rng;

use super::{
    HEIGHT_M, WIDTH_M,
    sketch::{Colour, Pen, Sketch, Spot, lit, oblong, rounded},
    things::{self, between},
};

/// From the middle of one street to the next.
const BLOCK: Spot = (88.0, 70.0);
const COLUMNS: u8 = 4;
const ROWS: u8 = 3;
const STREET_WIDTH: f32 = 7.5;
const PLOT: Spot = (19.0, 29.0);
const ASPHALT: Colour = [98, 98, 100];
const CONCRETE: Colour = [178, 174, 164];
const PAINT: Colour = [226, 224, 214];
const LAWNS: [Colour; 4] = [[96, 116, 68], [112, 122, 76], [86, 108, 64], [132, 130, 88]];

pub(super) fn lay_out(seed: u64, is_earlier: bool) -> Sketch {
    let mut sketch = Sketch::new(is_earlier);
    let rng = &mut Rng::with_seed(seed);
    let mut ground = sketch.pen();
    let middle = (WIDTH_M / 2.0, HEIGHT_M / 2.0);
    fields(&mut ground, rng);
    for spot in [(60.0, 14.0), (370.0, 276.0)] {
        things::house(&mut ground.gone("farmhouse", 1).at(spot, 0.0), &mut rng.clone(), 13.0, 10.0);
    }
    let pen = &mut ground
        .at(middle, between(rng, 4.0, 8.0) * if seed.is_multiple_of(2) { -1.0 } else { 1.0 });
    let width = BLOCK.0 * f32::from(COLUMNS);
    let height = BLOCK.1 * f32::from(ROWS);
    pen.fill(&rounded((0.0, 0.0), width + 16.0, height + 16.0, 12.0), LAWNS[1]);
    pen.fill(&rounded((0.0, 0.0), width + STREET_WIDTH, height + STREET_WIDTH, 8.0), ASPHALT);
    for (column, row) in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (column, row))) {
        let x = (f32::from(column) + 0.5) * BLOCK.0 - width / 2.0;
        let pen = &mut pen.at((x, (f32::from(row) + 0.5) * BLOCK.1 - height / 2.0), 0.0);
        street(pen, rng);
        match (column, row) {
            (2, 1) => shops(pen, rng),
            (0, 2) => park(pen, rng),
            _ => homes(pen, rng),
        }
    }
    sketch.finished()
}

fn fields(pen: &mut Pen, rng: &mut Rng) {
    pen.fill(&oblong((WIDTH_M / 2.0, HEIGHT_M / 2.0), WIDTH_M, HEIGHT_M), LAWNS[0]);
    let crops = [[124, 128, 80], [150, 136, 100], [92, 114, 66], [136, 116, 90]];
    let width = WIDTH_M / 5.0;
    let height = HEIGHT_M / 3.0;
    for (column, row) in (0..3_u8).flat_map(|row| (0..5_u8).map(move |column| (column, row))) {
        let x = (f32::from(column) + 0.5) * width;
        let y = (f32::from(row) + 0.5) * height;
        pen.fill(&oblong((x, y), width - 2.0, height - 2.0), crops[rng.usize(..crops.len())]);
        for furrow in -22..=22_i8 {
            pen.wash(
                &oblong((x + f32::from(furrow) * 1.8, y), 0.6, height - 3.0),
                [40, 36, 20],
                rng.u8(10..34),
            );
        }
    }
}

/// The pavement round a block, and the street on its north side.
fn street(pen: &mut Pen, rng: &mut Rng) {
    let width = BLOCK.0 - STREET_WIDTH;
    let depth = BLOCK.1 - STREET_WIDTH;
    pen.fill(&rounded((0.0, 0.0), width, depth, 4.0), CONCRETE);
    pen.fill(&rounded((0.0, 0.0), width - 3.2, depth - 3.2, 2.5), LAWNS[0]);
    let y = -BLOCK.1 / 2.0;
    for lane in [-1.7, 1.7] {
        pen.wash(&oblong((0.0, y + lane), width, 1.5), [60; 3], 36);
    }
    for dash in -5..=5_i8 {
        pen.wash(&oblong((f32::from(dash) * 7.0, y), 3.0, 0.14), PAINT, 190);
    }
    for place in -3..=3_i8 {
        if rng.f32() < 0.25 {
            let side = if rng.bool() { 1.0 } else { -1.0 };
            things::car(
                &mut pen.at((f32::from(place) * 10.0, y + side * 2.5), 90.0 - side * 90.0),
                rng,
            );
        }
    }
}

fn homes(pen: &mut Pen, rng: &mut Rng) {
    for facing in [0.0, 180.0] {
        for place in [-1.5, -0.5, 0.5, 1.5] {
            plot(&mut pen.at((0.0, 0.0), facing).at((place * PLOT.0, PLOT.1 / 2.0), 0.0), rng);
        }
    }
}

/// The street lies towards +y.
fn plot(pen: &mut Pen, rng: &mut Rng) {
    let lawn = lit(LAWNS[rng.usize(..LAWNS.len())], between(rng, 0.92, 1.08));
    pen.fill(&oblong((0.0, 0.0), PLOT.0, PLOT.1), [74, 76, 56]);
    pen.fill(&oblong((0.0, 0.2), PLOT.0 - 0.5, PLOT.1), lawn);
    for _ in 0..5 {
        let centre = (between(rng, -6.0, 6.0), between(rng, -11.0, 11.0));
        let size = between(rng, 0.8, 3.0);
        pen.wash(&things::blob(rng, centre, size, 12), [150, 134, 98], rng.u8(20..70));
    }
    let side = if rng.bool() { 1.0 } else { -1.0 };
    pen.fill(&oblong((side * 7.2, 9.2), 3.2, 13.0), lit(CONCRETE, between(rng, 0.75, 1.05)));
    if rng.f32() < 0.6 {
        things::car(
            &mut pen.at((side * 7.2, between(rng, 7.5, 11.5)), between(rng, -93.0, -87.0)),
            rng,
        );
    }
    let width = between(rng, 10.5, 13.2);
    let depth = between(rng, 8.6, 10.6);
    pen.fill(&oblong((-side * 1.0, 11.0), 1.1, 8.0), CONCRETE);
    things::house(
        &mut pen
            .sometimes_new("house", 20)
            .at((-side * 1.9, between(rng, 2.5, 4.2)), between(rng, -2.0, 2.0)),
        rng,
        width,
        depth,
    );
    if rng.f32() < 0.26 {
        things::pool(&mut pen.sometimes_new("pool", 5).at((-side * 3.0, -8.8), 0.0), rng);
    } else if rng.bool() {
        let radius = between(rng, 2.2, 3.6);
        things::tree(&mut pen.at((-side * between(rng, 2.0, 5.0), -9.5), 0.0), rng, radius);
    } else {
        // With dice of its own, so that all else stays as on the later date.
        things::pool(&mut pen.gone("old pool", 12).at((-side * 3.0, -8.8), 0.0), &mut rng.clone());
    }
    if rng.f32() < 0.6 {
        let radius = between(rng, 1.8, 2.8);
        things::tree(&mut pen.at((side * 6.2, between(rng, -11.0, -7.0)), 0.0), rng, radius);
    }
}

fn shops(pen: &mut Pen, rng: &mut Rng) {
    pen.fill(&oblong((0.0, 0.0), 76.0, 58.0), lit(ASPHALT, 1.15));
    things::warehouse(&mut pen.at((-16.0, -13.0), 0.0), rng, 38.0, 24.0);
    things::warehouse(&mut pen.at((22.0, -13.0), 0.0), rng, 24.0, 22.0);
    for y in [9.0, 14.4, 25.5] {
        for bay in -12..=12_i8 {
            let x = f32::from(bay) * 2.7;
            pen.wash(&oblong((x + 1.35, y), 0.12, 5.0), PAINT, 200);
            if rng.f32() < 0.45 {
                things::car(
                    &mut pen.at((x, y + between(rng, -0.2, 0.2)), between(rng, 87.0, 93.0)),
                    rng,
                );
            }
        }
    }
}

fn park(pen: &mut Pen, rng: &mut Rng) {
    for angle in [36.0, -36.0] {
        pen.at((0.0, 0.0), angle).fill(&oblong((0.0, 0.0), 92.0, 1.8), [184, 168, 136]);
    }
    for (column, row) in (-2..=2_i8).flat_map(|row| (-3..=3_i8).map(move |column| (column, row))) {
        if rng.f32() < 0.6 {
            let mut scattered = |step: i8| f32::from(step) * 11.0 + between(rng, -2.0, 2.0);
            let centre = (scattered(column), scattered(row));
            let radius = between(rng, 2.6, 4.6);
            things::tree(&mut pen.at(centre, 0.0), rng, radius);
        }
    }
}
