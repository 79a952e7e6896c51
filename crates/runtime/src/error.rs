//! Why a request to the runtime was not carried out. A run that fails is no error: it says so.

use countersign_config::Problems;
use countersign_erp::{ErpError, ForeignError};
use countersign_journal::Illegal;
use countersign_policy::Stop;
use countersign_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Forbidden(String),
    /// Also for what exists but is not the caller's to see.
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    /// Business Central or a provider could not be reached.
    #[error("{0}")]
    Unavailable(String),
    #[error(transparent)]
    Refused(#[from] crate::Refusal),
    #[error(transparent)]
    Configuration(#[from] Problems),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub(crate) fn is_closing(&self) -> bool {
        matches!(self, Self::Refused(crate::Refusal::Closing))
    }

    pub(crate) fn is_conflict(&self) -> bool {
        matches!(self, Self::Store(StoreError::Conflict))
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        let text = stop.to_string();
        match stop {
            Stop::Denied { .. } | Stop::Rejected => Self::Forbidden(text),
            Stop::Invalid(_) | Stop::Absent(_) => Self::Invalid(text),
            Stop::Conflict(_) => Self::Conflict(text),
            Stop::Unavailable(_) | Stop::Need(_) => Self::Unavailable(text),
        }
    }
}

impl From<ErpError> for Error {
    fn from(error: ErpError) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<ForeignError> for Error {
    fn from(error: ForeignError) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<Illegal> for Error {
    fn from(illegal: Illegal) -> Self {
        Self::Internal(illegal.to_string())
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Internal(error.to_string())
    }
}

/// Of JSON that the runtime wrote itself.
impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(error.to_string())
    }
}
