//! Receiving what a purchase order plans to, apart from invoicing it.

use rust_decimal::Decimal;

use super::document::PURCHASE_ORDER;
use super::ledger::Voucher;
use super::{Edit, Series, flow, stored};
use crate::data::{Company, Row, values};
use crate::fault::{Outcome, require};
use crate::schema::trade::{RECEIPT_LINES, RECEIPTS};

/// Keeps an order line's next receipt within what is outstanding, and its next invoice within what
/// will have been received.
pub fn plan(edit: &mut Edit) -> Outcome {
    let is_anew = edit.changed("quantity") || edit.changed("lineType");
    let received = edit.row.decimal("receivedQuantity");
    let outstanding = edit.row.decimal("quantity") - received;
    require!(
        received.is_zero() || outstanding >= Decimal::ZERO,
        "The quantity cannot be less than the \"receivedQuantity\"."
    );
    let to_receive = within(edit, "receiveQuantity", outstanding, is_anew)?;
    let uninvoiced = received + to_receive - edit.row.decimal("invoicedQuantity");
    within(edit, "invoiceQuantity", uninvoiced, is_anew || edit.sent("receiveQuantity")).map(drop)
}

fn within(edit: &mut Edit, field: &str, most: Decimal, is_anew: bool) -> Outcome<Decimal> {
    if is_anew {
        edit.suggest(field, most);
    }
    let planned = edit.row.decimal(field);
    require!(
        (most.min(Decimal::ZERO)..=most.max(Decimal::ZERO)).contains(&planned),
        "You cannot handle more than {most} units."
    );
    Ok(planned)
}

pub fn receive_and_invoice(company: &mut Company, order: &Row) -> Outcome {
    receive(company, order)?;
    flow::invoice_order(company, &stored(company, order)?)
}

/// The stock rises at once, and its cost comes with the invoice. The API has no action for this.
pub fn receive(company: &mut Company, order: &Row) -> Outcome {
    let mut lines = company.children(PURCHASE_ORDER.lines, order.id);
    lines.retain(|line| !line.decimal("receiveQuantity").is_zero());
    if lines.is_empty() {
        return Ok(());
    }
    let number = Series("PR", 10_001, 1).next(company, &RECEIPTS);
    let voucher = Voucher::new(order.date("postingDate"), "", number, "");
    let mut receipt = company.new_row(&RECEIPTS);
    receipt.copy_from(order);
    let receipt = company.put(receipt.with(values! {
        number: voucher.number.as_str(),
        orderNumber: order.text("number"),
        invoiceDate: order.date("orderDate"),
        dueDate: PURCHASE_ORDER.due_date(company, order),
    }));
    for line in lines {
        let quantity = line.decimal("receiveQuantity");
        let item = company.get(line.guid("itemId"));
        let mut copy = company.new_row(&RECEIPT_LINES);
        copy.copy_from(&line);
        company.put(copy.with(values! {
            documentId: receipt.id,
            lineType: if item.is_some() { "Item" } else { "G/L Account" },
            unitCost: line.decimal(PURCHASE_ORDER.price),
            quantity: quantity,
        }));
        if let Some(item) = item {
            let details = values! {
                entryType: "Purchase", sourceType: "Vendor",
                sourceNumber: order.text("vendorNumber"), documentType: "Purchase Receipt",
                quantity: quantity,
            };
            voucher.item_entry(company, &item, details);
        }
        let received = line.decimal("receivedQuantity") + quantity;
        company
            .put(line.with(values! { receivedQuantity: received, receiveQuantity: Decimal::ZERO }));
    }
    let lines = company.children(PURCHASE_ORDER.lines, order.id);
    let is_whole = lines.iter().all(|line| line.get("receivedQuantity") == line.get("quantity"));
    company.put(order.clone().with(values! { status: "Open", fullyReceived: is_whole }));
    Ok(())
}
