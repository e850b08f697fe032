//! The flags that say where on the imagery to look.

use std::{path::PathBuf, sync::Arc};

use clap::Args;
use geoloupe_core::{Bbox, api::SourceKind};
use geoloupe_imagery::{Crs, FileOptions, Mosaic, Source};
use geoloupe_search::Extent;

use crate::{
    engine::{Engine, Opened, sample_for},
    error::{Error, Result},
    files::read_area,
};

#[derive(Args)]
pub struct Ground {
    /// Search only this box, in degrees
    #[arg(long, value_name = "W,S,E,N", allow_hyphen_values = true, conflicts_with = "area")]
    bbox: Option<Bbox>,
    /// Search only the polygons of this GeoJSON, KML, GeoPackage or zipped Shapefile
    #[arg(long, value_name = "FILE")]
    pub area: Option<PathBuf>,
    /// Metres per pixel, for an image with no position
    #[arg(long, value_name = "METRES", value_parser = metres, allow_negative_numbers = true)]
    pub gsd: Option<f64>,
    /// The file's coordinate system, where it names none or the wrong one
    #[arg(long, value_name = "EPSG:N")]
    crs: Option<Crs>,
}

pub(super) fn metres(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|metres| (1e-4..=1e5).contains(metres))
        .ok_or("give a positive number of metres, such as 0.15")
}

impl Ground {
    pub async fn open(&self, engine: &Engine, imagery: &str) -> Result<(Arc<dyn Source>, Extent)> {
        let extent = match (self.bbox, &self.area) {
            (Some(bbox), _) => Extent::Area(bbox.into()),
            (None, Some(path)) => Extent::Area(read_area(path)?),
            (None, None) => Extent::Whole,
        };
        Ok((self.source(engine, imagery, &extent).await?, extent))
    }

    async fn source(
        &self,
        engine: &Engine,
        imagery: &str,
        extent: &Extent,
    ) -> Result<Arc<dyn Source>> {
        let options = FileOptions { gsd: self.gsd, crs: self.crs.clone(), name: None };
        match engine.open(imagery, &options).await? {
            Opened::Sample => Ok(sample_for(extent)),
            Opened::Image(source) => Ok(source),
            Opened::Service(service) if service.kind == SourceKind::Direct => {
                Err(Error::refused(format!(
                    "{} may only be loaded by a browser. Search it on the page, with `geoloupe serve`",
                    service.title
                )))
            }
            Opened::Service(_) if matches!(extent, Extent::Whole) => {
                Err(Error::refused("a tile service needs an area: give --bbox or --area"))
            }
            Opened::Service(service) => engine.tiles_of(&service),
            Opened::Folder(mut files) => {
                // Files elsewhere may be in a projection that does not reach the area.
                let is_near = |file: &Arc<dyn Source>| match (extent, file.grid().bbox()) {
                    (Extent::Area(area), Some(own)) => own.intersection(area.bbox()).is_some(),
                    _ => true,
                };
                if files.iter().any(is_near) {
                    files.retain(is_near);
                }
                match &files[..] {
                    [only] if !only.grid().is_placed() => Ok(only.clone()),
                    _ => Ok(Arc::new(Mosaic::new(imagery, files)?)),
                }
            }
        }
    }
}
