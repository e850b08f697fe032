//! The `.tab` file with which MapInfo places an image.

use geoloupe_geodata::{Crs, CrsError, datum_of_code};

use super::{ControlPoint, Placing};
use crate::xml::numbers;

/// MapInfo's numbers for projections, with PROJ's name for each and for its parameters.
const PROJECTIONS: [(u32, &str, &[&str]); 7] = [
    (1, "longlat", &[]),
    (3, "lcc", &["lon_0", "lat_0", "lat_1", "lat_2", "x_0", "y_0"]),
    (8, "tmerc", &["lon_0", "lat_0", "k_0", "x_0", "y_0"]),
    (9, "aea", &["lon_0", "lat_0", "lat_1", "lat_2", "x_0", "y_0"]),
    (10, "merc", &["lon_0"]),
    (25, "somerc", &["lon_0", "lat_0", "x_0", "y_0"]),
    (31, "sterea", &["lon_0", "lat_0", "k_0", "x_0", "y_0"]),
];

/// MapInfo's numbers for datums, with the EPSG code of a geographic system on each.
const DATUMS: [(u32, u32); 15] = [
    (28, 4230),
    (33, 4326),
    (62, 4267),
    (74, 4269),
    (79, 4277),
    (104, 4326),
    (109, 4289),
    (112, 4619),
    (115, 4258),
    (116, 4283),
    (117, 4167),
    (1000, 4314),
    (1001, 4284),
    (1003, 4149),
    (1028, 7844),
];
const WEB_MERCATOR_DATUM: u32 = 157;

pub(crate) fn read(text: &str) -> Placing {
    let text = text.to_lowercase();
    let point = |line: &str| {
        let mut pairs = line.split('(').skip(1).map(|pair| numbers(pair.split(')').next()?));
        let to = pairs.next()??;
        Some(ControlPoint { from: pairs.next()??, to })
    };
    let system =
        text.lines().find_map(|line| line.trim().strip_prefix("coordsys earth projection"));
    let crs = |line: &str| {
        system_of(line).unwrap_or_else(|| {
            Err(CrsError::not_understood(line.trim(), "its projection or datum is not supported"))
        })
    };
    Placing {
        transform: None,
        crs: system.map(crs),
        control_points: text.lines().filter_map(point).collect(),
    }
}

/// From `8, 104, "m", 129, 0, 0.9996, 500000, 0`.
fn system_of(line: &str) -> Option<Result<Crs, CrsError>> {
    let mut members = line.split("bounds").next()?.split(',').map(str::trim);
    // Thousands flag that bounds follow.
    let projection = members.next()?.parse::<u32>().ok()? % 1000;
    let datum: u32 = members.next()?.parse().ok()?;
    if (projection, datum) == (10, WEB_MERCATOR_DATUM) {
        return Some(Ok(Crs::web_mercator()));
    }
    let (_, method, names) = PROJECTIONS.iter().find(|(number, ..)| *number == projection)?;
    let datum = datum_of_code(DATUMS.iter().find(|(number, _)| *number == datum)?.1)?;
    let metres = match members.next().map(|unit| unit.trim_matches('"')) {
        None | Some("m" | "degree") => 1.0,
        Some("ft") => 0.3048,
        Some("survey ft") => 1200.0 / 3937.0,
        Some(_) => return None,
    };
    let term = |name: &&str| {
        let unit = if matches!(*name, "x_0" | "y_0") { metres } else { 1.0 };
        Some(format!("+{name}={} ", members.next()?.parse::<f64>().ok()? * unit))
    };
    let terms: String = names.iter().map(term).collect::<Option<_>>()?;
    Some(Crs::from_proj(&format!("+proj={method} {terms}+to_meter={metres} {datum}")))
}
