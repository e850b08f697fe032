//! What a TIFF's tags say of its colours.

use image::RgbaImage;
use tiff::tags::Tag;

use super::page::Page;
use crate::{
    About, ImageryError, Nature,
    colour::{Colouring, Hints, Samples, Stretch},
    xml,
};

/// Values of the `PhotometricInterpretation` tag.
const WHITE_IS_ZERO: u64 = 0;
const BLACK_IS_ZERO: u64 = 1;
const PALETTE: u64 = 3;
const CMYK: u64 = 5;
const YCBCR: u64 = 6;
const GDAL_METADATA: Tag = Tag::Unknown(42112);
const JPEG: u32 = 7;
/// A value of the `SampleFormat` tag.
const FLOAT: u32 = 3;

pub(super) struct Colours {
    colouring: Colouring,
    /// The colour of each level, for a file that does not hold the colours themselves.
    palette: Option<Vec<[u8; 3]>>,
}

impl Colours {
    /// Reads the tags of `full`, and looks at the values in `preview`.
    pub(super) fn of(
        full: &Page,
        preview: &Page,
        hints: &Hints,
        about: &mut About,
    ) -> Result<Self, ImageryError> {
        let model = full.directory.photometric;
        let subsampled = full.integers(Tag::ChromaSubsampling) != [1, 1];
        if model == CMYK
            || model > YCBCR
            || (model == YCBCR && subsampled && full.integers(Tag::Compression) != [JPEG])
        {
            let cause = format!("its colour model ({model}) is not grey, RGB, palette or JPEG");
            return Err(ImageryError::NeedsConverting { name: full.name.clone(), cause });
        }
        let mut hints = hints.clone();
        hints.names.extend(band_names(&full.text(GDAL_METADATA).unwrap_or_default()));
        // Many programs write three plain bytes of colour without saying so.
        let is_rgb = model != BLACK_IS_ZERO || (full.bands == 3 && full.bits == 8);
        let extra = full.integers(Tag::ExtraSamples);
        let marked = extra.iter().position(|kind| matches!(kind, 1 | 2));
        let nodata = full.text(Tag::GdalNodata).and_then(|text| text.parse::<f64>().ok());
        let mut colouring = Colouring {
            count: full.bands,
            bands: hints.choose(full.bands, is_rgb, about)?,
            alpha: marked.and_then(|index| (full.bands + index).checked_sub(extra.len())),
            nodata: hints.nodata.or(nodata.map(|value| value as f32)),
            is_ycbcr: model == YCBCR && full.bands >= 3,
            stretch: Stretch::between(0.0, 255.0),
        };
        // This also proves, at opening, that the blocks can be decoded.
        let blocks = preview.stored_blocks();
        let looks = blocks.len().min(if full.bits > 8 || marked.is_some() { 37 } else { 1 });
        let looked = (0..looks).map(|look| blocks[(2 * look + 1) * blocks.len() / (2 * looks)]);
        colouring.calibrate(looked.filter_map(|(x, y)| preview.read(x, y).transpose()))?;
        if full.bands < 3 && model != PALETTE {
            let is_float = full.integers(Tag::SampleFormat).first() == Some(&FLOAT);
            about.nature = if is_float { Nature::Measurements } else { Nature::Grey };
        }
        Ok(Self { colouring, palette: palette(full) })
    }

    pub(super) fn paint(&self, samples: &Samples, image: &mut RgbaImage) {
        self.colouring.paint(samples, image);
        let Some(palette) = &self.palette else { return };
        for pixel in image.as_chunks_mut::<4>().0 {
            let colour = palette.get(usize::from(pixel[0])).copied().unwrap_or_default();
            pixel[..3].copy_from_slice(&colour);
        }
    }
}

fn palette(page: &Page) -> Option<Vec<[u8; 3]>> {
    let model = page.directory.photometric;
    if model == PALETTE {
        let map = page.integers(Tag::ColorMap);
        let entries = map.len() / 3;
        let entry = |index| [0, 1, 2].map(|band| (map[band * entries + index] >> 8) as u8);
        return Some((0..entries).map(entry).collect());
    }
    let stretch = Stretch::between(0.0, (page.bits.min(8) as f32).exp2() - 1.0);
    let grey = |level: u8| {
        let grey = stretch.apply(level.into());
        [if model == WHITE_IS_ZERO { 255 - grey } else { grey }; 3]
    };
    (page.bits < 8 || model == WHITE_IS_ZERO).then(|| (0..=255).map(grey).collect())
}

/// From GDAL's `<Item name="COLORINTERP" sample="2" role="colorinterp">Red</Item>`. What a person
/// wrote comes before what a program may have guessed.
fn band_names(metadata: &str) -> Vec<(usize, String)> {
    let Ok(document) = xml::parse(metadata) else { return Vec::new() };
    let with_role = |role: &'static str| {
        let items = document.descendants().filter(move |item| item.attribute("role") == Some(role));
        items.filter_map(|item| {
            Some((item.attribute("sample")?.parse().ok()?, item.text()?.to_owned()))
        })
    };
    with_role("description").chain(with_role("colorinterp")).collect()
}
