//! Rows that wait: in memory while there is room, and then in temporary files.

use std::sync::Arc;

use async_stream::try_stream;
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::common::Result;
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryLimit, MemoryReservation};
use datafusion::execution::{SpillFile, TaskContext};
use datafusion::physical_plan::SpillManager;
use datafusion::physical_plan::metrics::{ExecutionPlanMetricsSet, SpillMetrics};
use futures::Stream;

use crate::arrays::bytes_of;

pub(super) struct Spool {
    disk: SpillManager,
    files: Vec<Arc<dyn SpillFile>>,
    /// They come after those in the files.
    batches: Vec<RecordBatch>,
    held: MemoryReservation,
    most_bytes: usize,
}

impl Spool {
    pub fn new(task: &TaskContext, schema: SchemaRef) -> Self {
        let metrics = SpillMetrics::new(&ExecutionPlanMetricsSet::new(), 0);
        Self {
            disk: SpillManager::new(task.runtime_env(), metrics, schema),
            files: Vec::new(),
            batches: Vec::new(),
            held: MemoryConsumer::new("spool").register(task.memory_pool()),
            // The sort before it may hold half, and the steps after it need room too.
            most_bytes: match task.memory_pool().memory_limit() {
                MemoryLimit::Finite(all) => all / 4,
                _ => usize::MAX,
            },
        }
    }

    pub fn push(&mut self, batch: RecordBatch) -> Result<()> {
        let bytes = self.held.size() + bytes_of(batch.columns())?;
        self.batches.push(batch);
        if bytes > self.most_bytes || self.held.try_resize(bytes).is_err() {
            let batches = std::mem::take(&mut self.batches);
            self.files.extend(self.disk.spill_record_batch_and_finish(&batches, "a window")?);
            self.held.free();
        }
        Ok(())
    }

    /// Gives all of them back, in their order.
    pub fn drain(&mut self) -> impl Stream<Item = Result<RecordBatch>> {
        try_stream! {
            for file in self.files.drain(..) {
                for await batch in self.disk.read_spill_as_stream_unbuffered(file, None)? {
                    yield batch?;
                }
            }
            for batch in self.batches.drain(..) {
                self.held.shrink(bytes_of(batch.columns())?);
                yield batch;
            }
        }
    }
}
