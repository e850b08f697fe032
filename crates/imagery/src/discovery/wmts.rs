//! The capabilities of a Web Map Tile Service.

use roxmltree::Node;
use url::Url;

use super::{Listing, Listings, asking, on_map, starts_at_corner, without_markup, zoom_of};
use crate::{
    Service,
    xml::{child, children, find, numbers, text},
};

/// The standard reckons a scale by pixels of this size.
const PIXEL_METRES: f64 = 0.000_28;

/// A tile matrix set that is the usual grid of a web map.
struct WebGrid<'a> {
    id: &'a str,
    tile_size: u32,
    /// Each zoom, with its name.
    zooms: Vec<(u8, &'a str)>,
}

pub(super) fn read(url: &Url, root: Node) -> Listings {
    let mut listings = Listings::default();
    let Some(contents) = child(root, "Contents") else { return listings };
    let grids: Vec<_> = children(contents, "TileMatrixSet").filter_map(web_grid).collect();
    let credit =
        without_markup(find(root, "ProviderName").and_then(|node| node.text()).unwrap_or_default());
    let mut unusable = Vec::new();
    for layer in children(contents, "Layer") {
        let name = text(layer, "Identifier").unwrap_or_default();
        let service = children(layer, "TileMatrixSetLink").find_map(|link| {
            service(
                url,
                layer,
                link,
                grids.iter().find(|grid| Some(grid.id) == text(link, "TileMatrixSet"))?,
            )
        });
        match service {
            Some(service) => listings
                .all
                .push(Listing::of_tiles(name, Service { attribution: credit.clone(), ..service })),
            None => unusable.push(name.to_owned()),
        }
    }
    listings.note_unusable(&unusable, "for want of pictures on the Web Mercator grid");
    listings
}

fn web_grid<'a>(set: Node<'a, '_>) -> Option<WebGrid<'a>> {
    let system = text(set, "SupportedCRS")?;
    ["3857", "900913", "102100"].into_iter().find(|code| system.ends_with(code))?;
    let tile_size = text(child(set, "TileMatrix")?, "TileWidth")?.parse().ok()?;
    let zoom = |matrix| {
        let scale: f64 = text(matrix, "ScaleDenominator")?.parse().ok()?;
        numbers(text(matrix, "TopLeftCorner")?).filter(|corner| starts_at_corner(*corner))?;
        Some((zoom_of(scale * PIXEL_METRES, tile_size)?, text(matrix, "Identifier")?))
    };
    Some(WebGrid {
        id: text(set, "Identifier")?,
        tile_size,
        zooms: children(set, "TileMatrix").filter_map(zoom).collect(),
    })
}

fn service(url: &Url, layer: Node, link: Node, grid: &WebGrid) -> Option<Service> {
    let name = text(layer, "Identifier")?;
    let limits: Vec<_> = link.descendants().filter_map(|node| text(node, "TileMatrix")).collect();
    let zooms: Vec<_> =
        grid.zooms.iter().filter(|(_, id)| limits.is_empty() || limits.contains(id)).collect();
    let (min_zoom, max_zoom) = (zooms.iter().min()?.0, zooms.iter().max()?.0);
    let named = |zoom| zooms.iter().find(|(number, _)| *number == zoom).map_or("", |(_, id)| id);
    let matrix = format!("{{by-zoom:{}}}", (0..=max_zoom).map(named).collect::<Vec<_>>().join(","));
    let is_default = |style: &Node| style.attribute("isDefault") == Some("true");
    let style = children(layer, "Style").find(is_default).or(child(layer, "Style"));
    let style = style.and_then(|style| text(style, "Identifier")).unwrap_or("default");
    let is_picture =
        |format: &&str| ["jpeg", "jpg", "png", "webp"].iter().any(|kind| format.contains(kind));
    let format = children(layer, "Format").filter_map(|node| node.text()).find(is_picture)?;
    let dimensions = children(layer, "Dimension")
        .filter_map(|node| Some((text(node, "Identifier")?, text(node, "Default")?)));
    let mut values = vec![("Layer", name), ("Style", style), ("TileMatrixSet", grid.id)];
    values.extend(dimensions);
    let is_tile = |node: &Node| {
        node.attribute("resourceType") == Some("tile")
            && node.attribute("format").is_some_and(|format| is_picture(&format))
    };
    let resource =
        children(layer, "ResourceURL").find(is_tile).and_then(|node| node.attribute("template"));
    let template = if let Some(template) = resource {
        values.iter().fold(template.replace("{TileMatrix}", &matrix), |template, (name, value)| {
            template
                .replace(&format!("{{{name}}}"), value)
                .replace(&format!("{{{}}}", name.to_lowercase()), value)
        })
    } else {
        values.extend([
            ("SERVICE", "WMTS"),
            ("REQUEST", "GetTile"),
            ("VERSION", "1.0.0"),
            ("FORMAT", format),
        ]);
        format!("{}&TileMatrix={matrix}&TileRow={{y}}&TileCol={{x}}", asking(url, &values))
    };
    let bounds = child(layer, "WGS84BoundingBox").and_then(|bounds| {
        numbers(&format!("{} {}", text(bounds, "LowerCorner")?, text(bounds, "UpperCorner")?))
    });
    Some(Service {
        title: without_markup(text(layer, "Title").unwrap_or(name)),
        template,
        tile_size: grid.tile_size,
        min_zoom,
        max_zoom,
        bbox: bounds.and_then(on_map),
        // A grid often goes deeper than any layer on it.
        enlarges: limits.is_empty(),
        ..Service::default()
    })
}
