//! An ArcGIS map service or image service.

use geoloupe_core::{Bbox, LonLat};
use geoloupe_geodata::Crs;
use serde_json::Value;
use url::Url;

use super::{
    Listing, Listings, asking, drawing_any_box, on_map, starts_at_corner, without_markup, zoom_of,
};
use crate::Service;

/// The request for its description, if the address lies within such a service.
pub(super) fn description(url: &Url) -> Option<Url> {
    let path = url.path().to_lowercase();
    let end = ["/mapserver", "/imageserver"]
        .into_iter()
        .find_map(|kind| Some(path.rfind(kind)? + kind.len()))?;
    let mut description = asking(url, &[("f", "json")]);
    description.set_path(&url.path()[..end]);
    (path.contains("/rest/services") && !path[end..].contains("wm")).then_some(description)
}

pub(super) fn read(url: &Url, value: &Value) -> Option<Listings> {
    let extent =
        [&value["fullExtent"], &value["extent"]].into_iter().find(|extent| extent.is_object())?;
    let mut segments = url.path().rsplit('/');
    let (kind, name) = (segments.next()?, segments.next()?);
    let base = &url[..url::Position::AfterPath];
    let kept = asking(url, &[]).query().unwrap_or_default().to_owned();
    let operation = if kind.eq_ignore_ascii_case("ImageServer") {
        "exportImage?format=jpgpng"
    } else {
        "export?format=png32&transparent=true"
    };
    let service = cached(&value["tileInfo"], format!("{base}/tile/{{z}}/{{y}}/{{x}}?blankTile=false&{kept}")).unwrap_or_else(|| {
        drawing_any_box(format!("{base}/{operation}&bbox={{bbox}}&bboxSR=3857&imageSR=3857&size={{width}},{{height}}&f=image&{kept}"))
    });
    let service = Service {
        title: without_markup(name),
        bbox: bounds(extent),
        attribution: without_markup(value["copyrightText"].as_str().unwrap_or_default()),
        ..service
    };
    Some(Listings { all: vec![Listing::of_tiles(name, service)], warnings: Vec::new() })
}

/// None unless its tiles are those of a web map, with levels numbered as zooms are.
fn cached(tiles: &Value, template: String) -> Option<Service> {
    let tile_size = tiles["cols"].as_u64()? as u32;
    let origin = [tiles["origin"]["x"].as_f64()?, tiles["origin"]["y"].as_f64()?];
    let zoom = |level: &Value| {
        zoom_of(level["resolution"].as_f64()?, tile_size).filter(|zoom| level["level"] == *zoom)
    };
    let zooms: Vec<u8> = tiles["lods"].as_array()?.iter().map(zoom).collect::<Option<_>>()?;
    let (min_zoom, max_zoom) = (*zooms.iter().min()?, *zooms.iter().max()?);
    starts_at_corner(origin).then(|| Service {
        template,
        tile_size,
        min_zoom,
        max_zoom,
        ..Service::default()
    })
}

fn bounds(extent: &Value) -> Option<Bbox> {
    let crs = Crs::of_esri(&extent["spatialReference"])?.ok()?;
    let corners = [("xmin", "ymin"), ("xmin", "ymax"), ("xmax", "ymin"), ("xmax", "ymax")];
    let corners = corners.map(|(x, y)| crs.unproject([extent[x].as_f64()?, extent[y].as_f64()?]));
    let corners: Vec<LonLat> = corners.into_iter().collect::<Option<_>>()?;
    on_map([
        corners[0].lon.min(corners[1].lon),
        corners[0].lat.min(corners[2].lat),
        corners[2].lon.max(corners[3].lon),
        corners[1].lat.max(corners[3].lat),
    ])
}
