//! What one run of a query may spend, and the state that its parts share.

use std::sync::Arc;
use std::time::Duration;

use datafusion::execution::memory_pool::{
    GreedyMemoryPool, MemoryConsumer, MemoryPool, MemoryReservation,
};
use tokio_util::sync::CancellationToken;

use crate::QueryError;
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// From start to answer, the time that sources take included.
    pub time: Duration,
    /// What joins, groups, sorts, windows and the result may hold together.
    pub memory_bytes: usize,
    pub result_rows: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(300), memory_bytes: 128 << 20, result_rows: 100_000 }
    }
}

impl Limits {
    pub(crate) fn out_of_time(self) -> QueryError {
        QueryError::Limit(format!(
            "The query did not finish in {:?}. Filter the rows, and give each join a condition.",
            self.time
        ))
    }

    pub(crate) fn out_of_memory(self) -> QueryError {
        QueryError::Limit(format!(
            "The query needs more than {} MiB of memory. Filter or group the rows first, and \
             select fewer columns.",
            self.memory_bytes.div_ceil(1 << 20)
        ))
    }

    pub(crate) fn too_many_rows(self) -> QueryError {
        QueryError::Limit(format!(
            "The result has more than {} rows. Filter or group them, or add a LIMIT.",
            self.result_rows
        ))
    }
}

#[derive(Debug)]
pub(crate) struct Budget {
    pub limits: Limits,
    pub memory: Arc<dyn MemoryPool>,
    /// Cancelled once nobody waits for the answer.
    pub abandoned: CancellationToken,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        let memory = Arc::new(GreedyMemoryPool::new(limits.memory_bytes));
        Self { limits, memory, abandoned: CancellationToken::new() }
    }

    /// For loops that may run long without yielding.
    pub fn check_time(&self) -> Result<()> {
        if self.abandoned.is_cancelled() { Err(self.limits.out_of_time()) } else { Ok(()) }
    }

    /// An empty claim on memory, which is given back when it is dropped.
    pub fn claim(&self) -> Claim {
        Claim { held: MemoryConsumer::new("query").register(&self.memory), limits: self.limits }
    }
}

#[derive(Debug)]
pub(crate) struct Claim {
    held: MemoryReservation,
    limits: Limits,
}

impl Claim {
    pub fn grow(&self, bytes: usize) -> Result<()> {
        self.held.try_grow(bytes).map_err(|_| self.limits.out_of_memory())
    }
}
