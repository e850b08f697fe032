//! What users bring: imagery, areas, zones and registers.

use std::fs::File;

use bytes::Bytes;
use geoloupe_core::api::{
    FileChoices, OfferRequest, Offers, RegisterInfo, SourceInfo, SourceKind, TableChoices,
    ZonesInfo,
};
use geoloupe_engine::{Error, GivenBy, Result, blocking};
use geoloupe_geodata::{Area, LayerChoice, ReadOptions, Zones};
use geoloupe_search::outline_geometry;
use tempfile::TempDir;

use crate::{Service, orders::INLINE_REGISTER};

impl Service {
    /// The imagery on offer, with that which was named at the start first.
    pub async fn sources(&self) -> Result<Vec<SourceInfo>> {
        self.registry.refresh_all(&self.engine).await;
        self.registry.list()
    }

    /// The sources whose tiles only a browser may load.
    pub fn browser_sources(&self) -> Vec<SourceInfo> {
        let mut sources = self.registry.list().unwrap_or_default();
        sources.retain(|source| source.kind == SourceKind::Direct);
        sources
    }

    /// The source with this id.
    pub async fn source(&self, id: &str) -> Result<SourceInfo> {
        self.registry.refresh(&self.engine, id).await?;
        self.registry.info(id)
    }

    /// A folder to write an upload into. It vanishes unless it is given to [`Self::keep_upload`].
    pub fn upload_folder(&self) -> Result<TempDir> {
        self.registry.uploads.landing()
    }

    /// Keeps `file` in that folder as a source called `name`, if it opens as an image.
    pub async fn keep_upload(
        &self,
        folder: TempDir,
        file: &str,
        name: &str,
        crs: Option<String>,
    ) -> Result<SourceInfo> {
        self.registry.uploads.keep(folder, file, name, crs).await
    }

    /// The layers or scenes at an address, or the scenes of a place.
    pub async fn offers(&self, request: &OfferRequest) -> Result<Offers> {
        self.engine.offers(request.address.as_deref(), request.bbox, GivenBy::Visitor).await
    }

    /// Keeps one of them as a source.
    pub async fn keep_link(&self, request: OfferRequest) -> Result<SourceInfo> {
        let address = request.address.ok_or_else(|| Error::refused("give an `address`"))?;
        let listings = self.engine.listings(&address, request.bbox, GivenBy::Visitor).await?;
        let layers = LayerChoice::new(request.layer);
        let link = listings.choose("the service", &layers)?;
        layers.check().map_err(Error::refused)?;
        self.registry.uploads.keep_link(&self.engine, link).await
    }

    /// Reads an upload with these bands or this layer from now on.
    pub async fn choose_in_upload(&self, id: &str, choices: FileChoices) -> Result<SourceInfo> {
        self.registry.uploads.choose(&self.engine, id, choices).await
    }

    /// Deletes an upload. Its searches are kept.
    pub fn remove_upload(&self, id: &str) -> Result<()> {
        self.registry.uploads.remove(id)
    }

    /// Turns a file in any area format into a geometry in WGS 84, perhaps with a member `warning`.
    pub async fn read_area(&self, body: Bytes, options: ReadOptions) -> Result<geojson::Geometry> {
        let _turn = self.slow_requests.acquire().await;
        let area = blocking(move || {
            let area = Area::read_with(&body, &options)
                .map_err(|error| Error::refused(format!("the area file {error}")))?;
            options.layers.check().map_err(Error::refused).map(|()| area)
        })
        .await?;
        let warning =
            area.warning().map(|text| [("warning".to_owned(), text.into())].into_iter().collect());
        Ok(geojson::Geometry { foreign_members: warning, ..outline_geometry(area.shape().clone()) })
    }

    /// Turns a file in any area format into zones in WGS 84, named by `field` or by a likely one.
    pub async fn read_zones(&self, body: Bytes, options: ReadOptions) -> Result<ZonesInfo> {
        let _turn = self.slow_requests.acquire().await;
        blocking(move || {
            let zones = Zones::read_with(&body, &options);
            options.layers.check().map_err(Error::refused)?;
            let zones =
                zones.map_err(|error| Error::refused(format!("the zones' file {error}")))?;
            Ok(ZonesInfo {
                zones: zones.to_geojson(),
                field: zones.field,
                fields: zones.fields,
                warnings: zones.warnings,
            })
        })
        .await
    }

    /// Keeps a register's file, so that a search can name it by its id.
    pub async fn keep_register(
        &self,
        name: Option<&str>,
        file: Bytes,
        choices: TableChoices,
    ) -> Result<RegisterInfo> {
        self.registers.keep(name.unwrap_or(INLINE_REGISTER), file, choices).await
    }

    /// A kept register as a GeoJSON collection, in a temporary file.
    pub async fn register_as_geojson(&self, register: &RegisterInfo) -> Result<File> {
        self.registers.as_geojson(register).await
    }
}
