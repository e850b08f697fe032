//! Which imagery to show for a view.

use geoloupe_core::{
    Bbox, EARTH_CIRCUMFERENCE_M, LonLat, Pixel, Rect, Size,
    api::{SourceInfo, SourceKind, stage},
};

/// The catalogue's layer that lies beneath the others.
pub const WORLD: &str = "world";
/// Its coverage is scattered and unknown, so it is shown only when picked.
const SPARSE: &str = "openaerialmap";
/// The drawn town, and its earlier date, which is shown only when picked.
pub const SAMPLES: [&str; 2] = ["sample", "sample-before"];

/// The part of the map that the panel leaves clear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub bbox: Bbox,
    pub centre: LonLat,
    /// MapLibre's, on the scale of 512 px tiles.
    pub zoom: f64,
}

impl Viewport {
    pub fn metres_per_pixel(self) -> f64 {
        EARTH_CIRCUMFERENCE_M * self.centre.lat.to_radians().cos() / (512.0 * self.zoom.exp2())
    }

    /// Its long side.
    pub fn metres(self) -> f64 {
        let [corner, across, _, down] = self.bbox.corners();
        corner.distance(across).max(corner.distance(down))
    }

    /// What it shows of an image with no position.
    pub fn stage_window(self) -> Option<Rect<Pixel>> {
        Rect::enclosing(self.bbox.corners().map(LonLat::to_mercator)).map(stage::pixels)
    }
}

pub fn is_unplaced(source: &SourceInfo) -> bool {
    source.bbox.is_none() && source.size.is_some()
}

pub fn is_upload(source: &SourceInfo) -> bool {
    source.id.starts_with("upload-") || source.id.starts_with("link-")
}

/// Where on the map it is.
pub fn extent(source: &SourceInfo) -> Option<Bbox> {
    let on_stage =
        |[width, height]: [u32; 2]| Bbox::enclosing(on_stage(Rect::of(Size { width, height })));
    source.bbox.or_else(|| on_stage(source.size?))
}

pub fn on_stage(pixels: Rect<Pixel>) -> [LonLat; 4] {
    pixels.corners().map(|corner| LonLat::from_mercator(stage::place(corner)))
}

/// The chosen source, or else the best for the view: the user's own first, then the sharpest.
pub fn in_use<'a>(
    sources: &'a [SourceInfo],
    chosen: Option<&str>,
    view: Option<Viewport>,
) -> Option<&'a SourceInfo> {
    if let Some(source) = sources.iter().find(|source| Some(source.id.as_str()) == chosen) {
        return Some(source);
    }
    let view = view?;
    let rank = |source: &&SourceInfo| {
        let holds_centre = source.bbox.is_none_or(|bbox| bbox.holds(view.centre));
        let is_near = matches!(source.kind, SourceKind::Own | SourceKind::Synthetic);
        // Countries' boxes overlap at their borders, and the smaller is more often right.
        let span = source
            .bbox
            .map_or(u64::MAX, |bbox| bbox.corners()[0].distance(bbox.corners()[2]) as u64);
        (
            !is_near,
            !holds_centre,
            (source.metres_per_pixel.unwrap_or(1e6).log2() * 2.0).round() as i64,
            span,
        )
    };
    let covers = |source: &&SourceInfo| match (source.kind, source.bbox) {
        _ if is_unplaced(source) || [SPARSE, SAMPLES[1]].contains(&source.id.as_str()) => false,
        (SourceKind::Own | SourceKind::Synthetic, Some(bbox)) => {
            bbox.intersection(view.bbox).is_some()
        }
        (_, bbox) => bbox.is_none_or(|bbox| bbox.holds(view.centre)),
    };
    sources.iter().filter(covers).min_by_key(rank)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    #[rstest]
    #[case::own_file_first(8.0, 47.0, "own")]
    #[case::sharpest_service(7.0, 46.5, "swiss")]
    #[case::the_only_one(2.0, 48.0, "france")]
    #[case::the_world_beneath(100.0, 10.0, WORLD)]
    fn the_view_chooses(#[case] lon: f64, #[case] lat: f64, #[case] expected: &str) {
        let source = |id: &str, kind: &str, metres: f64, bbox: Option<[f64; 4]>| -> SourceInfo {
            let info = json!({ "id": id, "name": id, "bbox": bbox, "attribution": "", "metres_per_pixel": metres, "tiles": "", "tile_size": 256, "max_zoom": 20, "kind": kind });
            serde_json::from_value(info).unwrap()
        };
        let sources = [
            source(SPARSE, "service", 0.05, None),
            source(WORLD, "service", 10.0, None),
            source("france", "service", 0.2, Some([-5.0, 41.0, 9.6, 51.0])),
            source("swiss", "service", 0.1, Some([6.0, 45.8, 10.5, 47.8])),
            source("own", "own", 0.5, Some([7.99, 46.99, 8.01, 47.01])),
        ];
        let bbox = [lon - 0.01, lat - 0.01, lon + 0.01, lat + 0.01].try_into().unwrap();
        let view = Viewport { bbox, centre: LonLat::new(lon, lat), zoom: 15.0 };
        assert_eq!(in_use(&sources, None, Some(view)).unwrap().id, expected);
    }
}
