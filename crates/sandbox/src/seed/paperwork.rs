//! Documents that are not what they seem, and the set-up that makes them so. Drafts bring their own
//! numbers, so that those series stand where the history left them.

use rust_decimal::Decimal;

use crate::business::document::{
    CREDIT_MEMO, Document, INVOICE, PURCHASE_CREDIT_MEMO, PURCHASE_INVOICE, PURCHASE_ORDER,
};
use crate::business::{add_days, existing, flow, insert, media, modify, receipt, stored, tax};
use crate::data::{Company, Row, Values, values};
use crate::fault::Outcome;
use crate::schema::master::VENDORS;
use crate::schema::trade::{
    DISPUTE_STATUSES, DOCUMENT_ATTACHMENTS, PRICES, PURCHASE_SETUP, TAX_GROUPS,
};

pub(super) fn add(company: &mut Company) -> Outcome {
    company.put(company.new_row(&PURCHASE_SETUP));
    tax_groups(company)?;
    price_lists(company)?;
    released_drafts(company)?;
    part_received_order(company)?;
    purchase_credit_memos(company)?;
    collection_notes(company)?;
    if has_vat(company) {
        input_vat(company)?;
    }
    Ok(())
}

pub(super) fn has_vat(company: &Company) -> bool {
    company.information().text("country") != "US"
}

fn tax_groups(company: &mut Company) -> Outcome {
    let standard = company.profile().decimal("taxPercent");
    let reduced = has_vat(company).then_some(("REDUCED", "Reduced rate", Decimal::from(7)));
    let usual =
        [(tax::STANDARD, "Standard rate", standard), (tax::EXEMPT, "No tax", Decimal::ZERO)];
    for (code, name, percent) in usual.into_iter().chain(reduced) {
        let mut group = values! { code: code, displayName: name, percent: percent };
        if has_vat(company) {
            group.extend(values! { taxType: "VAT", identifier: format!("VAT{percent}") });
        }
        insert(company, &TAX_GROUPS, group)?;
    }
    Ok(())
}

fn price_lists(company: &mut Company) -> Outcome {
    for (item, side, party, least, price) in [
        ("1100", "Vendor", "V10020", 0, 180),
        ("1100", "Vendor", "V10020", 10, 170),
        ("1101", "Vendor", "V10020", 0, 95),
        ("1100", "Customer", "", 10, 330),
    ] {
        let line = values! {
            itemNumber: item, side: side, partyNumber: party, minimumQuantity: least, price: price,
        };
        insert(company, &PRICES, line)?;
    }
    Ok(())
}

/// A document of one line, dated `age` days ago.
fn draft(
    company: &mut Company,
    document: &Document,
    age: i64,
    mut header: Values,
    mut line: Values,
) -> Outcome<Row> {
    header.extend(values! { postingDate: add_days(company.today(), -age) });
    let header = insert(company, document.header, header)?;
    line.extend(values! { documentId: header.id });
    insert(company, document.lines, line)?;
    stored(company, &header)
}

fn post(company: &mut Company, draft: &Row) -> Outcome<Row> {
    flow::post(company, draft)?;
    stored(company, draft)
}

fn expense(account: &str, amount: i64) -> Values {
    values! { lineType: "Account", lineObjectNumber: account, quantity: 1, unitCost: amount }
}

fn attach(company: &mut Company, parent: &Row, name: &str, text: &str) -> Outcome {
    let file = values! { parentId: parent.id, fileName: name };
    let file = insert(company, &DOCUMENT_ATTACHMENTS, file)?;
    media::attach_content(company, &file, text.as_bytes()).map(drop)
}

/// They show as `Open`, and the invoice as overdue, but neither is in any ledger.
fn released_drafts(company: &mut Company) -> Outcome {
    for (document, number, age, quantity) in
        [(&INVOICE, "SI0901", 75, 8), (&CREDIT_MEMO, "SC0901", 6, 1)]
    {
        let header = values! { number: number, customerNumber: "C10080" };
        let line = values! { lineObjectNumber: "1002", quantity: quantity };
        let header = draft(company, document, age, header, line)?;
        document.release(company, &header)?;
    }
    Ok(())
}

/// Twelve of twenty have come, and the vendor's bill for them has not.
fn part_received_order(company: &mut Company) -> Outcome {
    let header = values! { number: "PO0901", vendorNumber: "V10060" };
    let line = values! {
        lineObjectNumber: "1120", quantity: 20, directUnitCost: 240, receiveQuantity: 12,
    };
    let order = draft(company, &PURCHASE_ORDER, 0, header, line)?;
    receipt::receive(company, &order)?;
    for line in company.children(PURCHASE_ORDER.lines, order.id) {
        modify(company, &line, values! { receiveQuantity: 8 })?;
    }
    attach(
        company,
        &order,
        "Delivery note.txt",
        "Order PO0901: 12 of 20 delivered, 8 to follow.\n",
    )?;
    let vendor = existing(company, &VENDORS, "V10060")?;
    attach(company, &vendor, "Terms.txt", "Each delivery is invoiced by itself. Net 30 days.\n")
}

/// One that is posted, one that is only released, and one that cancels a bill.
fn purchase_credit_memos(company: &mut Company) -> Outcome {
    let header = |number, theirs| {
        values! { number: number, vendorNumber: "V10160", vendorCreditMemoNumber: theirs }
    };
    let document = &PURCHASE_CREDIT_MEMO;
    let memo = draft(company, document, 0, header("PC0901", "CN-3107"), expense("6500", 85))?;
    post(company, &memo)?;
    let memo = draft(company, document, 0, header("PC0902", "CN-3121"), expense("6500", 40))?;
    document.release(company, &memo)?;

    let header =
        values! { number: "PI0901", vendorNumber: "V10160", vendorInvoiceNumber: "F-5520" };
    let bill = draft(company, &PURCHASE_INVOICE, 0, header, expense("6500", 310))?;
    let bill = post(company, &bill)?;
    flow::cancel_invoice(company, &bill)
}

/// Two overdue invoices that nobody should be reminded of.
fn collection_notes(company: &mut Company) -> Outcome {
    for (code, name) in [("PRICE", "Wrong price"), ("QUALITY", "Faulty goods")] {
        insert(company, &DISPUTE_STATUSES, values! { code: code, displayName: name })?;
    }
    let promise = values! { promisedPayDate: add_days(company.today(), 10) };
    for (customer, note) in [("C10130", values! { disputeStatus: "QUALITY" }), ("C10040", promise)]
    {
        let is_unpaid =
            |it: &&Row| (it.text("customerNumber"), it.text("status")) == (customer, "Open");
        let oldest = company.rows(INVOICE.header).find(is_unpaid).cloned();
        if let Some(invoice) = oldest {
            modify(company, &invoice, note)?;
        }
    }
    Ok(())
}

/// Domestic vendors charge VAT from now on, and one has sent a bill with it.
fn input_vat(company: &mut Company) -> Outcome {
    let supplier = existing(company, &VENDORS, "V10030")?;
    modify(company, &supplier, values! { taxLiable: true })?;
    let vendor = values! {
        number: "V10900", displayName: "Elbwerk Bürobedarf GmbH", city: "Hamburg", country: "DE",
        taxLiable: true,
    };
    insert(company, &VENDORS, vendor)?;
    let header =
        values! { number: "PI0902", vendorNumber: "V10900", vendorInvoiceNumber: "RE-8841" };
    let bill = draft(company, &PURCHASE_INVOICE, 0, header, expense("6100", 200))?;
    post(company, &bill).map(drop)
}
