//! The card: all that a person needs to decide, and no hidden field that the layout leaves out.

use std::collections::HashMap;

use countersign_journal::{Card, CardField, CardTable, Concern, Operation, Total};
use countersign_odata::Record;
use countersign_table::{Column, Kind, Table, Value};
use indexmap::IndexMap;
use rust_decimal::Decimal;

use super::Case;
use super::change::Examined;
use super::total::Figure;
use crate::catalogue::Rule;
use crate::{Form, NewRecord, Object, Request, Stop, Tool};

/// What tells one line from another, where no confirmation layout says.
const LINE_FIELDS: &[&str] = &[
    "postingdate",
    "documentnumber",
    "linetype",
    "type",
    "lineobjectnumber",
    "no",
    "accounttype",
    "accountnumber",
    "customernumber",
    "vendornumber",
    "description",
    "quantity",
    "unitprice",
    "directunitcost",
    "unitcost",
    "amountexcludingtax",
    "lineamount",
    "amount",
    "balancingaccountnumber",
];
const RECORD_FIELDS: &[&str] = &[
    "displayname",
    "name",
    "customername",
    "vendorname",
    "description",
    "status",
    "currencycode",
    "totalamountincludingtax",
    "amount",
];

pub(super) fn rule_concern(tool: &Tool, rule: &Rule, decided: bool) -> Concern {
    let settings = &rule.settings;
    let when = settings.when.as_deref().unwrap_or("always");
    let who = match (&settings.approvers[..], settings.not_requester) {
        ([], false) => "confirmation".to_owned(),
        ([], true) => "a second person".to_owned(),
        (approvers, false) => approvers.join(" or "),
        (approvers, true) => format!("{}, as a second person", approvers.join(" or ")),
    };
    let because = if decided { "" } else { " It applies because that cannot be known yet." };
    Concern {
        key: format!("rule:{}:{when}:{who}", tool.object_name),
        text: format!("The approval rule `{when}` on {} needs {who}.{because}", tool.name),
    }
}

impl Case<'_> {
    pub(super) fn card(
        &self,
        rows: &[&Examined<'_>],
        concerns: Vec<Concern>,
    ) -> Result<Card, Stop> {
        let Some(first) = rows.first() else { return Ok(Card::default()) };
        let mut card = Card {
            title: title(first, self.is_bulk().then_some(rows.len())),
            company: first.plan.company.clone(),
            reason: self.proposal.reason.clone(),
            totals: self.totals(rows)?,
            concerns,
            ..Card::default()
        };
        if self.is_bulk() {
            let table = table(rows.iter().map(|row| bulk_cells(row)));
            card.totals.extend(sums(&table));
            card.tables.push(CardTable { title: first.tool.name.clone(), table });
        } else {
            card.fields = fields(first);
            card.tables.extend(self.present_lines(first));
        }
        let mut children = IndexMap::new();
        for row in rows {
            if let Request::Create(record) = &row.request {
                let path =
                    if self.is_bulk() { format!("rows.{}.", row.row + 1) } else { String::new() };
                child_cells(record, &path, row, &mut children);
            }
            // A value asked for in a table is listed apart, so that it can be entered.
            let asks = row.filling.asks.iter().filter(|ask| ask.missing && ask.path.contains('.'));
            card.fields.extend(asks.map(|ask| CardField {
                name: ask.path.clone(),
                old: None,
                new: None,
                asked: true,
            }));
            for note in notes(row) {
                if !card.notes.contains(&note) {
                    card.notes.push(note);
                }
            }
        }
        let tables = children
            .into_iter()
            .map(|(title, rows)| CardTable { title, table: table(rows.into_iter()) });
        card.tables.extend(tables);
        Ok(card)
    }

    fn totals(&self, rows: &[&Examined<'_>]) -> Result<Vec<Total>, Stop> {
        let amounts = super::gather(rows.iter().map(|row| self.amount(row)))?;
        let amounts: Vec<_> =
            amounts.into_iter().filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let Some(first) = amounts.first() else { return Ok(Vec::new()) };
        let documents: HashMap<_, _> =
            amounts.iter().map(|amount| (&amount.document, amount.before)).collect();
        let all = documents.into_values().chain(amounts.iter().map(|amount| amount.change));
        let total = all.fold(Figure::ZERO, Figure::plus);
        let label = if first.is_journal { "Debits of the journal" } else { "Total excluding tax" };
        let amount = total.value.map(|mut amount| {
            amount.rescale(2);
            amount
        });
        Ok(vec![Total {
            label: format!("{label}, in local currency"),
            amount,
            estimated: total.estimated,
        }])
    }

    /// The lines that the record has now, as the agent's tool for them would show them.
    fn present_lines(&self, row: &Examined<'_>) -> Option<CardTable> {
        let object = &row.tool.lines.as_ref().filter(|_| !row.lines.is_empty())?.object;
        let tool =
            self.gate.catalogue.tools().find(|tool| tool.object.identity() == object.identity());
        let shown = match tool {
            Some(tool) => context(tool, LINE_FIELDS),
            None => LINE_FIELDS.iter().filter_map(|name| object.find(&[name])).collect(),
        };
        let cells =
            |line: &Record| shown.iter().map(|at| cell(object, *at, &line.values[*at])).collect();
        Some(CardTable {
            title: object.set.name.clone(),
            table: table(row.lines.iter().map(cells)),
        })
    }
}

fn title(row: &Examined<'_>, count: Option<usize>) -> String {
    let (tool, name) = (row.tool, &row.tool.name);
    let verb = match &row.plan.operation {
        Operation::Create => "Create",
        Operation::Modify => "Modify",
        Operation::Delete => "Delete",
        Operation::Action(action) => &format!("Run {action} on"),
    };
    if let Some(count) = count {
        return format!("{verb} {count} {name}");
    }
    let own = row.request.record().map(|record| format!(" {}", tool.label(&record.values)));
    let parent = tool.header().zip(row.parent.as_ref());
    let parent = parent
        .map(|(header, it)| format!(" in {} {}", header.name, header.label(&it.record.values)));
    format!("{verb} {name}{}{}", own.unwrap_or_default(), parent.unwrap_or_default())
}

/// The tool's confirmation layout, or else those of `usual` that it shows.
fn context(tool: &Tool, usual: &[&str]) -> Vec<usize> {
    if !tool.layout.is_empty() {
        return tool.layout.clone();
    }
    usual
        .iter()
        .filter_map(|name| tool.object.find(&[name]))
        .filter(|at| tool.form.visible[*at])
        .collect()
}

/// The form that the request's values belong to, and those values.
fn sent<'a>(row: &'a Examined<'_>) -> (&'a Form, &'a [(usize, Value)]) {
    match &row.request {
        Request::Create(NewRecord { values, .. }) | Request::Modify { values, .. } => {
            (&row.tool.form, values)
        }
        Request::Delete { .. } => (&row.tool.form, &[]),
        Request::Action { action, parameters, .. } => {
            (row.tool.action(&action.name).map_or(&row.tool.form, |(_, form)| form), parameters)
        }
    }
}

fn is_asked(row: &Examined<'_>, path: &str) -> bool {
    row.filling.asks.iter().any(|ask| ask.path == path)
}

fn fields(row: &Examined<'_>) -> Vec<CardField> {
    let (tool, record) = (row.tool, row.request.record());
    let (form, values) = sent(row);
    let old = |name: &str| Some(record?.values[tool.object.set.position(name)?].to_string());
    let mut fields: IndexMap<&str, CardField> = IndexMap::new();
    let field = |name: &str| CardField {
        name: name.to_owned(),
        old: old(name),
        new: None,
        asked: is_asked(row, name),
    };
    for at in context(tool, if tool.header().is_some() { LINE_FIELDS } else { RECORD_FIELDS }) {
        let name = &tool.form.fields[at].name;
        let is_sent =
            std::ptr::eq(form, &tool.form) && values.iter().any(|(position, _)| *position == at);
        if is_sent || record.is_some_and(|record| !record.values[at].is_blank()) {
            fields.insert(name, field(name));
        }
    }
    for (at, declared) in form.fields.iter().enumerate() {
        let name = declared.name.as_str();
        let value =
            values.iter().find(|(position, _)| *position == at).map(|(_, value)| value.to_string());
        if is_asked(row, name) || value.is_some() && (form.visible[at] || fields.contains_key(name))
        {
            fields.entry(name).or_insert_with(|| field(name)).new = value;
        }
    }
    fields.into_values().collect()
}

type Cells = Vec<(Column, Value)>;

fn cell(object: &Object, position: usize, value: &Value) -> (Column, Value) {
    let field = &object.fields()[position];
    (Column { name: field.name.clone(), kind: field.kind }, value.clone())
}

fn text_cell(name: &str, text: String) -> (Column, Value) {
    (Column { name: name.to_owned(), kind: Kind::Text }, text.into())
}

fn is_shown(tool: &Tool, position: usize, path: &str, row: &Examined<'_>) -> bool {
    tool.form.visible[position]
        || tool.layout.contains(&position)
        || is_asked(row, &format!("{path}{}", tool.form.fields[position].name))
}

fn bulk_cells(row: &Examined<'_>) -> Cells {
    let (tool, record) = (row.tool, row.request.record());
    let mut cells = vec![text_cell("row", (row.row + 1).to_string())];
    let parent = tool.header().zip(row.parent.as_ref());
    cells.extend(
        parent.map(|(header, parent)| text_cell(&header.name, header.label(&parent.record.values))),
    );
    let values = sent(row).1;
    if let Some(record) = record {
        cells.push(text_cell("key", tool.label(&record.values)));
        let unchanged = context(tool, RECORD_FIELDS)
            .into_iter()
            .filter(|at| values.iter().all(|(sent, _)| sent != at));
        cells.extend(unchanged.map(|at| cell(&tool.object, at, &record.values[at])));
    }
    let path = format!("rows.{}.", row.row + 1);
    for (at, value) in values.iter().filter(|(at, _)| is_shown(tool, *at, &path, row)) {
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
    for (index, child) in record.children.iter().flat_map(|(_, records)| records.iter().enumerate())
    {
        let tool = &child.tool;
        let line = format!("{path}{}.{}", tool.name, index + 1);
        let path = format!("{line}.");
        let shown = child.values.iter().filter(|(at, _)| is_shown(tool, *at, &path, row));
        let cells = [text_cell("line", line)]
            .into_iter()
            .chain(shown.map(|(at, value)| cell(&tool.object, *at, value)));
        tables.entry(tool.name.clone()).or_default().push(cells.collect());
        child_cells(child, &path, row, tables);
    }
}

/// Lines up rows that need not have the same columns.
fn table(rows: impl Iterator<Item = Cells>) -> Table {
    let mut table = Table::default();
    for cells in rows {
        let mut row = Vec::new();
        for (column, value) in cells {
            let at = table.columns.iter().position(|it| *it == column).unwrap_or_else(|| {
                table.columns.push(column);
                table.columns.len() - 1
            });
            row.resize(row.len().max(at + 1), Value::Null);
            row[at] = value;
        }
        table.rows.push(row);
    }
    table.rows.iter_mut().for_each(|row| row.resize(table.columns.len(), Value::Null));
    table
}

fn sums(table: &Table) -> impl Iterator<Item = Total> {
    let amounts =
        table.columns.iter().enumerate().filter(|(_, column)| column.kind == Kind::Decimal);
    amounts.map(|(at, column)| Total {
        label: format!("Sum of {}", column.name),
        amount: table
            .rows
            .iter()
            .filter_map(|row| row[at].as_decimal())
            .try_fold(Decimal::ZERO, Decimal::checked_add),
        estimated: false,
    })
}

fn notes(row: &Examined<'_>) -> Vec<String> {
    let object = &row.tool.object;
    let mut notes = row.filling.notes.clone();
    notes
        .extend(row.plan.attachments.iter().map(|file| format!("{} will be attached.", file.name)));
    if row.posts_journal() {
        notes.push("The whole batch is posted, and Business Central may hold lines in it that it does not show here.".to_owned());
    }
    if let (true, Some(journal)) = (object.is("journalLines"), &row.parent) {
        let own = object.get(&row.proposed, "balancingAccountNumber");
        let by_id = object.get(&row.proposed, "balancingAccountId");
        let account = match (own, by_id) {
            (Value::Null, Value::Null) => {
                journal.object.get(&journal.record.values, "balancingAccountNumber")
            }
            (Value::Null, id) => id,
            (number, _) => number,
        };
        notes.push(match account.is_blank() {
            true => "No balancing account: other lines must balance this one.".to_owned(),
            false => format!("Balancing account: {account}."),
        });
    }
    if row
        .parent
        .as_ref()
        .is_some_and(|parent| parent.object.set.name.to_lowercase().ends_with("journals"))
    {
        notes.push("Not posted: the line waits in its journal until someone posts it.".to_owned());
    }
    notes
}
