//! Imagery behind an address: a remote file, a service's layers, or a catalogue's scenes.

use std::{path::Path, time::Duration};

use futures::future::join_all;
use geoloupe_core::{
    Bbox, Rect,
    api::{Offer, Offers},
};
use geoloupe_imagery::{
    Access, FileOptions, ImageryError, Listing, Listings, SceneCatalogue, Service, discover,
    is_image_name, open_remote,
};
use geoloupe_net::{Confinement, NetError, is_loopback};
use url::Url;

use crate::{
    Engine, Opened,
    error::{Error, Result},
};

const PATIENCE: Duration = Duration::from_mins(1);

/// Who gave an address. It decides which hosts may be reached.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GivenBy {
    /// On the command line, or in the catalogue.
    Operator,
    /// In a request. Only public hosts and allowed ones are reached.
    Visitor,
}

fn url_of(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| Error::refused("a URL of imagery must be http or https"))
}

fn names_a_file(url: &Url) -> bool {
    is_image_name(Path::new(url.path())) || url.path().to_lowercase().ends_with(".pmtiles")
}

impl Engine {
    pub(crate) fn scene_catalogue(&self, name: &str) -> Option<&SceneCatalogue> {
        self.catalogue.scene_catalogues.iter().find(|catalogue| catalogue.name == name)
    }

    /// What may be reached from an address, or from the name of a catalogue of scenes.
    pub fn confinement(&self, address: &str, by: GivenBy) -> Confinement {
        let listed = self.scene_catalogue(address).map(|catalogue| catalogue.url.as_str());
        let given = listed
            .or((by == GivenBy::Operator).then_some(address))
            .and_then(|text| url_of(text).ok());
        let allows_loopback =
            self.config.allows_local_models || given.as_ref().is_some_and(is_loopback);
        Confinement { given, allows_loopback }
    }

    /// The layers or scenes at an address, or in the catalogue of scenes with this name.
    pub async fn listings(
        &self,
        address: &str,
        near: Option<Bbox>,
        by: GivenBy,
    ) -> Result<Listings> {
        let catalogue = self.scene_catalogue(address);
        let text = catalogue.map_or(address, |catalogue| &catalogue.url);
        let url = url_of(text)?;
        let host = url.host_str().unwrap_or_default().to_owned();
        let net = self.net.confined(self.confinement(address, by));
        net.check(&url).map_err(Error::refused)?;
        let only = |title: &str, access| {
            let offer =
                Offer { layer: title.to_owned(), title: title.to_owned(), ..Offer::default() };
            Listings { all: vec![Listing { offer, access }], warnings: Vec::new() }
        };
        let mut listings = if text.contains('{') || text.to_lowercase().contains("%7b") {
            let service = Service::from_template(text.trim())?;
            only(&service.title.clone(), Access::Tiles(Box::new(service)))
        } else if names_a_file(&url) {
            let name = url.path().rsplit('/').next().unwrap_or_default();
            only(
                name,
                Access::File { url: url.to_string(), token_url: None, credit: String::new() },
            )
        } else {
            let found = tokio::time::timeout(PATIENCE, discover(&net, &url, near)).await;
            found.map_err(|_| ImageryError::Net(NetError::Timeout { host: host.clone() }))??
        };
        for Listing { offer, access } in &mut listings.all {
            address.clone_into(&mut offer.address);
            offer.licence =
                offer.licence.take().or(catalogue.and_then(|catalogue| catalogue.licence.clone()));
            if let (Access::File { credit, .. }, true) = (access, offer.licence.is_some())
                && credit.is_empty()
            {
                *credit = catalogue
                    .and_then(|catalogue| catalogue.attribution.clone())
                    .unwrap_or(host.clone());
            }
        }
        Ok(listings)
    }

    /// What an address has; or without one, the scenes of a place in every catalogue.
    pub async fn offers(
        &self,
        address: Option<&str>,
        near: Option<Bbox>,
        by: GivenBy,
    ) -> Result<Offers> {
        let mut found = Offers::default();
        let mut add = |listings: Listings| {
            found.offers.extend(listings.all.into_iter().map(|listing| listing.offer));
            found.warnings.extend(listings.warnings);
        };
        if let Some(address) = address {
            add(self.listings(address, near, by).await?);
            return Ok(found);
        }
        let near = near.ok_or_else(|| {
            Error::refused("give a place to look for scenes in, or a service's address")
        })?;
        let catalogues = &self.catalogue.scene_catalogues;
        let answers = join_all(
            catalogues.iter().map(|catalogue| self.listings(&catalogue.name, Some(near), by)),
        )
        .await;
        for (catalogue, answer) in catalogues.iter().zip(answers) {
            add(answer.unwrap_or_else(|error| Listings {
                all: Vec::new(),
                warnings: vec![format!("{} was not searched: {error}.", catalogue.name)],
            }));
        }
        found.offers.sort_by(|a, b| b.date.cmp(&a.date));
        Ok(found)
    }

    /// Opens one layer or scene.
    pub async fn open_listing(
        &self,
        listing: &Listing,
        rules: Confinement,
        options: &FileOptions,
    ) -> Result<Opened> {
        if let Access::Tiles(service) = &listing.access {
            return Ok(Opened::Service(Box::new(Service {
                confinement: Some(rules),
                ..*service.clone()
            })));
        }
        let opened = listing.open_file(&self.net.confined(rules), options).await;
        Ok(Opened::Image(opened.ok_or_else(|| Error::refused("that is no file"))??))
    }

    /// Opens an address that the operator gave: as a file if it is one, or else as a service.
    pub(crate) async fn open_address(&self, text: &str, options: &FileOptions) -> Result<Opened> {
        let mut as_file = None;
        let mut name = text.to_owned();
        if self.scene_catalogue(text).is_none() {
            let url = url_of(text)?;
            name = url.host_str().unwrap_or_default().to_owned();
            match open_remote(&self.net, &url, options).await {
                Ok(source) => return Ok(Opened::Image(source)),
                Err(
                    error @ (ImageryError::RemoteFormat { .. }
                    | ImageryError::Net(NetError::NoRanges { .. } | NetError::Status { .. })),
                ) if !names_a_file(&url) => {
                    as_file = Some(error);
                }
                Err(error) => return Err(error.into()),
            }
        }
        let listings =
            self.listings(text, options.near, GivenBy::Operator).await.map_err(|error| {
                match (as_file, error) {
                    (Some(first), Error::Refused(second)) => {
                        Error::refused(format!("{second}. As a file: {first}"))
                    }
                    (_, error) => error,
                }
            })?;
        let listing = listings.choose(&name, &options.layers)?;
        self.open_listing(&listing, self.confinement(text, GivenBy::Operator), options).await
    }

    /// Tries each entry of the catalogue. Gives its name, and what is wrong with it if anything is.
    pub async fn try_catalogue(&self) -> Vec<(String, Result<()>)> {
        let services: Vec<_> = self
            .services()
            .filter(|service| service.kind != geoloupe_core::api::SourceKind::Direct)
            .collect();
        let tiles = join_all(
            services
                .iter()
                .map(async |service| (service.name.clone(), self.try_service(service).await)),
        );
        let scenes =
            self.catalogue.scene_catalogues.iter().map(async |SceneCatalogue { name, .. }| {
                let nowhere = Bbox::try_from([0.0, 0.0, 0.001, 0.001]).ok();
                (name.clone(), self.listings(name, nowhere, GivenBy::Operator).await.map(drop))
            });
        let (mut tried, scenes) = tokio::join!(tiles, join_all(scenes));
        tried.extend(scenes);
        tried
    }

    /// Reads a little at a few places, since the middle of a country's box may be sea.
    async fn try_service(&self, service: &Service) -> Result<()> {
        let source = geoloupe_imagery::TileSource::new(service, self.net.clone(), None)?;
        let source: &dyn geoloupe_imagery::Source = &source;
        self.net.check(&service.first_url()?).map_err(Error::refused)?;
        let covered = service.home.or(service.bbox).unwrap_or(Bbox::WORLD).corners();
        let covered =
            Rect::enclosing(covered.into_iter().filter_map(|corner| source.grid().locate(corner)));
        let mut gaps = Vec::new();
        for (x, y) in [(0.5, 0.5), (0.3, 0.35), (0.7, 0.35), (0.3, 0.65), (0.7, 0.65)] {
            let Some(at) = covered.map(|covered| covered.point_at(geoloupe_core::Point::new(x, y)))
            else {
                break;
            };
            let patch = source.read(Rect::around(at, 64.0, 64.0), (16, 16).into()).await?;
            if !patch.is_blank() {
                return Ok(());
            }
            gaps.extend(patch.gaps);
        }
        // One that covers scattered places has answered, which is all that can be asked.
        match gaps.into_iter().next() {
            None => Ok(()),
            Some(gap) => Err(Error::Upstream(gap)),
        }
    }
}
