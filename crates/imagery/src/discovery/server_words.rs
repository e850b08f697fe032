//! What a server says in place of an answer.

use geoloupe_geodata::decode_text;
use serde_json::Value;
use url::Url;

use crate::xml;

const MAX_BODY_BYTES: usize = 64 << 10;
const MAX_LETTERS: usize = 300;
/// A value of the query that is at least this long may be a key.
const SHORTEST_KEY: usize = 6;

/// `cause`, followed by the error message in `body`, if it holds one.
pub(crate) fn with_words(cause: String, asked: &Url, body: &[u8]) -> String {
    let Some(mut words) =
        (body.len() <= MAX_BODY_BYTES).then(|| message(&decode_text(body))).flatten()
    else {
        return cause;
    };
    // A server may quote the request.
    for (name, value) in asked.query_pairs() {
        let is_secret = ["key", "token", "api", "sig", "pass"]
            .iter()
            .any(|word| name.to_lowercase().contains(word));
        if is_secret && value.len() >= SHORTEST_KEY {
            let encoded: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
            words = words.replace(&*value, "…").replace(&encoded, "…");
        }
    }
    format!("{cause}, and said “{}”", without_markup(&words))
}

fn message(text: &str) -> Option<String> {
    if let Ok(value) = serde_json::from_str::<Value>(text) {
        let places = [
            &value["error"]["message"],
            &value["error"],
            &value["description"],
            &value["detail"],
            &value["message"],
        ];
        return places.into_iter().find_map(Value::as_str).map(str::to_owned);
    }
    // One line of plain text is a message. A web page or a picture is not.
    let line = text.trim();
    if !line.contains(|letter: char| letter == '<' || letter.is_control()) {
        return Some(line.to_owned()).filter(|line| !line.is_empty());
    }
    let document = xml::parse(text).ok()?;
    let said = ["ServiceException", "ExceptionText", "Message"]
        .into_iter()
        .find_map(|name| xml::find(document.root(), name))?;
    said.text().filter(|text| !text.trim().is_empty()).or(said.attribute("code")).map(str::to_owned)
}

/// A short line of plain text, from what may be HTML.
pub(crate) fn without_markup(text: &str) -> String {
    let mut pieces = text.split('<');
    let first = pieces.next().unwrap_or_default().to_owned();
    let plain = pieces
        .fold(first, |plain, piece| plain + piece.split_once('>').map_or(piece, |(_, rest)| rest));
    let plain = html_escape::decode_html_entities(&plain);
    plain.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_LETTERS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_servers_message_is_quoted_without_the_key() {
        let asked = "http://localhost/wms?apikey=SECRET1&LAYERS=ortho".parse().unwrap();
        let body = b"<ServiceExceptionReport><ServiceException>\n SECRET1 may not see ortho</ServiceException></ServiceExceptionReport>";
        assert_eq!(with_words("no".to_owned(), &asked, body), "no, and said “… may not see ortho”");
        assert_eq!(with_words("no".to_owned(), &asked, b"<html><p>Hello</p></html>"), "no");
    }
}
