//! A result for people: one HTML file to hand on, an image with numbered marks, and a manifest.

mod document;
mod gallery;
pub mod html;
mod map;
mod timeline;

use geoloupe_core::{Feature, Rect, Size, rounded};
use geoloupe_geodata::export::Export;
use geoloupe_imagery::{Source, jpeg};
use geoloupe_search::Scope;
use image::RgbaImage;
use serde_json::json;
pub use timeline::Timeline;

use crate::{error::Result, outlined::draw_numbers};

/// In the order in which [`files`] gives them.
pub const FILES: [&str; 3] = ["marked.jpg", "manifest.json", "report.html"];
/// The image's long side is the imagery's own, within these.
const SIDES: (f64, f64) = (1024.0, 3072.0);

/// The report as one HTML file. The image is read from the scope's imagery, and `earlier` is that of
/// an earlier date on the same grid.
pub async fn page(
    export: &Export,
    scope: &Scope,
    earlier: Option<&dyn Source>,
    timeline: &Timeline,
) -> Result<String> {
    document::write(export, scope, earlier, &overview(scope).await?, timeline).await
}

async fn overview(scope: &Scope) -> Result<RgbaImage> {
    let window = scope.window;
    let size = scope.fitted(window, window.width.max(window.height).clamp(SIDES.0, SIDES.1) as u32);
    Ok(scope.source.read(window, size).await?.image)
}

/// The contents of the report's [`FILES`]. It takes the same as [`page`].
pub async fn files(
    export: &Export,
    scope: &Scope,
    earlier: Option<&dyn Source>,
    timeline: &Timeline,
) -> Result<[Vec<u8>; 3]> {
    let window = scope.window;
    let mut image = overview(scope).await?;
    let size = Size::from(image.dimensions());
    let html = document::write(export, scope, earlier, &image, timeline).await?;
    let boxes = draw_numbers(&mut image, scope.source.grid(), window, export.features());
    let mark = |((feature, bounds), number): ((&Feature, &Rect<_>), u32)| {
        let properties = &feature.properties;
        json!({
            "number": number, "id": feature.id, "label": properties.name, "category": properties.category,
            "box": Rect::of(size).stitch(*bounds).to_array().map(|value| rounded(value, 1)),
            "position": feature.place(), "confidence": properties.confidence, "area_m2": properties.area_m2,
            "source": properties.source, "review": properties.review,
        })
    };
    let marks: Vec<_> = export.features().iter().zip(&boxes).zip(1..).map(mark).collect();
    let manifest = json!({
        "search": export.report,
        "image": { "file": FILES[0], "width": size.width, "height": size.height, "corners": scope.source.grid().footprint(window) },
        "stages": timeline,
        "marks": marks,
    });
    Ok([jpeg(&image)?, serde_json::to_vec_pretty(&manifest)?, html.into_bytes()])
}
