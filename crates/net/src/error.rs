use std::error::Error;

/// Why a request gave no usable answer. Messages name the host and never the rest of the URL,
/// which may hold a key.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum NetError {
    #[error("{host} is not on this machine, and --offline allows nothing else")]
    Offline { host: String },
    #[error("this server may not reach {host}. Start it with --allow-host {host}")]
    NotAllowed { host: String },
    #[error("cannot reach {host}: {cause}")]
    Unreachable { host: String, cause: String },
    #[error("{host} timed out")]
    Timeout { host: String },
    #[error("the connection to {host} broke: {cause}")]
    Broken { host: String, cause: String },
    #[error("{host} answered HTTP {status}")]
    Status { host: String, status: reqwest::StatusCode },
    #[error("{host} sent more than {limit} bytes")]
    TooLarge { host: String, limit: usize },
    #[error("{host} does not serve byte ranges, so download the file and open the copy")]
    NoRanges { host: String },
    #[error("{host} redirected the request, and {cause}")]
    Redirect { host: String, cause: String },
    #[error("cannot set up the HTTP client: {0}")]
    Setup(String),
}

impl NetError {
    pub(crate) fn from_reqwest(host: &str, error: reqwest::Error) -> Self {
        let host = host.to_owned();
        let error = error.without_url();
        let cause = root_cause(&error);
        if error.is_connect() {
            Self::Unreachable { host, cause }
        } else if error.is_timeout() {
            Self::Timeout { host }
        } else {
            Self::Broken { host, cause }
        }
    }

    /// Whether the server or the way to it failed, so that the request itself may be sound.
    pub fn is_servers_fault(&self) -> bool {
        match self {
            Self::Timeout { .. } => true,
            Self::Status { status, .. } if status.is_server_error() => true,
            _ => self.is_transient(),
        }
    }

    /// Whether the same request may well work a moment later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Status { status, .. } => is_transient_status(status.as_u16()),
            Self::Unreachable { .. } | Self::Broken { .. } => true,
            _ => false,
        }
    }
}

/// Whether an HTTP status says that the same request may well work a moment later.
pub fn is_transient_status(status: u16) -> bool {
    matches!(status, 408 | 429 | 500 | 502..=504 | 520..=529)
}

pub(crate) fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
