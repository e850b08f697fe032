//! Opening one image, by what its bytes are rather than by its name.

use std::{path::Path, sync::Arc};

use geoloupe_core::{Advice, Bbox, Point, Rect};
use geoloupe_geodata::{Crs, LayerChoice};
use geoloupe_net::HttpClient;
use parking_lot::Mutex;
use url::Url;

use crate::{
    About, Bands, ImageryError, Nature, Source,
    colour::{Hints, looks_like_false_colour},
    error::blocking,
    file_bytes::{Bytes, RemoteFile},
    fingerprint::Content,
    formats::{Decoded, Opening, decode_ranges},
    masking::WithoutCollar,
    pyramid::Pixels,
    raster::Raster,
    signed_address::SignedAddress,
};

/// What the user says of a file.
#[derive(Clone, Debug, Default)]
pub struct FileOptions {
    /// Metres per pixel, for an image with no position.
    pub gsd: Option<f64>,
    /// Overrides the file's coordinate system.
    pub crs: Option<Crs>,
    /// What to call it, if not by its path.
    pub name: Option<String>,
    /// Which bands are red, green and blue.
    pub bands: Option<Bands>,
    /// Which layer to read, of a file or a service that has several.
    pub layers: LayerChoice,
    /// Where to look for scenes, in a catalogue of them.
    pub near: Option<Bbox>,
    /// Whether it was uploaded. A VRT then reads only the files that came with it.
    pub is_upload: bool,
}

/// Whether a file's name is that of an image that can be a sheet of a folder.
pub fn is_image_name(path: &Path) -> bool {
    const SHEETS: [&str; 9] = ["tif", "tiff", "png", "jpg", "jpeg", "webp", "jp2", "j2k", "jpx"];
    let hidden = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    !hidden && SHEETS.iter().any(|known| extension == *known)
}

/// Opens an image in any of the formats, with its sidecars.
pub async fn open_file(
    path: &Path,
    options: &FileOptions,
) -> Result<Arc<dyn Source>, ImageryError> {
    let source = open_local(path, options, true).await?;
    // Damage shows now, rather than in the middle of a search.
    source.read(Rect::new(0.0, 0.0, 1.0, 1.0), (1, 1).into()).await?;
    Ok(source)
}

/// Without `checks_colours`, a picture is not decoded yet.
pub(crate) async fn open_local(
    path: &Path,
    options: &FileOptions,
    checks_colours: bool,
) -> Result<Arc<dyn Source>, ImageryError> {
    let path = path.to_owned();
    let options = options.clone();
    blocking(move || {
        let name = options.name.clone().unwrap_or_else(|| path.display().to_string());
        let mut about = About::image(&name);
        let mut opening = Opening::new(options);
        let hints = Hints { bands: opening.options.bands, ..Hints::default() };
        let decoded = opening.decode(&path, &hints, &mut about)?;
        let Opening { options, images, sidecars, .. } = opening;
        if let (None, Some(short)) = (&options.name, path.file_name()) {
            about.name = short.to_string_lossy().into_owned();
            // Warnings go into results, which are handed on without the user's folders.
            about.warnings =
                about.warnings.iter().map(|text| text.replace(&name, &about.name)).collect();
        }
        let content = Content::File { images, sidecars, digest: Mutex::default() };
        into_source(decoded, &options, about, content, checks_colours)
    })
    .await
}

/// Opens a GeoTIFF, JPEG 2000 or PMTiles file on a web server, to be read by range requests.
pub async fn open_remote(
    net: &HttpClient,
    url: &Url,
    options: &FileOptions,
) -> Result<Arc<dyn Source>, ImageryError> {
    let name = url.path().rsplit('/').next().filter(|name| !name.is_empty());
    let about = About::image(name.or(url.host_str()).unwrap_or_default());
    open_address(SignedAddress::new(net.clone(), url.clone(), None), about, options).await
}

pub(crate) async fn open_address(
    address: SignedAddress,
    mut about: About,
    options: &FileOptions,
) -> Result<Arc<dyn Source>, ImageryError> {
    let file = Arc::new(RemoteFile::open(address).await?);
    let options = options.clone();
    blocking(move || {
        let content = file.content();
        let hints = Hints { bands: options.bands, ..Hints::default() };
        let credit = about.attribution.clone();
        let decoded = decode_ranges(&(file.clone() as Arc<dyn Bytes>), None, &hints, &mut about);
        // A tag that did not arrive would look like one that the file lacks.
        file.take_failure().map_or(Ok(()), Err)?;
        let decoded = decoded.map_err(|error| match error {
            ImageryError::UnknownFormat { name } => ImageryError::RemoteFormat { name },
            error => error,
        })?;
        if !credit.is_empty() {
            about.attribution = credit;
        }
        into_source(decoded, &options, about, content, true)
    })
    .await
}

fn into_source(
    Decoded { mut pixels, placing }: Decoded,
    options: &FileOptions,
    mut about: About,
    content: Content,
    checks_colours: bool,
) -> Result<Arc<dyn Source>, ImageryError> {
    let grid = placing.into_grid(pixels.size(), options, &mut about)?;
    let name = about.name.clone();
    if about.nature == Nature::Measurements {
        about.warnings.push(format!(
            "{name} is one band of decimal numbers, as a height model is. It was searched as a grey \
             picture, in which little may be found. Search the orthophoto instead."
        ));
    }
    if checks_colours
        && options.bands.is_none()
        && looks_like_false_colour(&samples(pixels.as_ref()))
    {
        about.warnings.push(format!(
            "{name} looks like false colour, with plants in red. Things are found by their natural \
             colours, so many will be missed. {}.",
            Advice::GiveBands
        ));
    }
    if grid.is_placed() && about.nature != Nature::RoughlyPlaced {
        pixels = Box::new(WithoutCollar::new(pixels));
    }
    let choices = options.bands.iter().map(Bands::to_string).chain(options.layers.chosen_in(&name));
    Ok(Arc::new(Raster {
        choices: choices.collect(),
        about,
        grid,
        pixels: pixels.into(),
        content: Arc::new(content),
    }))
}

/// Pixels from a few places. What cannot be read is the search's to report.
fn samples(image: &dyn Pixels) -> Vec<[u8; 4]> {
    let whole = Rect::of(image.size());
    let read = |(x, y)| {
        let window = Rect::around(whole.point_at(Point::new(x, y)), 256.0, 256.0);
        Some(image.read(window, (48, 48).into()).ok()?.as_chunks::<4>().0.to_vec())
    };
    [(0.5, 0.5), (0.25, 0.25), (0.75, 0.75), (0.75, 0.25), (0.25, 0.75)]
        .into_iter()
        .filter_map(read)
        .flatten()
        .collect()
}
