use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize, Serializer};

use crate::{EARTH_CIRCUMFERENCE_M, LonLat, rounded};

/// A box in WGS 84 degrees. In JSON it is `[west, south, east, north]`, with west greater than
/// east when it crosses the antimeridian.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "[f64; 4]")]
pub struct Bbox {
    west: f64,
    south: f64,
    /// Greater than `west`, so past 180 when the box crosses the antimeridian.
    east: f64,
    north: f64,
}

/// Why four numbers are not a box.
#[derive(Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum BboxError {
    #[error("the bbox `{0}` is not four numbers: give west,south,east,north in degrees")]
    NotFourNumbers(String),
    #[error(
        "the bbox has latitude {0}, outside ±90. Latitude and longitude look swapped: give \
         west,south,east,north"
    )]
    Swapped(f64),
    #[error("the bbox holds {0}, which is not in degrees: give WGS 84 longitude and latitude")]
    NotDegrees(f64),
    #[error("the bbox's south ({0}) must be less than its north ({1})")]
    UpsideDown(f64, f64),
    #[error(
        "the bbox's west ({0}) must be less than its east ({1}), unless it crosses the antimeridian"
    )]
    Backwards(f64, f64),
}

impl Bbox {
    /// All that Web Mercator shows.
    pub const WORLD: Self = Self { west: -180.0, south: -85.051, east: 180.0, north: 85.051 };

    /// The box around a shape whose longitudes run on without a jump.
    pub fn enclosing(places: impl IntoIterator<Item = LonLat>) -> Option<Self> {
        let around = |LonLat { lon, lat }| Self { west: lon, south: lat, east: lon, north: lat };
        places.into_iter().map(around).reduce(|a, b| Self {
            west: a.west.min(b.west),
            south: a.south.min(b.south),
            east: a.east.max(b.east),
            north: a.north.max(b.north),
        })
    }

    /// North-west, north-east, south-east, south-west, with longitudes that run on eastwards.
    pub fn corners(self) -> [LonLat; 4] {
        let Self { west, south, east, north } = self;
        [[west, north], [east, north], [east, south], [west, south]].map(LonLat::from)
    }

    /// The middle, in degrees.
    pub fn centre(self) -> LonLat {
        LonLat::new(self.west.midpoint(self.east), self.south.midpoint(self.north))
    }

    /// Whether the place is inside or on the edge.
    pub fn holds(self, place: LonLat) -> bool {
        let LonLat { lon, lat } = place.near(self.centre().lon);
        (self.west..=self.east).contains(&lon) && (self.south..=self.north).contains(&lat)
    }

    /// With each side moved outwards by about this many metres.
    pub fn grown(self, metres: f64) -> Self {
        let up = metres * 360.0 / EARTH_CIRCUMFERENCE_M;
        let across = up / self.centre().lat.to_radians().cos().max(1e-3);
        Self {
            west: self.west - across,
            south: (self.south - up).max(-90.0),
            east: self.east + across,
            north: (self.north + up).min(90.0),
        }
    }

    /// Whether they share any place. Unlike [`Self::intersection`], either may be a mere point.
    pub fn touches(self, other: Self) -> bool {
        let turn = other.centre().near(self.centre().lon).lon - other.centre().lon;
        other.west + turn <= self.east
            && other.east + turn >= self.west
            && other.south <= self.north
            && other.north >= self.south
    }

    /// What both boxes cover, with longitudes on this one's side of the antimeridian.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let shifted = |turn: f64| Self {
            west: self.west.max(other.west + turn),
            south: self.south.max(other.south),
            east: self.east.min(other.east + turn),
            north: self.north.min(other.north),
        };
        [360.0, -360.0, 0.0]
            .map(shifted)
            .into_iter()
            .filter(|shared| shared.east > shared.west && shared.north > shared.south)
            .max_by(|a, b| (a.east - a.west).total_cmp(&(b.east - b.west)))
    }
}

impl TryFrom<[f64; 4]> for Bbox {
    type Error = BboxError;

    fn try_from(numbers: [f64; 4]) -> Result<Self, BboxError> {
        let [west, south, east, north] = numbers;
        // A map panned across the antimeridian reports longitudes past 180.
        if let Some(&odd) = numbers.iter().find(|number| !(-360.0..=360.0).contains(*number)) {
            return Err(BboxError::NotDegrees(odd));
        }
        if let Some(lat) = [south, north].into_iter().find(|lat| lat.abs() > 90.0) {
            return Err(BboxError::Swapped(lat));
        }
        if south >= north {
            return Err(BboxError::UpsideDown(south, north));
        }
        if west < east {
            Ok(Self { west, south, east, north })
        } else if west - east > 180.0 && west - east < 360.0 {
            Ok(Self { west, south, east: east + 360.0, north })
        } else {
            Err(BboxError::Backwards(west, east))
        }
    }
}

impl From<geo::Rect> for Bbox {
    /// From the bounds of a shape in longitude and latitude.
    fn from(bounds: geo::Rect) -> Self {
        let min = bounds.min();
        let max = bounds.max();
        Self { west: min.x, south: min.y, east: max.x, north: max.y }
    }
}

impl From<Bbox> for [f64; 4] {
    fn from(bbox: Bbox) -> Self {
        let wrap = |lon| LonLat::new(lon, 0.0).wrapped().lon;
        let whole_turn = bbox.east - bbox.west >= 360.0;
        let (west, east) =
            if whole_turn { (-180.0, 180.0) } else { (wrap(bbox.west), wrap(bbox.east)) };
        [west, bbox.south, east, bbox.north].map(|degrees| rounded(degrees, 8))
    }
}

impl Serialize for Bbox {
    /// Writes only what reads back. A box that cannot be written exactly becomes a larger one.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let readable = |numbers: [f64; 4]| Self::try_from(numbers).ok().map(|_| numbers);
        let [west, south, east, north] = self.grown(0.01).into();
        readable((*self).into())
            .or_else(|| readable([west, south, east, north]))
            .or_else(|| readable([-180.0, south, 180.0, north]))
            .unwrap_or(Self::WORLD.into())
            .serialize(serializer)
    }
}

impl FromStr for Bbox {
    type Err = BboxError;

    /// Takes commas or spaces between the numbers, brackets around them and typeset minus signs.
    fn from_str(text: &str) -> Result<Self, BboxError> {
        let plain = text.replace(['−', '–'], "-");
        let parts = plain.split(|c: char| c.is_whitespace() || ",;[]()".contains(c));
        let numbers: Option<Vec<f64>> =
            parts.filter(|part| !part.is_empty()).map(|part| part.parse().ok()).collect();
        numbers
            .and_then(|numbers| <[f64; 4]>::try_from(numbers).ok())
            .ok_or_else(|| BboxError::NotFourNumbers(text.to_owned()))?
            .try_into()
    }
}

impl fmt::Display for Bbox {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [west, south, east, north] = <[f64; 4]>::from(*self).map(|value| rounded(value, 6));
        write!(formatter, "{west},{south},{east},{north}")
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::commas("-104.7,38.9,-104.6,39")]
    #[case::pasted_json("[-104.7, 38.9, -104.6, 39]")]
    #[case::typeset("−104.7 38.9 −104.6 39")]
    fn reads_the_usual_spellings(#[case] text: &str) {
        assert_eq!(text.parse::<Bbox>().unwrap().to_string(), "-104.7,38.9,-104.6,39");
    }

    #[rstest]
    #[case::three("1,2,3", "not four numbers")]
    #[case::not_a_number("1,2,NaN,4", "not in degrees")]
    #[case::metres("519467,4311634,519524,4311669", "not in degrees")]
    #[case::swapped("32.81,130.80,32.82,130.81", "swapped")]
    #[case::upside_down("1,5,2,4", "south")]
    #[case::backwards("130.81,32.81,130.80,32.82", "west")]
    #[case::no_width("1,2,1,3", "west")]
    fn names_what_is_wrong(#[case] text: &str, #[case] cause: &str) {
        let message = text.parse::<Bbox>().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }

    proptest::proptest! {
        #[test]
        fn any_box_reads_back_and_still_holds_its_middle(
            lon in -400.0..400.0, lat in -89.0..89.0,
            width in proptest::prop_oneof![0.0..1e-8, 0.0..500.0], height in 0.0..1e-7,
        ) {
            let corners = [LonLat::new(lon, lat), LonLat::new(lon + width, lat + height)];
            let written = Bbox::enclosing(corners).unwrap();
            let read: Bbox = serde_json::from_value(serde_json::json!(written)).unwrap();
            proptest::prop_assert!(read.grown(0.01).holds(written.centre()));
        }
    }

    #[test]
    fn a_box_may_cross_the_antimeridian() {
        let taveuni: Bbox = "179.9,-17,-179.9,-16.7".parse().unwrap();
        assert!(taveuni.holds(LonLat::new(-179.95, -16.8)));
        assert!(!taveuni.holds(LonLat::new(0.0, -16.8)));
        assert_eq!(taveuni.to_string(), "179.9,-17,-179.9,-16.7");
        let shared = taveuni.intersection("-180,-17,-179,-16".parse().unwrap()).unwrap();
        assert!((shared.centre().wrapped().lon + 179.95).abs() < 1e-9);
    }
}
