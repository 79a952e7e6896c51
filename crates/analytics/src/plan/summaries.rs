//! Gives each row the aggregates of its partition, such as `sum(x) OVER (PARTITION BY y)`. DataFusion
//! would hold every row for that. Here only one partition's rows wait, on disk if they are many.

use std::fmt;
use std::sync::Arc;

use async_stream::try_stream;
use datafusion::arrow::array::{ArrayRef, AsArray, RecordBatch, UInt64Array};
use datafusion::arrow::compute::kernels::cmp::distinct;
use datafusion::arrow::compute::{partition, take};
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::common::{Result, internal_datafusion_err};
use datafusion::execution::memory_pool::MemoryConsumer;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{EmitTo, GroupsAccumulator};
use datafusion::physical_expr::window::{AggregateWindowExpr, PlainAggregateWindowExpr};
use datafusion::physical_expr::{GroupsAccumulatorAdapter, PhysicalExpr};
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::windows::WindowAggExec;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, PlanProperties, WindowExpr,
};
use futures::TryStreamExt;

use super::spool::Spool;
use super::windows::is_whole;

/// Comes last, when the rows have been sorted by partition.
#[derive(Debug)]
pub(crate) struct StreamSummaries;

impl PhysicalOptimizerRule for StreamSummaries {
    fn optimize(
        &self,
        plan: Arc<dyn ExecutionPlan>,
        _: &ConfigOptions,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let replaced = plan.transform_up(|node| {
            let window = node.downcast_ref::<WindowAggExec>();
            Ok(match window.filter(|it| it.window_expr().iter().all(|it| summary(it).is_ok())) {
                None => Transformed::no(node),
                Some(window) => Transformed::yes(Arc::new(Summaries {
                    input: Arc::clone(window.input()),
                    calls: window.window_expr().into(),
                    properties: Arc::clone(window.properties()),
                }) as _),
            })
        });
        Ok(replaced?.data)
    }

    fn name(&self) -> &str {
        "stream_summaries"
    }

    fn schema_check(&self) -> bool {
        true
    }
}

fn summary(call: &Arc<dyn WindowExpr>) -> Result<&PlainAggregateWindowExpr> {
    let aggregate = call.as_any().downcast_ref().filter(|_| is_whole(call.get_window_frame()));
    aggregate.ok_or_else(|| internal_datafusion_err!("a window is not of its whole partition"))
}

#[derive(Debug, Clone)]
struct Summaries {
    input: Arc<dyn ExecutionPlan>,
    calls: Arc<[Arc<dyn WindowExpr>]>,
    properties: Arc<PlanProperties>,
}

impl DisplayAs for Summaries {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl ExecutionPlan for Summaries {
    fn name(&self) -> &str {
        "Summaries"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        vec![&self.input]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(
        self: Arc<Self>,
        mut children: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(Arc::new(Self { input: children.swap_remove(0), ..Self::clone(&self) }))
    }

    fn execute(&self, part: usize, task: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let (mut input, schema) = (self.input.execute(part, Arc::clone(&task))?, self.schema());
        let mut open = Open::new(Arc::clone(&self.calls))?;
        let mut waiting = Spool::new(&task, input.schema());
        let held = MemoryConsumer::new("summaries").register(task.memory_pool());
        let beside = move |rows: &RecordBatch, values: &[ArrayRef], places: &[usize]| {
            let places = UInt64Array::from_iter_values(places.iter().map(|at| *at as u64));
            let added = values.iter().map(|values| take(values, &places, None));
            let columns = rows.columns().iter().cloned().map(Ok).chain(added);
            RecordBatch::try_new(Arc::clone(&schema), columns.collect::<Result<_, _>>()?)
        };
        let batches = try_stream! {
            while let Some(batch) = input.try_next().await? {
                let places = open.add(&batch)?;
                held.try_resize(open.aggregates.iter().map(|it| it.size()).sum())?;
                let Some(&ended) = places.last() else { continue };
                let rows = places.partition_point(|at| *at < ended);
                if ended > 0 {
                    let values = open.take(ended)?;
                    for await earlier in waiting.drain() {
                        let earlier = earlier?;
                        yield beside(&earlier, &values, &vec![0; earlier.num_rows()])?;
                    }
                    yield beside(&batch.slice(0, rows), &values, &places[..rows])?;
                }
                waiting.push(batch.slice(rows, places.len() - rows))?;
            }
            if open.last_key.is_some() {
                let values = open.take(1)?;
                for await last in waiting.drain() {
                    let last = last?;
                    yield beside(&last, &values, &vec![0; last.num_rows()])?;
                }
            }
        };
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), batches)))
    }
}

/// The partitions whose aggregates have not been given out, numbered from 0.
struct Open {
    calls: Arc<[Arc<dyn WindowExpr>]>,
    aggregates: Vec<Box<dyn GroupsAccumulator>>,
    /// Of the latest row.
    last_key: Option<Vec<ArrayRef>>,
}

impl Open {
    fn new(calls: Arc<[Arc<dyn WindowExpr>]>) -> Result<Self> {
        let aggregates = calls.iter().map(|call| {
            let function = summary(call)?.get_aggregate_expr().clone();
            if function.groups_accumulator_supported() {
                return function.create_groups_accumulator();
            }
            Ok(Box::new(GroupsAccumulatorAdapter::new(move || function.create_accumulator())) as _)
        });
        Ok(Self { aggregates: aggregates.collect::<Result<_>>()?, calls, last_key: None })
    }

    /// Gives the number of each row's partition.
    fn add(&mut self, batch: &RecordBatch) -> Result<Vec<usize>> {
        let Some(last) = batch.num_rows().checked_sub(1) else { return Ok(Vec::new()) };
        let column = |it: &Arc<dyn PhysicalExpr>| it.evaluate(batch)?.into_array(last + 1);
        let keys = self.calls[0].partition_by().iter().map(column).collect::<Result<Vec<_>>>()?;
        let mut places = vec![0; last + 1];
        let before = self.last_key.replace(keys.iter().map(|key| key.slice(last, 1)).collect());
        if !keys.is_empty() {
            let mut begins_anew = false;
            for (before, key) in before.iter().flatten().zip(&keys) {
                begins_anew |= distinct(before, &key.slice(0, 1))?.value(0);
            }
            for (at, rows) in partition(&keys)?.ranges().into_iter().enumerate() {
                places[rows].fill(at + usize::from(begins_anew));
            }
        }
        for (call, aggregate) in self.calls.iter().zip(&mut self.aggregates) {
            let filter = summary(call)?.filter_expr().map(column).transpose()?;
            let filter = filter.as_ref().map(|it| it.as_boolean());
            aggregate.update_batch(
                &call.evaluate_args(batch)?,
                &places,
                filter,
                places[last] + 1,
            )?;
        }
        Ok(places)
    }

    /// Each aggregate of the first so many.
    fn take(&mut self, count: usize) -> Result<Vec<ArrayRef>> {
        self.aggregates.iter_mut().map(|it| it.evaluate(EmitTo::First(count))).collect()
    }
}
