//! Applying a vendor payment to open entries before it is posted.

use rust_decimal::Decimal;

use super::Edit;
use super::views::Ask;
use crate::data::{Company, Row, values};
use crate::fault::{Fault, Outcome, require};
use crate::schema::finance::VENDOR_ENTRIES;
use crate::schema::master::VENDORS;
use crate::schema::payments::{APPLY_VENDOR_ENTRIES, VENDOR_PAYMENTS};

const APPLIED: &str = "appliedEntries";

/// Whether the payment is applied to the entry.
pub(super) fn holds(payment: &Row, entry: &Row) -> bool {
    let number = entry.get("entryNumber").to_string();
    payment.set.has(APPLIED) && payment.text(APPLIED).split(' ').any(|it| it == number)
}

fn holder(company: &Company, entry: &Row) -> Option<Row> {
    company.rows(&VENDOR_PAYMENTS).find(|payment| holds(payment, entry)).cloned()
}

/// Those of the payment's vendor. One that any payment is applied to shows as applied.
pub fn open_entries(company: &Company, ask: &Ask) -> Vec<Row> {
    let Some(payment) = company.get(ask.parent).filter(|it| *it.set == VENDOR_PAYMENTS) else {
        return Vec::new();
    };
    let entries = company.indexed(&VENDOR_ENTRIES, payment.get("vendorNumber"));
    entries.filter(|it| it.flag("open")).map(|entry| shown(company, &payment, entry)).collect()
}

fn shown(company: &Company, payment: &Row, entry: &Row) -> Row {
    let holder = holder(company, entry);
    let vendor = company.find(&VENDORS, entry.text("partyNumber"));
    let mut row = Row::blank(&APPLY_VENDOR_ENTRIES);
    row.copy_from(entry);
    row.id = entry.id;
    row.version = entry.version;
    row.with(values! {
        id: entry.id,
        paymentId: payment.id,
        applied: holder.is_some(),
        appliesToId: holder.as_ref().map_or("", |it| it.text("documentNumber")),
        vendorNumber: entry.text("partyNumber"),
        vendorName: vendor.as_ref().map_or("", |it| it.text("displayName")),
        remainingAmount: entry.decimal("remaining"),
    })
}

/// As in Business Central, the value sent for `applied` is not looked at.
pub fn toggle(company: &mut Company, edit: Edit) -> Outcome<Row> {
    let found = company.get(edit.row.guid("paymentId")).zip(company.get(edit.row.id));
    let (mut payment, entry) = found.ok_or_else(|| Fault::no_record("The payment is gone."))?;
    require!(
        payment.date("postingDate") >= entry.date("postingDate"),
        "You cannot apply and post an entry to an entry with an earlier posting date."
    );
    let number = entry.get("entryNumber").to_string();
    if let Some(holder) = holder(company, &entry) {
        let rest = Vec::from_iter(holder.text(APPLIED).split(' ').filter(|it| *it != number));
        company.put(holder.clone().with(values! { appliedEntries: rest.join(" ") }));
    } else {
        if payment.decimal("amount") == Decimal::ZERO {
            payment.set("amount", -entry.decimal("remaining"));
        }
        company.put(payment.clone().with(values! {
            appliedEntries: format!("{} {number}", payment.text(APPLIED)).trim(),
            appliesToInvoiceNumber: "",
        }));
    }
    // The entry has a new version, so that a request from before the change is stale.
    let entry = company.put(entry);
    Ok(shown(company, &payment, &entry))
}
