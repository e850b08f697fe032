//! GeoJSON for the map.

use geo::{BooleanOps, LineString, MultiPolygon, Polygon, unary_union};
use geojson::{Geometry, GeometryValue};
use geoloupe_core::{
    AnalystKind, Bbox, Feature, LonLat, MAX_PASSES, Pixel, Rect, RegionProgress, RegionState,
    api::{SearchInfo, stage},
};
use serde_json::{Value, json};

use super::{Progress, sources::on_stage};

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

/// `[[key, colour, review, is a bare point, area], point, outline]`, as JSON. There may be thousands.
pub fn find(key: &str, colour: &str, feature: &Feature) -> String {
    let properties = &feature.properties;
    let outline = outline(feature);
    let tags = (
        key,
        colour,
        properties.review,
        outline.is_none()
            || (properties.source == geoloupe_core::Finder::User && properties.area_m2.is_none()),
        properties.area_m2.unwrap_or(0.0).round(),
    );
    serde_json::to_string(&(tags, spot(feature), outline)).unwrap_or_default()
}

/// Whether [`find`] would give the same for both, if they had the same verdict.
pub fn are_alike_but_for_review(a: &Feature, b: &Feature) -> bool {
    let (ours, theirs) = (&a.properties, &b.properties);
    (&ours.category, ours.change, ours.area_m2, ours.pixel_box)
        == (&theirs.category, theirs.change, theirs.area_m2, theirs.pixel_box)
        && a.geometry == b.geometry
        && a.outline == b.outline
}

pub fn footprint(region: &RegionProgress) -> Polygon {
    polygon(&region.footprint.unwrap_or_else(|| on_stage(region.window.into())))
}

/// Each region or cell, and how far it has come.
fn looks(progress: &Progress) -> impl Iterator<Item = (Polygon, RegionState, u8)> {
    let regions = progress.regions.values().map(|region| &region.progress);
    let cells = progress.cells.values().map(|cell| {
        let corners = cell.footprint.unwrap_or_else(|| on_stage(cell.window.into()));
        (polygon(&corners), cell.state, MAX_PASSES)
    });
    regions.map(|region| (footprint(region), region.state, region.pass)).chain(cells)
}

/// The regions that are being looked at, and those that failed.
pub fn regions(progress: &Progress, is_running: bool) -> String {
    collection(looks(progress).filter_map(|(footprint, state, _)| {
        let kind = match state {
            RegionState::Started if is_running => "looking",
            RegionState::Failed | RegionState::Truncated => "failed",
            _ => return None,
        };
        Some(tagged(&geometry(&footprint), kind))
    }))
}

/// The ground that the looks have covered, and a longitude near it.
pub fn seen(
    search: &SearchInfo,
    progress: &Progress,
    area: Option<&MultiPolygon>,
) -> Option<(MultiPolygon, f64)> {
    let (first, ..) = looks(progress).next()?;
    // A detector's first pass only plans.
    let first_look = if search.report.analyst_kind() == Some(AnalystKind::Vision) { 1 } else { 2 };
    let done = looks(progress)
        .filter(|(_, state, pass)| *state == RegionState::Done && *pass >= first_look);
    let mut seen = unary_union(&done.map(|(footprint, ..)| footprint).collect::<Vec<_>>());
    if progress.cells.is_empty() {
        // A detector's windows reach past the capture.
        seen = seen.intersection(&first);
    }
    if let Some(area) = area {
        seen = seen.intersection(area);
    }
    Some((seen, first.exterior().0.first()?.x))
}

/// All the ground around a longitude, but for this.
pub fn rest_of_world(ground: &MultiPolygon, lon: f64) -> MultiPolygon {
    geo::Rect::new((lon - 170.0, -85.0), (lon + 170.0, 85.0)).to_polygon().difference(ground)
}
