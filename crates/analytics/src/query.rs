//! A query, its limits and its answer.

use std::sync::Arc;
use std::time::Duration;

use countersign_table::{Table, Value};
use jiff::civil::Date;

use crate::{QueryError, Source};

/// Told how many rows have been read so far, from all sources.
pub type Progress = Arc<dyn Fn(u64) + Send + Sync>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub time: Duration,
    pub memory_bytes: usize,
    pub result_rows: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(300), memory_bytes: 128 << 20, result_rows: 100_000 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer {
    pub table: Table,
    pub rows_read: Vec<(String, u64)>,
    pub mixed: Vec<(String, String)>,
}

#[derive(Debug, Clone)]
pub struct Query {}

fn unbuilt() -> QueryError {
    QueryError::Engine("it is not built yet".into())
}

impl Query {
    pub fn parse(_sql: &str) -> Result<Self, QueryError> {
        Err(unbuilt())
    }

    pub fn tables(&self) -> Vec<String> {
        Vec::new()
    }

    #[must_use]
    pub fn bind(self, _parameters: &[(String, Value)]) -> Self {
        self
    }

    pub async fn run(
        &self,
        _sources: Vec<(String, Arc<dyn Source>)>,
        _limits: Limits,
        _today: Date,
        _progress: Progress,
    ) -> Result<Answer, QueryError> {
        Err(unbuilt())
    }
}
