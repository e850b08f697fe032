//! The images with the most errors, as one HTML file.

use std::cmp::Reverse;

use geoloupe_core::{Pixel, Rect};
use geoloupe_engine::{Result, report::html::page};
use geoloupe_imagery::jpeg_data_url;
use geoloupe_search::Scope;
use html_escape::encode_text;

use super::{CaseResult, Truth, matching::Judgement};

const MOST_IMAGES: usize = 48;
const KEY: &str = "<p>Thin white: a hit. Orange: a false alarm. Dashed blue: a miss.</p>";

/// An HTML page with the table of scores, and the images on which the analyst did worst.
pub async fn errors_page(table: &str, outcomes: &[CaseResult<'_>]) -> Result<String> {
    let mut worst: Vec<_> = outcomes.iter().filter(|outcome| errors(outcome) != (0, 0)).collect();
    worst.sort_by_key(|outcome| Reverse(errors(outcome).0 + errors(outcome).1));
    let mut body = format!("<pre>{}</pre>\n{KEY}\n", encode_text(table));
    for outcome in worst.iter().take(MOST_IMAGES) {
        body += &figure(outcome).await?;
    }
    Ok(page("The worst errors", &body))
}

/// False alarms and misses.
fn errors(outcome: &CaseResult<'_>) -> (usize, usize) {
    let finds = &outcome.matches.finds;
    match outcome.case.truth {
        Truth::Present(true) => (0, usize::from(finds.is_empty())),
        _ => (
            finds
                .iter()
                .filter(|(_, verdict)| {
                    matches!(verdict, Judgement::FalseAlarm | Judgement::Duplicate)
                })
                .count(),
            outcome.matches.missed.len(),
        ),
    }
}

async fn figure(outcome: &CaseResult<'_>) -> Result<String> {
    let scope = Scope::new(outcome.case.open().await?, &outcome.case.extent).await?;
    let window @ Rect { x, y, width, height, .. } = scope.window;
    let size = scope.fitted(window, width.max(height).clamp(448.0, 2048.0) as u32);
    let url = jpeg_data_url(&scope.source.read(window, size).await?.image)?;
    let frame = |bounds: Rect<Pixel>, style: &str| {
        let Rect { x, y, width, height, .. } = bounds.grown(1.0, 1.0);
        format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="none" vector-effect="non-scaling-stroke" {style}/>"#
        )
    };
    let found = outcome.matches.finds.iter().map(|(find, verdict)| match verdict {
        Judgement::Hit(_) | Judgement::Uncounted => frame(find.bounds, r##"stroke="#fff""##),
        _ => frame(find.bounds, r##"stroke="#ff8a00" stroke-width="2""##),
    });
    let missed = outcome.matches.missed.iter().map(|bounds| {
        frame(*bounds, r##"stroke="#31c4ff" stroke-width="2" stroke-dasharray="4 2""##)
    });
    let frames = found.chain(missed).collect::<String>();
    let (false_alarms, misses) = errors(outcome);
    let cause = outcome
        .report
        .as_ref()
        .map_or_else(Some, |report| report.error.as_ref())
        .map_or("", String::as_str);
    let caption = format!("{}: {false_alarms} false, {misses} missed. {cause}", outcome.case.name);
    let wide = if size.width > 1024 { r#" style="width:100%""# } else { "" };
    Ok(format!(
        r#"<figure{wide}><svg viewBox="{x} {y} {width} {height}"><image href="{url}" x="{x}" y="{y}" width="{width}" height="{height}" preserveAspectRatio="none"/>{frames}</svg><figcaption>{}</figcaption></figure>"#,
        encode_text(&caption)
    ))
}
