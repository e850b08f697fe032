//! A table of coordinates, as spreadsheets save it in any locale.

use csv::{ReaderBuilder, StringRecord, Trim};
use geo::{Geometry, Point};
use geozero::{ToGeo, wkt::Wkt};

use super::{AreaError, MAX_NESTING, Shape, VectorLayer, naming::id_field};
use crate::Crs;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Titles and notes may stand above the header.
const MOST_ROWS_ABOVE: usize = 20;
/// Likeliest first.
const LATITUDES: &str = "latitude lat breitengrad latitud latitudine y";
const LONGITUDES: &str = "longitude lon lng long längengrad longitud longitudine x";
/// These are also an object's length and width, so they count only where nothing else does.
const DOUBTFUL: [&str; 2] = ["länge", "breite"];
/// Columns that hold a whole position: WKT, or `latitude, longitude` as maps copy it.
const POSITIONS: &str = "wkt geometry geom coordinates coords location position latlon latlng gps";

#[derive(Clone, Copy)]
enum Columns {
    Apart { lon: usize, lat: usize },
    Together(usize),
}

pub(super) fn read(text: &str) -> Result<VectorLayer, AreaError> {
    for delimiter in DELIMITERS {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
        let mut rows = builder.from_reader(text.as_bytes()).into_records();
        let header = |row: StringRecord| Some((Columns::named_in(&row)?, row));
        let Some((columns, header)) =
            rows.by_ref().take(MOST_ROWS_ABOVE).flatten().find_map(header)
        else {
            continue;
        };
        let id =
            id_field(&header).and_then(|name| header.iter().position(|heading| heading == name));
        let mut shapes = Vec::new();
        for row in rows {
            let row = row.map_err(AreaError::invalid("CSV"))?;
            let is_note = row.get(0).is_some_and(|first| first.starts_with('#')) && row.len() == 1;
            if row.iter().all(str::is_empty) || is_note || row == header {
                continue;
            }
            if row.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                return Err(damaged(
                    &row,
                    "has more cells than the header. Put quotes around a cell that holds the delimiter",
                ));
            }
            let id = id.and_then(|id| row.get(id)).map(str::to_owned);
            shapes.push(Shape { id, parts: columns.position_in(&row)?.into_iter().collect() });
        }
        return Ok((shapes, Crs::wgs84()));
    }
    Err(AreaError::NoCoordinates)
}

fn damaged(row: &StringRecord, cause: &str) -> AreaError {
    let line = row.position().map_or(0, csv::Position::line);
    AreaError::invalid("CSV")(format!("line {line} {cause}"))
}

impl Columns {
    fn named_in(header: &StringRecord) -> Option<Self> {
        // A name that is used alone beats one among other words, as in "Latitude (WGS84)".
        let column = |names: &str| {
            let is_alone = |cell: &str, name: &str| cell.to_lowercase() == name;
            let is_among = |cell: &str, name: &str| {
                cell.len() < 40
                    && cell
                        .to_lowercase()
                        .split(|c: char| !c.is_alphabetic())
                        .any(|word| word == name)
            };
            let find = |name| {
                let position = |test: &dyn Fn(&str, &str) -> bool| {
                    header.iter().position(|cell| test(cell, name))
                };
                position(&is_alone).or_else(|| position(&is_among))
            };
            names.split(' ').find_map(find)
        };
        let is_position = |cell: &str| POSITIONS.split(' ').any(|name| cell.to_lowercase() == name);
        let apart = |[lon, lat]: [&str; 2]| {
            let lon = column(lon)?;
            let lat = column(lat)?;
            (lon != lat).then_some(Self::Apart { lon, lat })
        };
        apart([LONGITUDES, LATITUDES])
            .or_else(|| header.iter().position(is_position).map(Self::Together))
            .or_else(|| apart(DOUBTFUL))
    }

    /// None if its cells are empty.
    fn position_in(self, row: &StringRecord) -> Result<Option<Geometry>, AreaError> {
        let cell = |index| row.get(index).unwrap_or_default().trim_matches(['"', '\'', '=', ' ']);
        let point = |lon, lat| Some(Point::new(degrees(lon)?, degrees(lat)?).into());
        let is_blank = |text: &str| {
            ["", "-", "na", "n/a", "#n/a", "null", "nan"].contains(&text.to_lowercase().as_str())
        };
        let position = match self {
            Self::Apart { lon, lat } if is_blank(cell(lon)) || is_blank(cell(lat)) => {
                return Ok(None);
            }
            Self::Together(both) if is_blank(cell(both)) => return Ok(None),
            Self::Apart { lon, lat } => point(cell(lon), cell(lat)),
            Self::Together(both) => wkt(cell(both)).or_else(|| {
                let (lat, lon) = halves(cell(both))?;
                point(lon, lat)
            }),
        };
        position.map(Some).ok_or_else(|| {
            damaged(row, "has a position that is not in degrees, such as 43.5528 and 7.0174")
        })
    }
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
