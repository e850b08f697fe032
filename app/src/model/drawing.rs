//! GeoJSON for the map.

use geo::{BooleanOps, LineString, MultiPolygon, Polygon, unary_union};
use geojson::{Geometry, GeometryValue};
use geoloupe_core::{
    Bbox, Feature, LonLat, Pixel, Rect, RegionProgress, RegionState,
    api::{SearchInfo, stage},
};
use serde_json::{Value, json};

use super::{Progress, listing::colour, sources::on_stage};

pub fn polygon(corners: &[LonLat]) -> Polygon {
    Polygon::new(
        corners.iter().map(|corner| (corner.lon, corner.lat)).collect::<LineString>(),
        Vec::new(),
    )
}

pub fn geometry<'a, T>(shape: &'a T) -> Geometry
where
    GeometryValue: From<&'a T>,
{
    Geometry::new(GeometryValue::from(shape))
}

pub fn rectangle(a: LonLat, b: LonLat) -> Vec<LonLat> {
    Bbox::enclosing([a, b]).map(Bbox::corners).into_iter().flatten().collect()
}

pub fn collection(features: impl IntoIterator<Item = Value>) -> String {
    json!({ "type": "FeatureCollection", "features": features.into_iter().collect::<Vec<_>>() })
        .to_string()
}

pub fn tagged(geometry: &Geometry, kind: &str) -> Value {
    json!({ "type": "Feature", "geometry": geometry, "properties": { "kind": kind } })
}

/// Where a feature is on the map. One with no position is on the stage.
pub fn spot(feature: &Feature) -> Option<LonLat> {
    let staged = |pixels: [f64; 4]| {
        LonLat::from_mercator(stage::place(Rect::<Pixel>::from(pixels).centre()))
    };
    feature.place().or(feature.properties.pixel_box.map(staged))
}

pub fn outline(feature: &Feature) -> Option<Geometry> {
    let staged = || {
        Some(geometry(&polygon(&on_stage(
            feature.properties.pixel_box.filter(|_| feature.geometry.is_none())?.into(),
        ))))
    };
    feature.outline.clone().or_else(staged)
}

/// `[[key, colour, review, is a bare point], point, outline]`, as JSON. There may be thousands.
pub fn find(key: &str, feature: &Feature) -> String {
    let own = &feature.properties;
    let tags = (key, colour(&own.category), own.review, own.source == geoloupe_core::Finder::User);
    serde_json::to_string(&(tags, spot(feature), outline(feature))).unwrap_or_default()
}

pub fn footprint(region: &RegionProgress) -> Polygon {
    polygon(&region.footprint.unwrap_or_else(|| on_stage(region.window.into())))
}

/// The regions that are being looked at, and those that failed.
pub fn regions(progress: &Progress, is_running: bool) -> String {
    collection(progress.regions.values().filter_map(|region| {
        let kind = match region.progress.state {
            RegionState::Started if is_running => "looking",
            RegionState::Failed | RegionState::Truncated => "failed",
            _ => return None,
        };
        Some(tagged(&geometry(&footprint(&region.progress)), kind))
    }))
}

/// All the ground that no look has covered.
pub fn unseen(
    search: &SearchInfo,
    progress: &Progress,
    area: Option<&MultiPolygon>,
) -> Option<Geometry> {
    let capture = footprint(&progress.regions.get(&(1, 1))?.progress);
    // A detector's first pass only plans.
    let first_look = if search.report.analyst == "vision" { 1 } else { 2 };
    let done = progress.regions.values().map(|region| &region.progress);
    let done: Vec<_> = done
        .filter(|region| region.state == RegionState::Done && region.pass >= first_look)
        .map(footprint)
        .collect();
    let mut seen = unary_union(&done).intersection(&capture);
    if let Some(area) = area {
        seen = seen.intersection(area);
    }
    let lon = capture.exterior().0.first()?.x;
    let world = geo::Rect::new((lon - 170.0, -85.0), (lon + 170.0, 85.0)).to_polygon();
    Some(geometry(&world.difference(&seen)))
}

pub fn polygons(geometry: &Geometry) -> Option<MultiPolygon> {
    match geo::Geometry::try_from(geometry.clone()).ok()? {
        geo::Geometry::Polygon(one) => Some(one.into()),
        many => many.try_into().ok(),
    }
}
