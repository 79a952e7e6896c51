//! Why the store could not do what was asked.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use countersign_journal::Unreadable;

use crate::Fault;

pub(crate) type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Nothing was stored.
    #[error("someone else changed this first; read it again and retry")]
    Conflict,
    #[error("a transition needs one or more entries of its run, in sequence")]
    Malformed,
    #[error("the database URL must have the form postgres://USER:PASSWORD@HOST/DATABASE")]
    Url,
    #[error("cannot open the database {place}: {cause}; check that it is there and may be used")]
    Open { place: String, cause: Fault },
    #[error(
        "the database has schema version {found} and this program knows only up to {known}; \
         upgrade Countersign"
    )]
    Newer { found: u64, known: u64 },
    #[error("{}", Unreadable::Newer(*.0))]
    NewerFormat(u32),
    #[error("the database failed: {0}")]
    Database(Arc<Fault>),
    #[error("the database went away during a commit, which may or may not be stored: {0}")]
    InDoubt(Arc<Fault>),
    #[error("the store has shut down")]
    Closed,
    #[error("stored data cannot be read ({0}); run `countersign audit verify`")]
    Damaged(String),
    #[error("cannot use {}: {cause}", path.display())]
    Folder { path: PathBuf, cause: io::Error },
    #[error("the secret key must be 32 bytes in base64, as `openssl rand -base64 32` prints")]
    Key,
    #[error(
        "the secret `{0}` was stored under another secret key, or has been altered; \
         use that key, or set the secret again"
    )]
    Secret(String),
    #[error("the cryptography library failed")]
    Cryptography,
}

impl StoreError {
    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

impl From<Unreadable> for StoreError {
    fn from(error: Unreadable) -> Self {
        match error {
            Unreadable::Newer(format) => Self::NewerFormat(format),
            Unreadable::Malformed(cause) => Self::damaged(cause),
        }
    }
}

impl From<Fault> for StoreError {
    fn from(error: Fault) -> Self {
        Self::Database(Arc::new(error))
    }
}

impl From<aws_lc_rs::error::Unspecified> for StoreError {
    fn from(_: aws_lc_rs::error::Unspecified) -> Self {
        Self::Cryptography
    }
}
