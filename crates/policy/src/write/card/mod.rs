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

use super::examine::Examined;
use super::total::{Figure, LineKind};
use super::{Case, gather};
use crate::{BoundTool, Stop};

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
            document: document(first).filter(|_| !self.is_bulk()),
            reason: self.proposal.reason.clone(),
            totals: Vec::from_iter(self.total(rows)?),
            concerns,
            ..Card::default()
        };
        let mut notes: IndexSet<String> = rows.iter().flat_map(|row| notes::of(row)).collect();
        if self.is_bulk() {
            let table = self.bulk_table(rows);
            card.totals.extend(tables::sums(&table));
            card.tables.push(CardTable { title: first.tool.name.clone(), table });
        } else {
            card.fields = fields::of(first);
            card.names = self.names(first)?;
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

    /// Of all the documents concerned, after the change.
    fn total(&self, rows: &[&Examined<'_>]) -> Result<Option<Total>, Stop> {
        let amounts = gather(rows.iter().map(|row| self.amount(row)))?;
        let amounts: Vec<_> =
            amounts.into_iter().filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let label = match amounts.first().map(|amount| amount.kind) {
            Some(LineKind::Journal) => "Debits of the journal, in local currency",
            Some(LineKind::Document) => "Total excluding tax, in local currency",
            None => return Ok(None),
        };
        // Rows on one document share what it held before.
        let (existing, new): (Vec<_>, Vec<_>) =
            amounts.iter().partition(|it| it.document.is_some());
        let existing: HashMap<_, _> = existing.iter().map(|it| (&it.document, it.before)).collect();
        let before = existing.into_values().chain(new.iter().map(|amount| amount.before));
        let changes = amounts.iter().map(|amount| amount.change);
        let Figure { mut value, estimated } =
            before.chain(changes).fold(Figure::ZERO, Figure::plus);
        if let Some(amount) = &mut value {
            amount.rescale(2);
        }
        Ok(Some(Total { label: label.to_owned(), column: None, amount: value, estimated }))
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
