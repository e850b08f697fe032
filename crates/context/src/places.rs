//! Place names, from Photon.

use std::time::Duration;

use geoloupe_core::{Bbox, LonLat, api::Place};
use serde::Deserialize;
use serde_json::Value;

use crate::{LookupError, Lookups, lookup::short_text};

const KEEP: Duration = Duration::from_hours(30 * 24);

impl Lookups {
    /// The town and country at a place. Only the position to about a kilometre is sent.
    pub async fn place_name(&self, place: LonLat) -> Result<String, LookupError> {
        let query = [
            ("lon", &*format!("{:.2}", place.lon)),
            ("lat", &format!("{:.2}", place.lat)),
            ("radius", "20"),
        ];
        let found = self.photon("reverse", &query, Duration::from_millis(1500)).await?;
        let name =
            found.first().map(|feature| label(feature, &["city", "county", "state", "country"]));
        name.filter(|name| !name.is_empty()).ok_or(LookupError::Unreadable)
    }

    /// The places that a text may mean, best first.
    pub async fn find_places(&self, text: &str) -> Result<Vec<Place>, LookupError> {
        let found =
            self.photon("api", &[("q", text), ("limit", "5")], Duration::from_secs(6)).await?;
        let place = |feature: &Value| {
            // Photon's extent is west, north, east, south.
            let extent = <[f64; 4]>::deserialize(&feature["properties"]["extent"]).ok();
            Some(Place {
                name: label(
                    feature,
                    &["name", "street", "housenumber", "city", "state", "country"],
                ),
                centre: LonLat::deserialize(&feature["geometry"]["coordinates"]).ok()?,
                bbox: extent.and_then(|[west, north, east, south]| {
                    Bbox::try_from([west, south, east, north]).ok()
                }),
            })
        };
        Ok(found.iter().filter_map(place).collect())
    }

    async fn photon(
        &self,
        route: &str,
        query: &[(&str, &str)],
        patience: Duration,
    ) -> Result<Vec<Value>, LookupError> {
        let mut url = self.places_url.clone().ok_or(LookupError::Off)?;
        url.set_path(&format!(
            "{}/{route}",
            url.path().trim_end_matches('/').trim_end_matches("/api")
        ));
        url.query_pairs_mut().extend_pairs(query).append_pair("lang", "en");
        let answer = self.json(&url, KEEP, patience).await?;
        answer["features"].as_array().cloned().ok_or(LookupError::Unreadable)
    }
}

fn label(feature: &Value, keys: &[&str]) -> String {
    let mut parts: Vec<_> =
        keys.iter().filter_map(|key| short_text(&feature["properties"][key])).collect();
    parts.dedup();
    parts.join(", ")
}
