//! Runs a SELECT over what the gate lets the user read, and the conversation's uploads.

use std::sync::Arc;

use async_stream::try_stream;
use countersign_analytics::{Answer, InMemory, Limits, Query, QueryError, Rows, Source};
use countersign_journal::{CallId, Use};
use countersign_odata::{Field, Filter};
use countersign_policy::{RowLimits, Tool};
use countersign_table::{Table, Value, unknown};
use futures::{StreamExt, TryStreamExt};

use super::{Context, Failure};
use crate::setup::Setup;

pub(super) struct Found {
    pub answer: Answer,
    pub uses: Vec<Use>,
    /// The strictest among the tools that it read.
    pub limits: RowLimits,
}

pub(super) async fn run(
    context: Context<'_>,
    sql: &str,
    parameters: &[(String, Value)],
    result_rows: usize,
) -> Result<Found, Failure> {
    let query = Query::parse(sql)?.bind(parameters);
    let gate = context.gate();
    let mut sources: Vec<(String, Arc<dyn Source>)> = Vec::new();
    let mut tools: Vec<&Arc<Tool>> = Vec::new();
    let mut uploads = None;
    for name in query.tables() {
        let exact = gate.catalogue.entry(&name);
        if let Some(entry) = exact
            .or_else(|| gate.catalogue.entries().find(|it| it.name.eq_ignore_ascii_case(&name)))
        {
            let tool = gate.readable(&entry.name)?;
            sources.push((name, Arc::new(Gated::new(context, tool))));
            tools.push(tool);
            continue;
        }
        let uploads: &mut Vec<(String, Table)> = match &mut uploads {
            Some(uploads) => uploads,
            empty => empty.insert(uploaded_tables(context).await?),
        };
        let Some(at) = uploads.iter().rposition(|(table, _)| table.eq_ignore_ascii_case(&name))
        else {
            let tools = gate
                .usable()
                .map(|entry| entry.name.as_str())
                .filter(|name| gate.readable(name).is_ok());
            return Err(match gate.entry(&name) {
                Err(denied @ countersign_policy::Stop::Denied { .. }) => denied.into(),
                _ => Failure::invalid(unknown(
                    "table",
                    &name,
                    uploads.iter().map(|(name, _)| &**name).chain(tools),
                )),
            });
        };
        sources.push((name, Arc::new(InMemory::new(uploads[at].1.clone()))));
    }
    let (live, call) = (context.activity.live.clone(), context.call);
    let progress =
        Arc::new(move |rows| live.send_modify(|live| live.progress = Some((call, rows))));
    let limits = Limits { result_rows, ..Limits::default() };
    let answer = query.run(sources, limits, context.setup.today(), progress).await?;
    let limits = tools.iter().map(|tool| gate.row_limits(Some(tool))).reduce(|a, b| RowLimits {
        results: a.results.min(b.results),
        preview: a.preview.min(b.preview),
        download: a.download.min(b.download),
    });
    let uses = tools.iter().flat_map(|tool| tool.read_uses()).collect();
    Ok(Found { answer, uses, limits: limits.unwrap_or_else(|| gate.row_limits(None)) })
}

/// Only of uploads: what a call has made is a copy that may be cut or out of date.
async fn uploaded_tables(context: Context<'_>) -> Result<Vec<(String, Table)>, Failure> {
    let mut tables = Vec::new();
    for file in context.history.iter().chain([context.run]).flat_map(|run| &run.start.files) {
        tables.extend(context.runtime.reading(file).await?.tables);
    }
    Ok(tables)
}

/// How much was read, so that a person can check the answer, and what may make a sum mislead.
pub(super) fn notes(rows_read: &[(String, u64)], mixed: &[(String, String)]) -> String {
    let read: Vec<String> =
        rows_read.iter().map(|(table, rows)| format!("{rows} of {table}")).collect();
    let mixed = mixed.iter().map(|(table, column)| {
        format!(" The sum is over {table} of more than one {column}: group or filter by it, or tell the person.")
    });
    let read = (!read.is_empty()).then(|| format!("Rows read: {}.", read.join(", ")));
    read.into_iter().chain(mixed).collect()
}

/// "amount by month"
pub(super) fn title(table: &Table) -> String {
    let names: Vec<&str> = table.columns.iter().map(|column| column.name.as_str()).collect();
    names
        .split_first()
        .map(|(by, values)| format!("{} by {by}", values.join(", ")))
        .unwrap_or_default()
}

/// A name that no file of the conversation has, nor one that another call of this turn makes.
pub(super) fn file_name(context: Context<'_>, stem: &str, extension: &str) -> String {
    let calls = context.history.iter().chain([context.run]).flat_map(|run| run.calls());
    let number = calls.take_while(|(call, _)| call.id != context.call).count() + 1;
    format!("{stem}-{number}.{extension}")
}

impl From<QueryError> for Failure {
    fn from(error: QueryError) -> Self {
        match error {
            QueryError::Invalid(text) => Self::invalid(text),
            other => Self::new(other.to_string()),
        }
    }
}

/// A tool's visible fields as a table. Each scan of it passes the gate.
struct Gated {
    setup: Arc<Setup>,
    user: String,
    call: CallId,
    tool: String,
    positions: Vec<usize>,
    columns: Vec<Field>,
}

impl Gated {
    fn new(context: Context<'_>, tool: &Tool) -> Self {
        let (positions, columns) =
            tool.form.scope().iter().map(|(at, field)| (at, field.clone())).unzip();
        let (setup, user) = (context.setup.clone(), context.user.to_owned());
        Self { setup, user, call: context.call, tool: tool.name.clone(), positions, columns }
    }
}

impl Source for Gated {
    fn columns(&self) -> &[Field] {
        &self.columns
    }

    fn scan(&self, columns: Vec<usize>, filter: Filter) -> Rows {
        let columns: Vec<usize> = columns.into_iter().map(|at| self.positions[at]).collect();
        let filter =
            filter.renumbered(&|at| self.positions.get(at).copied()).unwrap_or(Filter::ALWAYS);
        let (setup, user, call, tool) =
            (self.setup.clone(), self.user.clone(), self.call, self.tool.clone());
        let rows = try_stream! {
            let permit = setup.consult(&user, call, |gate, facts| gate.read_all(&tool, &columns, &filter, facts));
            let mut pages = setup.erp.scan(permit.await.map_err(|stop| stop.to_string())?);
            while let Some(page) = pages.try_next().await.map_err(|error| setup.explain(&error))? {
                let row = |mut record: countersign_odata::Record| {
                    columns.iter().map(|at| std::mem::take(&mut record.values[*at])).collect()
                };
                yield page.into_iter().map(row).collect();
            }
        };
        rows.boxed()
    }
}
