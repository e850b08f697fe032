//! The flags that say where on the imagery to look.

use std::{path::PathBuf, sync::Arc};

use clap::Args;
use geoloupe_core::Bbox;
use geoloupe_engine::{Engine, Error, Result, files::read_area};
use geoloupe_geodata::{Crs, LayerChoice, ReadOptions, Zones};
use geoloupe_imagery::{Bands, FileOptions, Source};
use geoloupe_search::Extent;

#[derive(Args)]
pub struct AreaArgs {
    /// Search only this box, in degrees
    #[arg(long, value_name = "W,S,E,N", allow_hyphen_values = true, conflicts_with = "area")]
    bbox: Option<Bbox>,
    /// Search only the polygons of this GeoJSON, KML, GeoPackage or Shapefile
    #[arg(long, value_name = "FILE")]
    pub area: Option<PathBuf>,
    /// Metres per pixel, for an image with no position
    #[arg(long, value_name = "METRES", value_parser = metres, allow_negative_numbers = true)]
    pub gsd: Option<f64>,
    #[command(flatten)]
    pub files: FileArgs,
}

#[derive(Args)]
pub struct FileArgs {
    /// The file's coordinate system, where it names none or the wrong one
    #[arg(long, value_name = "EPSG:N")]
    crs: Option<Crs>,
    /// The numbers of the red, green and blue bands, from 1
    #[arg(long, value_name = "R,G,B")]
    bands: Option<Bands>,
    /// The layer, sheet or scene to use, of a file or a service that has several. May be repeated
    #[arg(long, value_name = "NAME")]
    layer: Vec<String>,
}

impl FileArgs {
    pub fn options(&self) -> FileOptions {
        let layers = LayerChoice::new(self.layer.clone());
        FileOptions { crs: self.crs.clone(), bands: self.bands, layers, ..FileOptions::default() }
    }
}

pub(super) fn metres(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|metres| (1e-4..=1e5).contains(metres))
        .ok_or("give a positive number of metres, such as 0.15")
}

impl AreaArgs {
    /// Whether a flag other than `--gsd` is given.
    pub fn says_where(&self) -> bool {
        let FileArgs { crs, bands, layer } = &self.files;
        self.bbox.is_some()
            || self.area.is_some()
            || crs.is_some()
            || bands.is_some()
            || !layer.is_empty()
    }

    pub fn options(&self) -> FileOptions {
        FileOptions { gsd: self.gsd, ..self.files.options() }
    }

    /// The zones are the area, unless a flag gives one.
    pub async fn open(
        &self,
        engine: &Engine,
        imagery: &str,
        zones: Option<&Zones>,
        options: &FileOptions,
    ) -> Result<(Arc<dyn Source>, Extent)> {
        let extent = match (self.bbox, &self.area, zones) {
            (Some(bbox), ..) => Extent::Area(bbox.into()),
            (None, Some(path), _) => Extent::Area(read_area(
                path,
                &ReadOptions { layers: options.layers.clone(), ..ReadOptions::default() },
            )?),
            (None, None, Some(zones)) => Extent::Area(zones.area().map_err(|error| {
                Error::refused(format!("the area of the zones {error}, or give --bbox or --area"))
            })?),
            (None, None, None) => Extent::Whole,
        };
        Ok((engine.source(imagery, options, &extent).await?, extent))
    }
}
