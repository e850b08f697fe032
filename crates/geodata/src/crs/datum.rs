//! Shifts from older datums to WGS 84.

use proj4rs::Proj;

/// Shifts that replace the stock ones: S-JTSK's lands 7 m off, and NAD27's needs a grid file.
const CORRECTIONS: [(&str, &str); 2] = [
    ("+towgs84=589,76,480,0,0,0,0", "+towgs84=570.8,85.7,462.8,4.998,1.587,5.261,3.56"),
    ("+datum=NAD27", "+ellps=clrk66 +towgs84=-8,160,176"),
];

/// National grids, by their terms, whose stock shift is a neighbour's or has its turns reversed.
const NATIONAL: [(&[&str], &str); 2] = [
    (&["+proj=sterea", "+lat_0=46", "+lon_0=25"], "2.329,-147.042,-92.08,-0.309,0.325,0.497,5.69"),
    (
        &["+pm=ferro", "+towgs84=682,-203,480,0,0,0,0"],
        "577.326,90.129,463.919,5.137,1.474,5.297,2.4232",
    ),
];

/// The geographic EPSG codes of the datums that `.prj` files name without giving a shift, and each
/// one's names in Esri's and EPSG's spelling. Only a whole name counts: "MGI 1901" is 300 m from "MGI".
const NAMED: [(u32, &[&str]); 24] = [
    (3906, &["mgi1901"]),
    (4121, &["ggrs1987", "greekgeodeticreferencesystem1987"]),
    (4141, &["israel", "israel1993"]),
    (4150, &["ch1903"]),
    (4156, &["sjtsk", "systemoftheunifiedtrigonometricalcadastralnetwork"]),
    (4178, &["pulkovo1942adj1983", "pulkovo194283"]),
    (4179, &["pulkovo1942adj1958", "pulkovo194258"]),
    (4215, &["belge1950", "reseaunationalbelge1950"]),
    (4230, &["european1950", "europeandatum1950"]),
    (4237, &["hungarian1972", "hungariandatum1972"]),
    (4265, &["montemario"]),
    (4267, &["northamerican1927", "northamericandatum1927"]),
    (4277, &["osgb1936", "ordnancesurveyofgreatbritain1936"]),
    (4284, &["pulkovo1942"]),
    (4289, &["amersfoort"]),
    (4301, &["tokyo"]),
    (4312, &["mgi", "militargeographischeinstitut", "militargeographischeinstitute"]),
    (4313, &["belge1972", "reseaunationalbelge1972"]),
    (4314, &["deutscheshauptdreiecksnetz"]),
    (4318, &["ngn", "nationalgeodeticnetwork"]),
    (4319, &["kuwaitutility"]),
    (4750, &["st87ouvea"]),
    (4756, &["vietnam2000"]),
    (6311, &["cyprusgeodeticreferencesystem1993"]),
];

pub(super) fn corrected(definition: &str) -> String {
    let has = |term: &&str| definition.split_whitespace().any(|given| given == *term);
    let national = NATIONAL.iter().find(|(terms, _)| terms.iter().all(has));
    match (shift_of(definition), national) {
        (Some(stock), Some((_, shift))) => definition.replace(stock, shift),
        _ => CORRECTIONS.iter().fold(definition.into(), |text, (old, new)| text.replace(old, new)),
    }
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
pub fn datum_of_code(code: u32) -> Option<String> {
    let terms = super::definition_of(code)?.split_whitespace();
    Some(terms.filter(|term| !term.starts_with("+proj=")).collect::<Vec<_>>().join(" "))
}

/// The PROJ terms for a datum, by its name in WKT.
pub(super) fn datum_of_name(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let plain: String = name.trim_start_matches("d_").matches(char::is_alphanumeric).collect();
    datum_of_code(NAMED.iter().find(|(_, names)| names.contains(&plain.as_str()))?.0)
}
