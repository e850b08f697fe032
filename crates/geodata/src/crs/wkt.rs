//! Coordinate systems as well-known text: any that ends in an EPSG code, and the OGC and Esri
//! dialects of version 1 that `.prj` files hold.
//!
//! What is not understood is refused. `proj4wkt` skips Esri's parameter names in silence, which
//! puts a map on another continent.

use super::{Crs, CrsError, datum};

/// The start of a projection's name in lower case, and PROJ's name for it.
const METHODS: [(&str, &str); 10] = [
    ("transverse_mercator_south", ""),
    ("transverse_mercator", "tmerc"),
    ("gauss_kruger", "tmerc"),
    ("lambert_conformal_conic", "lcc"),
    ("lambert_azimuthal_equal_area", "laea"),
    ("albers", "aea"),
    ("double_stereographic", "sterea"),
    ("oblique_stereographic", "sterea"),
    ("azimuthal_equidistant", "aeqd"),
    ("mercator", "merc"),
];

/// Systems whose Esri text does not translate, by the start of their name.
const BY_NAME: [(&str, u32); 9] = [
    ("S-JTSK / Krovak East North", 5514),
    ("CH1903+ / LV95", 2056),
    ("CH1903 / LV03", 21781),
    ("WGS_1984_Web_Mercator", 3857),
    ("WGS_84_Pseudo_Mercator", 3857),
    ("WGS 84 / Pseudo-Mercator", 3857),
    ("S-JTSK_Krovak_East_North", 5514),
    ("CH1903+_LV95", 2056),
    ("CH1903_LV03", 21781),
];

pub(super) fn parse(text: &str) -> Result<Crs, CrsError> {
    // A system of heights may follow, in Esri's dialect or in OGC's.
    let end = ["VERTCS[", "VERT_CS["].into_iter().find_map(|keyword| text.find(keyword));
    let start = end.and(text.find("PROJCS[").or(text.find("GEOGCS["))).unwrap_or(0);
    let text = text
        .get(start..end.unwrap_or(text.len()))
        .unwrap_or(text)
        .trim_end_matches([',', ' ', '\n']);
    let name = text.split('"').nth(1).unwrap_or_default();
    let by_name = BY_NAME.iter().find(|(known, _)| name.starts_with(known)).map(|(_, code)| *code);
    if let Some(crs) = own_code(text).or(by_name).and_then(|code| Crs::from_code(code).ok()) {
        return Ok(crs);
    }
    let plain: String = text.to_lowercase().split_whitespace().collect();
    let definition = definition(&plain).ok_or_else(|| {
        CrsError::not_understood(name, "its projection or its form is not supported")
    })?;
    Crs::from_proj(&definition)
}

/// The code that ends the text. Earlier ones belong to its parts, such as the unit.
fn own_code(text: &str) -> Option<u32> {
    let (_, tail) = text.rsplit_once("\"EPSG\"")?;
    let is_outermost = tail.matches(']').count() == 2;
    is_outermost.then(|| tail.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok())?
}

/// The leading members of each element with this keyword.
fn elements<'a>(text: &'a str, keyword: &str) -> Vec<Vec<&'a str>> {
    let members = |rest: &'a str| {
        rest.split([']', '['])
            .next()
            .unwrap_or_default()
            .split(',')
            .map(|member| member.trim_matches('"'))
            .collect()
    };
    text.split(&format!("{keyword}[")).skip(1).map(members).collect()
}

fn number(members: &[&str], index: usize) -> Option<f64> {
    members.get(index)?.parse().ok()
}

fn definition(text: &str) -> Option<String> {
    let spheroid = elements(text, "spheroid").pop()?;
    let units = elements(text, "unit");
    let major = number(&spheroid, 1)?;
    let flattening = number(&spheroid, 2)?;
    let shape = format!(
        "+a={major} +b={}",
        if flattening > 0.0 { major - major / flattening } else { major }
    );
    let datum = match elements(text, "towgs84").first() {
        Some(shift) => format!("{shape} +towgs84={}", shift.join(",")),
        None => datum::datum_of_name(elements(text, "datum").first()?.first()?).unwrap_or(shape),
    };
    let is_in_degrees = (number(units.first()?, 1)?.to_degrees() - 1.0).abs() < 1e-6;
    if !is_in_degrees || number(elements(text, "primem").first()?, 1)? != 0.0 {
        return None;
    }
    let Some(projection) = elements(text, "projection").pop() else {
        return (!text.contains("projcs[")).then(|| format!("+proj=longlat {datum}"));
    };
    let (_, method) = METHODS
        .iter()
        .find(|(name, _)| projection[0].starts_with(name))
        .filter(|(_, method)| !method.is_empty())?;
    let metres = number(units.get(1)?, 1)?;
    let mut terms = Vec::new();
    for parameter in elements(text, "parameter") {
        let value = number(&parameter, 1)?;
        terms.push(match parameter[0] {
            "false_easting" => format!("+x_0={}", value * metres),
            "false_northing" => format!("+y_0={}", value * metres),
            "central_meridian" | "longitude_of_center" => format!("+lon_0={value}"),
            "latitude_of_origin" if projection[0].ends_with("1sp") => {
                format!("+lat_0={value} +lat_1={value}")
            }
            "latitude_of_origin" | "latitude_of_center" => format!("+lat_0={value}"),
            "standard_parallel_1" if *method == "merc" => format!("+lat_ts={value}"),
            "standard_parallel_1" => format!("+lat_1={value}"),
            "standard_parallel_2" => format!("+lat_2={value}"),
            // Esri turns a grid upside down with a negative one.
            "scale_factor" if value > 0.0 => format!("+k_0={value}"),
            _ => return None,
        });
    }
    Some(format!("+proj={method} {} +to_meter={metres} {datum}", terms.join(" ")))
}
