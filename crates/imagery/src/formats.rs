//! Handing a file to the reader of its format.

use std::{io, path::Path, sync::Arc};

use crate::{
    About, FileOptions, ImageryError,
    colour::Hints,
    file_bytes::{Bytes, LocalFile},
    jpeg2000,
    masking::{Masked, Recoloured},
    picture,
    picture_file::PictureFile,
    placing::Placing,
    pyramid::{Layer, Pixels, Pyramid},
    sidecar::{self, Sidecars},
    stamp::StampedFile,
    tiff, tile_files, vrt,
};

const MAX_PICTURE_BYTES: u64 = 400 << 20;
/// Enough to get past an XML declaration.
const START_BYTES: u64 = 256;

/// An image, and what it says of its position.
pub(crate) struct Decoded {
    pub(crate) pixels: Box<dyn Pixels>,
    pub(crate) placing: Placing,
}

impl From<(Pyramid, Placing)> for Decoded {
    fn from((pyramid, placing): (Pyramid, Placing)) -> Self {
        Self { pixels: Box::new(pyramid), placing }
    }
}

/// The opening of one local image, which may take many files.
pub(crate) struct Opening {
    pub(crate) options: FileOptions,
    /// The files that make the pixels, each noted before it was read.
    pub(crate) images: Vec<StampedFile>,
    /// The files that could change how they are read.
    pub(crate) sidecars: Vec<StampedFile>,
    /// How many VRT files are being opened, one within another.
    pub(crate) depth: usize,
}

impl Opening {
    pub(crate) fn new(options: FileOptions) -> Self {
        Self { options, images: Vec::new(), sidecars: Vec::new(), depth: 0 }
    }

    /// Opens a file, by what its bytes are rather than by its name. `given` wins over its sidecars.
    pub(crate) fn decode(
        &mut self,
        path: &Path,
        given: &Hints,
        about: &mut About,
    ) -> Result<Decoded, ImageryError> {
        let name = about.name.clone();
        let unreadable = |cause| ImageryError::Open { name: name.clone(), cause };
        self.sidecars.extend(sidecar::paths(path).iter().map(|path| StampedFile::at(path)));
        let stamped = StampedFile::at(path);
        let file = self.note(path).map_err(unreadable)?;
        let start = start_of(file.as_ref()).map_err(unreadable)?;
        let sidecars = Sidecars::of(path, about)?;
        let beside = sidecars.hints();
        let hints = Hints { bands: given.bands, nodata: given.nodata.or(beside.nodata), ..beside };
        let mut decoded = if start.is_empty() {
            return Err(ImageryError::Empty { name });
        } else if picture::format_of(&start).is_some() {
            if file.length() > MAX_PICTURE_BYTES {
                let cause = "it is past the limit of 400 MB for a file that is not tiled";
                return Err(ImageryError::needs_converting(&name, cause));
            }
            self.picture(stamped, sidecars, about)?.recoloured(&hints, about)?
        } else if start.starts_with(b"SQLite format 3") {
            tile_files::open_database(path, &self.options.layers, about)?
                .recoloured(&hints, about)?
        } else if vrt::is_one(&start) {
            vrt::open(self, path, file.as_ref(), &hints, about)?
        } else {
            let overviews = sidecar::following(path, "ovr").and_then(|path| local(&path).ok());
            let Decoded { pixels, placing } =
                decode_ranges(&file, overviews.as_ref(), &hints, about)?;
            Decoded { pixels, placing: sidecars.complete(placing, about)? }
        };
        if let Some(path) = sidecar::following(path, "msk") {
            let mut of_mask = About::image(format!("the .msk file of {name}"));
            let file = self.note(&path).map_err(unreadable)?;
            let (mask, _) = tiff::open(&file, None, &Hints::default(), &mut of_mask)?;
            if mask.size() != decoded.pixels.size() {
                return Err(ImageryError::unusable(
                    &of_mask.name,
                    "its size is not that of the image",
                ));
            }
            decoded.pixels = Box::new(Masked { image: decoded.pixels, mask: Box::new(mask) });
        }
        Ok(decoded)
    }

    fn note(&mut self, path: &Path) -> io::Result<Arc<dyn Bytes>> {
        self.images.push(StampedFile::at(path));
        local(path)
    }

    fn picture(
        &mut self,
        file: StampedFile,
        sidecars: Sidecars,
        about: &mut About,
    ) -> Result<Decoded, ImageryError> {
        let (picture, camera) = PictureFile::open(file, &about.name)?;
        let mut placing = sidecars.complete(Placing::default(), about)?;
        placing.transform = placing.transform.map(|stored| picture.upright(stored));
        if placing.transform.is_none()
            && placing.control_points.is_empty()
            && self.depth == 0
            && self.options.crs.is_none()
        {
            placing = camera.placing(picture.size(), &mut self.options, about).unwrap_or(placing);
        }
        Ok((Pyramid::new(Box::new(picture), Vec::new()), placing).into())
    }
}

impl Decoded {
    /// Applies the hints to an image that was decoded straight to red, green and blue.
    fn recoloured(mut self, hints: &Hints, about: &mut About) -> Result<Self, ImageryError> {
        let bands = hints.choose(3, true, about)?;
        let nodata =
            hints.nodata.filter(|value| (0.0..256.0).contains(value)).map(|value| value as u8);
        if bands != [0, 1, 2] || nodata.is_some() {
            self.pixels = Box::new(Recoloured { image: self.pixels, bands, nodata });
        }
        Ok(self)
    }
}

/// Opens a file in one of the formats that can be read by ranges, and so from a web server too.
pub(crate) fn decode_ranges(
    file: &Arc<dyn Bytes>,
    overviews: Option<&Arc<dyn Bytes>>,
    hints: &Hints,
    about: &mut About,
) -> Result<Decoded, ImageryError> {
    let start = start_of(file.as_ref()).map_err(ImageryError::damaged(&about.name))?;
    if jpeg2000::is_one(&start) {
        jpeg2000::open(file, hints, about)
    } else if start.starts_with(b"PMTiles") {
        tile_files::open_pmtiles(file, about)?.recoloured(hints, about)
    } else {
        tiff::open(file, overviews, hints, about).map(Decoded::from)
    }
}

fn local(path: &Path) -> io::Result<Arc<dyn Bytes>> {
    let file = StampedFile::at(path);
    let length = file.open()?.metadata()?.len();
    Ok(Arc::new(LocalFile { file, length }))
}

fn start_of(file: &dyn Bytes) -> io::Result<Vec<u8>> {
    file.read_exactly(0, file.length().min(START_BYTES) as usize)
}
