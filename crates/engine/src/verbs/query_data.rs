//! `query_data`: one SELECT, of which the model gets only the answer.

use std::fmt::Write;

use countersign_analytics::{Limits, Query};
use countersign_documents::{Chart, Format, caption};
use countersign_table::Table;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, Failure, Given, Offer, Output, Verb, open_items, sql};

pub(super) struct QueryData;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    sql: String,
    /// Also give the person the result as a file
    download: Option<Download>,
    /// Labels from the first column, values from the others
    chart: Option<ChartKind>,
}

impl Verb for QueryData {
    type Arguments = Arguments;

    const NAME: &'static str = "query_data";
    const DESCRIPTION: &'static str = "One SQL SELECT (PostgreSQL style) over tools and uploaded tables, as tables of \
        those names. It reads all rows in exact decimals: use it for every total, count, grouping or join.";

    fn title(_: &Given<'_>) -> String {
        "Query the data".to_owned()
    }

    fn is_offered(&self, offer: &Offer<'_>) -> bool {
        offer.read
    }

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let most_rows = Limits::default().result_rows;
        let sql::Found { answer, mut uses, limits, mended, doubts, asked } =
            sql::run(context, &Query::parse(&arguments.sql)?, most_rows).await?;
        let mut notes = sql::notes(&answer);
        let mut caveats = [mended, doubts].concat();
        caveats.extend(open_items::note(context, &asked, &mut uses).await);
        let mut files = Vec::new();
        let mut table = answer.table;
        let count = table.rows.len();
        if let Some(kind) = arguments.chart {
            let kind = match kind {
                ChartKind::Bar => Chart::Bar,
                ChartKind::Line => Chart::Line,
                ChartKind::Pie => Chart::Pie,
            };
            let chart = countersign_documents::chart(kind, &title(&table), &table);
            let chart = chart.map_err(|error| Failure::invalid(error.to_string()))?;
            files.push(context.save(&context.file_name("chart", "svg"), chart.into_bytes()).await?);
        }
        if let Some(download) = arguments.download {
            let format = match download {
                Download::Csv => Format::Csv,
                Download::Xlsx => Format::Excel,
            };
            let name = context.file_name("result", format.extension());
            table.cut(limits.download);
            if table.truncated {
                notes
                    .push(format!("The file is cut to the first {} rows.", limits.download).into());
            }
            let export =
                move || countersign_documents::export(&table, format).map(|bytes| (table, bytes));
            let exported = tokio::task::spawn_blocking(export).await.map_err(crate::Error::from)?;
            let bytes;
            (table, bytes) = exported.map_err(|error| Failure::new(error.to_string()))?;
            files.push(context.save(&name, bytes).await?);
        }
        table.cut(limits.results);
        let mut text = match table.truncated {
            true => format!("{count} rows, cut here to the first {}:\n", table.rows.len()),
            false => format!("{count} in all:\n"),
        };
        table.write_text(&mut text);
        let told: Vec<&str> = notes.iter().map(|note| note.for_model.as_str()).collect();
        let _ = write!(text, "\n{}", told.join(" "));
        if !answer.mixed.is_empty() {
            text.push_str(" Group or filter by what is mixed, or tell the person.");
        }
        text.extend(caveats.iter().flat_map(|note| [" ", &note.for_model]));
        for file in &files {
            let _ = write!(text, " The person has {}.", file.name);
        }
        table.cut(limits.preview);
        let notes = notes.into_iter().chain(caveats).map(|note| note.for_people).collect();
        Ok(Output { text, table: Some(table), files, notes, uses, ..Output::default() }.into())
    }
}

/// "Amount by Month"
fn title(table: &Table) -> String {
    let names: Vec<String> = table.columns.iter().map(|column| caption(&column.name)).collect();
    names
        .split_first()
        .map(|(by, values)| format!("{} by {by}", values.join(", ")))
        .unwrap_or_default()
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Download {
    Csv,
    #[serde(alias = "excel")]
    Xlsx,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ChartKind {
    Bar,
    Line,
    Pie,
}
