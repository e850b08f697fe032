use std::f64::consts::PI;

use geo::{Distance, Geodesic, MapCoords};
use serde::{Deserialize, Serialize};

use crate::{Mercator, Point};

/// The WGS 84 equator, which is the side of the Web Mercator square.
pub const EARTH_CIRCUMFERENCE_M: f64 = 2.0 * PI * 6_378_137.0;

/// Where the Web Mercator square ends.
const MERCATOR_LIMIT: f64 = 85.051_128_779_806_6;

/// A WGS 84 position in degrees. In JSON it is `[lon, lat]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 2]", into = "[f64; 2]")]
pub struct LonLat {
    /// East of Greenwich. It may pass ±180 while a shape crosses the antimeridian.
    pub lon: f64,
    /// North of the equator.
    pub lat: f64,
}

impl LonLat {
    /// Longitude first, as in GeoJSON.
    pub const fn new(lon: f64, lat: f64) -> Self {
        Self { lon, lat }
    }

    /// The position on the Web Mercator square.
    ///
    /// ```
    /// let eiffel_tower = geoloupe_core::LonLat::new(2.2945, 48.8584).to_mercator();
    /// let tiles = f64::from(1 << 17);
    /// assert_eq!(((eiffel_tower.x * tiles) as u32, (eiffel_tower.y * tiles) as u32), (66371, 45091));
    /// ```
    pub fn to_mercator(self) -> Point<Mercator> {
        let lat = self.lat.clamp(-MERCATOR_LIMIT, MERCATOR_LIMIT).to_radians();
        Point::new((self.lon + 180.0) / 360.0, (1.0 - lat.tan().asinh() / PI) / 2.0)
    }

    /// The inverse of [`Self::to_mercator`].
    pub fn from_mercator(point: Point<Mercator>) -> Self {
        Self::new(point.x * 360.0 - 180.0, (PI * (1.0 - 2.0 * point.y)).sinh().atan().to_degrees())
    }

    /// A shape in degrees, as metres east and north of here. Good for a few kilometres.
    pub fn flatten(self, shape: &geo::Geometry) -> geo::Geometry {
        let degree = EARTH_CIRCUMFERENCE_M / 360.0;
        let across = degree * self.lat.to_radians().cos();
        shape.map_coords(|geo::Coord { x, y }| geo::Coord {
            x: (Self::new(x, y).near(self.lon).lon - self.lon) * across,
            y: (y - self.lat) * degree,
        })
    }

    /// The same place, with its longitude within 180° of `lon`.
    pub fn near(self, lon: f64) -> Self {
        let away = self.lon - lon;
        let turns = if away.abs() > 180.0 { (away / 360.0).round() } else { 0.0 };
        Self::new(self.lon - 360.0 * turns, self.lat)
    }

    /// The same place, with its longitude in ±180.
    pub fn wrapped(self) -> Self {
        self.near(0.0)
    }

    /// Metres to `other` on the ellipsoid.
    pub fn distance(self, other: Self) -> f64 {
        Geodesic.distance(geo::Point::new(self.lon, self.lat), (other.lon, other.lat).into())
    }
}

impl From<[f64; 2]> for LonLat {
    fn from([lon, lat]: [f64; 2]) -> Self {
        Self { lon, lat }
    }
}

impl From<LonLat> for [f64; 2] {
    fn from(place: LonLat) -> Self {
        [place.lon, place.lat]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn mercator_round_trips_within_a_millimetre(lon in -180.0..180.0, lat in -85.0..85.0) {
            let place = LonLat::new(lon, lat);
            prop_assert!(LonLat::from_mercator(place.to_mercator()).distance(place) < 1e-3);
        }

        #[test]
        fn wrapping_keeps_the_place(lon in -900.0..900.0, lat in -85.0..85.0) {
            let place = LonLat::new(lon, lat);
            prop_assert!(place.wrapped().lon.abs() <= 180.0);
            prop_assert!(place.wrapped().distance(place) < 1e-3);
        }
    }
}
