use geoloupe_search::AnalystError;

/// Why a net cannot be loaded or run.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum DetectorError {
    #[error("cannot read the weights {name}: {cause}")]
    Open { name: String, cause: String },
    #[error("the weights manifest {name} cannot be used: {cause}")]
    Manifest { name: String, cause: String },
    #[error("the net {name} cannot be run: {cause}")]
    Net { name: String, cause: String },
    /// It cannot be done as asked.
    #[error("{0}")]
    Refused(String),
    /// Something outside the request failed.
    #[error("{0}")]
    Failed(String),
}

impl From<DetectorError> for AnalystError {
    fn from(error: DetectorError) -> Self {
        match error {
            DetectorError::Failed(cause) => Self::Failed(cause),
            error => Self::Refused(error.to_string()),
        }
    }
}
