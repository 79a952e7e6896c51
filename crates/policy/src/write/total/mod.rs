//! `total`: a document's amount before tax, or a journal's debits, in local currency.

mod currency;
mod figure;
mod ledger;
mod line;

use countersign_books::Role;
use countersign_books::references::Reference;
use countersign_odata::{Filter, Record};
use countersign_table::Value;
use rust_decimal::Decimal;

pub(super) use self::figure::Figure;
pub(super) use self::ledger::Ledger;
pub(super) use self::line::LineKind;
use super::examine::Examined;
use super::{Case, gather};
use crate::locate::equals_code;
use crate::{BoundTool, Object, Request, Scan, Stop};

/// What one change does to its document.
#[derive(Debug, Clone)]
pub(super) struct Amount {
    /// The identity of the header's object.
    pub object: String,
    /// The header's key; absent while it is being created.
    pub document: Option<String>,
    pub before: Figure,
    pub change: Figure,
    pub kind: LineKind,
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

impl Case<'_> {
    /// `None` where the change concerns nothing that has a total.
    pub(super) fn amount(&self, row: &Examined<'_>) -> Result<Option<Amount>, Stop> {
        let Document { tool, header, exists, lines, present, removed, added } =
            self.document(row)?;
        let Some(kind) = LineKind::of(lines) else { return Ok(None) };
        let sum = |values: Vec<&[Value]>, balanced_by_journal| -> Result<Figure, Stop> {
            let figures = gather(values.into_iter().map(|values| match kind {
                LineKind::Journal => Ok(line::debit(lines, values, balanced_by_journal)),
                LineKind::Document => self.line_amount(lines, values),
            }))?;
            figures.into_iter().try_fold(Figure::ZERO, |sum, figure| Ok(sum.plus(figure?)))
        };
        // Only a new line takes over its journal's balancing account.
        let inherits =
            removed.is_none() && !tool.object.api_value(header, Role::BalancingAccount).is_blank();
        let change = sum(added, inherits)?.minus(sum(Vec::from_iter(removed), false)?);
        let discount =
            tool.lines.as_ref().and(decimal(&tool.object, header, Role::InvoiceDiscount));
        let before = sum(present.iter().map(|line| &line.values[..]).collect(), false)?
            .minus(Figure::of(Some(discount.unwrap_or_default())));
        let rate = Figure::of(self.exchange_rate(tool, header)?);
        Ok(Some(Amount {
            object: tool.object.identity(),
            document: exists.then(|| tool.object.key_text(header)),
            before: before.times(rate),
            change: change.times(rate),
            kind,
        }))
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
        let Some(other) = object.sibling(reference.set).filter(Object::is_standard) else {
            return Ok(Value::Null);
        };
        let ways = [(reference.by_number, Role::Number), (reference.by_id, Role::Id)];
        let named = ways.into_iter().find_map(|(here, there)| {
            let value = Some(object.get(record, here)).filter(|value| !value.is_blank())?;
            Some(equals_code(other.api_field(there)?, value.clone()))
        });
        let Some(filter) = named else { return Ok(Value::Null) };
        let found =
            self.facts.records_if_readable(Scan::whole(self.gate.user, &other, filter, None))?;
        Ok(found
            .first()
            .map(|record| other.api_value(&record.values, field).clone())
            .unwrap_or_default())
    }
}

fn decimal(object: &Object, record: &[Value], role: Role) -> Option<Decimal> {
    record[object.find(role)?].as_decimal()
}
