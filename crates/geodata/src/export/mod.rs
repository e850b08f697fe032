//! A result as a file.

mod csv;
mod error;
mod format;
mod geopackage;
mod kml;
mod table;
mod target;

pub use error::ExportError;
use error::Result;
pub use format::Format;
use geoloupe_core::{Feature, Filter, GeometryKind, Report, Review, summary};
pub use table::cell_text;
pub use target::check_replaceable;

/// A result, without its rejected features.
pub struct Export {
    /// How the search went, with a summary of the exported features.
    pub report: Report,
    features: Vec<Feature>,
    geometry: GeometryKind,
}

impl Export {
    /// `features` are all of the search's. The summary speaks of those that are exported.
    pub fn new(
        mut report: Report,
        mut features: Vec<Feature>,
        filter: &Filter,
        geometry: GeometryKind,
    ) -> Self {
        let properties = features.iter().map(|feature| &feature.properties);
        report.summary = summary::restated(&report, properties, filter);
        features.retain(|Feature { properties, .. }| {
            properties.review != Review::Rejected && filter.allows(properties)
        });
        Self { report, features, geometry }
    }

    /// The features that are exported.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The whole file, in this format.
    pub fn to_bytes(&self, format: Format) -> Result<Vec<u8>> {
        match format {
            Format::Geojson => self.to_geojson(),
            Format::Csv => csv::write(self),
            Format::Kml => Ok(kml::write(self).into_bytes()),
            Format::Gpkg => geopackage::write(self),
        }
    }

    /// A feature to a line, so that the file can be read and compared as text.
    fn to_geojson(&self) -> Result<Vec<u8>> {
        let lines = self
            .features
            .iter()
            .map(|feature| serde_json::to_string(&feature.exported(self.geometry)));
        let features = lines.collect::<serde_json::Result<Vec<_>>>()?.join(",\n");
        let search = serde_json::to_string(&self.report)?;
        Ok(format!("{{\"type\":\"FeatureCollection\",\n\"search\":{search},\n\"features\":[\n{features}\n]}}\n").into_bytes())
    }

    fn shape_of(&self, feature: &Feature) -> Option<geo::Geometry> {
        feature.exported(self.geometry).geometry?.try_into().ok()
    }
}
