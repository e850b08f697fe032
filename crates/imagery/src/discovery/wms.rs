//! The capabilities of a Web Map Service, 1.1.1 or 1.3.0.

use roxmltree::Node;
use url::Url;

use super::{Listing, Listings, asking, drawing_any_box, on_map, without_markup};
use crate::{
    Service,
    xml::{child, children, find, measures, numbers, text},
};

/// Those that a template can ask in, best first.
const SYSTEMS: [&str; 4] = ["EPSG:3857", "EPSG:900913", "CRS:84", "EPSG:4326"];

pub(super) fn read(url: &Url, root: Node) -> Listings {
    let version = root.attribute("version").unwrap_or("1.3.0");
    let system_name = if version.starts_with("1.3") { "CRS" } else { "SRS" };
    let offered: Vec<_> = find(root, "GetMap")
        .into_iter()
        .flat_map(|node| children(node, "Format"))
        .filter_map(|node| node.text())
        .collect();
    // JPEG is a tenth the size, but fills what is not covered with white.
    let formats = ["image/vnd.jpeg-png", "image/jpgpng", "image/png", "image/jpeg"];
    let format =
        formats.into_iter().find(|format| offered.contains(format)).unwrap_or("image/jpeg");
    let constraints = child(root, "Service").and_then(|service| text(service, "AccessConstraints"));
    let terms = constraints.filter(|text| !text.eq_ignore_ascii_case("none")).map(without_markup);
    let mut listings = Listings::default();
    let mut unusable = Vec::new();
    for layer in root.descendants().filter(|node| node.tag_name().name() == "Layer") {
        let Some(name) = text(layer, "Name") else { continue };
        // A layer inherits from those around it.
        let systems = layer
            .ancestors()
            .flat_map(|node| children(node, system_name))
            .filter_map(|node| node.text());
        let systems: Vec<_> =
            systems.flat_map(str::split_whitespace).map(str::to_uppercase).collect();
        let Some(system) =
            SYSTEMS.into_iter().find(|system| systems.iter().any(|offered| offered == system))
        else {
            unusable.push(name.to_owned());
            continue;
        };
        let transparent = if format == "image/jpeg" { "FALSE" } else { "TRUE" };
        let request = asking(
            url,
            &[
                ("SERVICE", "WMS"),
                ("REQUEST", "GetMap"),
                ("VERSION", version),
                ("LAYERS", name),
                ("STYLES", ""),
                ("FORMAT", format),
                ("TRANSPARENT", transparent),
                (system_name, system),
            ],
        );
        let credit = layer.ancestors().find_map(|node| text(child(node, "Attribution")?, "Title"));
        let service = Service {
            title: without_markup(text(layer, "Title").unwrap_or(name)),
            bbox: layer.ancestors().find_map(bounds).and_then(on_map),
            attribution: without_markup(credit.unwrap_or_default()),
            terms: terms.clone(),
            ..drawing_any_box(format!("{request}&WIDTH={{width}}&HEIGHT={{height}}&BBOX={{bbox}}"))
        };
        listings.all.push(Listing::of_tiles(name, service));
    }
    listings.note_unusable(&unusable, "for want of Web Mercator or WGS 84");
    listings
}

fn bounds(layer: Node) -> Option<[f64; 4]> {
    if let Some(bounds) = child(layer, "LatLonBoundingBox") {
        return measures(bounds, ["minx", "miny", "maxx", "maxy"]);
    }
    let bounds = child(layer, "EX_GeographicBoundingBox")?;
    let sides =
        ["westBoundLongitude", "southBoundLatitude", "eastBoundLongitude", "northBoundLatitude"];
    numbers(&sides.map(|side| text(bounds, side).unwrap_or_default()).join(" "))
}
