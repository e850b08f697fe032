//! A result for people: the image with numbered marks, a manifest, and one HTML file with both.

pub mod html;
mod timeline;

use geoloupe_core::{Feature, Point, Rect, rounded};
use geoloupe_geodata::export::{Export, cell_text};
use geoloupe_imagery::{jpeg, jpeg_data_url};
use geoloupe_search::{Scope, marks};
use html::page;
use html_escape::encode_text;
use serde_json::{Value, json};
pub use timeline::Timeline;

use crate::error::Result;

/// In the order in which [`files`] gives them.
pub const FILES: [&str; 3] = ["marked.jpg", "manifest.json", "report.html"];
/// The image's long side is the imagery's own, within these.
const SIDES: (f64, f64) = (1024.0, 3072.0);

/// The contents of the report's [`FILES`]. The image is read from the scope's imagery.
pub async fn files(export: &Export, scope: &Scope, timeline: &Timeline) -> Result<[Vec<u8>; 3]> {
    let window = scope.window;
    let size = scope.fitted(window, window.width.max(window.height).clamp(SIDES.0, SIDES.1) as u32);
    let mut image = scope.source.read(window, size).await?.image;
    let nowhere = Rect::around(Point::new(window.x, window.y), 0.0, 0.0);
    let boxes: Vec<_> = (export.features().iter())
        .map(|feature| window.relative(scope.source.grid().bounds_of(feature).unwrap_or(nowhere)))
        .collect();
    marks::draw_boxes(&mut image, &boxes);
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
    let html = html(export, &marks, timeline, &jpeg_data_url(&image)?);
    let manifest = json!({
        "search": export.report,
        "image": { "file": FILES[0], "width": size.width, "height": size.height, "corners": scope.source.grid().footprint(window) },
        "stages": timeline,
        "marks": marks,
    });
    Ok([jpeg(&image)?, serde_json::to_vec_pretty(&manifest)?, html.into_bytes()])
}

fn html(export: &Export, marks: &[Value], timeline: &Timeline, image_url: &str) -> String {
    let report = &export.report;
    let tagged = |tag: &str, text: &str| format!("<{tag}>{}</{tag}>", encode_text(text));
    let row = |mark: &Value| {
        let position = mark["position"]
            .as_array()
            .map(|at| format!("{}, {}", at[1], at[0]))
            .unwrap_or_default();
        let cells = ["number", "label", "confidence", "area_m2", "source", "review"]
            .map(|name| tagged("td", &cell_text(&mark[name])));
        format!("<tr>{}{}</tr>\n", cells.concat(), tagged("td", &position))
    };
    let stages: Vec<_> = timeline
        .stages
        .iter()
        .map(|stage| format!("{} {:.1} s", stage.name, stage.seconds))
        .collect();
    let who = report
        .model
        .as_ref()
        .map_or_else(|| report.analyst.clone(), |model| format!("{} ({model})", report.analyst));
    let facts = format!(
        "{} in this report. Status: {}. Analyst: {who}. {}. Time: {}.",
        geoloupe_core::counted(marks.len(), "feature"),
        cell_text(&json!(report.status)),
        report.coverage,
        stages.join(", ")
    );
    let headings =
        ["No.", "Label", "Confidence", "Area, m²", "Source", "Review", "Latitude, longitude"]
            .map(|text| tagged("th", text));
    let body = [
        tagged("p", &report.summary),
        if report.reading.is_empty() {
            String::new()
        } else {
            tagged("p", &format!("Read as: {}", report.reading))
        },
        tagged("p", &facts),
        report.warnings.iter().map(|text| tagged("aside", text)).collect(),
        format!(
            r#"<img src="{image_url}" alt="The searched area, with each find framed and numbered">"#
        ),
        tagged("small", &report.attribution.join("; ")),
        html::zone_table(&report.totals),
        format!(
            "<table><tr>{}</tr>\n{}</table>",
            headings.concat(),
            marks.iter().map(row).collect::<String>()
        ),
    ];
    page(report.title(), &body.join("\n"))
}
