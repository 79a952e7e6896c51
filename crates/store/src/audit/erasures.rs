//! An erased entry, and the rule that a later entry must own up to erasing it.

use std::collections::HashMap;

use countersign_journal::{Administration, AdministrationEntry, Entry, RunId};
use serde::{Deserialize, Serialize};

use super::Problem;
use crate::Digest;
use crate::chain::{Sealed, bind};

/// What is left of an entry: enough to check its place in the chain, and nothing of what it said.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Erased {
    pub run: RunId,
    pub sequence: i64,
    pub at: i64,
    /// Of the salt and the payload, which are both gone.
    pub content: Digest,
}

impl Erased {
    pub fn digest(&self) -> Digest {
        bind(self.content, self.sequence, self.at, Some(&self.run.to_string()))
    }
}

/// The erased runs that a walk along the chain has met no record of yet, each with the position
/// of its first erased entry.
#[derive(Default)]
pub(super) struct Erasures(HashMap<RunId, i64>);

impl Erasures {
    pub fn erased(&mut self, run: RunId, position: i64) {
        self.0.entry(run).or_insert(position);
    }

    pub fn read(&mut self, sealed: &Sealed) {
        if sealed.run.is_none()
            && let Ok(Entry::Administration(AdministrationEntry { event, .. })) =
                serde_json::from_str(&sealed.payload)
            && let Administration::Pruned { runs, .. } = event
        {
            for run in runs {
                self.0.remove(&run);
            }
        }
    }

    /// At the end of the chain.
    pub fn unrecorded(self) -> impl Iterator<Item = Problem> {
        let mut left: Vec<_> = self.0.into_iter().map(|(run, position)| (position, run)).collect();
        left.sort_unstable();
        left.into_iter().map(|(position, run)| Problem::Erased { position, run })
    }
}
