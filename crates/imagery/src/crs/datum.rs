//! Shifts from older datums to WGS 84.

use proj4rs::Proj;

/// Shifts that replace the stock ones: S-JTSK's lands 7 m off, and NAD27's needs a grid file.
const CORRECTIONS: [(&str, &str); 2] = [
    ("+towgs84=589,76,480,0,0,0,0", "+towgs84=570.8,85.7,462.8,4.998,1.587,5.261,3.56"),
    ("+datum=NAD27", "+ellps=clrk66 +towgs84=-8,160,176"),
];

/// Datums that `.prj` files name without giving a shift, and their geographic EPSG codes.
const NAMED: [(&str, u32); 16] = [
    ("amersfoort", 4289),
    ("belge", 4313),
    ("ch1903", 4150),
    ("european1950", 4230),
    ("europeandatum1950", 4230),
    ("hauptdreiecksnetz", 4314),
    ("hungarian", 4237),
    ("jtsk", 4156),
    ("mgi", 4312),
    ("montemario", 4265),
    ("northamerican1927", 4267),
    ("northamericandatum1927", 4267),
    ("osgb1936", 4277),
    ("greatbritain1936", 4277),
    ("pulkovo1942", 4284),
    ("tokyo", 4301),
];

pub(super) fn corrected(definition: &str) -> String {
    CORRECTIONS.iter().fold(definition.to_owned(), |text, (old, new)| text.replace(old, new))
}

/// Whether the ellipsoid is not that of the modern datums, and no shift is given.
pub(super) fn is_unknown(definition: &str, proj: &Proj) -> bool {
    let shifted = ["+datum=", "+nadgrids="].iter().any(|key| definition.contains(key))
        || shift_of(definition).is_some_and(|shift| shift.contains(|c| ('1'..='9').contains(&c)));
    !shifted && (proj.ellipse_parameters().0 - 6_378_137.0).abs() > 3.0
}

fn shift_of(definition: &str) -> Option<&str> {
    definition.split_whitespace().find_map(|term| term.strip_prefix("+towgs84="))
}

/// The PROJ terms that give the datum of a geographic EPSG code.
pub(crate) fn datum_of_code(code: u32) -> Option<String> {
    let terms = super::definition_of(code)?.split_whitespace();
    Some(terms.filter(|term| !term.starts_with("+proj=")).collect::<Vec<_>>().join(" "))
}

/// The PROJ terms for a datum, by its name in WKT.
pub(super) fn datum_of_name(name: &str) -> Option<String> {
    let plain: String = name.to_lowercase().matches(char::is_alphanumeric).collect();
    datum_of_code(NAMED.iter().find(|(known, _)| plain.contains(known))?.1)
}
