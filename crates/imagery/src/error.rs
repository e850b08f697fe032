use geoloupe_net::NetError;

/// Why imagery cannot be opened or read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum ImageryError {
    #[error("cannot open {name}: {cause}")]
    Open { name: String, cause: std::io::Error },
    #[error("{name} is empty")]
    Empty { name: String },
    #[error(
        "{name} is not a GeoTIFF, PNG, JPEG or WebP image, nor JPEG 2000, VRT, MBTiles, PMTiles or a \
         GeoPackage. If GDAL reads it, convert it with \
         `gdal_translate -of COG INPUT OUTPUT.tif`"
    )]
    UnknownFormat { name: String },
    #[error(
        "{name} is not a GeoTIFF, JPEG 2000 or PMTiles file, and no other is read from a URL. Download it, and open the copy"
    )]
    RemoteFormat { name: String },
    #[error("{name} is damaged or cut short: {cause}")]
    Damaged { name: String, cause: String },
    #[error(
        "{name} cannot be read as it is: {cause}. Convert it with \
         `gdal_translate -of COG INPUT OUTPUT.tif`"
    )]
    NeedsConverting { name: String, cause: String },
    #[error("{name} cannot be placed on Earth: {cause}")]
    Unplaceable { name: String, cause: String },
    #[error("the folder {name} holds no GeoTIFF, PNG, JPEG or WebP file")]
    NoImages { name: String },
    #[error("the capture cannot be used: {0}")]
    Capture(String),
    #[error("the tile template cannot be used: {0}")]
    Template(String),
    #[error("the catalogue {name} cannot be used: {cause}")]
    Catalogue { name: String, cause: String },
    #[error("{name} has no band {band}: it has {count}")]
    NoSuchBand { name: String, band: usize, count: usize },
    #[error("{name} cannot be used: {cause}")]
    Unusable { name: String, cause: String },
    #[error("{host} is not a WMS, WMTS, ArcGIS, TileJSON or STAC service at that address")]
    UnknownService { host: String },
    #[error(transparent)]
    Net(#[from] NetError),
    #[error("cannot process the image: {0}")]
    Processing(String),
}

impl ImageryError {
    /// For `map_err`. A failure of the network stays one.
    pub(crate) fn damaged<E: Into<Box<dyn std::error::Error + Send + Sync>>>(
        name: &str,
    ) -> impl Fn(E) -> Self + Copy {
        move |error| {
            let error = error.into();
            let inner = error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref);
            match inner.and_then(|inner| inner.downcast_ref::<NetError>()) {
                Some(failure) => failure.clone().into(),
                None => Self::Damaged { name: name.to_owned(), cause: error.to_string() },
            }
        }
    }

    pub(crate) fn needs_converting(name: &str, cause: impl Into<String>) -> Self {
        Self::NeedsConverting { name: name.to_owned(), cause: cause.into() }
    }

    pub(crate) fn unusable(name: &str, cause: impl Into<String>) -> Self {
        Self::Unusable { name: name.to_owned(), cause: cause.into() }
    }

    pub(crate) fn processing(error: impl std::fmt::Display) -> Self {
        Self::Processing(error.to_string())
    }
}

/// Runs pixel work off the async threads. A decoder's panic on a bad file becomes an error.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ImageryError> + Send + 'static,
) -> Result<T, ImageryError> {
    tokio::task::spawn_blocking(work).await.map_err(ImageryError::processing)?
}
