//! The record as an auditor meets it: checked, read call by call, and handed over.
//!
//! | To | Call |
//! |---|---|
//! | pin the chain's end outside the database | [`Store::checkpoint`](crate::Store::checkpoint) |
//! | find what was tampered with | [`Store::verify`](crate::Store::verify) |
//! | read every call | [`Store::trail`](crate::Store::trail) |
//! | page through them, latest first | [`Store::search`](crate::Store::search) |
//! | follow a document through its numbers | [`Store::document`](crate::Store::document) |
//! | write CSV, JSON or evidence | [`Store::export`](crate::Store::export) |
//! | check evidence without a database | [`verify_evidence`] |
//!
//! All of them read a page at a time, so memory grows only with the runs that were erased.

mod checkpoint;
mod document;
mod erasures;
mod evidence;
mod export;
mod filter;
mod links;
mod problem;
mod record;
mod references;
mod search;
mod spreadsheet;
mod trail;
mod verify;

pub use checkpoint::{Checkpoint, Signature};
pub use document::Document;
pub use evidence::{Evidence, verify_evidence};
pub use export::Format;
pub use filter::Filter;
pub use problem::{Problem, Report};
pub use record::{CallRecord, Comment, Rejection, WriteRecord};
pub(crate) use references::files;
pub use search::Place;
pub(crate) use search::note_outcome;

use crate::{Digest, StoreError};

#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot read or write the file: {0}")]
    Io(#[from] std::io::Error),
    /// The chain, in the database or in an evidence file, is not as it was written.
    #[error("{0}")]
    Broken(Problem),
    #[error("line {line} does not belong in an evidence file: {cause}")]
    NotEvidence { line: u64, cause: String },
    #[error(
        "the evidence file has version {found} and this program knows only up to {known}; \
         upgrade Countersign"
    )]
    Newer { found: u32, known: u32 },
    #[error("the evidence file ends before its signature; it is incomplete")]
    Unsigned,
    #[error("the {0} does not match its signature; it was changed after signing")]
    Forged(&'static str),
    #[error("the {what} was signed by {found}, not by {expected}")]
    Signer { what: &'static str, found: Digest, expected: String },
}
