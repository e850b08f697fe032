//! What goes into a net and what comes out: planes of numbers over an image.

use geoloupe_core::{Pixel, Rect};

/// Channels of rows. They may reach past the image, into the padding.
pub(crate) struct Maps {
    pub(crate) channels: usize,
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Image pixels to each cell.
    pub(crate) stride: usize,
    pub(crate) values: Vec<f32>,
}

impl Maps {
    pub(crate) fn zeros(width: usize, height: usize) -> Self {
        Self { channels: 1, width, height, stride: 1, values: vec![0.0; width * height] }
    }

    pub(crate) fn at(&self, channel: usize, x: usize, y: usize) -> f32 {
        self.values[self.index(channel, x, y)]
    }

    fn index(&self, channel: usize, x: usize, y: usize) -> usize {
        (channel * self.height + y) * self.width + x
    }

    pub(crate) fn bounds(&self) -> Rect<Pixel> {
        Rect::new(0.0, 0.0, self.width as f64, self.height as f64)
    }

    pub(crate) fn turn_half_round(&mut self) {
        self.values.chunks_mut(self.width * self.height).for_each(<[f32]>::reverse);
    }

    /// Becomes the mean of itself and of other maps of the same shape.
    pub(crate) fn average_with(&mut self, other: &Self) {
        for (value, other) in self.values.iter_mut().zip(&other.values) {
            *value = value.midpoint(*other);
        }
    }

    /// The cells of a part, which must be whole and inside.
    pub(crate) fn cropped(&self, part: Rect<Pixel>) -> Self {
        let [left, top, width, height] = part.to_array().map(|value| value as usize);
        let mut values = Vec::with_capacity(self.channels * width * height);
        for channel in 0..self.channels {
            for y in top..top + height {
                values.extend_from_slice(&self.values[self.index(channel, left, y)..][..width]);
            }
        }
        Self { width, height, values, ..*self }
    }

    /// Lays `part` with its top-left cell here. The higher value wins, so no earlier mask is cut.
    pub(crate) fn paste(&mut self, part: &Self, left: usize, top: usize) {
        self.channels = self.channels.max(part.channels);
        self.values.resize(self.channels * self.width * self.height, 0.0);
        for (row, values) in part.values.chunks(part.width).enumerate() {
            let start = self.index(row / part.height, left, top + row % part.height);
            for (held, value) in self.values[start..].iter_mut().zip(values) {
                *held = held.max(*value);
            }
        }
    }
}
