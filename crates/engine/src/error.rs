use std::fmt::Display;

use geoloupe_detector::DetectorError;
use geoloupe_geodata::export::ExportError;
use geoloupe_imagery::ImageryError;
use geoloupe_search::{AnalystError, Refusal};
use geoloupe_vision::SettingsError;
use tokio::runtime::{Handle, RuntimeFlavor};

/// Why a command or a request did not succeed. Each kind has an exit status and an HTTP status.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It cannot be done as asked.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// What it names does not exist.
    #[error("{0}")]
    NotFound(String),
    /// It cannot be done while things stand as they do.
    #[error("{0}")]
    Conflict(String),
    /// Its input is past a limit.
    #[error("{0}")]
    TooLarge(String),
    /// Too much else is running.
    #[error("{0}")]
    Busy(String),
    /// An outside service failed.
    #[error("{0}")]
    Upstream(String),
    /// This machine failed.
    #[error("{0}")]
    Failed(String),
}

/// A result with the engine's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// A refusal with no remedy to offer as data.
    pub fn refused(cause: impl Display) -> Self {
        Refusal::new(cause).into()
    }

    /// For `map_err`: what could not be done, followed by why.
    pub fn failed_to<E: Display>(doing: impl Display) -> impl Fn(E) -> Self {
        move |cause| Self::Failed(format!("cannot {doing}: {cause}"))
    }
}

impl From<ImageryError> for Error {
    fn from(error: ImageryError) -> Self {
        match error {
            ImageryError::Net(ref cause) if cause.is_servers_fault() => {
                Self::Upstream(error.to_string())
            }
            ImageryError::Processing(_) => Self::Failed(error.to_string()),
            _ => Self::refused(error),
        }
    }
}

impl From<AnalystError> for Error {
    fn from(error: AnalystError) -> Self {
        match error {
            AnalystError::Failed(cause) => Self::Upstream(cause),
            AnalystError::Refused(cause) => Self::refused(cause),
        }
    }
}

impl From<DetectorError> for Error {
    fn from(error: DetectorError) -> Self {
        AnalystError::from(error).into()
    }
}

impl From<SettingsError> for Error {
    fn from(error: SettingsError) -> Self {
        Self::refused(error)
    }
}

impl From<ExportError> for Error {
    fn from(error: ExportError) -> Self {
        match error {
            ExportError::Encoding { .. } => Self::Failed(error.to_string()),
            error => Self::refused(error),
        }
    }
}

#[cfg(feature = "sqlite")]
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::failed_to("use the database")(error)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::failed_to("convert JSON")(error)
    }
}

/// Runs slow work that borrows, and hands this thread's other tasks to another meanwhile.
pub fn blocking_in_place<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}

/// Runs slow synchronous work off the async threads.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::failed_to("finish the work"))?
}

#[cfg(test)]
mod tests {
    use geoloupe_net::NetError;

    use super::*;

    #[test]
    fn a_server_that_stalls_is_not_the_users_fault() {
        let host = "tiles.example".to_owned();
        let stalled = ImageryError::Net(NetError::Timeout { host: host.clone() });
        assert!(matches!(stalled.into(), Error::Upstream(_)));
        assert!(matches!(ImageryError::Net(NetError::Offline { host }).into(), Error::Refused(_)));
    }
}
