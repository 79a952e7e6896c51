//! A join holds one side in memory and streams the other, and a source cannot say how large it
//! is. So each table of a query that joins is read until it ends or proves to be large.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{JoinType, Result};
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::execution::TaskContext;
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::aggregates::AggregateExec;
use datafusion::physical_plan::joins::{CrossJoinExec, HashJoinExec, NestedLoopJoinExec};
use datafusion::physical_plan::streaming::StreamingTableExec;
use datafusion::physical_plan::{ExecutionPlan, execute_stream};
use futures::TryStreamExt;

use super::SourceTable;
use crate::budget::Claim;
use crate::error::Carry;

/// A page of Business Central's.
const LARGE_ROWS: u64 = 20_000;

/// Among a session's extensions when its query joins. It claims the memory of the small tables.
pub(crate) struct Preload(pub Claim);

impl Preload {
    /// A large table is read again from its start: a stream that was left waiting could hold a
    /// connection that the other tables need.
    pub(super) async fn sized(
        &self,
        table: &SourceTable,
        scan: Arc<dyn ExecutionPlan>,
        task: Arc<TaskContext>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let before = table.rows_read();
        let (mut stream, mut batches) = (execute_stream(Arc::clone(&scan), task)?, Vec::new());
        while let Some(batch) = stream.try_next().await? {
            if table.rows_read() - before >= LARGE_ROWS {
                table.rows.store(before, Relaxed);
                return Ok(scan);
            }
            batches.push(batch);
        }
        self.0.grow(batches.iter().map(|batch| batch.get_array_memory_size()).sum()).carry()?;
        Ok(MemorySourceConfig::try_new_exec(&[batches], scan.schema(), None)?)
    }
}

/// Moves what is still a stream to the right of a join, since the left is the side that is held.
#[derive(Debug)]
pub(crate) struct HoldSmallSide;

impl PhysicalOptimizerRule for HoldSmallSide {
    fn optimize(
        &self,
        plan: Arc<dyn ExecutionPlan>,
        _: &ConfigOptions,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let arranged = plan.transform_up(|node| {
            let misplaced =
                matches!(node.children()[..], [left, right] if is_large(left) && !is_large(right));
            let swapped = if !misplaced {
                None
            } else if let Some(join) = node.downcast_ref::<HashJoinExec>() {
                // Of the joins that stand for NOT IN, only this one has a mirror image.
                let mirrored = !join.null_aware || *join.join_type() == JoinType::LeftAnti;
                mirrored.then(|| join.swap_inputs(*join.partition_mode()))
            } else if let Some(join) = node.downcast_ref::<NestedLoopJoinExec>() {
                Some(join.swap_inputs())
            } else {
                node.downcast_ref::<CrossJoinExec>().map(CrossJoinExec::swap_inputs)
            };
            Ok(swapped.transpose()?.map_or_else(|| Transformed::no(node), Transformed::yes))
        });
        Ok(arranged?.data)
    }

    fn name(&self) -> &str {
        "hold_small_side"
    }

    fn schema_check(&self) -> bool {
        true
    }
}

/// Groups are in memory already.
fn is_large(plan: &Arc<dyn ExecutionPlan>) -> bool {
    plan.is::<StreamingTableExec>()
        || (!plan.is::<AggregateExec>() && plan.children().into_iter().any(is_large))
}
