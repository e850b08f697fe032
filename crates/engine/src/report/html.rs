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

/// Text, made safe, in an element.
pub(super) fn tagged(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", encode_text(text))
}

/// A table without the columns that are empty throughout.
pub(super) fn table<const N: usize>(headings: [&str; N], rows: &[[String; N]]) -> String {
    let used: Vec<_> =
        (0..N).filter(|column| rows.iter().any(|row| !row[*column].is_empty())).collect();
    let line = |tag, cells: [&str; N]| {
        format!(
            "<tr>{}</tr>\n",
            used.iter().map(|column| tagged(tag, cells[*column])).collect::<String>()
        )
    };
    let body: String =
        rows.iter().map(|row| line("td", row.each_ref().map(String::as_str))).collect();
    format!("<table><thead>{}</thead>\n{body}</table>", line("th", headings))
}

/// By zone, if there are zones.
pub(super) fn totals_table(totals: &[Total]) -> String {
    let has_zones = totals.iter().any(|total| total.zone.is_some());
    let row = |total: &Total| {
        [
            total.zone.clone().or(has_zones.then(|| "In no zone".to_owned())).unwrap_or_default(),
            display_name(&total.category),
            total.count.to_string(),
            grouped(total.area_m2),
            total.share.map(percent).unwrap_or_default(),
            total.kwp.map(grouped).unwrap_or_default(),
            total.change.map(|counts| counts.to_string()).unwrap_or_default(),
            total.remark().unwrap_or_default(),
        ]
    };
    let headings = ["Zone", "Category", "Count", "Area, m²", "Share", "kWp", "Change", "Remark"];
    table(headings, &totals.iter().map(row).collect::<Vec<_>>())
}
