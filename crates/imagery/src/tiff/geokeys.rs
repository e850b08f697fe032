//! A GeoTIFF's position. Key and code numbers are those of OGC GeoTIFF 1.1.

use std::{collections::HashMap, fmt::Write};

use geoloupe_geodata::{Crs, CrsError, datum_of_code};
use tiff::tags::Tag;

use super::page::Page;
use crate::placing::{ControlPoint, Placing};

const MODEL_TYPE: u32 = 1024;
const RASTER_TYPE: u32 = 1025;
const GEOGRAPHIC_CRS: u32 = 2048;
const DATUM: u32 = 2050;
const SEMI_MAJOR_AXIS: u32 = 2057;
const SEMI_MINOR_AXIS: u32 = 2058;
const INVERSE_FLATTENING: u32 = 2059;
const TO_WGS84: u32 = 2062;
const PROJECTED_CRS: u32 = 3072;
const PROJECTION: u32 = 3074;
const METHOD: u32 = 3075;
const LINEAR_UNIT: u32 = 3076;
const LINEAR_UNIT_SIZE: u32 = 3077;
const USER_DEFINED: u32 = 32767;

/// PROJ's terms, and the keys that may give each.
const PARAMETERS: [(&str, &[u32]); 7] = [
    ("lat_1", &[3078]),
    ("lat_2", &[3079]),
    ("lon_0", &[3080, 3084, 3088, 3095]),
    ("lat_0", &[3081, 3085, 3089]),
    ("x_0", &[3082, 3086, 3090]),
    ("y_0", &[3083, 3087, 3091]),
    ("k_0", &[3092, 3093]),
];

pub(super) fn placing(page: &Page) -> Placing {
    let keys = Keys::of(page);
    let ties = page.floats(Tag::ModelTiepointTag);
    let scale = page.floats(Tag::ModelPixelScaleTag);
    let matrix = page.floats(Tag::ModelTransformationTag);
    let mut transform = match (&ties[..], &scale[..], &matrix[..]) {
        (&[column, row, _, x, y, ..], &[across, down, ..], _) => {
            Some([x - column * across, across, 0.0, y + row * down, 0.0, -down])
        }
        (_, _, &[a, b, _, x, d, e, _, y, ..]) => Some([x, a, b, y, d, e]),
        _ => None,
    };
    // PixelIsPoint gives the middle of the first pixel, not its corner.
    if let (Some(t), Some(2)) = (&mut transform, keys.code(RASTER_TYPE)) {
        t[0] -= t[1].midpoint(t[2]);
        t[3] -= t[4].midpoint(t[5]);
    }
    let to_corner = if keys.code(RASTER_TYPE) == Some(2) { 0.5 } else { 0.0 };
    let point = |&[column, row, _, x, y, _]: &[f64; 6]| ControlPoint {
        from: [column + to_corner, row + to_corner],
        to: [x, y],
    };
    Placing {
        transform,
        crs: keys.crs(&page.text(Tag::GeoAsciiParamsTag).unwrap_or_default()),
        control_points: ties.as_chunks::<6>().0.iter().map(point).collect(),
    }
}

struct Keys(HashMap<u32, Vec<f64>>);

impl Keys {
    fn of(page: &Page) -> Self {
        let table = page.integers(Tag::GeoKeyDirectoryTag);
        let doubles = page.floats(Tag::GeoDoubleParamsTag);
        let entry = |&[key, location, count, value]: &[u32; 4]| match location {
            0 => Some((key, vec![value.into()])),
            34736 => Some((key, doubles.get(value as usize..)?.get(..count as usize)?.to_vec())),
            _ => None,
        };
        Self(table.as_chunks::<4>().0.iter().skip(1).filter_map(entry).collect())
    }

    fn number(&self, key: u32) -> Option<f64> {
        self.0.get(&key)?.first().copied()
    }

    fn code(&self, key: u32) -> Option<u32> {
        self.number(key).map(|code| code as u32).filter(|code| ![0, USER_DEFINED].contains(code))
    }

    fn crs(&self, citations: &str) -> Option<Result<Crs, CrsError>> {
        if let Some(code) = self.code(PROJECTED_CRS) {
            let crs = Crs::from_code(code);
            return Some(
                crs.and_then(|crs| self.unit().map_or(Ok(crs.clone()), |unit| crs.in_unit(unit))),
            );
        }
        if let Some((_, wkt)) = citations.split_once("ESRI PE String = ")
            && let Ok(crs) = wkt.split('|').next()?.parse()
        {
            return Some(Ok(crs));
        }
        if self.code(METHOD).or(self.code(PROJECTION)).is_some() {
            let unknown = || CrsError::not_understood(citations, "its projection is not supported");
            let terms = self.projection().ok_or_else(unknown);
            return Some(
                terms.and_then(|terms| Crs::from_proj(&format!("{terms} {}", self.datum()))),
            );
        }
        (self.code(MODEL_TYPE) == Some(2)).then(|| match self.code(GEOGRAPHIC_CRS) {
            Some(code) => Crs::from_code(code),
            None => Crs::from_proj(&format!("+proj=longlat {}", self.datum())),
        })
    }

    fn datum(&self) -> String {
        // EPSG numbers a datum 2000 above its geographic system.
        let code = self.code(GEOGRAPHIC_CRS).or_else(|| self.code(DATUM)?.checked_sub(2000));
        if let Some(terms) = code.and_then(datum_of_code) {
            return terms;
        }
        let Some(major) = self.number(SEMI_MAJOR_AXIS) else { return "+datum=WGS84".to_owned() };
        let flattened = self.number(INVERSE_FLATTENING).filter(|inverse| *inverse > 0.0);
        let minor =
            self.number(SEMI_MINOR_AXIS).or(flattened.map(|inverse| major - major / inverse));
        let shift = self.0.get(&TO_WGS84).map(|shift| {
            format!("+towgs84={}", shift.iter().map(f64::to_string).collect::<Vec<_>>().join(","))
        });
        format!("+a={major} +b={} {}", minor.unwrap_or(major), shift.unwrap_or_default())
    }

    /// In metres, if the file gives one.
    fn unit(&self) -> Option<f64> {
        match self.code(LINEAR_UNIT) {
            Some(9001) => Some(1.0),
            Some(9002) => Some(0.3048),
            Some(9003) => Some(1200.0 / 3937.0),
            _ => self.number(LINEAR_UNIT_SIZE),
        }
    }

    fn projection(&self) -> Option<String> {
        let metres = self.unit().unwrap_or(1.0);
        let origin = self.number(3081).unwrap_or(0.0);
        let method = match (self.code(PROJECTION), self.code(METHOD)) {
            (Some(code @ 16001..=16060), _) => format!("utm +zone={}", code - 16000),
            (Some(code @ 16101..=16160), _) => format!("utm +south +zone={}", code - 16100),
            (_, Some(1)) => "tmerc".to_owned(),
            (_, Some(7)) => {
                self.number(3078).map_or("merc".to_owned(), |lat| format!("merc +lat_ts={lat}"))
            }
            (_, Some(8)) => "lcc".to_owned(),
            (_, Some(9)) => format!("lcc +lat_1={origin}"),
            (_, Some(10)) => "laea".to_owned(),
            (_, Some(11)) => "aea".to_owned(),
            (_, Some(12)) => "aeqd".to_owned(),
            (_, Some(14)) => "stere".to_owned(),
            (_, Some(16)) => "sterea".to_owned(),
            (_, Some(9815)) if self.number(3094) == Some(90.0) => "somerc".to_owned(),
            _ => return None,
        };
        let mut terms = format!("+proj={method} +to_meter={metres}");
        for (term, keys) in PARAMETERS {
            if let Some(value) = keys.iter().find_map(|key| self.number(*key)) {
                // False origins are in the file's unit here, and in metres for PROJ.
                let unit = if matches!(term, "x_0" | "y_0") { metres } else { 1.0 };
                write!(terms, " +{term}={}", value * unit).ok()?;
            }
        }
        Some(terms)
    }
}
