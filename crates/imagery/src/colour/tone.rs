/// Maps samples of any depth to bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stretch {
    black: f32,
    gain: f32,
}

impl Stretch {
    pub(crate) fn between(black: f32, white: f32) -> Self {
        Self { black, gain: if white > black { 255.0 / (white - black) } else { 1.0 } }
    }

    /// Values that nearly fill a power of two were balanced by their maker, and keep their tones.
    /// Raw sensor counts are stretched between their 0.5th and 99.5th percentiles.
    pub(crate) fn fit(values: impl Iterator<Item = f32>) -> Self {
        let mut values: Vec<f32> = values.filter(|value| value.is_finite()).collect();
        values.sort_unstable_by(f32::total_cmp);
        let Some(&brightest) = values.last() else { return Self::between(0.0, 255.0) };
        let percentile = |share: f64| values[((values.len() - 1) as f64 * share) as usize];
        let full = match brightest {
            ..=1.0 => 1.0,
            _ => (brightest + 1.0).log2().ceil().max(8.0).exp2() - 1.0,
        };
        if percentile(0.999) >= 0.7 * full && percentile(0.005) >= 0.0 {
            Self::between(0.0, full)
        } else if percentile(0.995) > percentile(0.005) {
            Self::between(percentile(0.005), percentile(0.995))
        } else {
            Self::between(values[0].min(0.0), brightest)
        }
    }

    pub(crate) fn apply(self, value: f32) -> u8 {
        ((value - self.black) * self.gain + 0.5) as u8
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::reflectance(1.0 / 255.0)]
    #[case::bytes_in_floats(1.0)]
    #[case::eleven_bits(2047.0 / 255.0)]
    #[case::sixteen_bits(257.0)]
    fn balanced_values_keep_their_tones(#[case] gain: f32) {
        let stretch = Stretch::fit((20..240_u8).map(|value| f32::from(value) * gain));
        assert_eq!(stretch.apply(100.0 * gain), 100);
    }

    #[test]
    fn raw_counts_fill_the_range() {
        let stretch = Stretch::fit((7000..9000_u16).map(f32::from).chain([f32::NAN]));
        assert_eq!([7000.0, 8000.0, 9000.0].map(|value| stretch.apply(value)), [0, 128, 255]);
    }
}
