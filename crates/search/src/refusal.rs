/// Why a search cannot be done as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Refusal {
    /// The cause and the remedy.
    pub cause: String,
    /// A query that would work instead.
    pub suggestion: Option<String>,
}

impl Refusal {
    /// With no other query to offer.
    pub fn new(cause: impl std::fmt::Display) -> Self {
        Self { cause: cause.to_string(), suggestion: None }
    }
}
