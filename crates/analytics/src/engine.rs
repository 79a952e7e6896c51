//! One run of one query, from syntax tree to answer.

use std::sync::Arc;

use countersign_table::{Table, Value};
use datafusion::arrow::array::RecordBatch;
use datafusion::common::Result;
use datafusion::execution::disk_manager::DiskManagerBuilder;
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::execution::{SessionState, SessionStateBuilder};
use datafusion::functions_aggregate::first_last::first_value_udaf;
use datafusion::logical_expr::LogicalPlan;
use datafusion::optimizer::Optimizer;
use datafusion::optimizer::OptimizerRule;
use datafusion::optimizer::single_distinct_to_groupby::SingleDistinctToGroupBy;
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;
use datafusion::physical_plan::execute_stream;
use datafusion::physical_planner::{DefaultPhysicalPlanner, PhysicalPlanner};
use datafusion::prelude::SessionConfig;
use datafusion::sql::planner::SqlToRel;
use datafusion::sql::sqlparser::ast::Statement;
use futures::TryStreamExt;
use jiff::civil::Date;

use crate::arrays::bytes_of;
use crate::budget::Budget;
use crate::error::{Carry, explain};
use crate::functions::Functions;
use crate::output::Output;
use crate::plan::{
    Catalogue, MeterSortedRows, StreamSummaries, add_guards, batch_rows, check_parameters,
    check_subqueries, make_exact, part_windows, prepare_subqueries, trace,
};
use crate::scan::{HoldSmallSide, SourceTable, read_ahead};
use crate::syntax::{Spellings, prepare};
use crate::warnings::{Raised, has_totals, totalled_tables, watch};
use crate::{Answer, Query, QueryError};

/// What a sort sets aside in case it must spill.
const MERGE_BYTES: usize = 1 << 20;
const MOST_SPILLED_BYTES: u64 = 16 << 30;

pub(crate) struct Engine {
    pub query: Query,
    pub tables: Vec<Arc<SourceTable>>,
    pub budget: Arc<Budget>,
    pub today: Date,
}

impl Engine {
    pub async fn answer(self) -> Result<Answer, QueryError> {
        let mut spellings = Spellings::default();
        for table in &self.tables {
            spellings.learn(&table.name);
            table.fields().iter().for_each(|field| spellings.learn(&field.name));
        }
        let answer = self.run(&mut spellings).await;
        answer.map_err(|error| explain(&error, &spellings, self.budget.limits))
    }

    async fn run(&self, spellings: &mut Spellings) -> Result<Answer> {
        let session = self.session()?;
        let options = session.config_options();
        let functions = Arc::new(Functions::new(self.today, &self.budget));
        let mut tree = Box::new((*self.query.tree).clone());
        prepare(&mut tree, &self.query.parameters, &functions, spellings).carry()?;

        let catalogue = Catalogue::new(&self.tables, &functions, &session);
        let plan = SqlToRel::new(&catalogue).sql_statement_to_plan(Statement::Query(tree))?;
        let lineages = trace(&plan)?;
        let plan = prepare_subqueries(plan)?;
        let plan = part_windows(plan, &functions)?;
        let plan = session.analyzer().execute_and_check(plan, options, |_, _| {})?;
        let schema = Arc::clone(plan.schema());
        let plan = make_exact(plan, &functions)?;
        let plan = optimize(plan, &session)?;
        check_subqueries(&plan)?;
        check_parameters(&plan)?;
        let (totalled, raised) = (totalled_tables(&plan)?, Raised::default());
        let plan = watch(plan, &raised, &session)?;
        let batches = self.execute(plan, session).await?;

        let output = Output { batches: &batches, spellings, rounding: &functions.rounding };
        let count = batches.iter().map(RecordBatch::num_rows).sum();
        let rows = (0..count).map(|_| Vec::with_capacity(lineages.len())).collect();
        let mut table = Table { rows, ..Table::default() };
        for (at, (field, lineage)) in schema.fields().iter().zip(&lineages).enumerate() {
            let (column, values) = output.column(at, field, lineage)?;
            table.columns.push(column);
            table.rows.iter_mut().zip(values).for_each(|(row, value)| row.push(value));
        }
        let rows_read = self.tables.iter().map(|table| (table.name.clone(), table.rows_read()));
        Ok(Answer { table, rows_read: rows_read.collect(), warnings: raised.sorted(), totalled })
    }

    /// It has no catalogue, and one partition, so that a query takes one core.
    fn session(&self) -> Result<SessionState> {
        let mut config = SessionConfig::new()
            .with_target_partitions(1)
            .with_create_default_catalog_and_schema(false);
        config.options_mut().sql_parser.map_string_types_to_utf8view = false;
        config.options_mut().execution.sort_spill_reservation_bytes =
            MERGE_BYTES.min(self.budget.limits.memory_bytes / 16);
        config.options_mut().optimizer.join_reordering = false;
        let disk = DiskManagerBuilder::default().with_max_temp_directory_size(MOST_SPILLED_BYTES);
        let runtime = RuntimeEnvBuilder::new()
            .with_memory_pool(Arc::clone(&self.budget.memory))
            .with_disk_manager_builder(disk)
            .build_arc()?;
        let mut rules = PhysicalOptimizer::new().rules;
        // Conditions are where they belong by then, and this would move them past those that warn.
        rules.retain(|rule| !rule.name().starts_with("FilterPushdown"));
        rules.insert(0, Arc::new(HoldSmallSide));
        rules.push(Arc::new(MeterSortedRows));
        rules.push(Arc::new(StreamSummaries));
        let session = SessionStateBuilder::new()
            .with_config(config)
            .with_runtime_env(runtime)
            .with_physical_optimizer_rules(rules);
        // The optimizer looks this up to carry out DISTINCT ON.
        Ok(session.with_aggregate_functions(vec![first_value_udaf()]).build())
    }

    async fn execute(
        &self,
        plan: LogicalPlan,
        mut session: SessionState,
    ) -> Result<Vec<RecordBatch>> {
        *session.config_mut() = session.config().clone().with_batch_size(batch_rows(&plan)?);
        let plan = read_ahead(plan, &session, &self.budget).await?;
        let plan = add_guards(plan, &self.budget)?;
        let plan = DefaultPhysicalPlanner::default().create_physical_plan(&plan, &session).await?;
        let mut stream = execute_stream(plan, session.task_ctx())?;
        let (mut batches, mut rows, held) = (Vec::new(), 0, self.budget.claim());
        while let Some(batch) = stream.try_next().await? {
            rows += batch.num_rows();
            if rows > self.budget.limits.result_rows {
                return Err(self.budget.limits.too_many_rows()).carry();
            }
            let as_values = batch.num_rows() * batch.num_columns() * size_of::<Value>();
            held.grow(bytes_of(batch.columns())? + as_values).carry()?;
            batches.push(batch);
        }
        Ok(batches)
    }
}

fn optimize(plan: LogicalPlan, session: &SessionState) -> Result<LogicalPlan> {
    let mut rules = session.optimizers().to_vec();
    if has_totals(&plan)? {
        // It would split a sum into parts, and a row that is repeated across them would go unseen.
        rules.retain(|rule| rule.name() != SingleDistinctToGroupBy::new().name());
    }
    Optimizer::with_rules(rules).optimize(plan, session, |_, _| {})
}
