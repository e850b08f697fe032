//! Coordinate systems as well-known text, in the OGC and Esri dialects.

use super::{Crs, CrsError, datum};

/// Esri's names for projections, and the OGC's.
const ESRI_NAMES: [(&str, &str); 4] = [
    ("\"Double_Stereographic\"", "\"Oblique_Stereographic\""),
    ("\"Gauss_Kruger\"", "\"Transverse_Mercator\""),
    ("\"Lambert_Conformal_Conic\"", "\"Lambert_Conformal_Conic_2SP\""),
    ("\"Albers\"", "\"Albers_Conic_Equal_Area\""),
];

/// Systems whose Esri text does not translate, by the start of their name.
const BY_NAME: [(&str, u32); 6] = [
    ("WGS_1984_Web_Mercator", 3857),
    ("WGS_84_Pseudo_Mercator", 3857),
    ("WGS 84 / Pseudo-Mercator", 3857),
    ("S-JTSK_Krovak_East_North", 5514),
    ("CH1903+_LV95", 2056),
    ("CH1903_LV03", 21781),
];

pub(super) fn parse(text: &str) -> Result<Crs, CrsError> {
    let name = text.split('"').nth(1).unwrap_or_default();
    let by_name = BY_NAME.iter().find(|(known, _)| name.starts_with(known)).map(|(_, code)| *code);
    if let Some(crs) = own_code(text).or(by_name).and_then(|code| Crs::from_code(code).ok()) {
        return Ok(crs);
    }
    let one_line: String = text.lines().map(str::trim).collect();
    let standard = ESRI_NAMES.iter().fold(one_line, |text, (esri, ogc)| text.replace(esri, ogc));
    let definition = proj4wkt::wkt_to_projstring(&standard)
        .map_err(|error| CrsError::not_understood(name, error))?;
    let datum_name = text.split_once("DATUM[").and_then(|(_, rest)| rest.split('"').nth(1));
    match datum_name.and_then(datum::datum_of_name).filter(|_| !text.contains("TOWGS84")) {
        Some(datum) => {
            let is_datum = |term: &&str| {
                ["+a=", "+b=", "+rf=", "+towgs84="].iter().any(|key| term.starts_with(key))
            };
            let terms: Vec<_> =
                definition.split_whitespace().filter(|term| !is_datum(term)).collect();
            Crs::from_proj(&format!("{} {datum}", terms.join(" ")))
        }
        None => Crs::from_proj(&definition),
    }
}

/// The code that ends the text. Earlier ones belong to its parts, such as the unit.
fn own_code(text: &str) -> Option<u32> {
    let (_, tail) = text.rsplit_once("\"EPSG\"")?;
    let is_outermost = tail.matches(']').count() == 2;
    is_outermost.then(|| tail.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok())?
}
