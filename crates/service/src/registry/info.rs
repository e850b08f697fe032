//! Describing a source to a map.

use geoloupe_core::{
    EARTH_CIRCUMFERENCE_M,
    api::{SourceInfo, SourceKind, stage},
    rounded,
};
use geoloupe_engine::names::new_id;
use geoloupe_imagery::{Service, Source};

const FILE_TILE_SIZE: u32 = 512;

/// The version changes with each start and each placing, so that a browser never shows stale tiles.
fn tile_template(id: &str) -> String {
    format!("/api/sources/{id}/tiles/{{z}}/{{x}}/{{y}}?v={}", &new_id()[..6])
}

/// Metres to a pixel at zoom 0.
fn world_step(lat: f64, tile_size: u32) -> f64 {
    EARTH_CIRCUMFERENCE_M * lat.to_radians().cos() / f64::from(tile_size)
}

pub(super) fn of_image(id: &str, source: &dyn Source) -> SourceInfo {
    let about = source.about();
    let grid = source.grid();
    let bbox = grid.bbox();
    let metres = grid.metres_per_pixel();
    let deepest = bbox
        .zip(metres)
        .map(|(bbox, metres)| (world_step(bbox.centre().lat, FILE_TILE_SIZE) / metres).log2());
    SourceInfo {
        id: id.to_owned(),
        name: about.name.clone(),
        bbox,
        attribution: about.attribution.clone(),
        metres_per_pixel: metres.map(|metres| rounded(metres, 4)),
        size: Some([grid.extent().width as u32, grid.extent().height as u32]),
        tiles: tile_template(id),
        tile_size: FILE_TILE_SIZE,
        max_zoom: deepest.map_or(stage::ZOOM - 1, |zoom| (zoom - 0.1).ceil().min(23.0) as u8),
        home: None,
        kind: about.kind,
        terms: None,
        date: about.date.clone(),
        warnings: about.warnings.clone(),
    }
}

pub(super) fn of_service(id: &str, service: &Service) -> SourceInfo {
    let lat = service.bbox.map_or(45.0, |bbox| bbox.centre().lat);
    let listed = world_step(lat, service.tile_size) / f64::from(service.max_zoom).exp2();
    SourceInfo {
        id: id.to_owned(),
        name: service.title.clone(),
        bbox: service.bbox,
        attribution: service.attribution.clone(),
        metres_per_pixel: Some(rounded(service.metres_per_pixel.unwrap_or(listed), 3)),
        size: None,
        // A browser that loads the tiles itself needs the template, key and all.
        tiles: if service.kind == SourceKind::Direct {
            service.template.clone()
        } else {
            tile_template(id)
        },
        tile_size: service.tile_size,
        max_zoom: service.max_zoom,
        home: service.home,
        kind: service.kind,
        terms: service.terms.clone(),
        date: service.date.clone(),
        warnings: Vec::new(),
    }
}
