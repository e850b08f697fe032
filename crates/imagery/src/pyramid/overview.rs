//! An overview that a file lacks, made in one pass and kept in a temporary file.

use std::thread;

use geoloupe_core::Size;
use parking_lot::Mutex;

use super::{Layer, spool::Spool};
use crate::{ImageryError, Patch};

/// Pixels to each of the overview's, along each axis.
pub(super) const STEP: u32 = 4;
/// A pass over more would take hours.
const MAX_PIXELS: u64 = 100_000_000_000;

pub(super) fn of(layer: &dyn Layer) -> Result<Spool, ImageryError> {
    let Size { width, height } = layer.size();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(ImageryError::processing("it is too large to show whole without overviews"));
    }
    let overview = Spool::new((width.div_ceil(STEP), height.div_ceil(STEP)).into())?;
    // A band is whole blocks and whole overview rows, so that bands are independent.
    let block = layer.block_size().height;
    let band = if block.is_multiple_of(STEP) { block } else { block * STEP };
    let tops = Mutex::new((0..height).step_by(band as usize));
    let next = || tops.lock().next();
    let work = || -> Result<(), ImageryError> {
        while let Some(top) = next() {
            let rows = shrink_band(layer, top, height.min(top + band))?;
            overview.write(0, top / STEP, rows.as_flattened())?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        let helper = scope.spawn(work);
        work()?;
        helper.join().map_err(|_| ImageryError::processing("a decoder failed"))?
    })?;
    Ok(overview)
}

/// The mean of the valid pixels in each square of the rows `top..bottom`.
fn shrink_band(layer: &dyn Layer, top: u32, bottom: u32) -> Result<Vec<[u8; 4]>, ImageryError> {
    let size = layer.size();
    let block = layer.block_size();
    let width = size.width.div_ceil(STEP) as usize;
    let mut sums = vec![[0_u16; 4]; width * (bottom - top).div_ceil(STEP) as usize];
    for row in top / block.height..bottom.div_ceil(block.height) {
        for column in 0..size.width.div_ceil(block.width) {
            let image = layer.decode(column, row)?;
            let lines = image.chunks_exact(image.width() as usize * 4);
            for (y, line) in (row * block.height - top..).zip(lines) {
                let sums = &mut sums[(y / STEP) as usize * width..][..width];
                for (x, pixel) in (column * block.width..).zip(line.as_chunks::<4>().0) {
                    if pixel[3] >= Patch::VALID {
                        let sum = &mut sums[(x / STEP) as usize];
                        let add = [pixel[0], pixel[1], pixel[2], 1].map(u16::from);
                        *sum = [0, 1, 2, 3].map(|band| sum[band].wrapping_add(add[band]));
                    }
                }
            }
        }
    }
    let mean = |[red, green, blue, count]: [u16; 4]| {
        let mean = |sum: u16| (sum + count / 2).checked_div(count).unwrap_or(0) as u8;
        [mean(red), mean(green), mean(blue), if u32::from(count) >= STEP { 255 } else { 0 }]
    };
    Ok(sums.into_iter().map(mean).collect())
}
