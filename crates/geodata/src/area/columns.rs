//! Which columns of a table hold the position, and how people write one.

use csv::StringRecord;
use geo::{Geometry, Point};
use geozero::{ToGeo, wkt::Wkt};

use super::{MAX_NESTING, ReadOptions};
use crate::Crs;

/// Likeliest first. East, then north.
const DEGREES: [&str; 2] = [
    "longitude lon lng long xlong längengrad laengengrad longitud longitudine lengtegraad \
     längd długość délka долгота 経度 经度 經度 경도 decimallongitude gpslongitude",
    "latitude lat ylat breitengrad latitud latitudine breedtegraad \
     bredd szerokość šířka широта 緯度 纬度 위도 decimallatitude gpslatitude",
];
const AXES: [&str; 2] = [
    "x easting eastings east rechtswert ostwert xcoord coordx este est e",
    "y northing northings north hochwert nordwert ycoord coordy norte nord n",
];
/// These are also an object's length and width, so they count only where nothing else does.
const DOUBTFUL: [&str; 2] = ["länge", "breite"];
/// Columns that hold a whole position: WKT, or `latitude, longitude` as maps copy it.
const POSITIONS: &str = "wkt geometry geom thegeom shape coordinates coords location position latlon \
    latlng latlong gps geopoint geopointd geolocation georeference geocodedcolumn point koordinaten \
    coordonnées coordonnees coordenadas coordinate";

pub(super) struct Columns {
    pub(super) crs: Crs,
    place: Place,
}

#[derive(Clone, Copy)]
enum Place {
    Apart { east: usize, north: usize },
    Together(usize),
}

impl Columns {
    pub(super) fn named_in(header: &StringRecord, options: &ReadOptions) -> Option<Self> {
        let cells: Vec<_> = header.iter().map(str::to_lowercase).collect();
        let is_projected = options.crs.as_ref().is_some_and(|crs| !crs.is_geographic());
        let usual = if is_projected { [AXES, DEGREES] } else { [DEGREES, AXES] };
        let place = match &options.columns {
            Some(picked) => Place::picked(&cells, &picked.to_lowercase())?,
            None => Place::apart(&cells, usual[0])
                .or_else(|| Place::apart(&cells, usual[1]))
                .or_else(|| Place::together(&cells))
                .or_else(|| Place::apart(&cells, DOUBTFUL))?,
        };
        let (Place::Apart { east: first, .. } | Place::Together(first)) = place;
        let stated = || {
            let digits = cells[first]
                .split_once("epsg")?
                .1
                .split(|c: char| !c.is_ascii_digit())
                .find(|run| !run.is_empty())?;
            Crs::from_code(digits.parse().ok()?).ok()
        };
        Some(Self { crs: options.crs.clone().or_else(stated).unwrap_or(Crs::wgs84()), place })
    }

    /// None if its cells are empty.
    pub(super) fn position_in(&self, row: &StringRecord) -> Result<Option<Geometry>, &'static str> {
        let cell = |index| row.get(index).unwrap_or_default().trim_matches(['"', '\'', '=', ' ']);
        let in_degrees = self.crs.is_geographic();
        let number = if in_degrees { degrees } else { grid_number };
        let point = |east, north| Some(Point::new(number(east)?, number(north)?).into());
        let is_blank = |text: &str| {
            ["", "-", "na", "n/a", "#n/a", "null", "nan"].contains(&text.to_lowercase().as_str())
        };
        let position = match self.place {
            Place::Apart { east, north } if is_blank(cell(east)) || is_blank(cell(north)) => {
                return Ok(None);
            }
            Place::Together(both) if is_blank(cell(both)) => return Ok(None),
            Place::Apart { east, north } => point(cell(east), cell(north)),
            Place::Together(both) => wkt(cell(both)).or_else(|| {
                // Open-data portals put an address before the brackets.
                let pair = cell(both).rsplit(['(', '[']).next()?.trim_end_matches([')', ']']);
                let (first, second) = halves(pair.trim())?;
                if in_degrees { point(second, first) } else { point(first, second) }
            }),
        };
        position.map(Some).ok_or(if in_degrees {
            "has a position that is not in degrees, such as 43.5528 and 7.0174"
        } else {
            "has a position that is not two numbers"
        })
    }
}

impl Place {
    fn picked(cells: &[String], picked: &str) -> Option<Self> {
        let column = |name: &str| cells.iter().position(|cell| cell == name.trim());
        // A heading may hold a comma itself.
        let split_at = |(at, _)| {
            Some(Self::Apart { east: column(&picked[..at])?, north: column(&picked[at + 1..])? })
        };
        picked.match_indices(',').find_map(split_at).or(column(picked).map(Self::Together))
    }

    fn apart(cells: &[String], [east, north]: [&str; 2]) -> Option<Self> {
        // A name that is used alone beats one among other words, as in "Latitude (WGS84)".
        let find = |name: &str| {
            let is_among = |cell: &String| {
                let has_no_spaces = name.chars().all(|letter| letter > '\u{2e80}');
                let mut words = cell.split(|letter: char| !letter.is_alphabetic());
                let is_telling = !["e", "n", "est"].contains(&name);
                cell.len() < 60
                    && is_telling
                    && (words.any(|word| word == name) || (has_no_spaces && cell.contains(name)))
            };
            cells.iter().position(|cell| cell == name).or_else(|| cells.iter().position(is_among))
        };
        let [east, north] = [east, north].map(|names| names.split_whitespace().find_map(find));
        (east? != north?).then_some(Self::Apart { east: east?, north: north? })
    }

    fn together(cells: &[String]) -> Option<Self> {
        let letters: Vec<String> =
            cells.iter().map(|cell| cell.matches(char::is_alphabetic).collect()).collect();
        POSITIONS
            .split_whitespace()
            .find_map(|name| letters.iter().position(|cell| cell == name))
            .map(Self::Together)
    }
}

/// Reads `668868.37`, `668868,37`, `668 868,37`, `668.868,37` and `668,868.37`.
fn grid_number(text: &str) -> Option<f64> {
    let text = text.replace([' ', '\u{a0}', '\u{202f}', '\'', '’'], "").replace('−', "-");
    let last = text.chars().rfind(|mark| ['.', ','].contains(mark));
    // The last mark is the decimal one, unless it is repeated.
    let (whole, fraction) = match last {
        Some(mark) if text.matches(mark).count() == 1 => text.split_once(mark)?,
        _ => (text.as_str(), ""),
    };
    format!("{}.{fraction}", whole.replace(['.', ','], ""))
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

/// Splits `43.55, 7.25`, `43,55; 7,25` and `43,55 7,25` at what stands once between the two.
fn halves(text: &str) -> Option<(&str, &str)> {
    let has_decimal_comma = text.matches(',').count() > 1;
    let separators: &[&str] = if has_decimal_comma { &[";", ", ", " "] } else { &[";", ",", " "] };
    text.split_once(separators.iter().find(|separator| text.matches(**separator).count() == 1)?)
}

fn wkt(text: &str) -> Option<Geometry> {
    // Its parser recurses without limit.
    let is_shallow = text.to_uppercase().matches("COLLECTION").count() <= MAX_NESTING;
    is_shallow.then(|| Wkt(text).to_geo().ok()).flatten()
}

/// Reads `43.55`, `43,55`, `−7.01`, `7.01 W` and `43°33'10"N`.
fn degrees(text: &str) -> Option<f64> {
    let text = text.trim().to_uppercase().replace(',', ".").replace(['−', '–'], "-");
    if let Ok(plain) = text.parse::<f64>() {
        return plain.is_finite().then_some(plain);
    }
    let is_negative = text.starts_with(['-', 'S', 'W']) || text.ends_with(['-', 'S', 'W']);
    let parts = text
        .trim_matches(['-', '+', 'N', 'S', 'E', 'W'])
        .split(['°', 'º', '\'', '′', '’', '"', '″', '”', ' ', '\u{a0}']);
    let parts: Vec<f64> = parts
        .filter(|part| !part.is_empty())
        .map(|part| part.parse().ok())
        .collect::<Option<_>>()?;
    let is_sound =
        (1..=3).contains(&parts.len()) && parts[1..].iter().all(|part| (0.0..60.0).contains(part));
    let value: f64 = parts.iter().zip([1.0, 60.0, 3600.0]).map(|(part, per)| part / per).sum();
    (is_sound && value.is_finite()).then_some(if is_negative { -value } else { value })
}
