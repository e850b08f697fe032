use std::path::Path;

use serde::Deserialize;

use super::{ExportError, Result};

/// Extensions that name formats which are not written. GeoJSON under such a name would not open.
const OTHER_FORMATS: &str = "shx dbf pbf xls ods tsv kmz gz gpx gml xml dxf dwg \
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
    /// A Shapefile, zipped unless its files are asked for one by one.
    Shp,
    /// A streamable binary format with a spatial index.
    Fgb,
    /// An Excel workbook, with sheets for the finds, the totals and the method.
    Xlsx,
    /// OpenStreetMap XML for JOSM, without what OpenStreetMap has.
    Osm,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 8] = [
        Self::Geojson,
        Self::Csv,
        Self::Kml,
        Self::Gpkg,
        Self::Shp,
        Self::Fgb,
        Self::Xlsx,
        Self::Osm,
    ];

    /// The format that a path's extension names. A name that implies no format gets GeoJSON.
    pub fn of_name(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if OTHER_FORMATS.split(' ').any(|other| other == extension) {
            return Err(ExportError::UnknownFormat(extension));
        }
        let zipped = ["zip", "shz"].contains(&extension.as_str()).then_some(Self::Shp);
        Ok(zipped.or(Self::with_extension(&extension)).unwrap_or_default())
    }

    /// Whether its files can be shown on a terminal.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Geojson | Self::Csv | Self::Kml | Self::Osm)
    }

    /// Whether it cannot hold the finds of an image with no position.
    pub fn needs_position(self) -> bool {
        matches!(self, Self::Shp | Self::Fgb | Self::Osm)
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
            Self::Shp => "shp",
            Self::Fgb => "fgb",
            Self::Xlsx => "xlsx",
            Self::Osm => "osm",
        }
    }

    /// Its media type, for a `Content-Type` header.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Geojson => "application/geo+json",
            Self::Csv => "text/csv; charset=utf-8",
            Self::Kml => "application/vnd.google-earth.kml+xml",
            Self::Gpkg => "application/geopackage+sqlite3",
            Self::Shp => "application/zip",
            Self::Fgb => "application/vnd.flatgeobuf",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Self::Osm => "application/vnd.openstreetmap.data+xml",
        }
    }
}
