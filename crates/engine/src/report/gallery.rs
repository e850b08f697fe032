//! Close pictures of some of the finds.

use std::fmt::Write;

use geoloupe_core::{Feature, answer::grouped};
use geoloupe_imagery::{Source, jpeg_data_url};

use super::html::tagged;
use crate::{
    Result,
    outlined::{draw_outlines, surroundings},
};

const MOST_PICTURES: usize = 24;
const SIDE: u32 = 200;

/// They are taken evenly from the sure to the doubtful, so as not to flatter. Changes come first.
pub(super) async fn gallery(
    features: &[Feature],
    later: &dyn Source,
    earlier: Option<&dyn Source>,
) -> Result<String> {
    let mut numbered: Vec<_> = features.iter().zip(1_usize..).collect();
    let has_changed = |(find, _): &(&Feature, usize)| {
        find.properties.change.is_some_and(|change| change != geoloupe_core::Change::Same)
    };
    let which = if numbered.iter().any(has_changed) {
        numbered.retain(has_changed);
        "finds that changed, or may have. Each shows the earlier date, and then the later"
    } else {
        "finds"
    };
    numbered.sort_by(|a, b| {
        b.0.properties
            .confidence
            .unwrap_or(1.0)
            .total_cmp(&a.0.properties.confidence.unwrap_or(1.0))
    });
    let count = numbered.len().min(MOST_PICTURES / (1 + usize::from(earlier.is_some())));
    let mut figures = String::new();
    for (find, number) in (0..count).map(|index| numbered[index * numbered.len() / count]) {
        let Some(window) = surroundings(later, find) else { continue };
        figures.push_str("<figure><span>");
        for source in earlier.into_iter().chain([later]) {
            let mut image = source.read(window, (SIDE, SIDE).into()).await?.image;
            draw_outlines(&mut image, source.grid(), window, [find]);
            write!(figures, r#"<img src="{}" alt="">"#, jpeg_data_url(&image)?).ok();
        }
        let find = &find.properties;
        let parts = [
            Some(format!("{number}. {}", find.name)),
            find.change.map(|change| change.adjective().to_owned()),
            find.area_m2.map(|area| format!("{} m²", grouped(area))),
        ];
        write!(
            figures,
            "</span>{}</figure>",
            tagged("figcaption", &parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
        )
        .ok();
    }
    let class = if earlier.is_some() { "gallery pairs" } else { "gallery" };
    let lead =
        format!("From the surest to the most doubtful: {count} of the {} {which}.", numbered.len());
    Ok(if count == 0 {
        String::new()
    } else {
        format!(
            r#"<section><h2>Examples</h2>{}<div class="{class}">{figures}</div></section>"#,
            tagged("p", &lead)
        )
    })
}
