use std::fmt::Display;

/// Why a result cannot be exported.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// The file's extension names a format that is not written.
    #[error(
        "geoloupe does not write .{0} files. End the name in .geojson, .gpkg, .csv, .kml, .xlsx, .shp, .zip, .fgb or .osm"
    )]
    UnknownFormat(String),
    /// The format holds only what has a position.
    #[error(
        "the image has no position, which this format needs. Place the image, or use GeoJSON, CSV or Excel"
    )]
    NoPosition,
    /// Replacing the file would destroy other data.
    #[error("{path} {cause}. Write the result to a new file")]
    NotReplaceable {
        /// The file.
        path: String,
        /// What it holds.
        cause: String,
    },
    /// Encoding the file failed.
    #[error("cannot {step}: {cause}")]
    Encoding {
        /// What was being done.
        step: &'static str,
        /// What went wrong.
        cause: String,
    },
}

pub(super) type Result<T> = std::result::Result<T, ExportError>;

impl ExportError {
    /// For `map_err`.
    pub(super) fn failed_to<E: Display>(step: &'static str) -> impl Fn(E) -> Self {
        move |cause| Self::Encoding { step, cause: cause.to_string() }
    }
}

impl From<serde_json::Error> for ExportError {
    fn from(error: serde_json::Error) -> Self {
        Self::failed_to("convert JSON")(error)
    }
}

impl From<rusqlite::Error> for ExportError {
    fn from(error: rusqlite::Error) -> Self {
        Self::failed_to("write the GeoPackage")(error)
    }
}
