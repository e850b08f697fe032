//! Picking the members out of a JSON text while it is still being written.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use serde_json::Value;

/// A part of the reply that is now known.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    /// More of the summary.
    Summary(String),
    /// An element of the list with this name. Null if it could not be parsed.
    Item(String, Value),
    /// A member that is not a list.
    Member(String, Value),
}

/// A list that is the whole reply, or one of its members.
pub(super) struct List {
    pub(super) name: String,
    /// Whether it holds a string, a number or a word where an object belongs.
    pub(super) has_scalars: bool,
}

/// Follows one JSON value, from its opening bracket.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(super) struct Scanner {
    /// Bytes of the text that are behind it.
    position: usize,
    depth: usize,
    pub(super) is_bare_list: bool,
    quote: Option<u8>,
    is_escaped: bool,
    /// Where the current key or value of the outermost object began.
    mark: usize,
    key: Option<String>,
    is_in_list: bool,
    item_start: usize,
    summary_sent: usize,
    pub(super) lists: Vec<List>,
    pub(super) is_closed: bool,
}

impl Scanner {
    /// Reads on. `text` is all of the value so far.
    pub(super) fn advance(&mut self, text: &str) -> Vec<Piece> {
        let mut pieces = Vec::new();
        while !self.is_closed && self.position < text.len() {
            let byte = text.as_bytes()[self.position];
            match self.quote {
                Some(_) if self.is_escaped => self.is_escaped = false,
                Some(quote) if byte == quote => {
                    pieces.extend(self.summary(text));
                    self.quote = None;
                }
                Some(_) => self.is_escaped = byte == b'\\',
                None => pieces.extend(self.structure(byte, text)),
            }
            self.position += 1;
        }
        if self.quote.is_some() {
            pieces.extend(self.summary(text));
        }
        pieces
    }

    pub(super) fn consumed(&self) -> usize {
        self.position
    }

    fn structure(&mut self, byte: u8, text: &str) -> Option<Piece> {
        let at = self.position;
        let item_depth = if self.is_bare_list { 1 } else { 2 };
        let starts_scalar = !byte.is_ascii_whitespace() && !b"{}[],".contains(&byte);
        if let Some(list) = self.lists.last_mut() {
            list.has_scalars |= starts_scalar && self.is_in_list && self.depth == item_depth;
        }
        match byte {
            b'"' => self.quote = Some(byte),
            b'\'' if text[..at].trim_end().ends_with(['{', '[', ',', ':']) => {
                self.quote = Some(byte);
            }
            b'[' if self.depth == 0 => {
                (self.depth, self.is_bare_list) = (1, true);
                self.key = Some("features".to_owned());
                self.begin_list();
            }
            b'{' | b'[' => {
                match self.depth {
                    0 => self.mark = at + 1,
                    depth if depth == item_depth => self.item_start = at,
                    1 if byte == b'[' => self.begin_list(),
                    _ => {}
                }
                self.depth += 1;
            }
            b'}' | b']' => {
                self.depth = self.depth.saturating_sub(1);
                self.is_closed = self.depth == 0;
                if self.depth == item_depth && self.is_in_list {
                    return Some(Piece::Item(
                        self.key.clone()?,
                        parse(&text[self.item_start..=at]),
                    ));
                }
                if self.is_closed && !self.is_bare_list {
                    return self.end_member(text);
                }
            }
            b':' if self.depth == 1 && self.key.is_none() => {
                self.key = Some(text[self.mark..at].trim().trim_matches(['"', '\'']).to_owned());
                self.mark = at + 1;
            }
            b',' if self.depth == 1 && !self.is_bare_list => return self.end_member(text),
            _ => {}
        }
        None
    }

    fn begin_list(&mut self) {
        self.is_in_list = true;
        self.lists.push(List { name: self.key.clone().unwrap_or_default(), has_scalars: false });
    }

    fn end_member(&mut self, text: &str) -> Option<Piece> {
        let start = std::mem::replace(&mut self.mark, self.position + 1);
        let was_list = std::mem::take(&mut self.is_in_list);
        let key = self.key.take().filter(|_| !was_list)?;
        Some(Piece::Member(key, parse(&text[start..self.position])))
    }

    /// Nothing while the text ends in the middle of an escape.
    fn summary(&mut self, text: &str) -> Option<Piece> {
        let quote =
            self.quote.filter(|_| self.depth == 1 && self.key.as_deref() == Some("summary"))?;
        let so_far = parse(&format!("{}{}", &text[self.mark..self.position], char::from(quote)));
        let new = so_far.as_str()?.get(self.summary_sent..).filter(|new| !new.is_empty())?;
        self.summary_sent += new.len();
        Some(Piece::Summary(new.to_owned()))
    }
}

/// JSON5 allows trailing commas and single quotes. It has no limit on nesting, so one is set here.
pub(super) fn parse(text: &str) -> Value {
    let lenient = || json5::from_str(&without_pythons_words(text)).ok();
    let is_shallow = || text.matches(['{', '[']).count() <= 64;
    serde_json::from_str(text).ok().or_else(|| is_shallow().then(lenient)?).unwrap_or(Value::Null)
}

/// `None`, `True` and `False` become JSON's, except in a string. A line break becomes a space.
fn without_pythons_words(text: &str) -> String {
    static TOKEN: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|None|True|False"#).ok());
    let text = text.replace('\n', " ");
    let Some(token) = TOKEN.as_ref() else { return text };
    let in_json = |found: &Captures| match &found[0] {
        "None" => "null".to_owned(),
        word @ ("True" | "False") => word.to_lowercase(),
        string => string.to_owned(),
    };
    token.replace_all(&text, in_json).into_owned()
}
