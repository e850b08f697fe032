//! Hiding the key wherever a server writes it back.

use secrecy::ExposeSecret;

use crate::Connection;

const HIDDEN: &str = "[key]";
/// A shorter text gives nothing away, and hiding it would garble ordinary words.
const SHORTEST: usize = 4;

/// The key, and whatever in the base URL could be one.
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub(super) fn of(connection: &Connection) -> Self {
        let url = &connection.base_url;
        let in_query = url.query_pairs().map(|(_, value)| value.into_owned());
        let key = connection.key.expose_secret().to_owned();
        let all = [key].into_iter().chain(url.password().map(str::to_owned)).chain(in_query);
        // Some servers escape slashes in JSON.
        let spellings = all.flat_map(|secret| [secret.replace('/', "\\/"), secret]);
        Self(spellings.filter(|secret| secret.len() >= SHORTEST).collect())
    }

    pub(super) fn hide_in(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
    }

    /// Local servers are given keys such as `none` or `1234`, which an answer may well hold.
    pub(super) fn into_filter(mut self) -> SecretFilter {
        let is_word = |secret: &str| {
            secret.chars().all(char::is_alphabetic) || secret.chars().all(char::is_numeric)
        };
        self.0.retain(|secret| secret.len() >= 12 || !is_word(secret));
        SecretFilter { secrets: self, held: String::new() }
    }
}

/// Hides secrets in a text that arrives in pieces.
pub(super) struct SecretFilter {
    secrets: Secrets,
    /// The end of the text so far, while it could be the start of a secret.
    held: String,
}

impl SecretFilter {
    /// Takes the next piece, and gives the text that is now known to be safe.
    pub(super) fn push(&mut self, piece: &str) -> String {
        let mut text = self.secrets.hide_in(&(std::mem::take(&mut self.held) + piece));
        let could_be_secret =
            |at: &usize| self.secrets.0.iter().any(|secret| secret.starts_with(&text[*at..]));
        if let Some(at) = text.char_indices().map(|(at, _)| at).find(could_be_secret) {
            self.held = text.split_off(at);
        }
        text
    }

    /// What was held back when the text ended. It may be a key that was cut off.
    pub(super) fn finish(&self) -> String {
        if self.held.len() < SHORTEST { self.held.clone() } else { HIDDEN.to_owned() }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("sk-a/b9", r"Uses sk-a/b9, or sk-a\/b9, sir", "Uses [key], or [key], sir")]
    #[case("sk-a/b9", "Cut at sk-a/", "Cut at [key]")]
    #[case("sk-a/b9", "Two boats", "Two boats")]
    #[case("none", "There are none", "There are none")]
    fn a_key_is_hidden_however_the_reply_is_cut(
        #[case] key: &str,
        #[case] reply: &str,
        #[case] expected: &str,
        #[values(1, 3, 100)] size: usize,
    ) {
        let base_url = "http://localhost/v1".parse().unwrap();
        let connection = Connection { model: String::new(), base_url, key: key.into() };
        let mut filter = Secrets::of(&connection).into_filter();
        let pieces = reply.as_bytes().chunks(size).map(|piece| str::from_utf8(piece).unwrap());
        let shown: String = pieces.map(|piece| filter.push(piece)).collect();
        assert_eq!(shown + &filter.finish(), expected);
    }
}
