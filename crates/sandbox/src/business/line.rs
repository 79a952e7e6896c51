//! Document lines: what they sell or buy, at what price, with what tax.

use rust_decimal::Decimal;

use super::document::{Document, ORDER};
use super::ledger::check_direct_posting;
use super::{Edit, existing, percent_of, price, receipt, remove_with_children, tax, times};
use crate::data::{Company, Row, Values, values};
use crate::fault::{Fault, Outcome, require};
use crate::schema::Set;
use crate::schema::finance::ACCOUNTS;
use crate::schema::master::ITEMS;

/// What can be changed on the line of a released order.
const PLANNING_FIELDS: [&str; 3] = ["shipQuantity", "receiveQuantity", "invoiceQuantity"];

/// An order line's quantity to deliver next, and its quantity delivered.
pub fn delivery_fields(document: &Document) -> [&'static str; 2] {
    if document.is_sale() {
        ["shipQuantity", "shippedQuantity"]
    } else {
        ["receiveQuantity", "receivedQuantity"]
    }
}

pub fn save(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    let document = Document::of(&edit.row)?;
    if edit.row.guid("documentId").is_nil() && edit.sent("documentNumber") {
        let header = existing(company, document.header, edit.row.text("documentNumber"))?;
        edit.row.set("documentId", header.id);
    }
    let header = edit.parent(company)?;
    let only_plans = document.kind == "Order"
        && !edit.is_new()
        && edit.changed_fields().all(|field| PLANNING_FIELDS.contains(&field));
    if !only_plans {
        check_open(document, &header)?;
    }
    edit.number_line(company, &header, "sequence")?;
    if edit.is_new() {
        edit.row.set("documentType", document.kind);
        edit.row.set("documentNumber", header.text("number"));
        edit.row.set("discountAppliedBeforeTax", true);
        edit.suggest("shipmentDate", header.date("postingDate"));
        edit.suggest("expectedReceiptDate", header.date("postingDate"));
    }
    require!(
        !edit.changed("lineObjectNumber")
            || edit.old.as_ref().is_none_or(|old| old.text("lineObjectNumber").is_empty()),
        "The value for \"lineObjectNumber\" cannot be modified."
    );
    tax::check_code(company, &edit)?;
    relate_object(company, document, &header, &mut edit)?;
    price::follow_quantity(company, document, &header, &mut edit)?;
    require!(
        edit.row.text("lineType") != "Comment" || edit.row.decimal("quantity").is_zero(),
        "A line of type Comment cannot have a quantity. Specify a \"lineType\" and a number."
    );
    match document.kind {
        "Order" if document.is_sale() => plan_shipment(&mut edit)?,
        "Order" => receipt::plan(&mut edit)?,
        _ => {}
    }
    if edit.sent("discountAmount") && !edit.sent("discountPercent") {
        let gross = times(edit.row.decimal("quantity"), edit.row.decimal(document.price))?;
        let ratio = edit.row.decimal("discountAmount").checked_div(gross).unwrap_or_default();
        edit.row.set("discountPercent", ratio.saturating_mul(Decimal::ONE_HUNDRED).round_dp(5));
    } else {
        rediscount(document, &mut edit.row)?;
    }
    let line = priced(company, document, &header, edit.row)?;
    let line = company.put(line);
    document.total(company, header)?;
    super::stored(company, &line)
}

pub fn remove(company: &mut Company, line: &Row) -> Outcome {
    let document = Document::of(line)?;
    let header = existing(company, document.header, line.text("documentNumber"))?;
    check_open(document, &header)?;
    remove_with_children(company, line)?;
    document.total(company, header).map(drop)
}

fn check_open(document: &Document, header: &Row) -> Outcome {
    document.check_unposted(header)?;
    require!(
        document.kind == "Quote" || header.text("status") == "Draft",
        "Status must be equal to 'Open' in {} {}. Current value is 'Released'.",
        document.title,
        header.text("number")
    );
    Ok(())
}

/// Resolves the item or account, and takes its description, price and tax group.
fn relate_object(company: &Company, document: &Document, header: &Row, edit: &mut Edit) -> Outcome {
    if edit.changed("accountId") {
        edit.suggest("lineType", "Account");
    } else if edit.changed("itemId") || (edit.is_new() && edit.changed("lineObjectNumber")) {
        edit.suggest("lineType", "Item");
    }
    if edit.old.as_ref().is_some_and(|old| old.get("lineType") != edit.row.get("lineType")) {
        let blank = Row::blank(edit.row.set);
        for field in ["itemId", "accountId", "lineObjectNumber", "quantity", document.price] {
            edit.suggest(field, blank.get(field).clone());
        }
    }
    let object = match edit.row.text("lineType") {
        "Item" => edit.relate(company, ["itemId", "lineObjectNumber"], &ITEMS)?,
        "Account" => edit.relate(company, ["accountId", "lineObjectNumber"], &ACCOUNTS)?,
        "Comment" => None,
        other => return Err(Fault::no_relation(format!("The company has no {other} records."))),
    };
    let Some(object) = object else { return Ok(()) };
    edit.suggest("description", object.text("displayName"));
    if *object.set == ACCOUNTS {
        edit.suggest("taxCode", tax::of_account(company, &object));
        return check_direct_posting(&object);
    }
    check_item(&object)?;
    edit.suggest("description2", object.text("displayName2"));
    edit.suggest("unitOfMeasureCode", object.text("baseUnitOfMeasureCode"));
    edit.suggest("taxCode", object.text("taxGroupCode"));
    edit.suggest(document.price, price::usual(company, document, header, &object, &edit.row)?);
    Ok(())
}

pub fn check_item(item: &Row) -> Outcome {
    if item.flag("blocked") {
        let number = item.text("number");
        return Err(Fault::invalid_value(format!(
            "Blocked must be equal to 'No' in Item: No.={number}."
        )));
    }
    Ok(())
}

/// The sandbox ships and invoices in one step, so the two quantities are always the same.
fn plan_shipment(edit: &mut Edit) -> Outcome {
    let [next, done] = delivery_fields(&ORDER);
    let outstanding = edit.row.decimal("quantity") - edit.row.decimal(done);
    require!(
        edit.row.decimal(done).is_zero() || outstanding >= Decimal::ZERO,
        "The quantity cannot be less than the \"{done}\"."
    );
    let planned = match [next, "invoiceQuantity"].into_iter().find(|field| edit.sent(field)) {
        Some(field) => edit.row.decimal(field),
        None if edit.changed("quantity") || edit.changed("lineType") => outstanding,
        None => edit.row.decimal(next),
    };
    require!(
        (outstanding.min(Decimal::ZERO)..=outstanding.max(Decimal::ZERO)).contains(&planned),
        "You cannot handle more than {outstanding} units."
    );
    edit.row.set(next, planned);
    edit.row.set("invoiceQuantity", planned);
    Ok(())
}

/// Brings the discount amount in line with its percentage.
pub fn rediscount(document: &Document, line: &mut Row) -> Outcome {
    let gross = times(line.decimal("quantity"), line.decimal(document.price))?;
    line.set("discountAmount", percent_of(gross, line.decimal("discountPercent"))?);
    Ok(())
}

/// The line with its amounts, before any invoice discount.
pub fn priced(company: &Company, document: &Document, header: &Row, line: Row) -> Outcome<Row> {
    if !(Decimal::ZERO..=Decimal::ONE_HUNDRED).contains(&line.decimal("discountPercent")) {
        return Err(Fault::invalid_value("The line discount must be between 0 and 100 percent."));
    }
    let taxed = document.payer(company, header)?.flag("taxLiable");
    let percent = if taxed { tax::percent(company, line.text("taxCode")) } else { Decimal::ZERO };
    let gross = times(line.decimal("quantity"), line.decimal(document.price))?;
    let amount = gross - times(line.decimal("discountAmount"), Decimal::ONE)?;
    let tax = percent_of(amount, percent)?;
    let amounts = values! {
        amountExcludingTax: amount, taxPercent: percent, totalTaxAmount: tax,
        amountIncludingTax: amount + tax,
    };
    Ok(with_net(line.with(amounts), Decimal::ZERO, tax))
}

pub fn with_net(mut line: Row, invoice_discount: Decimal, tax: Decimal) -> Row {
    let net = line.decimal("amountExcludingTax") - invoice_discount;
    line.offer("invoiceDiscountAllocation", invoice_discount);
    line.with(values! { netAmount: net, netTaxAmount: tax, netAmountIncludingTax: net + tax })
}

/// After a change of party or currency, items go back to their list prices.
pub fn reprice_all(company: &mut Company, document: &Document, header: &Row) -> Outcome {
    for mut line in company.children(document.lines, header.id) {
        if let Some(item) = company.get(line.guid("itemId")) {
            line.set(document.price, price::usual(company, document, header, &item, &line)?);
        }
        rediscount(document, &mut line)?;
        let line = priced(company, document, header, line)?;
        company.put(line);
    }
    Ok(())
}

/// What an extension that enforces prices does to a request: the price is lost.
pub fn forget_price(set: &Set, values: &mut Values) {
    let Some(document) = Document::holding(set) else { return };
    if !values.contains(&("lineType", "Account".into())) {
        values.retain(|(name, _)| *name != document.price);
    }
}
