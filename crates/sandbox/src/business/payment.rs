//! The lines of customer and vendor payment journals.

use super::journal::{
    Money, NOTHING_TO_POST, balancing_account, check_filled, check_usable, post_to, start_line,
    voucher,
};
use super::ledger::{self, PURCHASES, SALES, Side};
use super::{Edit, Series, application, existing, remove_with_children};
use crate::data::{Company, Row};
use crate::fault::{Fault, Outcome, require};
use crate::schema::Set;
use crate::schema::documents::{INVOICES, PURCHASE_INVOICES};
use crate::schema::finance::{JOURNALS, PAYMENT_JOURNALS, PAYMENTS};
use crate::schema::payments::{VENDOR_PAYMENT_JOURNALS, VENDOR_PAYMENTS};

const INVOICE_ID: &str = "appliesToInvoiceId";
const INVOICE_NUMBER: &str = "appliesToInvoiceNumber";

/// What differs between payments received and payments made.
pub struct Payments {
    batches: &'static Set,
    lines: &'static Set,
    side: &'static Side,
    party: [&'static str; 2],
    invoices: &'static Set,
    /// An invoice's fields for the party whose account it is on.
    invoiced_party: [&'static str; 2],
    prefix: &'static str,
}

pub static RECEIVED: Payments = Payments {
    batches: &PAYMENT_JOURNALS,
    lines: &PAYMENTS,
    side: &SALES,
    party: ["customerId", "customerNumber"],
    invoices: &INVOICES,
    invoiced_party: ["billToCustomerId", "billToCustomerNumber"],
    prefix: "CR",
};

pub static MADE: Payments = Payments {
    batches: &VENDOR_PAYMENT_JOURNALS,
    lines: &VENDOR_PAYMENTS,
    side: &PURCHASES,
    party: ["vendorId", "vendorNumber"],
    invoices: &PURCHASE_INVOICES,
    invoiced_party: ["payToVendorId", "payToVendorNumber"],
    prefix: "VP",
};

pub fn save(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    let payments = if edit.row.set == RECEIVED.lines { &RECEIVED } else { &MADE };
    start_line(company, &mut edit, payments.batches)?;
    edit.relate(company, payments.party, payments.side.party)?;
    if let Some(invoice) = payments.relate_invoice(company, &mut edit)? {
        for (field, source) in payments.party.into_iter().zip(payments.invoiced_party) {
            edit.fill(field, invoice.get(source).clone());
        }
    }
    if let Some(party) = company.get(edit.row.guid(payments.party[0])) {
        check_usable(&party)?;
        edit.fill("description", party.text("displayName"));
    }
    if edit.is_new() && edit.row.text("documentNumber").is_empty() {
        edit.row.set("documentNumber", Series(payments.prefix, 10_001, 1).next(company, &JOURNALS));
    }
    Ok(company.put(edit.row))
}

impl Payments {
    /// An id must be a posted invoice's. A number is stored unchecked, and only the id that stays
    /// zero beside it shows that no posted invoice has it.
    fn relate_invoice(&self, company: &Company, edit: &mut Edit) -> Outcome<Option<Row>> {
        let is_posted =
            |it: &Row| it.set == self.invoices && self.side.entry_of(company, it.id).is_some();
        let number = edit.row.text(INVOICE_NUMBER).trim().to_uppercase();
        if edit.changed(INVOICE_ID) && !edit.row.guid(INVOICE_ID).is_nil() {
            let invoice = company.get(edit.row.guid(INVOICE_ID)).filter(is_posted).ok_or_else(|| {
                Fault::rule(
                    "The \"appliesToInvoiceId\" should be the ID of an Open, Paid, Corrective, or \
                     Canceled Invoice.",
                )
            })?;
            require!(
                !edit.sent(INVOICE_NUMBER) || invoice.text("number") == number,
                "The Applies To Invoice values do not match to the same Invoice."
            );
            edit.row.set(INVOICE_NUMBER, invoice.text("number"));
            return Ok(Some(invoice));
        }
        if !edit.changed(INVOICE_NUMBER) {
            return Ok(None);
        }
        let invoice = company.find(self.invoices, &number).filter(is_posted);
        edit.row.set(INVOICE_ID, invoice.as_ref().map(|it| it.id).unwrap_or_default());
        edit.row.set(INVOICE_NUMBER, number);
        Ok(invoice)
    }

    /// Posts the batch with this code, and gives the number of payments.
    pub fn post(&self, company: &mut Company, code: &str) -> Outcome<i64> {
        let batch = existing(company, self.batches, code)?;
        let lines = company.children(self.lines, batch.id);
        require!(!lines.is_empty(), "{NOTHING_TO_POST}");
        let bank = balancing_account(company, &batch)?.ok_or_else(|| {
            Fault::rule("The journal is out of balance: it has no balancing account.")
        })?;
        for line in &lines {
            for field in [self.party[1], "documentNumber", "amount"] {
                check_filled(line, field)?;
            }
            let party = existing(company, self.side.party, line.text(self.party[1]))?;
            let entries = self.entries_paid(company, line, &party)?;
            let mut voucher = voucher(company, line, "Payment").from(self.side.payment_source);
            voucher.balancing = Some(bank.clone());
            let money = Money::of(company, line, [&party, &bank])?;
            post_to(company, &voucher, &bank, &money.negated())?;
            let payment = post_to(company, &voucher, &party, &money)?;
            for entry in entries {
                // Each application leaves less of the payment for the next.
                if let Some(payment) = payment.as_ref().and_then(|it| company.get(it.id)) {
                    ledger::apply(company, self.side, &voucher, [entry, payment])?;
                }
            }
            remove_with_children(company, line)?;
        }
        Ok(lines.len() as i64)
    }

    /// None for a payment on account.
    fn entries_paid(&self, company: &Company, line: &Row, party: &Row) -> Outcome<Vec<Row>> {
        let mut open =
            company.indexed(self.side.entries, party.get("number")).filter(|it| it.flag("open"));
        let number = line.text(INVOICE_NUMBER);
        if number.is_empty() {
            return Ok(open.filter(|entry| application::holds(line, entry)).cloned().collect());
        }
        let is_it =
            |it: &&Row| it.text("documentType") == "Invoice" && it.text("documentNumber") == number;
        open.find(is_it).map(|entry| vec![entry.clone()]).ok_or_else(|| {
            Fault::rule(format!(
                "There is no {0} Ledger Entry within the filter. Filters: Document No.: {number}, \
                 Document Type: Invoice, {0} No.: {1}, Open: Yes",
                self.side.name,
                party.text("number")
            ))
        })
    }
}
