//! Applying a vendor payment to an open entry, which does more than its one field says.

use countersign_books::Role;
use countersign_books::journals::APPLY_VENDOR_ENTRIES;
use countersign_table::Value;

use crate::write::examine::Examined;
use crate::{Request, Stop};

/// Refuses a change that would do anything but set `applied` to the value that it sends.
pub(super) fn check(row: &Examined<'_>) -> Result<(), Stop> {
    let object = &row.tool.object;
    let is_application = object.standard().is_some_and(|set| set.name == APPLY_VENDOR_ENTRIES);
    let (true, Request::Modify { record, values }) = (is_application, &row.request) else {
        return Ok(());
    };
    let Some((header, payment)) = row.header() else { return Ok(()) };
    let of_entry = |role| object.api_value(&record.values, role);
    let of_payment = |role| header.object.api_value(payment, role);
    let is_applied = *of_entry(Role::Applied) == Value::Boolean(true);
    let fault = match row.sent(Role::Applied).filter(|_| values.len() == 1) {
        None => "Only applied can be changed.",
        _ if is_applied && of_entry(Role::AppliedBy) != of_payment(Role::DocumentNumber) => {
            "Another payment is applied to this entry."
        }
        Some(sent) if sent == of_entry(Role::Applied) => {
            "applied has this value already, and sending it again would reverse it."
        }
        _ if is_applied => return Ok(()),
        _ if of_payment(Role::Amount).as_decimal().is_none_or(|amount| amount.is_zero()) => {
            "Give the payment its amount first, or Business Central fills in one that nobody approved."
        }
        _ if !of_payment(Role::AppliesToNumber).is_blank() => {
            "The payment names an invoice, which this would take away. Clear appliesToInvoiceNumber first."
        }
        _ => return Ok(()),
    };
    Err(Stop::Invalid(fault.to_owned()))
}
