use std::sync::LazyLock;

use geoloupe_core::LonLat;
use jiff::Timestamp;
use tzf_rs::EmbeddedFinder;

/// The time at a place with its zone, such as `2026-03-01 09:30 Asia/Tokyo`. Needs no network.
pub fn local_time(place: LonLat, now: Timestamp) -> Option<String> {
    static ZONES: LazyLock<EmbeddedFinder> = LazyLock::new(EmbeddedFinder::new);
    let zone = ZONES.get_tz_name(place.lon, place.lat);
    Some(format!("{} {zone}", now.in_tz(zone).ok()?.strftime("%Y-%m-%d %H:%M")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_zone_and_its_summer_time() {
        let noon = "2026-07-01T12:00:00Z".parse().unwrap();
        let at = |lon, lat| local_time(LonLat::new(lon, lat), noon).unwrap();
        assert_eq!(at(130.8, 32.8), "2026-07-01 21:00 Asia/Tokyo");
        assert_eq!(at(15.78, 50.04), "2026-07-01 14:00 Europe/Prague");
    }
}
