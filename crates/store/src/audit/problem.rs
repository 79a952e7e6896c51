//! What verification can find.

use countersign_journal::{FileId, RunId};
use serde::Serialize;

/// Enough to see what happened, however much of a long chain is damaged.
const LISTED: usize = 100;

/// One thing that is not as it was written. Entries are named by their position in the chain.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(tag = "problem", rename_all = "kebab-case")]
pub enum Problem {
    #[error("entry {position} was edited")]
    Edited { position: i64 },
    #[error("entry {position} was moved there from elsewhere, or its hashes were changed")]
    Moved { position: i64 },
    #[error("{} removed", span(*.from, *.to))]
    Removed { from: i64, to: i64 },
    #[error("entry {position} was replaced: it is not the one that the next entry followed")]
    Replaced { position: i64 },
    #[error("entry {position} cannot be read by this version: {cause}")]
    Unreadable { position: i64, cause: String },
    #[error("the chain was cut: it ends at entry {end}, but the checkpoint saw entry {checkpoint}")]
    Cut { end: i64, checkpoint: i64 },
    #[error(
        "the chain was rewritten: it differs from the checkpoint at or before entry {position}"
    )]
    Rewritten { position: i64 },
    #[error("run {run} was erased from entry {position} on, and no entry records that")]
    Erased { position: i64, run: RunId },
    #[error("run {run} has lost its last entry")]
    RunCut { run: String },
    #[error("the tables by which entry {position} is found were changed")]
    Misfiled { position: i64 },
    #[error("configuration version {version} is missing or differs from what entry {position} saw")]
    Configuration { position: i64, version: u64 },
    #[error("configuration version {version} was added without an entry")]
    UnrecordedConfiguration { version: u64 },
    #[error("the prompt {digest} is missing or differs from what entry {position} saw")]
    Prefix { position: i64, digest: String },
    #[error("the file {file} is missing or differs from what entry {position} saw")]
    File { position: i64, file: FileId },
}

fn span(from: i64, to: i64) -> String {
    if from == to { format!("entry {from} was") } else { format!("entries {from} to {to} were") }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Report {
    /// How many were read.
    pub entries: u64,
    /// The first hundred.
    pub problems: Vec<Problem>,
    /// How many more there are.
    pub unlisted: u64,
}

impl Report {
    pub fn is_intact(&self) -> bool {
        self.problems.is_empty()
    }

    pub(super) fn note(&mut self, problems: impl IntoIterator<Item = Problem>) {
        for problem in problems {
            if self.problems.len() < LISTED {
                self.problems.push(problem);
            } else {
                self.unlisted += 1;
            }
        }
    }
}
