use std::fmt;

use geoloupe_core::{api::Remedy, listed};

/// Why a search cannot be done as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Refusal {
    /// The cause, and any remedy that is not one of those below.
    pub cause: String,
    /// A query that would work instead.
    pub suggestion: Option<String>,
    /// Other ways to search.
    pub remedies: Vec<Remedy>,
}

impl Refusal {
    /// With nothing else to offer.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { cause: cause.to_string(), suggestion: None, remedies: Vec::new() }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let advice = |remedy: &Remedy| match remedy {
            Remedy::MarkExample => "mark an example with --like".to_owned(),
            Remedy::ConnectModel => {
                "connect a vision model: set OPENAI_API_KEY, or give --model and --base-url"
                    .to_owned()
            }
            Remedy::DownloadTextModels => {
                "fetch the nets that find things by words with `geoloupe models download`"
                    .to_owned()
            }
            Remedy::DownloadOutlineModel => {
                "fetch the net that draws outlines with `geoloupe models download sam`".to_owned()
            }
        };
        let plain = self.suggestion.iter().map(|query| format!("search for plain “{query}”"));
        let ways: Vec<_> = plain.chain(self.remedies.iter().map(advice)).collect();
        formatter.write_str(&self.cause)?;
        if ways.is_empty() {
            Ok(())
        } else {
            write!(formatter, ". You can {}", listed(&ways, "or"))
        }
    }
}
