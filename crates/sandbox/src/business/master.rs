//! Rules for customers, vendors, items and setup.

use countersign_odata::typed::apply_formula;
use rust_decimal::Decimal;

use super::document::DOCUMENTS;
use super::ledger::{self, Side, Voucher, accounts};
use super::{Edit, Series, remove_with_children, times};
use crate::data::{Company, Row, values};
use crate::fault::{Fault, Outcome, require};
use crate::schema::finance::ITEM_ENTRIES;
use crate::schema::master::{CUSTOMERS, ITEMS, PAYMENT_TERMS};
use crate::schema::routes::stored_sets;
use crate::schema::trade::DOCUMENT_ATTACHMENTS;

pub fn save_party(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    if *edit.row.set == CUSTOMERS && edit.row.text("displayName").is_empty() {
        return Err(Fault::required("A \"displayName\" must be provided."));
    }
    let email = edit.row.text("email");
    let is_address = |part: &str| part.matches('@').count() == 1 && !part.trim().contains(' ');
    if !email.is_empty() && !email.split(';').all(is_address) {
        return Err(Fault::invalid_value(format!("The email address \"{email}\" is not valid.")));
    }
    edit.number_from(company, Side::of_party(edit.row.set).series);
    edit.relate_currency(company)?;
    edit.check_id(company, "paymentTermsId", &PAYMENT_TERMS)?;
    keep_used_number(company, &edit)?;
    Ok(company.put(edit.row))
}

pub fn calculate_balance(company: &Company, party: &mut Row) {
    let side = Side::of_party(party.set);
    let entries = || company.indexed(side.entries, party.get("number")).filter(|e| e.flag("open"));
    let total = |field| entries().map(|entry| entry.decimal(field)).sum::<Decimal>() * side.sign;
    let (balance, local) = (total("remaining"), total("remainingLocal"));
    // The API gives a customer's balance in their own currency, and a vendor's in the local one.
    party.set(side.balance, if *party.set == CUSTOMERS { balance } else { local });
    party.offer("balanceInCurrency", balance);
    party.offer("balanceLocal", local);
}

pub fn save_item(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    edit.number_from(company, Series("", 1000, 1));
    edit.fill("baseUnitOfMeasureCode", "PCS");
    for field in ["unitPrice", "unitCost"] {
        require!(edit.row.decimal(field) >= Decimal::ZERO, "The \"{field}\" cannot be negative.");
    }
    keep_used_number(company, &edit)?;
    let has_entries = company.indexed(&ITEM_ENTRIES, edit.row.get("number")).next().is_some();
    require!(
        !(has_entries && edit.changed("type")),
        "You cannot change the type of item {} because it has ledger entries.",
        edit.row.text("number")
    );
    if edit.sent("inventory") {
        let difference = edit.row.decimal("inventory") - on_hand(company, &edit.row);
        adjust_stock(company, &edit.row, difference)?;
        edit.row.set("inventory", Decimal::ZERO);
    }
    Ok(company.put(edit.row))
}

fn adjust_stock(company: &mut Company, item: &Row, quantity: Decimal) -> Outcome {
    if quantity.is_zero() {
        return Ok(());
    }
    require!(
        is_stocked(item),
        "Type must be equal to 'Inventory' in Item {}.",
        item.text("number")
    );
    let cost = times(quantity, item.decimal("unitCost"))?;
    let number = Series("IA", 1001, 1).next(company, &ITEM_ENTRIES);
    let voucher = Voucher::new(company.today(), "", number, "Inventory adjustment")
        .from(ledger::sources::INVENTORY_COST);
    let kind = if quantity.is_sign_positive() { "Positive Adjmt." } else { "Negative Adjmt." };
    let details = values! { entryType: kind, quantity: quantity, costAmountActual: cost };
    voucher.item_entry(company, item, details);
    ledger::transfer(company, &voucher, accounts::INVENTORY, accounts::ADJUSTMENTS, cost)
}

pub fn is_stocked(item: &Row) -> bool {
    item.text("type") == "Inventory"
}

fn on_hand(company: &Company, item: &Row) -> Decimal {
    let entries = company.indexed(&ITEM_ENTRIES, item.get("number"));
    entries.filter(|_| is_stocked(item)).map(|entry| entry.decimal("quantity")).sum()
}

pub fn calculate_inventory(company: &Company, item: &mut Row) {
    item.set("inventory", on_hand(company, item));
}

pub fn save_payment_terms(company: &mut Company, edit: Edit) -> Outcome<Row> {
    let formula = edit.row.text("dueDateCalculation");
    if apply_formula(company.today(), formula).is_none() {
        return Err(Fault::invalid_value(format!("\"{formula}\" is not a date formula.")));
    }
    Ok(company.put(edit.row))
}

pub fn save_bank_account(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    edit.number_from(company, Series("B", 10, 10));
    edit.fill("ledgerAccount", accounts::CHECKING);
    edit.relate_currency(company)?;
    Ok(company.put(edit.row))
}

/// Whether any record names this one.
fn is_used(company: &Company, row: &Row) -> bool {
    let entries = match row.set {
        set if *set == ITEMS => Some(&ITEM_ENTRIES),
        set => DOCUMENTS.iter().find(|it| it.side.party == set).map(|it| it.side.entries),
    };
    let id = row.id.into();
    let names_it = |other: &Row| other.id != row.id && other.values().contains(&id);
    entries.is_some_and(|entries| company.indexed(entries, row.get("number")).next().is_some())
        || stored_sets()
            .filter(|set| **set != DOCUMENT_ATTACHMENTS)
            .any(|set| company.rows(set).any(names_it))
}

/// Business Central would carry a new number into every entry and document.
pub fn keep_used_number(company: &Company, edit: &Edit) -> Outcome {
    let field = edit.row.set.index.field().unwrap_or("number");
    if let Some(old) = edit.old.as_ref().filter(|_| edit.changed(field)) {
        let number = old.text(field);
        require!(!is_used(company, old), "The sandbox cannot rename {number}: it is in use.");
    }
    Ok(())
}

pub fn save_currency(company: &mut Company, edit: Edit) -> Outcome<Row> {
    keep_used_number(company, &edit)?;
    Ok(company.put(edit.row))
}

pub fn remove_unused(company: &mut Company, row: &Row) -> Outcome {
    require!(
        !is_used(company, row),
        "You cannot delete {} {} because there are ledger entries or documents that use it.",
        row.set.type_name,
        row.text(row.set.index.field().unwrap_or("number"))
    );
    remove_with_children(company, row)
}
