//! One square of imagery, as a descriptor for each of its patches.

use geoloupe_imagery::Patch;
use image::RgbaImage;
use nalgebra::{DMatrix, DVectorView};

use super::{Backbone, Descriptor, Patches};
use crate::DetectorError;

/// A patch's side, in pixels.
pub(super) const PATCH: usize = 14;
/// A tile's side, and the margin that it shares with each neighbour, in patches.
pub(super) const GRID: usize = 24;
pub(super) const MARGIN: usize = 2;
pub(super) const CORE: usize = GRID - 2 * MARGIN;
pub(super) const SIDE: usize = GRID * PATCH;

const DEEP: usize = 384;
/// DINOv2 is trained to overlook colour, which tells a pool from a roof.
const COLOURS: usize = 27;
const COLOUR_WEIGHT: f32 = 0.6;
/// Of brightness, red against blue, and green against both.
const COLOUR_RANGES: [(f32, f32); 3] = [(0.15, 0.85), (-0.2, 0.2), (-0.1, 0.1)];
pub(super) const DIMENSIONS: usize = DEEP + COLOURS;

/// An object is described by a bell over it, this share of its side wide.
const POOL_SIGMA: f64 = 0.25;
const LEAST_SIGMA: f64 = 0.4;

pub(super) struct Tile {
    /// Of its first patch, margin included.
    pub(super) origin: Patches,
    /// A column for each patch, row by row.
    pub(super) features: DMatrix<f32>,
    /// Whether each patch has imagery at its middle.
    pub(super) valid: Vec<bool>,
}

impl Tile {
    pub(super) fn new(
        backbone: &Backbone,
        origin: Patches,
        image: &RgbaImage,
    ) -> Result<Self, DetectorError> {
        let pixels = image.as_chunks::<4>().0;
        let value = |pixel: &[u8; 4], band: usize| {
            if pixel[3] < Patch::VALID { 0.5 } else { f32::from(pixel[band]) / 255.0 }
        };
        let planes: Vec<_> =
            (0..3).flat_map(|band| pixels.iter().map(move |pixel| value(pixel, band))).collect();
        let corner = |index: usize| (index / GRID * SIDE + index % GRID) * PATCH;
        let mut features = DMatrix::zeros(DIMENSIONS, GRID * GRID);
        for (index, mut column) in features.column_iter_mut().enumerate() {
            column.rows_mut(DEEP, COLOURS).copy_from_slice(&colours(&planes, corner(index)));
        }
        for (mut column, deep) in
            features.column_iter_mut().zip(backbone.describe(planes)?.chunks(DEEP))
        {
            column.rows_mut(0, DEEP).copy_from(&DVectorView::from_slice(deep, DEEP).normalize());
        }
        let is_valid = |index| pixels[corner(index) + PATCH / 2 * (SIDE + 1)][3] >= Patch::VALID;
        Ok(Self { origin, features, valid: (0..GRID * GRID).map(is_valid).collect() })
    }

    pub(super) fn middle(&self) -> Patches {
        self.origin.add_scalar(GRID as f64 / 2.0)
    }

    /// The middle of the patch with this index.
    pub(super) fn place(&self, index: usize) -> Patches {
        self.origin + Patches::new((index % GRID) as f64 + 0.5, (index / GRID) as f64 + 0.5)
    }

    /// The indices of the patches with imagery, outside the margin.
    pub(super) fn core(&self) -> impl Iterator<Item = usize> {
        let is_inner = |along: usize| (MARGIN..GRID - MARGIN).contains(&along);
        (0..GRID * GRID).filter(move |index| {
            self.valid[*index] && is_inner(index % GRID) && is_inner(index / GRID)
        })
    }

    /// What an object looks like. None where there is no imagery.
    pub(super) fn describe(&self, centre: Patches, sides: Patches) -> Option<Descriptor> {
        let sigma = sides.map(|side| (POOL_SIGMA * side).max(LEAST_SIGMA));
        let mut sum = Descriptor::zeros(DIMENSIONS);
        let mut total = 0.0;
        for index in (0..GRID * GRID).filter(|index| self.valid[*index]) {
            let weight = (-(self.place(index) - centre).component_div(&sigma).norm_squared() / 2.0)
                .exp() as f32;
            if weight > 1e-3 {
                sum.axpy(weight, &self.features.column(index), 1.0);
                total += weight;
            }
        }
        (total > 0.0).then(|| sum / total)
    }
}

/// A soft 3 × 3 × 3 histogram of the four quarters of the patch at `corner`.
fn colours(planes: &[f32], corner: usize) -> [f32; COLOURS] {
    const HALF: usize = PATCH / 2;
    let mut bins = [0.0; COLOURS];
    for quarter in [0, HALF, HALF * SIDE, HALF * SIDE + HALF] {
        let [red, green, blue] = [0, 1, 2].map(|band| {
            let rows = planes[band * SIDE * SIDE + corner + quarter..].chunks(SIDE).take(HALF);
            rows.flat_map(|row| &row[..HALF]).sum::<f32>() / (HALF * HALF) as f32
        });
        let values = [(red + green + blue) / 3.0, red - blue, green - red.midpoint(blue)];
        let share = |axis: usize, level: usize| {
            let (low, high) = COLOUR_RANGES[axis];
            let place = 2.0 * ((values[axis] - low) / (high - low)).clamp(0.0, 1.0);
            (1.0 - (place - level as f32).abs()).max(0.0)
        };
        for (index, bin) in bins.iter_mut().enumerate() {
            *bin +=
                share(0, index / 9) * share(1, index / 3 % 3) * share(2, index % 3) * COLOUR_WEIGHT
                    / 4.0;
        }
    }
    bins
}
