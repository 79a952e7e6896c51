//! The actions that move a document along: quote, order, invoice, correction.

use rust_decimal::Decimal;

use super::document::{Document, INVOICE, ORDER};
use super::ledger::Voucher;
use super::{detail, dimension, line, posting, remove_with_children, stored, times};
use crate::data::{Company, Row, values};
use crate::fault::{Fault, Outcome, require};

pub fn post(company: &mut Company, header: &Row) -> Outcome {
    posting::post(company, Document::of(header)?, header.clone()).map(drop)
}

/// No mail leaves the sandbox.
pub fn send(company: &mut Company, header: &Row) -> Outcome {
    let (document, mut header) = (Document::of(header)?, header.clone());
    require!(
        !header.text("email").is_empty()
            || !document.payer(company, &header)?.text("email").is_empty(),
        "An email address must be specified on the document or for the customer."
    );
    if document.kind == "Quote" {
        header = header.with(values! { status: "Sent", sentDate: company.now });
    }
    company.put(header);
    Ok(())
}

pub fn and_send(
    company: &mut Company,
    row: &Row,
    first: fn(&mut Company, &Row) -> Outcome,
) -> Outcome {
    first(company, row)?;
    send(company, &stored(company, row)?)
}

pub fn release(company: &mut Company, order: &Row) -> Outcome {
    require!(!company.children(ORDER.lines, order.id).is_empty(), "There is nothing to release.");
    company.put(order.clone().with(values! { status: "Open" }));
    Ok(())
}

pub fn reopen(company: &mut Company, order: &Row) -> Outcome {
    company.put(order.clone().with(values! { status: "Draft" }));
    Ok(())
}

pub fn make_order(company: &mut Company, quote: &Row) -> Outcome {
    draft_from(company, quote, &ORDER, "quantity")?;
    remove_with_children(company, quote)
}

pub fn make_invoice(company: &mut Company, quote: &Row) -> Outcome {
    draft_from(company, quote, &INVOICE, "quantity")?;
    remove_with_children(company, quote)
}

/// Delivers and invoices what is planned. An order with nothing left is deleted.
pub fn invoice_order(company: &mut Company, order: &Row) -> Outcome {
    let document = Document::of(order)?;
    let target = document.invoice();
    let mut invoice = draft_from(company, order, target, "invoiceQuantity")?.with(values! {
        orderId: order.id,
        orderNumber: order.text("number"),
        postingDate: order.date("postingDate"),
        invoiceDate: order.date("postingDate"),
    });
    invoice.set("dueDate", target.due_date(company, &invoice));
    posting::post(company, target, invoice)?;

    let [next, done] = line::delivery_fields(document);
    let mut finished = true;
    for mut line in company.children(document.lines, order.id) {
        let delivered = line.decimal(done) + line.decimal(next);
        let invoiced = line.decimal("invoicedQuantity") + line.decimal("invoiceQuantity");
        let left = line.decimal("quantity") - invoiced;
        finished &= left.is_zero();
        line.set(done, delivered);
        line.set(next, line.decimal("quantity") - delivered);
        company.put(line.with(values! { invoicedQuantity: invoiced, invoiceQuantity: left }));
    }
    company.put(order.clone().with(values! { status: "Open" }));
    if finished { remove_with_children(company, order) } else { Ok(()) }
}

pub fn make_corrective_credit_memo(company: &mut Company, invoice: &Row) -> Outcome {
    corrective_draft(company, invoice).map(drop)
}

fn corrective_draft(company: &mut Company, invoice: &Row) -> Outcome<Row> {
    let document = Document::of(invoice)?;
    require!(
        document.is_posted(invoice) && ["Open", "Paid"].contains(&invoice.text("status")),
        "The action applies only to a posted invoice that has not been canceled."
    );
    let memo = draft_from(company, invoice, document.credit_memo(), "quantity")?;
    Ok(company
        .put(memo.with(values! { invoiceId: invoice.id, invoiceNumber: invoice.text("number") })))
}

pub fn cancel_invoice(company: &mut Company, invoice: &Row) -> Outcome {
    let document = Document::of(invoice)?;
    let memo = corrective_draft(company, invoice)?;
    let entry = document.side.entry_of(company, invoice.id);
    require!(
        entry.is_some_and(|entry| entry.get("remaining") == entry.get("amount")),
        "You cannot cancel this posted invoice because it is fully or partially paid."
    );
    let memo = posting::post(company, document.credit_memo(), memo)?;
    mark(company, invoice, &memo)
}

/// Reverses a cancellation: the first invoice is open again, and a new one settles the memo.
pub fn cancel_credit_memo(company: &mut Company, memo: &Row) -> Outcome {
    require!(
        memo.text("status") == "Corrective",
        "The action applies only to a corrective credit memo."
    );
    let target = Document::of(memo)?.invoice();
    let side = target.side;
    let entry_of = |company: &Company, document| {
        side.entry_of(company, document).ok_or_else(|| Fault::rule("The document has no entry."))
    };
    detail::unapply(company, &entry_of(company, memo.id)?)?;
    let invoice = draft_from(company, memo, target, "quantity")?;
    let invoice = posting::post(company, target, invoice)?;
    let entries = [entry_of(company, memo.id)?, entry_of(company, invoice.id)?];
    let voucher = Voucher::of_entry(&entries[1], "Cancellation").from(side.source);
    detail::apply(company, side, &voucher, entries)?;
    mark(company, memo, &invoice)
}

fn mark(company: &mut Company, canceled: &Row, corrective: &Row) -> Outcome {
    for (header, status) in [(canceled, "Canceled"), (corrective, "Corrective")] {
        company.put(stored(company, header)?.with(values! { status: status }));
    }
    Ok(())
}

/// A draft dated today that copies a document, with each line's quantity taken from a field.
fn draft_from(
    company: &mut Company,
    source: &Row,
    target: &Document,
    quantity: &str,
) -> Outcome<Row> {
    let from = Document::of(source)?;
    target.check_not_blocked(&from.payer(company, source)?)?;
    let mut header = company.new_row(target.header);
    header.copy_from(source);
    header = header.with(values! {
        number: target.series.next(company, target.header),
        documentType: target.kind,
        status: "Draft",
        postingDate: company.today(),
    });
    header.set(target.date, company.today());
    if let Some(field) = target.external_number.filter(|_| !from.is_sale() && from.kind != "Order")
    {
        header.set(field, source.text("number"));
    }
    header.offer("dueDate", target.due_date(company, &header));
    header.offer("discountAppliedBeforeTax", true);
    dimension::copy(company, source, &header);

    let (mut whole, mut part) = (Decimal::ZERO, Decimal::ZERO);
    for original in company.children(from.lines, source.id) {
        let mut copy = company.new_row(target.lines);
        copy.copy_from(&original);
        copy = copy.with(values! {
            documentId: header.id, documentType: target.kind, documentNumber: header.text("number"),
        });
        copy.set(target.price, original.decimal(from.price));
        for field in ["quantity", "shipQuantity", "invoiceQuantity"] {
            copy.offer(field, original.decimal(quantity));
        }
        if original.get(quantity) != original.get("quantity") {
            line::rediscount(target, &mut copy)?;
            copy = line::priced(company, target, &header, copy)?;
        }
        whole += original.decimal("amountExcludingTax");
        part += copy.decimal("amountExcludingTax");
        let copy = company.put(copy);
        dimension::copy(company, &original, &copy);
    }
    let share = part.checked_div(whole).unwrap_or_default();
    header.set("discountAmount", times(source.decimal("discountAmount"), share)?);
    target.total(company, header)
}
