use serde::{Deserialize, Serialize};

/// Which kind of analyst looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnalystKind {
    /// The embedded detector, or the user's own net.
    Builtin,
    /// A vision model.
    Vision,
    /// Nets on this machine, checked by a vision model.
    Hybrid,
    /// Likeness to the user's examples. A request has no name for it but `auto`.
    #[serde(alias = "auto")]
    Example,
    /// Likeness to the user's words.
    Text,
}

impl AnalystKind {
    /// As a report's `analyst` spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Builtin => "builtin",
            Self::Vision => "vision",
            Self::Hybrid => "hybrid",
            Self::Example => "example",
            Self::Text => "text",
        }
    }

    /// The kind with this name. A program's own analyst may have another name.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Builtin, Self::Vision, Self::Hybrid, Self::Example, Self::Text]
            .into_iter()
            .find(|kind| kind.name() == name)
    }

    /// Whether a net on this machine sweeps the whole area, at no cost in model calls.
    pub fn sweeps_locally(self) -> bool {
        self != Self::Vision
    }
}
