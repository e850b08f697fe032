//! The address bar: `#map=17.5/32.81626/130.80348&source=mashiki&search=k3x9`.

use std::fmt;

use geoloupe_core::LonLat;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Address {
    /// The centre and MapLibre's zoom.
    pub view: Option<(LonLat, f64)>,
    pub source: Option<String>,
    pub search: Option<String>,
}

impl Address {
    pub fn parse(hash: &str) -> Self {
        let value = |name: &str| {
            hash.trim_start_matches('#')
                .split('&')
                .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
        };
        let id = |name| {
            value(name)
                .filter(|id| id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)))
                .map(str::to_owned)
        };
        let numbers: Option<Vec<f64>> = value("map")
            .and_then(|text| text.split('/').map(|number| number.parse().ok()).collect());
        let view = match numbers.as_deref() {
            Some(&[zoom, lat, lon])
                if (0.0..=24.0).contains(&zoom) && lat.abs() <= 90.0 && lon.abs() <= 540.0 =>
            {
                Some((LonLat::new(lon, lat), zoom))
            }
            _ => None,
        };
        Self { view, source: id("source"), search: id("search") }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let view =
            self.view.map(|(LonLat { lon, lat }, zoom)| format!("{zoom:.2}/{lat:.6}/{lon:.6}"));
        let pairs = [("map", &view), ("source", &self.source), ("search", &self.search)];
        let pairs: Vec<_> = pairs
            .iter()
            .filter_map(|(name, value)| Some(format!("{name}={}", value.as_ref()?)))
            .collect();
        write!(formatter, "#{}", pairs.join("&"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn round_trips_and_ignores_nonsense() {
        let text = "#map=17.50/-32.816260/130.803480&source=my-file&search=k3x9";
        assert_eq!(Address::parse(text).to_string(), text);
        assert_eq!(Address::parse("#map=3/NaN/1&search=../model"), Address::default());
    }
}
