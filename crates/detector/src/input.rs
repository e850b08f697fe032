//! An image as a net takes it.

use geoloupe_core::{Pixel, Rect};
use geoloupe_imagery::Patch;
use image::RgbaImage;

use crate::maps::Maps;

/// The sides of an input are multiples of this.
pub(crate) const ALIGNMENT: usize = 32;
/// What the net is shown where there is no imagery. Black would look like a solar panel.
const NO_DATA: f32 = 0.45;

/// An image, mirrored past its right and bottom. Only the parts that a net runs on become floats.
pub(crate) struct Input<'a> {
    image: &'a RgbaImage,
    /// The image's column for each of the input's, and likewise its rows.
    columns: Vec<usize>,
    rows: Vec<usize>,
}

impl<'a> Input<'a> {
    /// `turned` turns the padded image half round.
    pub(crate) fn new(image: &'a RgbaImage, turned: bool) -> Self {
        let [columns, rows] = [image.width(), image.height()].map(|side| {
            let side = side as usize;
            let there_and_back = (0..side).chain((0..side).rev()).cycle();
            let mut indices: Vec<_> =
                there_and_back.take(side.next_multiple_of(ALIGNMENT)).collect();
            if turned {
                indices.reverse();
            }
            indices
        });
        Self { image, columns, rows }
    }

    pub(crate) fn bounds(&self) -> Rect<Pixel> {
        Rect::new(0.0, 0.0, self.columns.len() as f64, self.rows.len() as f64)
    }

    pub(crate) fn whole(&self) -> Maps {
        self.cropped(self.bounds())
    }

    /// Red, green and blue from 0 to 1, of a part that must be whole and inside.
    pub(crate) fn cropped(&self, part: Rect<Pixel>) -> Maps {
        let [left, top, width, height] = part.to_array().map(|value| value as usize);
        let pixels = self.image.as_chunks::<4>().0;
        let mut values = Vec::with_capacity(3 * width * height);
        for band in 0..3 {
            let value = |pixel: [u8; 4]| {
                if pixel[3] < Patch::VALID { NO_DATA } else { f32::from(pixel[band]) / 255.0 }
            };
            for y in &self.rows[top..][..height] {
                let row = &pixels[y * self.image.width() as usize..];
                values.extend(self.columns[left..][..width].iter().map(|x| value(row[*x])));
            }
        }
        Maps { channels: 3, width, height, stride: 1, values }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use image::Rgba;

    use super::*;

    pub(crate) const SIDE: usize = 320;

    /// White boxes of x, y, width and height, on black.
    pub(crate) fn image_of(boxes: &[[usize; 4]]) -> RgbaImage {
        RgbaImage::from_fn(SIDE as u32, SIDE as u32, |column, row| {
            let holds = |&[x, y, width, height]: &[usize; 4]| {
                (x..x + width).contains(&(column as usize))
                    && (y..y + height).contains(&(row as usize))
            };
            Rgba(if boxes.iter().any(holds) { [255; 4] } else { [0, 0, 0, 255] })
        })
    }

    /// A net whose mask is the red of its input.
    pub(crate) fn red(mut input: Maps) -> Maps {
        assert_eq!([input.width % ALIGNMENT, input.height % ALIGNMENT], [0, 0]);
        input.values.truncate(input.width * input.height);
        Maps { channels: 1, ..input }
    }

    pub(crate) fn mask_of(boxes: &[[usize; 4]]) -> Maps {
        red(Input::new(&image_of(boxes), false).whole())
    }

    #[test]
    fn the_padding_mirrors_the_image_and_turns_with_it() {
        let pixels = [[0, 0, 0, 255], [255; 4], [0; 4]];
        let image = RgbaImage::from_raw(3, 1, pixels.concat()).unwrap();
        let mut straight = Input::new(&image, false).whole();
        assert_eq!((straight.width, straight.height), (32, 32));
        assert_eq!(straight.values[..7], [0.0, 1.0, NO_DATA, NO_DATA, 1.0, 0.0, 0.0]);
        straight.turn_half_round();
        assert!(Input::new(&image, true).whole().values == straight.values);
    }
}
