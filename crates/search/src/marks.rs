//! Numbers drawn on an image, so that a model can pick instead of writing coordinates.

use geoloupe_core::{Pixel, Point, Rect, Size, Unit};
use image::RgbaImage;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

const YELLOW: [u8; 3] = [255, 235, 59];
const BLACK: [u8; 3] = [0, 0, 0];
/// The side of a grid cell in pixels. On a 1024×600 image it gives 24×14, and it leaves most of
/// a cell clear of its three digits.
const CELL: f64 = 42.7;

/// Numbered cells, from 1 at the top left, row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct MarkGrid {
    pub columns: u32,
    pub rows: u32,
}

impl MarkGrid {
    /// The grid for an image of this size.
    pub fn over(size: Size) -> Self {
        let long = f64::from(size.width.max(size.height));
        let cell = CELL.max(long / 24.0);
        let Size { width, height } =
            Size::nearest(f64::from(size.width) / cell, f64::from(size.height) / cell);
        Self { columns: width, rows: height }
    }

    /// The cell with this number, if there is one.
    pub fn cell(self, number: u32) -> Option<Rect<Unit>> {
        let index = number.checked_sub(1).filter(|index| *index < self.columns * self.rows)?;
        let width = 1.0 / f64::from(self.columns);
        let height = 1.0 / f64::from(self.rows);
        Some(Rect::new(
            f64::from(index % self.columns) * width,
            f64::from(index / self.columns) * height,
            width,
            height,
        ))
    }

    /// Draws faint lines, and each number in the middle of its cell.
    pub fn draw(self, image: &mut RgbaImage) {
        let whole = Rect::of(image.dimensions().into());
        for (number, cell) in
            (1..).map_while(|number| Some((number, whole.stitch(self.cell(number)?))))
        {
            tint(image, Rect::new(cell.x, cell.y, cell.width, 1.0), [255; 3], 0.3);
            tint(image, Rect::new(cell.x, cell.y, 1.0, cell.height), [255; 3], 0.3);
            label(image, &number.to_string(), cell.centre(), RasterHeight::Size16, 0.45);
        }
    }
}

/// Frames each box, and writes its number, from 1, beside it rather than over it.
pub fn draw_boxes(image: &mut RgbaImage, boxes: &[Rect<Unit>]) {
    let whole = Rect::of(image.dimensions().into());
    let frames: Vec<_> = boxes.iter().map(|bounds| whole.stitch(*bounds).grown(3.0, 3.0)).collect();
    for frame in &frames {
        draw_frame(image, *frame);
    }
    let mut taken = frames.clone();
    for (number, frame) in (1_u32..).zip(&frames) {
        let number = &number.to_string();
        let plate = plate(number, frame.centre(), RasterHeight::Size24);
        let x = frame.width.midpoint(plate.width);
        let y = frame.height.midpoint(plate.height);
        let spots = [(0.0, -y), (0.0, y), (-x, 0.0), (x, 0.0)].map(|(x, y)| {
            Rect::new(plate.x + x, plate.y + y, plate.width, plate.height).clamped(whole)
        });
        let hidden = |spot: &Rect<Pixel>| {
            taken.iter().map(|other| other.shared_area(*spot)).sum::<f64>() as u64
        };
        let spot = spots.into_iter().min_by_key(hidden).unwrap_or(plate);
        label(image, number, spot.centre(), RasterHeight::Size24, 0.8);
        taken.push(spot);
    }
}

/// Frames the candidate of a sheet's panel, and writes the panel's number and width in its corners.
pub(crate) fn draw_panel(
    image: &mut RgbaImage,
    panel: Rect<Unit>,
    candidate: Rect<Unit>,
    number: u32,
    metres: Option<f64>,
) {
    let whole = Rect::of(image.dimensions().into());
    let panel = whole.stitch(panel);
    draw_frame(image, whole.stitch(candidate).grown(3.0, 3.0));
    let [top_left, _, _, bottom_left] = panel.corners();
    let mut write = |text: &str, corner, height| {
        let spot = plate(text, corner, height).clamped(panel);
        label(image, text, spot.centre(), height, 0.7);
    };
    write(&number.to_string(), top_left, RasterHeight::Size24);
    if let Some(metres) = metres {
        write(&format!("{metres:.0} m"), bottom_left, RasterHeight::Size16);
    }
}

fn draw_frame(image: &mut RgbaImage, frame: Rect<Pixel>) {
    for [from, to] in
        [[0, 1], [1, 2], [2, 3], [3, 0]].map(|ends| ends.map(|end| frame.corners()[end]))
    {
        tint(image, Rect::between(from.x, from.y, to.x, to.y).grown(1.0, 1.0), YELLOW, 1.0);
    }
}

fn plate(text: &str, centre: Point<Pixel>, height: RasterHeight) -> Rect<Pixel> {
    let width = text.len() * get_raster_width(FontWeight::Bold, height);
    Rect::around(centre, width as f64 + 2.0, height.val() as f64 - 2.0)
}

fn label(
    image: &mut RgbaImage,
    text: &str,
    centre: Point<Pixel>,
    height: RasterHeight,
    shade: f32,
) {
    let plate = plate(text, centre, height);
    tint(image, plate, BLACK, shade);
    let mut left = plate.x as i64 + 1;
    for digit in text.chars().filter_map(|digit| get_raster(digit, FontWeight::Bold, height)) {
        for (y, row) in (plate.y as i64..).zip(digit.rows()) {
            for (x, ink) in (left..).zip(row) {
                blend(image, x, y, YELLOW, f32::from(*ink) / 255.0);
            }
        }
        left += digit.width() as i64;
    }
}

fn tint(image: &mut RgbaImage, rect: Rect<Pixel>, colour: [u8; 3], opacity: f32) {
    for y in rect.y as i64..rect.bottom() as i64 {
        for x in rect.x as i64..rect.right() as i64 {
            blend(image, x, y, colour, opacity);
        }
    }
}

fn blend(image: &mut RgbaImage, x: i64, y: i64, colour: [u8; 3], opacity: f32) {
    let (Ok(x), Ok(y)) = (x.try_into(), y.try_into()) else { return };
    let Some(pixel) = image.get_pixel_mut_checked(x, y) else { return };
    let mix = |band: usize| {
        (f32::from(pixel[band]) * (1.0 - opacity) + f32::from(colour[band]) * opacity) as u8
    };
    pixel.0 = [mix(0), mix(1), mix(2), 255];
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    #[test]
    fn a_wide_view_has_24_by_14_cells_numbered_row_by_row() {
        let grid = MarkGrid::over((1024, 600).into());
        assert_eq!(grid, MarkGrid { columns: 24, rows: 14 });
        assert_eq!(grid.cell(26), Some(Rect::new(1.0 / 24.0, 1.0 / 14.0, 1.0 / 24.0, 1.0 / 14.0)));
        assert_eq!([grid.cell(0), grid.cell(337)], [None; 2]);
    }

    #[test]
    fn a_mark_leaves_its_object_clear_even_in_a_corner() {
        let ground = Rgba([40, 80, 40, 255]);
        let mut image = RgbaImage::from_pixel(200, 200, ground);
        draw_boxes(&mut image, &[Rect::new(0.0, 0.0, 0.2, 0.2)]);
        assert!((0..40 * 40).all(|index| image[(index % 40, index / 40)] == ground));
        assert!(image.pixels().any(|pixel| pixel.0[..3] == YELLOW));
    }
}
