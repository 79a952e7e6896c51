//! A vendor's bill or credit memo that may be in the books already.

use std::collections::HashSet;

use countersign_books::Role;
use countersign_books::bills::are_alike;
use countersign_journal::{Concern, ConcernKind};
use countersign_odata::Record;
use countersign_table::Value;

use super::Finding;
use crate::facts::bare;
use crate::locate::{as_code, equals_code};
use crate::write::Case;
use crate::write::examine::Examined;
use crate::{Request, Scan, Stop};

const NOT_LISTED: &str = "This bill could not be checked for a duplicate: Business Central's API \
    does not list the bills that were posted earlier. An administrator can see why with \
    `countersign doctor`.";

impl Case<'_> {
    pub(super) fn check_duplicates(&self, row: &Examined<'_>) -> Result<Vec<Finding>, Stop> {
        let Some(VendorInvoice { number: (at, number), vendor }) = row.vendor_invoice() else {
            return Ok(Vec::new());
        };
        let (tool, object) = (row.tool, &row.tool.object);
        // BC cannot search without regard to punctuation, so all the vendor's invoices are read.
        let (by, value) = vendor.unwrap_or((at, number));
        let scan = Scan::whole(self.gate.user, object, equals_code(by, value.clone()), None);
        let own = row.request.record().map(|record| object.key_text(&record.values));
        let is_other = |it: &&Record| Some(object.key_text(&it.values)) != own;
        let (kind, unnamed) = match object.fields()[at].name.contains("Memo") {
            true => ("credit memo", "a credit memo outside the agent's rows"),
            false => ("invoice", "an invoice outside the agent's rows"),
        };
        let named = |it: &Record| {
            let existing = tool.row_filter.matches(&it.values).then(|| tool.label(&it.values));
            (existing.clone().unwrap_or(unnamed.to_owned()), existing)
        };
        let found = |kind, text: String| Finding::Concern(Concern::new(kind, text));
        if let Some((label, existing)) =
            self.facts.numbered(scan.clone(), at, number)?.find(is_other).map(named)
        {
            let text = format!("This vendor's {kind} number is already on {label}.");
            return Ok(vec![found(ConcernKind::DuplicateInvoice { existing }, text)]);
        }
        let is_alike = |it: &&Record| are_alike(&it.values[at].to_string(), &number.to_string());
        let near = match self
            .facts
            .with_digits_of(scan.clone(), at, number)?
            .filter(is_other)
            .find(is_alike)
        {
            Some(record) => Some((record, "nearly the same number")),
            None => self
                .of_same_day_and_amount(row, &scan)?
                .find(is_other)
                .map(|it| (it, "the same date and amount")),
        };
        let mut findings = Vec::from_iter(near.map(|(record, sign)| {
            let (label, existing) = named(record);
            let text = format!(
                "This may be a duplicate of {label}, which is this vendor's and has {sign}."
            );
            found(ConcernKind::NearDuplicate { existing }, text)
        }));
        if object.is_standard() && self.facts.has_gap(scan)? {
            findings.push(found(ConcernKind::DuplicatesNotChecked, NOT_LISTED.to_owned()));
        }
        Ok(findings)
    }

    fn of_same_day_and_amount<'b>(
        &'b self,
        row: &'b Examined<'_>,
        scan: &Scan,
    ) -> Result<impl Iterator<Item = &'b Record> + use<'b>, Stop> {
        let object = &row.tool.object;
        let net = |record: &[Value]| object.api_value(record, Role::TotalExcludingTax).as_decimal();
        let own = match row.request {
            Request::Create(_) => self.sum_of_lines(row)?,
            _ => net(row.latest()),
        };
        let field = object.standard().and_then(|it| object.set.position(it.date_field?));
        let wanted = field.zip(row.document_date()).zip(own.filter(|it| !it.is_zero()));
        Ok(self.facts.records(scan.clone())?.iter().filter(move |it| {
            wanted.is_some_and(|((at, day), own)| {
                it.values[at] == day.into() && net(&it.values) == Some(own)
            })
        }))
    }
}

/// BC cannot be asked about a duplicate that is still in the same call.
pub(in crate::write) fn among_rows(rows: &[&Examined<'_>]) -> Option<Concern> {
    let mut seen = HashSet::new();
    let mut invoices = rows.iter().filter_map(|row| Some((row.row, row.vendor_invoice()?)));
    let (row, _) = invoices.find(|(_, VendorInvoice { number, vendor })| {
        !seen.insert((bare(number.1), vendor.map(|it| as_code(it.1))))
    })?;
    let text = format!("Row {} repeats the vendor's invoice number of an earlier row.", row + 1);
    Some(Concern::new(ConcernKind::DuplicateInvoiceInCall, text))
}

/// Each as a field's position and its value.
pub(in crate::write) struct VendorInvoice<'a> {
    pub number: (usize, &'a Value),
    vendor: Option<(usize, &'a Value)>,
}

impl Examined<'_> {
    /// Present where the change sets the vendor's invoice number, or the vendor, and for an action
    /// such as posting: another bill may have got the number since this one was entered.
    pub fn vendor_invoice(&self) -> Option<VendorInvoice<'_>> {
        let object = &self.tool.object;
        let sent = self.request.values();
        let number = object.find(Role::VendorInvoiceNumber)?;
        let mut vendors = Role::Vendor.positions(&object.set);
        let vendor = vendors.find(|at| !self.proposed[*at].is_blank());
        // Another vendor leaves the invoice number as it was.
        let value = match (&self.proposed[number], self.request.record()) {
            (Value::Null, Some(record)) => &record.values[number],
            (value, _) => value,
        };
        let is_set = matches!(self.request, Request::Action { .. })
            || sent.iter().any(|(at, _)| *at == number || Some(*at) == vendor);
        let vendor = vendor.map(|at| (at, &self.proposed[at]));
        (is_set && !value.is_blank()).then_some(VendorInvoice { number: (number, value), vendor })
    }
}
