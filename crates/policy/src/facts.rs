//! What the gate has asked of the world during one call, and the answers.

use std::collections::HashMap;

use countersign_journal::SimilarWrites;
use countersign_odata::Record;

use crate::{Scan, ScanPermit, Stop};

#[derive(Debug)]
pub enum Question {
    /// Answer with [`Facts::learn_records`]. The rows are for the gate, never for the model.
    Records { key: String, permit: Box<ScanPermit> },
    /// Answer from the store, with [`Facts::learn_similar`].
    Similar { target: String, effect: String },
}

impl Question {
    /// Equal for questions that have the same answer.
    pub fn key(&self) -> &str {
        match self {
            Self::Records { key, .. } => key,
            Self::Similar { effect, .. } => effect,
        }
    }
}

#[derive(Debug, Default)]
pub struct Facts {
    records: HashMap<String, Result<Vec<Record>, String>>,
    similar: HashMap<String, SimilarWrites>,
}

impl Facts {
    /// An error is in words that the model may read.
    pub fn learn_records(&mut self, key: String, records: Result<Vec<Record>, String>) {
        self.records.insert(key, records);
    }

    pub fn learn_similar(&mut self, effect: String, similar: SimilarWrites) {
        self.similar.insert(effect, similar);
    }

    pub(crate) fn records(&self, scan: Scan) -> Result<&[Record], Stop> {
        let key = format!("{}?{}", scan.object.identity(), scan.filter.print(scan.object.fields()));
        match self.records.get(&key) {
            Some(Ok(records)) => Ok(records),
            Some(Err(cause)) => Err(Stop::Unavailable(cause.clone())),
            None => {
                Err(Stop::Need(vec![Question::Records { key, permit: Box::new(ScanPermit(scan)) }]))
            }
        }
    }

    /// For a fact that only sharpens an estimate: no rows where the ERP would not give them.
    pub(crate) fn records_if_readable(&self, scan: Scan) -> Result<&[Record], Stop> {
        match self.records(scan) {
            Err(Stop::Unavailable(_)) => Ok(&[]),
            other => other,
        }
    }

    pub(crate) fn similar(&self, target: &str, effect: &str) -> Result<SimilarWrites, Stop> {
        self.similar.get(effect).copied().ok_or_else(|| {
            Stop::Need(vec![Question::Similar { target: target.into(), effect: effect.into() }])
        })
    }
}
