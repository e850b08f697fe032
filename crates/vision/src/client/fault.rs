//! Everything that can come in place of an answer.

use std::time::Duration;

use async_openai::error::OpenAIError;
use geoloupe_core::Advice;
use geoloupe_net::NetError;
use http::{HeaderMap, StatusCode};
use serde_json::Value;

use super::{rate_limit::stated_wait, secrets::Secrets};

/// A 429 with one of these will not pass by waiting.
const SPENT: [&str; 6] = [
    "insufficient_quota",
    "credit_balance",
    "credit balance",
    "spend_limit",
    "usage_limit_exceeded",
    "insufficient credits",
];

/// What Anthropic and OpenAI call a status within a stream.
const NAMED_STATUSES: [(&str, u16); 5] = [
    ("api_error", 500),
    ("server_error", 500),
    ("overloaded_error", 503),
    ("rate_limit_error", 429),
    ("rate_limit_exceeded", 429),
];

#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the model's server did not answer: {0}. {advice}, and that the server runs", advice = Advice::CheckBaseUrl)]
    Net(#[from] NetError),
    #[error("{0}")]
    Server(Box<Complaint>),
    #[error(
        "the model's server answered “{0}”, which is not a chat completion. {advice}; it usually ends in /v1", advice = Advice::CheckBaseUrl
    )]
    NotAnApi(String),
    #[error("the model's reply broke off")]
    Broken,
    #[error("the model timed out after {} s. {}", .0.as_secs_f64(), Advice::RaiseTimeout)]
    Timeout(Duration),
    #[error("the model refused: “{0}”")]
    Refused(String),
    #[error("the provider's content filter withheld the reply")]
    Filtered,
    #[error(
        "the model's reply was cut off at its token limit. {}. A local model may need a longer context",
        Advice::RaiseTokenLimit
    )]
    Length,
    #[error("the model kept on writing, or repeating itself, and was stopped")]
    Runaway,
    #[error("the budget of model calls is spent. {}", Advice::RaiseBudget)]
    Budget,
}

/// An error in the server's own words.
#[derive(Debug)]
pub(crate) struct Complaint {
    status: Option<u16>,
    message: String,
    /// The message with its code, type and parameter, in lower case.
    terms: String,
    headers: HeaderMap,
    stated_wait: Option<Duration>,
}

/// A short, single-line piece of outside text.
pub(crate) fn excerpt(text: &str) -> String {
    let plain =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut kept = String::new();
    // Whole words only: half a key could not be recognised and hidden.
    for word in plain {
        if kept.len() + word.len() > 300 {
            return format!("{kept}…");
        }
        kept = if kept.is_empty() { word.to_owned() } else { format!("{kept} {word}") };
    }
    kept
}

impl Fault {
    /// Providers wrap an error in an object, an array or nothing, with a text or a number as code.
    pub(super) fn of_status(status: u16, headers: HeaderMap, body: &Value) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").or(body.get("detail")).unwrap_or(body);
        let mut message = error["message"]
            .as_str()
            .or(error.as_str())
            .map_or_else(|| error.to_string(), str::to_owned);
        // OpenRouter passes on the provider's own words here.
        if let Some(cause) = error["metadata"]["raw"].as_str() {
            message = format!("{message}: {cause}");
        }
        let terms = format!(
            "{message} {} {} {} {}",
            error["code"], error["type"], error["param"], error["metadata"]
        )
        .to_lowercase();
        let inner = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let named = NAMED_STATUSES
            .iter()
            .find(|(name, _)| error["code"] == *name || error["type"] == *name);
        let status =
            if status == 200 { inner.or(named.map(|(_, status)| *status)) } else { Some(status) };
        let stated_wait = stated_wait(&headers, &error.to_string());
        Self::Server(Box::new(Complaint {
            status,
            message: excerpt(&message),
            terms,
            headers,
            stated_wait,
        }))
    }

    /// An error that arrived under HTTP 200.
    pub(super) fn within(chunk: &Value) -> Option<Self> {
        let has_error = !chunk.get(0).unwrap_or(chunk)["error"].is_null();
        has_error.then(|| Self::of_status(200, HeaderMap::new(), chunk))
    }

    pub(super) fn of_finish(reason: &str) -> Result<(), Self> {
        match reason {
            "length" | "max_tokens" => Err(Self::Length),
            "error" => Err(Self::Broken),
            _ if reason.starts_with("content_filter") || reason == "refusal" => Err(Self::Filtered),
            _ => Ok(()),
        }
    }

    pub(super) fn may_pass(&self) -> bool {
        match self {
            Self::Net(error) => error.is_transient(),
            Self::Server(complaint) => {
                !complaint.is_spent()
                    && !complaint.lacks_vision()
                    && complaint.status.is_some_and(geoloupe_net::is_transient_status)
            }
            _ => matches!(self, Self::Broken),
        }
    }

    pub(super) fn is_rate_limit(&self) -> bool {
        matches!(self, Self::Server(complaint) if complaint.status == Some(429) && !complaint.is_spent())
    }

    pub(super) fn stated_wait(&self) -> Option<Duration> {
        if let Self::Server(complaint) = self { complaint.stated_wait } else { None }
    }

    pub(super) fn headers(&self) -> Option<&HeaderMap> {
        if let Self::Server(complaint) = self { Some(&complaint.headers) } else { None }
    }

    /// The server's words, if it rejected the request as written.
    pub(super) fn complaint(&self) -> Option<&str> {
        let Self::Server(complaint) = self else { return None };
        matches!(complaint.status, Some(400 | 404 | 422 | 501)).then_some(complaint.terms.as_str())
    }

    pub(crate) fn is_unreachable(&self) -> bool {
        match self {
            Self::Server(complaint) => matches!(complaint.status, Some(502..=504)),
            fault => matches!(fault, Self::Net(_)),
        }
    }

    /// Servers quote a wrong key back.
    pub(super) fn without_secrets(mut self, secrets: &Secrets) -> Self {
        let text = match &mut self {
            Self::Server(complaint) => &mut complaint.message,
            Self::NotAnApi(text) | Self::Refused(text) => text,
            _ => return self,
        };
        *text = secrets.hide_in(text);
        self
    }
}

impl Complaint {
    fn is_spent(&self) -> bool {
        self.status == Some(402) || SPENT.iter().any(|term| self.terms.contains(term))
    }

    fn lacks_vision(&self) -> bool {
        ["mmproj", "image input"].iter().any(|term| self.terms.contains(term))
    }

    fn remedy(&self) -> String {
        let remedy = match self.status {
            Some(402) if self.terms.contains("max_tokens") => {
                Advice::LowerTokenLimit.for_command_line()
            }
            _ if self.lacks_vision() => {
                "Use a model that takes images. llama.cpp needs its --mmproj file too"
            }
            _ if self.terms.contains("valid model") => Advice::CheckModel.for_command_line(),
            _ if self.terms.contains("data policy") => "Check the privacy settings of the account",
            _ if self.terms.contains("workspace") => "Use a key that is tied to a workspace",
            _ if self.is_spent() => "The account's quota or credit is spent",
            _ if self.terms.contains("context") => {
                return format!("Give the model a longer context, or {}", Advice::LowerImageSide);
            }
            Some(401 | 403) => "Check the API key",
            _ if self.terms.contains("api key") => "Check the API key",
            Some(404) => Advice::CheckModel.for_command_line(),
            Some(429) => return format!("Wait, or {}", Advice::LowerConcurrency),
            Some(400..=499) => "Check that the model takes images",
            _ => "Try again later",
        };
        remedy.to_owned()
    }
}

impl std::fmt::Display for Complaint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let status = self.status.and_then(|status| StatusCode::from_u16(status).ok());
        let status = status
            .map_or_else(|| "an error".to_owned(), |status| format!("HTTP {}", status.as_u16()));
        write!(formatter, "the model's server answered {status}")?;
        if !self.message.is_empty() {
            write!(formatter, ": “{}”", self.message)?;
        }
        write!(formatter, ". {}", self.remedy())
    }
}

impl From<OpenAIError> for Fault {
    fn from(error: OpenAIError) -> Self {
        match error {
            OpenAIError::Boxed(inner) => inner.downcast().map_or(Self::Broken, |fault| *fault),
            OpenAIError::JSONDeserialize(_, text) => Self::NotAnApi(excerpt(&text)),
            _ => Self::Broken,
        }
    }
}
