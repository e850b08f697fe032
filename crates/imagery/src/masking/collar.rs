//! The flat white or black that fills the rectangle round a flight, in a file that has no mask.

use std::sync::Arc;

use geoloupe_core::{Pixel, Point, Rect, Scale, Size};
use image::{Rgba, RgbaImage};
use parking_lot::Mutex;

use crate::{ImageryError, pyramid::Pixels};

const PREVIEW_SIDE: u32 = 1024;
/// The side of the square at each corner that must be flat.
const PROBE_SIDE: u32 = 8;
/// JPEG leaves a collar this many levels off.
const TOLERANCE: u8 = 4;
/// Less of the image than this may be a white roof or a deep shadow.
const LEAST_SHARE: f64 = 0.01;

pub(crate) struct WithoutCollar {
    image: Box<dyn Pixels>,
    /// Looked for at the first read.
    collars: Mutex<Option<Arc<[Collar]>>>,
}

struct Collar {
    level: u8,
    preview: Size,
    /// For each pixel of the preview, whether it is collar or lies next to it.
    is_near: Vec<bool>,
}

fn is_flat(pixel: Rgba<u8>, level: u8) -> bool {
    pixel[3] == 255 && pixel.0[..3].iter().all(|value| value.abs_diff(level) <= TOLERANCE)
}

/// A pixel's index with those of its neighbours, in an image of this size.
fn around(index: usize, size: Size, reach: usize) -> impl Iterator<Item = usize> {
    let [width, height] = [size.width, size.height].map(|side| side as usize);
    let span = move |at: usize, side: usize| at.saturating_sub(reach)..side.min(at + reach + 1);
    span(index / width, height)
        .flat_map(move |y| span(index % width, width).map(move |x| y * width + x))
}

impl WithoutCollar {
    pub(crate) fn new(image: Box<dyn Pixels>) -> Self {
        Self { image, collars: Mutex::default() }
    }

    fn collars(&self) -> Result<Arc<[Collar]>, ImageryError> {
        let mut slot = self.collars.lock();
        if let Some(collars) = &*slot {
            return Ok(collars.clone());
        }
        let whole = Rect::of(self.image.size());
        let side = f64::from(PROBE_SIDE);
        let probe = |corner| {
            let window = Rect::around(corner, side, side).clamped(whole);
            // A corner that cannot be read must not spoil a search elsewhere.
            self.image.read(window, (PROBE_SIDE, PROBE_SIDE).into()).ok()
        };
        let corners: Vec<_> = whole.corners().into_iter().filter_map(probe).collect();
        let mut collars = Vec::new();
        for level in [0, 255] {
            if corners.iter().any(|corner| corner.pixels().all(|pixel| is_flat(*pixel, level))) {
                let preview =
                    self.image.read(whole, Scale::square(1.0).fitted(whole, PREVIEW_SIDE))?;
                collars.extend(Collar::in_preview(&preview, level));
            }
        }
        Ok(slot.insert(collars.into()).clone())
    }
}

impl Collar {
    /// All that is flat and can be reached from a corner.
    fn in_preview(preview: &RgbaImage, level: u8) -> Option<Self> {
        let size = Size::from(preview.dimensions());
        let mut is_open: Vec<_> = preview.pixels().map(|pixel| is_flat(*pixel, level)).collect();
        let (count, width) = (is_open.len(), size.width as usize);
        let mut is_near = vec![false; count];
        let mut frontier = vec![0, width - 1, count - width, count - 1];
        let mut reached = 0_usize;
        while let Some(index) = frontier.pop() {
            if std::mem::take(&mut is_open[index]) {
                reached += 1;
                around(index, size, 2).for_each(|near| is_near[near] = true);
                frontier.extend(around(index, size, 1).filter(|next| is_open[*next]));
            }
        }
        (reached as f64 >= LEAST_SHARE * count as f64).then_some(Self {
            level,
            preview: size,
            is_near,
        })
    }

    fn hide(&self, image: &mut RgbaImage, window: Rect<Pixel>, whole: Rect<Pixel>) {
        let size = Size::from(image.dimensions());
        let on_preview = Rect::of(self.preview).stitch(whole.relative(window));
        let is_collar = |(x, y, pixel): (u32, u32, &Rgba<u8>)| {
            let along = |at: u32, side: u32| (f64::from(at) + 0.5) / f64::from(side);
            is_flat(*pixel, self.level) && {
                let at =
                    on_preview.point_at(Point::new(along(x, size.width), along(y, size.height)));
                let column = (at.x as u32).min(self.preview.width - 1);
                let row = (at.y as u32).min(self.preview.height - 1);
                self.is_near[(row * self.preview.width + column) as usize]
            }
        };
        let is_collar: Vec<_> = image.enumerate_pixels().map(is_collar).collect();
        let pixels = image.as_chunks_mut::<4>().0;
        // Its neighbours are blends of collar and ground, which would show as a seam.
        for index in (0..is_collar.len()).filter(|index| is_collar[*index]) {
            around(index, size, 1).for_each(|near| pixels[near][3] = 0);
        }
    }
}

impl Pixels for WithoutCollar {
    fn size(&self) -> Size {
        self.image.size()
    }

    fn read(&self, window: Rect<Pixel>, size: Size) -> Result<RgbaImage, ImageryError> {
        let mut image = self.image.read(window, size)?;
        for collar in self.collars()?.iter() {
            collar.hide(&mut image, window, Rect::of(self.size()));
        }
        Ok(image)
    }
}
