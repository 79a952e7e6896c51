//! The tables on a card: a record's lines, new children, and the rows of a bulk write.

use countersign_books::prominent;
use countersign_journal::{CardTable, Total};
use countersign_odata::Record;
use countersign_table::{Column, Kind, Table, Value, noun};
use indexmap::IndexMap;
use rust_decimal::Decimal;

use super::context;
use super::fields::{open_price, value_at};
use crate::write::Case;
use crate::write::examine::Examined;
use crate::{BoundTool, NewRecord, Object, Request};

type Cells = Vec<(Column, Value)>;

impl Case<'_> {
    /// The lines that the record has now, as the agent's tool for them would show them. A posting
    /// lists the whole batch, since nobody should post what they cannot see.
    pub(super) fn present_lines(&self, row: &Examined<'_>) -> Option<CardTable> {
        let object = &row.tool.lines.as_ref()?.object;
        let columns = match self.gate.catalogue.entry_on(object).map(|entry| &entry.bound) {
            Some(Ok(tool)) => context(tool, prominent::of_line),
            _ => prominent::of_line(&object.set),
        };
        let is_listed = |line: &&Record| {
            row.posts_journal() || self.gate.catalogue.shows(object, &line.values, None)
        };
        let cells =
            |line: &Record| columns.iter().map(|at| cell(object, *at, &line.values[*at])).collect();
        let table = table(row.lines.iter().filter(is_listed).map(cells));
        Some(CardTable { title: object.set.name.clone(), table })
    }

    pub(super) fn bulk_table(&self, rows: &[&Examined<'_>]) -> Table {
        table(rows.iter().map(|row| bulk_cells(row, &self.path_of(row.row))))
    }

    /// One for each tool that children are created with.
    pub(super) fn child_tables(&self, rows: &[&Examined<'_>]) -> impl Iterator<Item = CardTable> {
        let mut tables = IndexMap::new();
        for row in rows {
            if let Request::Create(record) = &row.request {
                child_cells(record, &self.path_of(row.row), row, &mut tables);
            }
        }
        tables.into_iter().map(|(title, rows)| CardTable { title, table: table(rows.into_iter()) })
    }
}

fn cell(object: &Object, position: usize, value: &Value) -> (Column, Value) {
    let field = &object.fields()[position];
    (Column { name: field.name.clone(), kind: field.kind }, value.clone())
}

fn text_cell(name: &str, text: String) -> (Column, Value) {
    (Column { name: name.to_owned(), kind: Kind::Text }, text.into())
}

fn is_shown(tool: &BoundTool, position: usize, path: &str, row: &Examined<'_>) -> bool {
    tool.form.visible[position]
        || tool.layout.contains(&position)
        || row.filling.asks_for(&format!("{path}{}", tool.form.fields[position].name))
}

fn bulk_cells(row: &Examined<'_>, path: &str) -> Cells {
    let tool = row.tool;
    let record = row.request.record();
    let values = row.request.values();
    let mut cells = vec![text_cell("row", (row.row + 1).to_string())];
    cells.extend(row.header().map(|(header, it)| text_cell(&header.name, header.label(it))));
    if let Some(record) = record {
        cells.push(text_cell("key", tool.label(&record.values)));
        let mut unchanged = context(tool, prominent::of_record);
        unchanged.retain(|at| value_at(values, *at).is_none());
        cells.extend(unchanged.into_iter().map(|at| cell(&tool.object, at, &record.values[at])));
    }
    for (at, value) in values.iter().filter(|(at, _)| is_shown(tool, *at, path, row)) {
        if let Some(record) = record {
            let (mut column, old) = cell(&tool.object, *at, &record.values[*at]);
            column.name += " (old)";
            cells.push((column, old));
        }
        cells.push(cell(&tool.object, *at, value));
    }
    cells
}

/// A row for each child at any depth, listed by its tool, under the path by which to edit it.
fn child_cells(
    record: &NewRecord,
    path: &str,
    row: &Examined<'_>,
    tables: &mut IndexMap<String, Vec<Cells>>,
) {
    let children = record.children.iter().flat_map(|(_, records)| (1..).zip(records));
    for (number, child) in children {
        let tool = &child.tool;
        let line = format!("{path}{}.{number}", tool.name);
        let path = format!("{line}.");
        let shown = child.values.iter().filter(|(at, _)| is_shown(tool, *at, &path, row));
        let mut cells = vec![text_cell("line", line)];
        cells.extend(shown.map(|(at, value)| cell(&tool.object, *at, value)));
        cells
            .extend(open_price(tool, &child.values).map(|at| cell(&tool.object, at, &Value::Null)));
        tables.entry(tool.name.clone()).or_default().push(cells);
        child_cells(child, &path, row, tables);
    }
}

/// Lines up rows that need not have the same columns.
fn table(rows: impl Iterator<Item = Cells>) -> Table {
    let mut table = Table::default();
    rows.for_each(|cells| table.push_named(cells));
    table
}

pub(super) fn sums(table: &Table) -> impl Iterator<Item = Total> {
    let amounts =
        table.columns.iter().enumerate().filter(|(_, column)| column.kind == Kind::Decimal);
    amounts.map(|(at, column)| Total {
        label: format!("Sum of {}", noun(&column.name)),
        column: Some(column.name.clone()),
        amount: table
            .rows
            .iter()
            .filter_map(|row| row[at].as_decimal())
            .try_fold(Decimal::ZERO, Decimal::checked_add),
        estimated: false,
        is_of_change: false,
    })
}
