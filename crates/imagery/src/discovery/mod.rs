//! Learning from a service's address what imagery it has: WMS, WMTS, ArcGIS, TileJSON and STAC.

mod arcgis;
mod server_words;
mod stac;
mod tilejson;
mod wms;
mod wmts;

use std::sync::Arc;

use geoloupe_core::{
    Advice, Bbox, EARTH_CIRCUMFERENCE_M,
    api::{Offer, SourceKind},
    listed,
};
use geoloupe_geodata::{LayerChoice, decode_text};
use geoloupe_net::{HttpClient, NetError, Refused};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub(crate) use server_words::{with_words, without_markup};
use url::Url;

use crate::{
    About, FileOptions, ImageryError, Service, Source, file::open_address,
    signed_address::SignedAddress, xml,
};

const MOST_NAMED: usize = 12;
/// Parameters that ask for one thing of a service. Others, such as a key, belong to its address.
const REQUEST_PARAMETERS: [&str; 20] = [
    "service",
    "request",
    "version",
    "layers",
    "layer",
    "styles",
    "style",
    "bbox",
    "width",
    "height",
    "crs",
    "srs",
    "format",
    "transparent",
    "f",
    "tilematrix",
    "tilematrixset",
    "tilerow",
    "tilecol",
    "acceptversions",
];

/// An offer, and the way to its pixels.
#[derive(Clone, Serialize, Deserialize)]
pub struct Listing {
    /// What it is.
    pub offer: Offer,
    /// How to read it.
    pub access: Access,
}

/// The way to a listing's pixels.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// As tiles.
    Tiles(Box<Service>),
    /// As ranges of a file.
    File {
        /// The file.
        url: String,
        /// Where a token for it comes from, if it needs one.
        token_url: Option<String>,
        /// Who took it.
        credit: String,
    },
}

/// What an address has.
#[derive(Clone, Default)]
pub struct Listings {
    /// In the service's order. Scenes come newest first.
    pub all: Vec<Listing>,
    /// What was left out.
    pub warnings: Vec<String>,
}

impl Listing {
    fn of_tiles(layer: &str, service: Service) -> Self {
        let offer = Offer {
            layer: layer.to_owned(),
            title: service.title.clone(),
            bbox: service.bbox,
            metres_per_pixel: service.metres_per_pixel,
            ..Offer::default()
        };
        Self {
            offer,
            access: Access::Tiles(Box::new(Service { kind: SourceKind::Own, ..service })),
        }
    }

    /// Opens a listing that is a file. None for one that is tiles.
    pub async fn open_file(
        &self,
        net: &HttpClient,
        options: &FileOptions,
    ) -> Option<Result<Arc<dyn Source>, ImageryError>> {
        let Access::File { url, token_url, credit } = &self.access else { return None };
        let Offer { title, date, licence, .. } = self.offer.clone();
        let Ok(url) = Url::parse(url) else {
            return Some(Err(ImageryError::unusable(&title, "its address is no URL")));
        };
        let attribution = licence.map_or(credit.clone(), |licence| format!("{credit}, {licence}"));
        let address = SignedAddress::new(
            net.clone(),
            url,
            token_url.as_deref().and_then(|url| url.parse().ok()),
        );
        Some(
            open_address(address, About { attribution, date, ..About::image(title) }, options)
                .await,
        )
    }
}

impl Listings {
    /// The one that the user named, or the only one. `name` is what to call the service.
    pub fn choose(mut self, name: &str, layers: &LayerChoice) -> Result<Listing, ImageryError> {
        let names: Vec<_> = self.all.iter().map(|listing| listing.offer.layer.clone()).collect();
        match (&layers.choose(name, &names)[..], names.len()) {
            ([only], _) => {
                Ok(self.all.swap_remove(names.iter().position(|name| name == only).unwrap_or(0)))
            }
            (_, 1) => Ok(self.all.swap_remove(0)),
            (_, 0) => {
                let cause =
                    format!("it has no imagery here that can be read. {}", self.warnings.join(" "));
                Err(ImageryError::unusable(name, cause.trim_end_matches([' ', '.'])))
            }
            (_, count) => {
                let described =
                    self.all.iter().take(MOST_NAMED).map(|Listing { offer, .. }| {
                        match offer.details() {
                            details if details.is_empty() => offer.layer.clone(),
                            details => format!("{} ({details})", offer.layer),
                        }
                    });
                let more = (count > MOST_NAMED).then(|| {
                    format!("{} more, which `geoloupe imagery` lists", count - MOST_NAMED)
                });
                let all = listed(&described.chain(more).collect::<Vec<_>>(), "and");
                Err(ImageryError::unusable(name, format!("it has {all}. {}", Advice::ChooseLayer)))
            }
        }
    }

    fn note_unusable(&mut self, names: &[String], reason: &str) {
        if let Some(first) = names.first() {
            let others = if names.len() > 1 {
                format!(" and {} more", names.len() - 1)
            } else {
                String::new()
            };
            self.warnings.push(format!("Left out, {reason}: {first}{others}."));
        }
    }
}

/// Asks an address what it has. `near` narrows a catalogue of scenes.
pub async fn discover(
    net: &HttpClient,
    url: &Url,
    near: Option<Bbox>,
) -> Result<Listings, ImageryError> {
    let host = url.host_str().unwrap_or_default().to_owned();
    let mut first_failure = None;
    for address in addresses(url, near) {
        let (error, body) = match net.get_explained(&address).await {
            Ok(answer) => match read(net, &address, &answer.body, near).await {
                Some(listings) => return listings.map(|listings| finished(listings, url)),
                None => (None, answer.body),
            },
            Err(Refused { error: error @ NetError::Status { .. }, body }) => (Some(error), body),
            Err(Refused { error, .. }) => return Err(error.into()),
        };
        let plain = error.as_ref().map_or("it refused".to_owned(), ToString::to_string);
        let explained = with_words(plain.clone(), &address, &body);
        let is_missing = matches!(error, Some(NetError::Status { status, .. }) if matches!(status.as_u16(), 400 | 404));
        let failure = match error {
            _ if explained != plain => Some(ImageryError::unusable(&host, explained)),
            error => error.filter(|_| !is_missing).map(ImageryError::from),
        };
        first_failure = first_failure.or(failure);
    }
    Err(first_failure.unwrap_or(ImageryError::UnknownService { host }))
}

/// The requests that might describe the service, likeliest first.
fn addresses(url: &Url, near: Option<Bbox>) -> Vec<Url> {
    let text = url.as_str().to_lowercase();
    let capabilities =
        |service| asking(url, &[("SERVICE", service), ("REQUEST", "GetCapabilities")]);
    let as_given = stac::narrowed(url, near);
    match arcgis::description(url) {
        Some(description) => vec![description],
        None if url.path().to_lowercase().ends_with(".xml") => vec![as_given],
        None if text.contains("wmts") => vec![capabilities("WMTS"), as_given],
        None if text.contains("wms") => vec![capabilities("WMS"), as_given],
        None => vec![as_given, capabilities("WMS"), capabilities("WMTS")],
    }
}

/// The service's address, with these parameters in place of any that ask for something.
fn asking(url: &Url, parameters: &[(&str, &str)]) -> Url {
    let kept = url
        .query_pairs()
        .filter(|(name, _)| !REQUEST_PARAMETERS.contains(&name.to_lowercase().as_str()));
    let mut asking = url.clone();
    asking.set_fragment(None);
    asking.query_pairs_mut().clear().extend_pairs(kept).extend_pairs(parameters);
    asking
}

/// None if the answer describes no service.
async fn read(
    net: &HttpClient,
    url: &Url,
    body: &[u8],
    near: Option<Bbox>,
) -> Option<Result<Listings, ImageryError>> {
    let text = decode_text(body);
    if let Ok(value) = serde_json::from_str::<Value>(&text) {
        if stac::is_one(&value) {
            return Some(stac::scenes(net, url, value, near).await);
        }
        return tilejson::read(url, &value).or_else(|| arcgis::read(url, &value)).map(Ok);
    }
    let document = xml::parse(&text).ok()?;
    match document.root_element().tag_name().name() {
        "WMS_Capabilities" | "WMT_MS_Capabilities" => {
            Some(Ok(wms::read(url, document.root_element())))
        }
        "Capabilities" => Some(Ok(wmts::read(url, document.root_element()))),
        _ => None,
    }
}

/// Keeps only the layer that the address itself names, and the services that can be asked.
fn finished(mut listings: Listings, url: &Url) -> Listings {
    let named = url
        .query_pairs()
        .find(|(name, _)| ["layers", "layer"].contains(&name.to_lowercase().as_str()));
    let is_named =
        |listing: &Listing| named.as_ref().is_some_and(|(_, layer)| *layer == listing.offer.layer);
    if listings.all.iter().any(is_named) {
        listings.all.retain(is_named);
    }
    let is_broken = |listing: &mut Listing| matches!(&listing.access, Access::Tiles(service) if service.first_url().is_err());
    let broken: Vec<_> =
        listings.all.extract_if(.., is_broken).map(|listing| listing.offer.layer).collect();
    listings.note_unusable(&broken, "since the address of its tiles is not understood");
    for listing in &mut listings.all {
        if let Access::Tiles(service) = &mut listing.access
            && service.attribution.is_empty()
        {
            service.attribution = format!("Imagery from {}", url.host_str().unwrap_or_default());
        }
    }
    listings
}

/// The zoom at which tiles of this size have so many Web Mercator metres to a pixel, if any does.
fn zoom_of(metres: f64, tile_size: u32) -> Option<u8> {
    let zoom = (EARTH_CIRCUMFERENCE_M / f64::from(tile_size) / metres).log2();
    ((zoom - zoom.round()).abs() < 0.01 && (0.0..=24.0).contains(&zoom.round()))
        .then(|| zoom.round() as u8)
}

/// Whether a tile grid begins at the top left of the Web Mercator square.
fn starts_at_corner([x, y]: [f64; 2]) -> bool {
    (x + EARTH_CIRCUMFERENCE_M / 2.0).abs() < 5.0 && (y - EARTH_CIRCUMFERENCE_M / 2.0).abs() < 5.0
}

/// As much of a box as Web Mercator shows.
fn on_map([west, south, east, north]: [f64; 4]) -> Option<Bbox> {
    Bbox::try_from([west.max(-180.0), south.max(-85.05), east.min(180.0), north.min(85.05)]).ok()
}

/// A server that draws whatever box it is asked for.
fn drawing_any_box(template: String) -> Service {
    Service { template, tile_size: 512, max_zoom: 21, enlarges: true, ..Service::default() }
}
