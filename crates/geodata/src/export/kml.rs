use geo::{Geometry, LineString, Polygon};
use geoloupe_core::Feature;

use super::{
    Export,
    table::{self, Kind, Table},
};

/// KML has elements of its own for these.
const NATIVE: [&str; 2] = ["name", "description"];

pub(super) fn write(export: &Export) -> String {
    let field = |(name, kind): &(&str, Kind)| {
        let kind = match kind {
            Kind::Text => "string",
            Kind::Real => "double",
            Kind::Integer => "int",
        };
        format!(r#"<SimpleField name="{name}" type="{kind}"/>"#)
    };
    let table = Table::of(export);
    let fields: String =
        table.columns.iter().filter(|(name, _)| !NATIVE.contains(name)).map(field).collect();
    let placemarks: String =
        export.features.iter().map(|feature| placemark(export, &table, feature)).collect();
    let about = [&export.report.summary]
        .into_iter()
        .chain(&export.report.warnings)
        .chain(&export.report.attribution);
    let about = balloon(&about.cloned().collect::<Vec<_>>().join(" "));
    let title = escape(export.report.title());
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>{title}</name><description>{about}</description>
<Style id="find"><LineStyle><color>ff00d7ff</color><width>2</width></LineStyle><PolyStyle><color>4000d7ff</color></PolyStyle></Style>
<Schema name="features" id="features">{fields}</Schema>
<Folder><name>features</name>
{placemarks}</Folder></Document></kml>
"#
    )
}

fn placemark(export: &Export, table: &Table, feature: &Feature) -> String {
    let cells = table
        .columns
        .iter()
        .zip(table.row(feature))
        .filter(|((name, _), value)| !NATIVE.contains(name) && !value.is_null());
    let data: Vec<_> = cells
        .map(|((name, _), value)| {
            format!(
                r#"<SimpleData name="{name}">{}</SimpleData>"#,
                escape(&table::cell_text(&value))
            )
        })
        .collect();
    let shape = match export.shape_of(feature) {
        Some(Geometry::Point(point)) => {
            format!("<Point><coordinates>{},{}</coordinates></Point>", point.x(), point.y())
        }
        Some(Geometry::Polygon(single)) => polygon(&single),
        Some(Geometry::MultiPolygon(parts)) => format!(
            "<MultiGeometry>{}</MultiGeometry>",
            parts.iter().map(polygon).collect::<String>()
        ),
        _ => String::new(),
    };
    let name = escape(&feature.properties.name);
    let description = balloon(&feature.properties.description);
    let data = data.concat();
    format!(
        "<Placemark><name>{name}</name><description>{description}</description><styleUrl>#find</styleUrl>\
         <ExtendedData><SchemaData schemaUrl=\"#features\">{data}</SchemaData></ExtendedData>{shape}</Placemark>\n"
    )
}

fn polygon(polygon: &Polygon) -> String {
    let ring = |side: &str, ring: &LineString| {
        let positions: Vec<_> = ring.coords().map(|at| format!("{},{}", at.x, at.y)).collect();
        format!(
            "<{side}BoundaryIs><LinearRing><coordinates>{}</coordinates></LinearRing></{side}BoundaryIs>",
            positions.join(" ")
        )
    };
    let holes: String = polygon.interiors().iter().map(|hole| ring("inner", hole)).collect();
    format!("<Polygon>{}{holes}</Polygon>", ring("outer", polygon.exterior()))
}

/// Viewers show a description as HTML, so its tags are escaped for that as well as for XML.
fn balloon(text: &str) -> String {
    escape(&text.replace('<', "&lt;").replace('>', "&gt;"))
}

/// XML has no way to write most control characters.
fn escape(text: &str) -> String {
    let is_illegal = |letter: char| {
        (letter.is_control() && letter != '\n') || matches!(letter, '\u{fffe}' | '\u{ffff}')
    };
    html_escape::encode_text(&text.replace(is_illegal, " ")).into_owned()
}
