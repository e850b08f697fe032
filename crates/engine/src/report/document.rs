//! The report as one HTML file that prints well.

use geoloupe_core::{AnalystKind, Feature, Report, Review, Status, answer::grouped, counted};
use geoloupe_geodata::export::{Export, cell_text};
use geoloupe_imagery::Source;
use geoloupe_search::Scope;
use image::RgbaImage;
use serde_json::json;

use super::{
    Timeline,
    gallery::gallery,
    html::{page, table, tagged, totals_table},
    map::map,
};
use crate::Result;

pub(super) async fn write(
    export: &Export,
    scope: &Scope,
    earlier: Option<&dyn Source>,
    image: &RgbaImage,
    timeline: &Timeline,
) -> Result<String> {
    let (report, features) = (&export.report, export.features());
    let summary = &report.summary;
    let (lead, rest) = summary.split_at(summary.find(". ").map_or(summary.len(), |end| end + 2));
    let section =
        |heading: &str, body: String| format!("<section><h2>{heading}</h2>{body}</section>");
    let check = report.check.map(|check| {
        section("How right it is", facts(check.figures()) + &tagged("p", &check.method()))
    });
    let body = [
        format!(
            r#"<p class="answer">{}{}</p>"#,
            tagged("strong", lead),
            html_escape::encode_text(rest)
        ),
        map(scope, image, features)?,
        tagged("small", &report.attribution.join("; ")),
        section("Totals", totals_table(&report.totals)),
        check.unwrap_or_default(),
        gallery(features, scope.source.as_ref(), earlier).await?,
        section("Method", facts(method(report, scope, features, timeline))),
        section("Limits", limits(report).iter().map(|text| tagged("aside", text)).collect()),
        format!("<details><summary>All finds</summary>{}</details>", list(features)),
    ];
    Ok(page(report.title(), &body.join("\n")))
}

fn facts(rows: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let rows = rows.into_iter().filter(|(_, text)| !text.is_empty());
    format!(
        "<dl>{}</dl>",
        rows.map(|(name, text)| tagged("dt", name) + &tagged("dd", &text)).collect::<String>()
    )
}

fn method(
    report: &Report,
    scope: &Scope,
    features: &[Feature],
    timeline: &Timeline,
) -> [(&'static str, String); 9] {
    let model = report.model.as_deref().unwrap_or_default();
    let who = match report.analyst_kind() {
        Some(AnalystKind::Builtin) => "geoloupe's built-in detector".to_owned(),
        Some(AnalystKind::Text) => "Nets that match images with words".to_owned(),
        Some(AnalystKind::Example) => "A net, from examples that a person marked".to_owned(),
        Some(AnalystKind::Hybrid) => format!("Nets proposed, and the vision model {model} checked"),
        Some(AnalystKind::Vision) => format!("The vision model {model}"),
        None => report.analyst.clone(),
    };
    let dated = |name: &str, date: Option<&str>| {
        format!(
            "{name}, {}",
            date.map_or("date unknown".to_owned(), |date| format!("taken {date}"))
        )
    };
    let earlier = report.before.as_ref().map(|before| {
        let moved =
            before.offset_m.map(|[x, y]| format!(". It was moved {:.1} m to fit", x.hypot(y)));
        dated(&before.name, before.date.as_deref()) + &moved.unwrap_or_default()
    });
    let accepted =
        features.iter().filter(|find| find.properties.review == Review::Accepted).count();
    let seconds: f64 = timeline.stages.iter().map(|stage| stage.seconds).sum();
    [
        ("Read as", report.reading.clone()),
        ("Who looked", format!("{who}, in {seconds:.1} s")),
        ("Imagery", dated(&scope.source.about().name, report.date.as_deref())),
        ("Earlier imagery", earlier.unwrap_or_default()),
        ("Coverage", format!("{}. Status: {}", report.coverage, cell_text(&json!(report.status)))),
        ("Compared with", report.compared_with.clone().unwrap_or_default()),
        (
            "Review",
            format!(
                "{} in this report. A person has accepted {accepted}",
                counted(features.len(), "feature")
            ),
        ),
        ("Credits", report.attribution.join("; ")),
        (
            "Written",
            format!(
                "{} by geoloupe {}",
                jiff::Timestamp::now().strftime("%Y-%m-%d"),
                env!("CARGO_PKG_VERSION")
            ),
        ),
    ]
}

fn limits(report: &Report) -> Vec<String> {
    let usual = [
        (report.status != Status::Complete).then_some("Not all of the area was searched, so the counts are too low."),
        report.check.is_none().then_some("No sample was checked, so it is not known how many finds are wrong or how many objects were missed."),
        report.before.is_some().then_some("Trees, shadows and the angle of view can hide a thing on one date. Look at both before acting on a change."),
        Some("The finds come from images taken from above. Areas are as seen from there, and small or hidden things may be missing."),
    ];
    report.warnings.iter().cloned().chain(usual.into_iter().flatten().map(str::to_owned)).collect()
}

fn list(features: &[Feature]) -> String {
    let row = |(feature, number): (&Feature, usize)| {
        let find = &feature.properties;
        [
            number.to_string(),
            find.name.clone(),
            find.change.map(|change| change.adjective().to_owned()).unwrap_or_default(),
            find.confidence.map(|confidence| format!("{confidence:.2}")).unwrap_or_default(),
            find.area_m2.map(grouped).unwrap_or_default(),
            find.zone.clone().unwrap_or_default(),
            find.known.map(|known| format!("{} it", known.preposition())).unwrap_or_default(),
            find.review.word().to_owned(),
            feature.place().map(|at| format!("{:.6}, {:.6}", at.lat, at.lon)).unwrap_or_default(),
        ]
    };
    let headings = [
        "No.",
        "Label",
        "Change",
        "Confidence",
        "Area, m²",
        "Zone",
        "Register",
        "Review",
        "Latitude, longitude",
    ];
    table(headings, &features.iter().zip(1..).map(row).collect::<Vec<_>>())
}
