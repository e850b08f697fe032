use async_trait::async_trait;
use geoloupe_core::{Pixel, Rect, Size, api::SourceKind};
use image::RgbaImage;

use crate::{Grid, ImageryError};

/// Imagery that can be read by window.
#[async_trait]
pub trait Source: Send + Sync {
    /// Names and credits.
    fn about(&self) -> &About;

    /// The pixel grid, and where it lies on Earth.
    fn grid(&self) -> &Grid;

    /// The pixels of `window`, scaled to `size`. What lies off the imagery is transparent.
    async fn read(&self, window: Rect<Pixel>, size: Size) -> Result<Patch, ImageryError>;

    /// Differs when the pixels of `window` may differ. It holds no path and no key.
    async fn fingerprint(&self, window: Rect<Pixel>) -> Result<String, ImageryError>;

    /// False once its files have been replaced or removed. It must then be opened again.
    async fn is_current(&self) -> bool {
        true
    }

    /// Roughly the bytes to fetch for this many pixels of the grid, read `coarseness` to one.
    fn download_bytes(&self, _pixels: f64, _coarseness: f64) -> f64 {
        0.0
    }

    /// Grid pixels to each real pixel of the best imagery in `window`. A tile service may stop
    /// short of the zoom that it lists.
    async fn coarseness_in(&self, _window: Rect<Pixel>) -> f64 {
        1.0
    }
}

/// What is known of a source besides its pixels.
#[derive(Clone, Debug)]
pub struct About {
    /// For people. Never holds a key.
    pub name: String,
    /// Credit, as plain text.
    pub attribution: String,
    /// When the imagery was taken.
    pub date: Option<String>,
    /// Where it comes from.
    pub kind: SourceKind,
    /// Whether its pixels are those of one image, so that `pixel_box` means something.
    pub is_one_image: bool,
    /// What a user should know before trusting positions on it.
    pub warnings: Vec<String>,
    /// What sort of picture it is.
    pub nature: Nature,
}

/// What sort of picture a source is. In a mosaic, earlier sorts cover later ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nature {
    /// Ordinary imagery.
    #[default]
    Colour,
    /// A drone's photo, placed by its camera.
    RoughlyPlaced,
    /// One band.
    Grey,
    /// One band of decimal numbers, such as heights.
    Measurements,
}

impl About {
    /// One image of the user's own, with no credit.
    pub fn image(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            attribution: String::new(),
            date: None,
            kind: SourceKind::Own,
            is_one_image: true,
            warnings: Vec::new(),
            nature: Nature::default(),
        }
    }

    /// Takes over a part's warnings. One file's warning stands for the same about the others.
    pub(crate) fn adopt_warnings(&mut self, part: &Self) {
        for warning in &part.warnings {
            let (before, after) = warning.split_once(&part.name).unwrap_or((warning, ""));
            let wording = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "");
            let is_alike = |known: &String| {
                known.starts_with(before) && wording(known).ends_with(&wording(after))
            };
            if !self.warnings.iter().any(is_alike) {
                self.warnings.push(warning.clone());
            }
        }
    }
}

/// The result of a read.
#[derive(Clone, Debug)]
pub struct Patch {
    /// The alpha channel is the validity mask.
    pub image: RgbaImage,
    /// Why parts that should hold imagery do not.
    pub gaps: Vec<String>,
    /// Grid pixels to each real pixel of the coarsest imagery in it.
    pub coarseness: f64,
}

impl Patch {
    /// Alpha from which a pixel counts as imagery.
    pub const VALID: u8 = 128;

    /// Whether no pixel holds imagery.
    pub fn is_blank(&self) -> bool {
        self.image.pixels().all(|pixel| pixel[3] < Self::VALID)
    }

    pub(crate) fn note_gap(&mut self, gap: String) {
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }
}

impl From<RgbaImage> for Patch {
    fn from(image: RgbaImage) -> Self {
        Self { image, gaps: Vec::new(), coarseness: 1.0 }
    }
}
