use std::path::Path;

use serde::Deserialize;

use super::{ExportError, Result};

/// Extensions that name formats which are not written. GeoJSON under such a name would not open.
const OTHER_FORMATS: &str = "shp shx dbf shz osm pbf fgb xlsx xls ods tsv kmz zip gz gpx gml xml dxf dwg \
    gdb tab mif parquet geoparquet topojson sqlite db mbtiles pmtiles pdf html htm docx svg tif tiff \
    png jpg jpeg webp jp2 geojsonl geojsons ndjson jsonl wkt wkb o5m prj";

/// A file format for results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// GeoJSON (RFC 7946), with the report as the member `search`.
    #[default]
    Geojson,
    /// A table for spreadsheets.
    Csv,
    /// KML, for Google Earth.
    Kml,
    /// A GeoPackage with one layer.
    Gpkg,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 4] = [Self::Geojson, Self::Csv, Self::Kml, Self::Gpkg];

    /// The format that a path's extension names. A name that implies no format gets GeoJSON.
    pub fn of_name(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if OTHER_FORMATS.split(' ').any(|other| other == extension) {
            return Err(ExportError::UnknownFormat(extension));
        }
        Ok(Self::with_extension(&extension).unwrap_or_default())
    }

    /// The format with this lower-case extension.
    pub fn with_extension(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.extension() == extension)
    }

    /// Its files' extension, without the dot. This is also the format's name.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Geojson => "geojson",
            Self::Csv => "csv",
            Self::Kml => "kml",
            Self::Gpkg => "gpkg",
        }
    }

    /// Its media type, for a `Content-Type` header.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Geojson => "application/geo+json",
            Self::Csv => "text/csv; charset=utf-8",
            Self::Kml => "application/vnd.google-earth.kml+xml",
            Self::Gpkg => "application/geopackage+sqlite3",
        }
    }
}
