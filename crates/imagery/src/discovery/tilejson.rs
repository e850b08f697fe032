//! A TileJSON document.

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Listing, Listings, on_map, without_markup};
use crate::Service;

pub(super) fn read(url: &Url, value: &Value) -> Option<Listings> {
    let template = url.join(value["tiles"][0].as_str()?).ok()?.to_string();
    // Joining escapes the braces.
    let template = template.replace("%7B", "{").replace("%7D", "}");
    let title = without_markup(value["name"].as_str().or(url.host_str())?);
    let mut listings = Listings::default();
    if value["vector_layers"].is_array() {
        listings.note_unusable(&[title], "since it is a vector map");
        return Some(listings);
    }
    let zoom = |name: &str, usual| value[name].as_u64().map_or(usual, |zoom| zoom.min(24) as u8);
    let service = Service {
        title: title.clone(),
        template: if value["scheme"] == "tms" { template.replace("{y}", "{-y}") } else { template },
        min_zoom: zoom("minzoom", 0),
        max_zoom: zoom("maxzoom", 22),
        // Servers that cut tiles on request list the deepest zoom that there is.
        enlarges: zoom("maxzoom", 22) >= 22,
        bbox: <[f64; 4]>::deserialize(&value["bounds"]).ok().and_then(on_map),
        attribution: without_markup(value["attribution"].as_str().unwrap_or_default()),
        ..Service::default()
    };
    listings.all.push(Listing::of_tiles(&title, service));
    Some(listings)
}
