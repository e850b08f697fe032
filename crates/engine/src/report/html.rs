//! The frame of the HTML files that are written.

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
