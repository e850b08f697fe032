//! The scenes of a STAC API or a static STAC catalogue.

use std::collections::{HashSet, VecDeque};

use futures::future::join_all;
use geoloupe_core::{Bbox, api::Offer};
use geoloupe_net::HttpClient;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Access, Listing, Listings, on_map, with_words, without_markup};
use crate::ImageryError;

const PAGE_SIZE: &str = "100";
const MAX_SCENES: usize = 500;
/// Of pages, catalogues and items together.
const MAX_DOCUMENTS: usize = 300;
const AT_ONCE: usize = 6;
/// The Planetary Computer's files need a token, from beside its API.
const SIGNED_API: (&str, &str) = ("/api/stac/v1", "/api/sas/v1/token/");

pub(super) fn is_one(value: &Value) -> bool {
    value["stac_version"].is_string()
        || (value["type"] == "FeatureCollection" && value["features"].is_array())
}

/// A search or a list of items, asked only for a place.
pub(super) fn narrowed(url: &Url, near: Option<Bbox>) -> Url {
    let mut narrowed = url.clone();
    let lacks = |wanted: &str| url.query_pairs().all(|(name, _)| name != wanted);
    if ["/search", "/items"].iter().any(|end| url.path().trim_end_matches('/').ends_with(end)) {
        let place = near
            .filter(|_| lacks("bbox") && lacks("intersects"))
            .map(|bbox| ("bbox", bbox.to_string()));
        let limit = lacks("limit").then(|| ("limit", PAGE_SIZE.to_owned()));
        narrowed.query_pairs_mut().extend_pairs(place.into_iter().chain(limit));
    }
    narrowed
}

/// What a collection says for its items.
#[derive(Clone, Default)]
struct Inherited {
    licence: Option<String>,
    credit: Option<String>,
}

struct Walk {
    near: Option<Bbox>,
    listings: Listings,
    waiting: VecDeque<(Url, Inherited)>,
    visited: HashSet<Url>,
    without_image: Vec<String>,
}

pub(super) async fn scenes(
    net: &HttpClient,
    url: &Url,
    first: Value,
    near: Option<Bbox>,
) -> Result<Listings, ImageryError> {
    let visited = HashSet::from([url.clone()]);
    let mut walk = Walk {
        near,
        listings: Listings::default(),
        waiting: VecDeque::new(),
        visited,
        without_image: Vec::new(),
    };
    walk.visit(url, &first, &Inherited::default());
    let (mut fetched, mut failures) = (1, Vec::new());
    while !walk.waiting.is_empty()
        && fetched < MAX_DOCUMENTS
        && walk.listings.all.len() < MAX_SCENES
    {
        let batch: Vec<_> = walk.waiting.drain(..walk.waiting.len().min(AT_ONCE)).collect();
        fetched += batch.len();
        for ((url, inherited), answer) in
            batch.iter().zip(join_all(batch.iter().map(|(url, _)| fetch(net, url))).await)
        {
            match answer {
                Ok(document) => walk.visit(url, &document, inherited),
                Err(cause) => failures.push(cause),
            }
        }
    }
    let Walk { mut listings, waiting, without_image, .. } = walk;
    if let (Some(cause), true) = (failures.first(), listings.all.is_empty()) {
        return Err(ImageryError::unusable(url.host_str().unwrap_or_default(), cause));
    }
    listings.note_unusable(&failures, "since a part of the catalogue cannot be read");
    listings.note_unusable(&without_image, "for want of a GeoTIFF or JPEG 2000 picture");
    if !waiting.is_empty() {
        listings.warnings.push("There may be more scenes. Look at a smaller place, or give the address of one collection.".to_owned());
    }
    listings.all.sort_by(|a, b| b.offer.date.cmp(&a.offer.date));
    Ok(listings)
}

async fn fetch(net: &HttpClient, url: &Url) -> Result<Value, String> {
    let answer = net.get_explained(url).await;
    let answer =
        answer.map_err(|refused| with_words(refused.error.to_string(), url, &refused.body))?;
    serde_json::from_slice(&answer.body).map_err(|_| "its answer is not JSON".to_owned())
}

impl Walk {
    fn visit(&mut self, url: &Url, document: &Value, inherited: &Inherited) {
        if !self.is_near(&document["extent"]["spatial"]["bbox"][0]) {
            return;
        }
        let inherited = inherited.with(document);
        let is_item = document["type"] == "Feature";
        let items = document["features"].as_array().into_iter().flatten();
        for item in items.chain(is_item.then_some(document)) {
            match scene(url, item, &inherited.with(&item["properties"])) {
                _ if !self.is_near(&item["bbox"]) => {}
                Some(scene) => self.listings.all.push(scene),
                None => self
                    .without_image
                    .push(without_markup(item["id"].as_str().unwrap_or("a scene"))),
            }
        }
        let links = |relation: &str| -> Vec<Url> {
            let links = document["links"].as_array().into_iter().flatten();
            let links = links.filter(|link| link["rel"] == relation && link["method"] != "POST");
            links.filter_map(|link| url.join(link["href"].as_str()?).ok()).collect()
        };
        let onward = if is_item {
            Vec::new()
        } else if document["features"].is_array() {
            // A page may be empty and still not be the last.
            links("next")
        } else if let Some(search) = links("items").first().or(links("search").first()) {
            vec![narrowed(search, self.near)]
        } else {
            [links("item"), links("child")].concat()
        };
        let fresh = onward.into_iter().filter(|url| self.visited.insert(url.clone()));
        self.waiting.extend(fresh.map(|url| (url, inherited.clone())));
    }

    fn is_near(&self, bbox: &Value) -> bool {
        self.near.zip(bbox_of(bbox)).is_none_or(|(near, bbox)| near.touches(bbox))
    }
}

impl Inherited {
    fn with(&self, members: &Value) -> Self {
        let stated = members["license"]
            .as_str()
            .filter(|name| !["proprietary", "various", "other"].contains(name));
        let credit =
            members["providers"][0]["name"].as_str().or(members["oam:producer_name"].as_str());
        Self {
            licence: stated.map(without_markup).or(self.licence.clone()),
            credit: credit.map(without_markup).or(self.credit.clone()),
        }
    }
}

fn bbox_of(value: &Value) -> Option<Bbox> {
    match Vec::<f64>::deserialize(value).ok()?[..] {
        [west, south, east, north] | [west, south, _, east, north, _] => {
            on_map([west, south, east, north])
        }
        _ => None,
    }
}

fn scene(url: &Url, item: &Value, inherited: &Inherited) -> Option<Listing> {
    let has_role = |asset: &Value, role: &str| {
        asset["roles"].as_array().is_some_and(|roles| roles.iter().any(|listed| listed == role))
    };
    let is_image = |(_, asset): &(&String, &Value)| {
        let described = format!("{} {}", asset["type"], asset["href"]).to_lowercase();
        ["tif", "jp2"].iter().any(|kind| described.contains(kind)) && !has_role(asset, "thumbnail")
    };
    let rank = |(name, asset): &(&String, &Value)| {
        (*name != "visual", !has_role(asset, "visual"), !["image", "rgb"].contains(&name.as_str()))
    };
    let (_, asset) = item["assets"].as_object()?.iter().filter(is_image).min_by_key(rank)?;
    let href = asset["href"].as_str()?;
    let file = match href.strip_prefix("s3://").and_then(|path| path.split_once('/')) {
        Some((bucket, key)) => format!("https://{bucket}.s3.amazonaws.com/{key}"),
        None => url.join(href).ok().filter(|url| url.scheme().starts_with("http"))?.into(),
    };
    let collection = item["collection"].as_str().filter(|_| url.path().starts_with(SIGNED_API.0));
    let token_url =
        collection.and_then(|collection| url.join(&format!("{}{collection}", SIGNED_API.1)).ok());
    let (id, properties) = (item["id"].as_str()?, &item["properties"]);
    let date = properties["datetime"].as_str().or(properties["start_datetime"].as_str());
    Some(Listing {
        offer: Offer {
            address: String::new(),
            layer: id.to_owned(),
            title: without_markup(properties["title"].as_str().unwrap_or(id)),
            bbox: bbox_of(&item["bbox"]),
            date: date.map(|date| date.chars().take(10).collect()),
            metres_per_pixel: asset["gsd"].as_f64().or(properties["gsd"].as_f64()),
            licence: inherited.licence.clone(),
        },
        access: Access::File {
            url: file,
            token_url: token_url.map(Into::into),
            credit: inherited.credit.clone().unwrap_or_default(),
        },
    })
}
