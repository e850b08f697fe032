//! Depthwise convolution, which filters each channel alone.
//!
//! That of `rten` 0.28 uses no SIMD, and takes half of a `ConvNeXt`'s time.
#![expect(clippy::inline_always, reason = "SIMD code must take on its caller's instruction set")]

use rayon::prelude::*;
use rten_simd::{
    Isa, SimdOp,
    ops::{BitOps, NumOps},
};

/// The floats in the widest SIMD register. The channels must fill whole ones.
const LANES: usize = 16;
const LARGEST_SIDE: usize = 7;
/// Neighbours are summed together, since they read mostly the same features.
const PIXELS_AT_ONCE: usize = 8;

/// Rows, columns and channels, with the values in that order.
pub(crate) type Grid = ([usize; 3], Vec<f32>);

/// A square of weights for each channel.
pub(crate) struct Kernel {
    side: usize,
    channels: usize,
    /// By row, column and channel.
    weights: Vec<f32>,
}

impl Kernel {
    /// From the shape and the order that ONNX has.
    pub(crate) fn new(shape: [usize; 4], values: &[f32]) -> Result<Self, String> {
        let [channels, _, side, _] = shape;
        let is_square = shape[1..] == [1, side, side] && matches!(side, 3 | 5 | LARGEST_SIDE);
        if !is_square || channels == 0 || channels % LANES != 0 {
            return Err(format!(
                "a kernel has the shape {shape:?}, not [a multiple of {LANES}, 1, s, s] with an s of 3, 5 or 7"
            ));
        }
        let at_cell = |cell| values.iter().copied().skip(cell).step_by(side * side);
        Ok(Self { side, channels, weights: (0..side * side).flat_map(at_cell).collect() })
    }

    /// The features come padded at the left and right. Above and below them are zeros.
    pub(crate) fn convolve(&self, features: &Grid) -> Result<Grid, String> {
        let [height, width, channels] = features.0;
        if width < self.side || channels != self.channels {
            return Err(format!("a depthwise kernel does not fit features of {:?}", features.0));
        }
        let shape = [height, width - self.side + 1, channels];
        let mut values = vec![0.0; shape.iter().product()];
        let rows = values.par_chunks_mut(shape[1] * channels).enumerate();
        rows.for_each(|(y, result)| Row { features, kernel: self, y, result }.dispatch());
        Ok((shape, values))
    }
}

/// The work for one row of the result.
struct Row<'a> {
    features: &'a Grid,
    kernel: &'a Kernel,
    y: usize,
    result: &'a mut [f32],
}

impl SimdOp for Row<'_> {
    type Output = ();

    /// The side is made a constant, so that the sums and weights stay in registers.
    #[inline(always)]
    fn eval<I: Isa>(mut self, isa: I) {
        match self.kernel.side {
            3 => self.fill::<3>(isa),
            5 => self.fill::<5>(isa),
            _ => self.fill::<LARGEST_SIDE>(isa),
        }
    }
}

impl Row<'_> {
    #[inline(always)]
    fn fill<const SIDE: usize>(&mut self, isa: impl Isa) {
        let pixels = self.result.len() / self.kernel.channels;
        let grouped = pixels - pixels % PIXELS_AT_ONCE;
        for x in (0..grouped).step_by(PIXELS_AT_ONCE) {
            self.fill_pixels::<SIDE, PIXELS_AT_ONCE>(isa, x);
        }
        for x in grouped..pixels {
            self.fill_pixels::<SIDE, 1>(isa, x);
        }
    }

    /// Works out `N` pixels, from the column `x` on.
    #[inline(always)]
    fn fill_pixels<const SIDE: usize, const N: usize>(&mut self, isa: impl Isa, x: usize) {
        let simd = isa.f32();
        let &([height, width, channels], ref features) = self.features;
        let rows = self.y.saturating_sub(SIDE / 2)..height.min(self.y + SIDE / 2 + 1);
        for channel in (0..channels).step_by(simd.len()) {
            let mut sums = [simd.zero(); N];
            for row in rows.clone() {
                let features = &features[(row * width + x) * channels + channel..];
                let mut seen = [simd.zero(); PIXELS_AT_ONCE + LARGEST_SIDE - 1];
                for (column, value) in seen[..N + SIDE - 1].iter_mut().enumerate() {
                    *value = simd.load(&features[column * channels..]);
                }
                let first = (row + SIDE / 2 - self.y) * SIDE * channels + channel;
                for column in 0..SIDE {
                    let weight = simd.load(&self.kernel.weights[first + column * channels..]);
                    for (sum, value) in sums.iter_mut().zip(&seen[column..]) {
                        *sum = simd.mul_add(*value, weight, *sum);
                    }
                }
            }
            for (pixel, sum) in sums.into_iter().enumerate() {
                simd.store(sum, &mut self.result[(x + pixel) * channels + channel..]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rstest::rstest;

    use super::*;

    /// Small whole numbers, whose sums are exact in any order.
    fn numbers(count: usize, step: usize) -> Vec<f32> {
        (0..count).map(|index| (index * step % 23) as f32 - 11.0).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(48))]

        #[test]
        fn each_value_is_the_weighted_sum_of_its_neighbours(
            side in prop::sample::select(&[3_usize, 5, 7][..]),
            height in 1..10_usize,
            width in 1..20_usize,
            channels in (1..4_usize).prop_map(|count| count * LANES),
        ) {
            let padded = width + side - 1;
            let features = ([height, padded, channels], numbers(height * padded * channels, 7));
            let weights = numbers(channels * side * side, 5);
            let kernel = Kernel::new([channels, 1, side, side], &weights).unwrap();
            let (shape, result) = kernel.convolve(&features).unwrap();
            prop_assert_eq!(shape, [height, width, channels]);
            let wanted = (0..height * width * channels).map(|index| {
                let (pixel, channel) = (index / channels, index % channels);
                let products = (0..side * side).filter_map(|cell| {
                    let row = (pixel / width + cell / side).checked_sub(side / 2)?;
                    let column = pixel % width + cell % side;
                    let feature = features.1.get((row * padded + column) * channels + channel)?;
                    Some(feature * weights[channel * side * side + cell])
                });
                products.sum::<f32>()
            });
            prop_assert_eq!(result, wanted.collect::<Vec<_>>());
        }
    }

    #[rstest]
    fn a_kernel_that_it_cannot_run_is_refused(
        #[values([20, 1, 3, 3], [0, 1, 3, 3], [16, 2, 3, 3], [16, 1, 3, 5], [16, 1, 9, 9])]
        shape: [usize; 4],
    ) {
        let cause = Kernel::new(shape, &numbers(shape.iter().product(), 1)).err().unwrap();
        assert!(cause.contains(&format!("{shape:?}")));
    }

    #[rstest]
    fn features_that_do_not_fit_are_refused(#[values([4, 2, 16], [4, 4, 32])] shape: [usize; 3]) {
        let kernel = Kernel::new([16, 1, 3, 3], &numbers(144, 1)).unwrap();
        let cause = kernel.convolve(&(shape, numbers(shape.iter().product(), 1))).unwrap_err();
        assert!(cause.contains(&format!("{shape:?}")));
    }
}
