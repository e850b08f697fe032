//! The frame and the tables of the HTML files that are written.

use geoloupe_core::{
    answer::{Total, grouped, percent},
    display_name,
};
use html_escape::encode_text;

/// A whole HTML file around a body that is already escaped.
pub fn page(title: &str, body: &str) -> String {
    let title = encode_text(title);
    let style = include_str!("html.css");
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n{body}\n</html>\n"
    )
}

/// Empty without zones.
pub(super) fn zone_table(totals: &[Total]) -> String {
    if totals.iter().all(|total| total.zone.is_none()) {
        return String::new();
    }
    let row = |total: &Total| {
        let cells = [
            total.zone.clone().unwrap_or_else(|| "In no zone".to_owned()),
            display_name(&total.category),
            total.count.to_string(),
            grouped(total.area_m2),
            total.share.map(percent).unwrap_or_default(),
            total.kwp.map(grouped).unwrap_or_default(),
            total.remark().unwrap_or_default(),
        ];
        format!(
            "<tr>{}</tr>\n",
            cells.map(|text| format!("<td>{}</td>", encode_text(&text))).concat()
        )
    };
    let headings = ["Zone", "Category", "Count", "Area, m²", "Share", "kWp", "Remark"];
    let headings = headings.map(|text| format!("<th>{text}</th>")).concat();
    format!("<table><tr>{headings}</tr>\n{}</table>", totals.iter().map(row).collect::<String>())
}
