//! A result as a file.

mod csv;
mod error;
mod flatgeobuf;
mod format;
mod geopackage;
mod kml;
mod osm;
mod shapefile;
mod table;
mod target;
mod workbook;

pub use error::ExportError;
use error::Result;
pub use format::Format;
use geoloupe_core::{Feature, Filter, GeometryKind, Report, answer, summary};
pub use shapefile::SHAPEFILE_PARTS;
pub use table::cell_text;
pub use target::check_replaceable;

const WGS84: i32 = 4326;

/// A result, without the features that are rejected or set aside.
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
        features.retain(|feature| filter.allows(&feature.properties));
        if report.inquiry.is_none() || *filter != Filter::default() {
            report.totals = answer::totals(&report, features.iter().map(|one| &one.properties));
            report.answer = None;
        }
        features.retain(|feature| feature.properties.counts());
        features.sort_by_key(|feature| feature.properties.rank.unwrap_or(usize::MAX));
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
            Format::Shp => shapefile::zipped(self),
            Format::Fgb => flatgeobuf::write(self),
            Format::Xlsx => workbook::write(self),
            Format::Osm => osm::write(self),
        }
    }

    /// The contents of a loose Shapefile's files, in the order of [`SHAPEFILE_PARTS`].
    pub fn shapefile_parts(&self) -> Result<[Vec<u8>; 5]> {
        shapefile::parts(self)
    }

    /// What the format leaves out or changes.
    pub fn notes(&self, format: Format) -> Vec<String> {
        match format {
            Format::Shp => shapefile::notes(self),
            Format::Osm => osm::notes(self),
            _ => Vec::new(),
        }
    }

    /// How the result came about, as named facts.
    fn method(&self) -> Vec<(&'static str, String)> {
        let report = &self.report;
        let has_power = report.totals.iter().any(|total| total.kwp.is_some());
        let inquiry = report.inquiry.as_ref().filter(|_| has_power);
        let facts = [
            ("Query", Some(report.query.clone())),
            ("Read as", Some(report.reading.clone())),
            ("Answer", Some(report.summary.clone())),
            ("Status", Some(cell_text(&serde_json::json!(report.status)))),
            ("Coverage", Some(report.coverage.to_string())),
            ("Analyst", Some(report.analyst.clone())),
            ("Model", report.model.clone()),
            ("Least confidence", report.threshold.map(|least| least.to_string())),
            ("kWp for each m² of panel", inquiry.map(|inquiry| inquiry.kwp_per_m2.to_string())),
            ("Compared with", report.compared_with.clone()),
            ("Credits", Some(report.attribution.join("; "))),
            ("Made with", Some(concat!("geoloupe ", env!("CARGO_PKG_VERSION")).to_owned())),
        ];
        let facts = facts.into_iter().filter_map(|(name, text)| Some((name, text?)));
        let warnings = report.warnings.iter().map(|text| ("Warning", text.clone()));
        facts.chain(warnings).filter(|(_, text)| !text.is_empty()).collect()
    }

    fn placed_shapes(&self) -> Result<Vec<geo::Geometry>> {
        self.features
            .iter()
            .map(|feature| self.shape_of(feature).ok_or(ExportError::NoPosition))
            .collect()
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
