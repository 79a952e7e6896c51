//! The card: all that a person needs to decide, and no hidden field that the layout leaves out.

mod fields;
mod names;
mod notes;
mod tables;

use std::collections::HashMap;

use countersign_journal::{Card, CardTable, Concern, Operation, Total};
use countersign_odata::EntitySet;
use countersign_table::noun;
use indexmap::IndexSet;
use rust_decimal::Decimal;

pub(super) use self::notes::on_rows_done;
use super::examine::Examined;
use super::total::{Currencies, Figure, LineKind, Sides};
use super::{Case, both};
use crate::{BoundTool, Stop};

const LOCAL: &str = "local currency";

impl Case<'_> {
    pub(super) fn card(
        &self,
        rows: &[&Examined<'_>],
        concerns: Vec<Concern>,
    ) -> Result<Card, Stop> {
        let Some(first) = rows.first() else { return Ok(Card::default()) };
        let names = if self.is_bulk() { Ok(Vec::new()) } else { self.names(first) };
        let (totals, (of_documents, names)) =
            both(self.totals(rows), both(self.document_notes(rows), names))?;
        let mut card = Card {
            title: title(first, self.is_bulk().then_some(rows.len())),
            company: first.plan.company.clone(),
            document: document(first).filter(|_| !self.is_bulk()),
            reason: self.proposal.reason.clone(),
            totals,
            names,
            concerns,
            ..Card::default()
        };
        let mut notes: IndexSet<String> = rows.iter().flat_map(|row| notes::of(row)).collect();
        notes.extend(of_documents);
        notes.extend(notes::on_currencies(rows, self.is_bulk()));
        if self.is_bulk() {
            let table = self.bulk_table(rows);
            if rows.iter().all(|row| row.booking.currency == first.booking.currency) {
                card.totals.extend(tables::sums(&table));
            }
            card.tables.push(CardTable { title: first.tool.name.clone(), table });
        } else {
            card.fields = fields::of(first);
            if let Some(lines) = self.present_lines(first) {
                notes.extend(notes::on_unlisted(first.lines.len() - lines.table.rows.len()));
                card.tables.extend(Some(lines).filter(|it| !it.table.rows.is_empty()));
            }
        }
        card.fields.extend(rows.iter().flat_map(|row| fields::missing_in_tables(row)));
        card.tables.extend(self.child_tables(rows));
        notes.extend(self.gate.note_on_undoing(first));
        card.notes = notes.into_iter().collect();
        if let Some(undo) = &self.proposal.undo {
            card.title.insert_str(0, "Undo: ");
            card.notes.splice(..0, undo.notes.iter().map(|note| note.for_people.clone()));
        }
        Ok(card)
    }

    /// Of all the documents concerned, after the change. Where they held something before, what
    /// the change itself adds comes next.
    fn totals(&self, rows: &[&Examined<'_>]) -> Result<Vec<Total>, Stop> {
        let amounts: Vec<_> = self.amounts(rows)?.into_iter().flatten().collect();
        let Some(first) = amounts.first() else { return Ok(Vec::new()) };
        let (whole, part) = match first.kind {
            LineKind::Journal => ("Debits of the journal", "Debits of this change"),
            LineKind::Document => ("Total excluding tax", "This change excluding tax"),
        };
        let currencies = first.currencies.as_ref();
        let unit = match currencies
            .filter(|_| amounts.iter().all(|it| it.currencies == first.currencies))
        {
            Some(Currencies { foreign, local }) => {
                format!("{}, for a document in {foreign}", local.as_deref().unwrap_or(LOCAL))
            }
            None => LOCAL.to_owned(),
        };
        let total = |label, is_of_change, Figure { mut value, estimated }| {
            value.iter_mut().for_each(|amount: &mut Decimal| amount.rescale(2));
            let label = format!("{label}, in {unit}");
            Total { label, column: None, amount: value, estimated, is_of_change }
        };
        // Rows on one document share what it held before.
        let (existing, new): (Vec<_>, Vec<_>) =
            amounts.iter().partition(|it| it.document.is_some());
        let existing: HashMap<_, _> = existing.iter().map(|it| (&it.document, it.before)).collect();
        let held = existing.into_values().fold(Sides::ZERO, Sides::plus).net();
        let before = new.iter().map(|amount| amount.before);
        let changes = amounts.iter().map(|amount| amount.change);
        let change = before.chain(changes).fold(Sides::ZERO, Sides::plus).net();
        let mut totals = vec![total(whole, false, held.plus(change))];
        let is_on_lines = rows.iter().all(|row| row.header().is_some());
        totals.extend((is_on_lines && held != Figure::ZERO).then(|| total(part, true, change)));
        Ok(totals)
    }
}

fn document(row: &Examined<'_>) -> Option<String> {
    let own = row.request.record().map(|record| (&**row.tool, &record.values[..]));
    let (tool, record) = row.header().or(own)?;
    tool.number_field().and_then(|_| tool.object.number(record))
}

fn title(row: &Examined<'_>, count: Option<usize>) -> String {
    let tool = row.tool;
    let name = noun(&tool.name);
    let verb = match &row.plan.operation {
        Operation::Create => "Create",
        Operation::Modify => "Modify",
        Operation::Delete => "Delete",
        Operation::Action(action) => &format!("Run {} on", noun(action)),
    };
    if let Some(count) = count {
        return format!("{verb} {count} {name}");
    }
    let own = row.request.record().map(|record| format!(" {}", tool.label(&record.values)));
    let parent =
        row.header().map(|(tool, it)| format!(" in {} {}", noun(&tool.name), tool.label(it)));
    format!("{verb} {name}{}{}", own.unwrap_or_default(), parent.unwrap_or_default())
}

/// The tool's confirmation layout, or else those of `usual` that it shows.
fn context(tool: &BoundTool, usual: fn(&EntitySet) -> Vec<usize>) -> Vec<usize> {
    if !tool.layout.is_empty() {
        return tool.layout.clone();
    }
    usual(&tool.object.set).into_iter().filter(|at| tool.form.visible[*at]).collect()
}
