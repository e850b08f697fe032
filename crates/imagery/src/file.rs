//! Opening one image, by what its bytes are rather than by its name.

use std::{io::Read, path::Path, sync::Arc};

use geoloupe_core::Rect;
use geoloupe_geodata::Crs;
use geoloupe_net::HttpClient;
use url::Url;

use crate::{
    About, ImageryError, Source,
    error::blocking,
    fingerprint::Content,
    picture,
    picture_file::PictureFile,
    placing::Placing,
    pyramid::Pyramid,
    raster::Raster,
    sidecar,
    stamp::StampedFile,
    tiff::{self, LocalFile, RemoteFile},
};

const MAX_PICTURE_BYTES: u64 = 400 << 20;

/// What the user says of a file.
#[derive(Clone, Debug, Default)]
pub struct FileOptions {
    /// Metres per pixel, for an image with no position.
    pub gsd: Option<f64>,
    /// Overrides the file's coordinate system.
    pub crs: Option<Crs>,
    /// What to call it, if not by its path.
    pub name: Option<String>,
}

/// Whether a file's name is that of an image that can be opened.
pub fn is_image_name(path: &Path) -> bool {
    let hidden = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    !hidden && ["tif", "tiff", "png", "jpg", "jpeg", "webp"].iter().any(|known| extension == *known)
}

/// Opens a GeoTIFF, PNG, JPEG or WebP file, with its sidecars.
pub async fn open_file(
    path: &Path,
    options: &FileOptions,
) -> Result<Arc<dyn Source>, ImageryError> {
    let source = open_lazily(path, options).await?;
    // Damage shows now, rather than in the middle of a search.
    source.read(Rect::new(0.0, 0.0, 1.0, 1.0), (1, 1).into()).await?;
    Ok(source)
}

/// As [`open_file`], without decoding a picture yet.
pub(crate) async fn open_lazily(
    path: &Path,
    options: &FileOptions,
) -> Result<Arc<dyn Source>, ImageryError> {
    let path = path.to_owned();
    let options = options.clone();
    blocking(move || {
        let name = options.name.clone().unwrap_or_else(|| path.display().to_string());
        let mut about = About::image(name);
        let file = StampedFile::at(&path);
        let content = Content::file(file.clone(), &path);
        let (pyramid, placing) = decode(&path, file, &mut about)?;
        if let (None, Some(short)) = (&options.name, path.file_name()) {
            about.name = short.to_string_lossy().into_owned();
        }
        into_source(pyramid, placing, &options, about, content)
    })
    .await
}

/// Opens a GeoTIFF on a web server, to be read by range requests.
pub async fn open_remote(
    net: &HttpClient,
    url: &Url,
    options: &FileOptions,
) -> Result<Arc<dyn Source>, ImageryError> {
    let name = url.path().rsplit('/').next().filter(|name| !name.is_empty());
    let mut about = About::image(name.or(url.host_str()).unwrap_or_default());
    let file = RemoteFile::open(net.clone(), url.clone()).await?;
    let options = options.clone();
    blocking(move || {
        let file = Arc::new(file);
        let content = file.content();
        let opened = tiff::open(file.clone(), &mut about);
        // A tag that did not arrive would look like one that the file lacks.
        file.take_failure().map_or(Ok(()), Err)?;
        let (pyramid, placing) = opened.map_err(|error| match error {
            ImageryError::UnknownFormat { name } => ImageryError::RemoteFormat { name },
            error => error,
        })?;
        into_source(pyramid, placing, &options, about, content)
    })
    .await
}

fn decode(
    path: &Path,
    stamped: StampedFile,
    about: &mut About,
) -> Result<(Pyramid, Placing), ImageryError> {
    let name = about.name.clone();
    let unreadable = |cause| ImageryError::Open { name: name.clone(), cause };
    let file = stamped.open().map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    let mut start = Vec::new();
    file.take(16).read_to_end(&mut start).map_err(unreadable)?;
    match picture::format_of(&start) {
        _ if start.is_empty() => Err(ImageryError::Empty { name }),
        None => {
            let file = Arc::new(LocalFile { file: stamped, length });
            let (pyramid, mut placing) = tiff::open(file, about)?;
            sidecar::complete(&mut placing, path).map(|()| (pyramid, placing))
        }
        Some(_) if length > MAX_PICTURE_BYTES => {
            let cause = "it is past the limit of 400 MB for a file that is not tiled".to_owned();
            Err(ImageryError::NeedsConverting { name, cause })
        }
        Some(_) => {
            let picture = PictureFile::open(stamped, &name)?;
            let mut placing = Placing::default();
            sidecar::complete(&mut placing, path)?;
            placing.transform = placing.transform.map(|stored| picture.upright(stored));
            Ok((Pyramid::new(Box::new(picture), Vec::new()), placing))
        }
    }
}

fn into_source(
    pyramid: Pyramid,
    placing: Placing,
    options: &FileOptions,
    mut about: About,
    content: Content,
) -> Result<Arc<dyn Source>, ImageryError> {
    let grid = placing.into_grid(pyramid.size(), options, &mut about)?;
    Ok(Arc::new(Raster { about, grid, pyramid: Arc::new(pyramid), content: Arc::new(content) }))
}
