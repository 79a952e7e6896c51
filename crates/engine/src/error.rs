//! Why the engine could not do what it was asked. A run that fails is no error: it says so.

use countersign_erp::{ErpError, McpError};
use countersign_journal::{FileId, Illegal, RunId};
use countersign_policy::Stop;
use countersign_store::StoreError;
use countersign_table::Unknown;

use crate::Refusal;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Nothing is configured yet. Run `countersign init DIR`, then `countersign apply DIR`.")]
    NotConfigured,
    #[error("The configuration has no version {0}.")]
    NoVersion(u64),
    #[error("There is no user `{0}` in the configuration.")]
    NoUser(String),
    #[error("{0} is not an active user. An administrator can change that.")]
    InactiveUser(String),
    #[error("{0}")]
    NoAgent(Unknown),
    #[error("No agent is the general one. Name an agent, or set `general: true` on one.")]
    NoGeneralAgent,
    #[error("{0}")]
    NoConnection(Unknown),
    #[error("{0}")]
    NoMcpServer(Unknown),
    #[error("{0}")]
    NoHandoff(Unknown),
    /// Also for one that exists, but is not the caller's to see.
    #[error("There is no run {0} that you may see.")]
    NoRun(RunId),
    /// Also for one that exists, but is someone else's.
    #[error("You have no file {0}.")]
    NoFile(FileId),
    #[error(transparent)]
    UnreadableFile(#[from] countersign_documents::ReadError),
    #[error(
        "This needs {needed} MiB of memory, and the server has {most} for queries and uploads. Use \
         smaller files, or have an administrator raise `--memory-mib`."
    )]
    BeyondMemory { needed: usize, most: usize },
    #[error(transparent)]
    Gate(#[from] Stop),
    #[error(transparent)]
    Erp(#[from] ErpError),
    #[error(transparent)]
    Mcp(#[from] McpError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub fn is_closing(&self) -> bool {
        matches!(self, Self::Refused(Refusal::Closing))
    }

    /// Whether someone else has moved the run on first.
    pub fn is_conflict(&self) -> bool {
        matches!(self, Self::Store(StoreError::Conflict))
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

/// Of JSON that we wrote ourselves.
impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(error.to_string())
    }
}
