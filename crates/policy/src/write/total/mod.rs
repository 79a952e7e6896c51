//! `total`: a document's gross amount before tax, or a journal's debits, in local currency.

mod currency;
mod figure;
mod ledger;
mod line;

use std::collections::{HashMap, HashSet};

use countersign_books::Role;
use countersign_books::references::{CUSTOMER, Reference, VENDOR};
use countersign_odata::{Filter, Record};
use countersign_table::Value;
use rust_decimal::Decimal;
use rust_decimal::RoundingStrategy::MidpointAwayFromZero;

pub(super) use self::figure::{Figure, Sides};
pub(super) use self::ledger::{Count, Ledger};
pub(super) use self::line::LineKind;
use super::examine::Examined;
use super::journal::{Batch, Line, reversals};
use super::{Case, gather_all};
use crate::locate::{as_code, equals_code};
use crate::{BoundTool, Object, Request, Scan, Stop};

/// What one change does to its document.
#[derive(Debug, Clone)]
pub(super) struct Amount {
    /// The identity of the header's object.
    pub object: String,
    /// The header's key; absent while it is being created.
    pub document: Option<String>,
    pub before: Sides,
    pub change: Sides,
    pub kind: LineKind,
    /// Of a document in a foreign currency.
    pub currency: Option<String>,
    /// A journal's reversals were left out, so that an accrual counts once.
    pub omits_reversals: bool,
}

/// The document that a change concerns, and what the change does to its lines.
struct Document<'a> {
    tool: &'a BoundTool,
    header: &'a [Value],
    exists: bool,
    lines: &'a Object,
    present: &'a [Record],
    removed: Option<&'a [Value]>,
    added: Vec<&'a [Value]>,
}

impl Document<'_> {
    /// Those of its present lines that reverse another. A line that is being `changed` pairs with
    /// none, since the two may not match afterwards.
    fn reversals(&self, changed: &HashSet<String>) -> HashSet<usize> {
        let batch = Batch { object: &self.tool.object, values: self.header };
        let lines = self.present.iter().enumerate();
        let lines =
            lines.filter_map(|(at, it)| Some((at, Line::new(self.lines, &it.values, batch)?)));
        reversals(
            lines.filter(|(at, _)| {
                !changed.contains(&self.lines.key_text(&self.present[*at].values))
            }),
        )
    }
}

impl Case<'_> {
    /// For each row; `None` where it concerns nothing that has a total. The lines that a document
    /// has now are added up once, however many of the rows are on it.
    pub(super) fn amounts(&self, rows: &[&Examined<'_>]) -> Result<Vec<Option<Amount>>, Stop> {
        let documents = gather_all(rows.iter().map(|row| self.document(row)))?;
        let mut sums: HashMap<(String, String), (Sides, bool)> = HashMap::new();
        let changed = documents.iter().filter_map(|it| Some(it.lines.key_text(it.removed?)));
        let changed: HashSet<String> = changed.collect();
        gather_all(documents.iter().zip(rows).map(|(document, row)| {
            let Some(kind) = LineKind::of(document.lines) else { return Ok(None) };
            let Document { tool, header, removed, added, .. } = document;
            let object = tool.object.identity();
            let key = document.exists.then(|| tool.object.key_text(header));
            let (rate, currency) = self.exchange_rate(tool, header)?;
            let sum = |lines: &mut dyn Iterator<Item = &[Value]>, balanced_by_journal| {
                let figures = gather_all(lines.map(|line| match kind {
                    LineKind::Journal => {
                        let batch = Batch { object: &tool.object, values: header };
                        let rate = match Line::new(document.lines, line, batch) {
                            Some(line) => self.rate_of_line(tool, line)?,
                            None => rate,
                        };
                        Ok(line::debit(document.lines, line, balanced_by_journal).times(rate))
                    }
                    LineKind::Document => self.line_amount(document.lines, line, rate),
                }))?;
                Ok::<_, Stop>(figures.into_iter().map(Sides::of).fold(Sides::ZERO, Sides::plus))
            };
            let name = key.clone().map(|key| (object.clone(), key));
            let (mut before, had_reversals) = match name.as_ref().and_then(|name| sums.get(name)) {
                Some(known) => *known,
                None => {
                    let left_out = document.reversals(&changed);
                    let counted = document
                        .present
                        .iter()
                        .enumerate()
                        .filter(|(at, _)| !left_out.contains(at));
                    (
                        sum(&mut counted.map(|(_, line)| &line.values[..]), false)?,
                        !left_out.is_empty(),
                    )
                }
            };
            sums.extend(name.map(|name| (name, (before, had_reversals))));
            if let Some(discount) =
                tool.lines.as_ref().and(decimal(&tool.object, header, Role::InvoiceDiscount))
            {
                before.positive = before.positive.minus(Figure::of(Some(discount)).times(rate));
            }
            // Only a new line takes over its journal's balancing account. On a standard line, that
            // has been foreseen.
            let inherits = removed.is_none()
                && !document.lines.is_standard()
                && !tool.object.api_value(header, Role::BalancingAccount).is_blank();
            let is_reversal = self.change_of(row).reverses.is_some();
            let change = sum(&mut added.iter().copied().filter(|_| !is_reversal), inherits)?
                .minus(sum(&mut removed.iter().copied(), false)?);
            let omits_reversals = had_reversals || is_reversal;
            Ok(Some(Amount {
                object,
                document: key,
                before,
                change,
                kind,
                currency,
                omits_reversals,
            }))
        }))
    }

    /// What a new document comes to in its own currency, if every line has a price.
    pub(super) fn sum_of_lines(&self, row: &Examined<'_>) -> Result<Option<Decimal>, Stop> {
        let discount = decimal(&row.tool.object, &row.proposed, Role::InvoiceDiscount);
        let each = self.new_line_amounts(row)?.into_iter().map(Figure::of);
        Ok(each.fold(Figure::of(Some(-discount.unwrap_or_default())), Figure::plus).value)
    }

    /// In the document's currency, and rounded as BC rounds them.
    pub(super) fn new_line_amounts(
        &self,
        row: &Examined<'_>,
    ) -> Result<Vec<Option<Decimal>>, Stop> {
        let Document { lines, added, .. } = self.document(row)?;
        gather_all(added.iter().map(|line| {
            let amount = self.line_amount(lines, line, Figure::of(Some(Decimal::ONE)))?.certain();
            Ok(amount.map(|it| it.round_dp_with_strategy(2, MidpointAwayFromZero)))
        }))
    }

    /// The number of the customer or vendor of the row's document, if that can be told.
    pub(super) fn party(&self, row: &Examined<'_>) -> Result<Option<String>, Stop> {
        let (tool, header) = row.header().unwrap_or((&**row.tool, &row.proposed[..]));
        let object = &tool.object;
        let mut number = Role::Party.positions(&object.set).map(|at| header[at].clone()).next();
        // A document may name its party by id alone.
        for party in [CUSTOMER, VENDOR] {
            if number.as_ref().is_some_and(Value::is_blank) {
                number = Some(self.referenced(object, header, party, Role::Number)?);
            }
        }
        Ok(number.filter(|it| !it.is_blank()).map(|it| as_code(&it).to_string()))
    }

    fn document<'b>(&'b self, row: &'b Examined<'_>) -> Result<Document<'b>, Stop> {
        let object = &row.tool.object;
        let record = row.request.record();
        let is_kept = !matches!(row.request, Request::Delete { .. });
        // A record with neither header nor lines is a document of one line.
        let alone = Document {
            tool: row.tool,
            header: &row.proposed,
            exists: record.is_some(),
            lines: object,
            present: record.map_or(&[], std::slice::from_ref),
            removed: record.map(|record| &record.values[..]),
            added: Vec::from_iter(is_kept.then_some(&row.proposed[..])),
        };
        if let Some((tool, header)) = row.header().filter(|_| LineKind::of(object).is_some()) {
            let siblings = Scan::whole(self.gate.user, object, Filter::ALWAYS, row.parent.as_ref());
            let present = self.facts.records(siblings)?;
            return Ok(Document { tool, header, exists: true, present, ..alone });
        }
        let Some(lines) = row.tool.lines.as_ref().map(|it| &it.object) else { return Ok(alone) };
        let new_lines = row.made.iter().filter(|(tool, _)| tool.object.set.name == lines.set.name);
        let added = new_lines.map(|(_, line)| &line[..]).collect();
        Ok(Document { lines, present: row.lines, removed: None, added, ..alone })
    }

    /// `field` of the standard record that `record` names by its number or its id.
    fn referenced(
        &self,
        object: &Object,
        record: &[Value],
        reference: Reference,
        field: Role,
    ) -> Result<Value, Stop> {
        let found = self.named_record(object, record, reference)?;
        Ok(found.map(|(other, found)| other.api_value(found, field).clone()).unwrap_or_default())
    }

    /// That record itself, if it can be read.
    pub(super) fn named_record(
        &self,
        object: &Object,
        record: &[Value],
        reference: Reference,
    ) -> Result<Option<(Object, &[Value])>, Stop> {
        let Some(other) = object.sibling(reference.set).filter(Object::is_standard) else {
            return Ok(None);
        };
        let ways = [(reference.by_number, Role::Number), (reference.by_id, Role::Id)];
        let named = ways.into_iter().find_map(|(here, there)| {
            let value = Some(object.get(record, here)).filter(|value| !value.is_blank())?;
            Some(equals_code(other.api_field(there)?, value.clone()))
        });
        let Some(filter) = named else { return Ok(None) };
        let found =
            self.facts.records_if_readable(Scan::whole(self.gate.user, &other, filter, None))?;
        Ok(found.first().map(|record| (other, &record.values[..])))
    }
}

fn decimal(object: &Object, record: &[Value], role: Role) -> Option<Decimal> {
    record[object.find(role)?].as_decimal()
}
