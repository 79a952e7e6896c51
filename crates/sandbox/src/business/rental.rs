//! Rules of the fictional rental extension.

use rust_decimal::Decimal;

use super::{Edit, Series, times};
use crate::data::{Company, Row, values};
use crate::fault::{Outcome, require};
use crate::schema::extension::CONTRACT_LINES;
use crate::schema::master::{CUSTOMERS, ITEMS};

/// A month's rent is this share of the item's price, unless the line says otherwise.
const MONTHLY_SHARE: Decimal = Decimal::from_parts(5, 0, 0, false, 2);

pub fn save_contract(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    edit.number_from(company, Series("RC", 1001, 1));
    edit.fill("startDate", company.today());
    if let Some(customer) = edit.relate(company, ["customerId", "customerNumber"], &CUSTOMERS)? {
        edit.row.set("customerName", customer.text("displayName"));
    }
    require!(!edit.row.guid("customerId").is_nil(), "A \"customerNumber\" must be provided.");
    Ok(company.put(edit.row))
}

pub fn calculate_amount(company: &Company, contract: &mut Row) {
    let lines = company.children(&CONTRACT_LINES, contract.id);
    contract.set("monthlyAmount", lines.iter().map(|it| it.decimal("amount")).sum::<Decimal>());
}

pub fn save_line(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    let contract = edit.parent(company)?;
    require!(contract.text("status") == "Draft", "The contract is active.");
    edit.number_line(company, &contract, "lineNumber")?;
    if let Some(item) = edit.relate(company, ["itemId", "itemNumber"], &ITEMS)? {
        edit.suggest("description", item.text("displayName"));
        edit.suggest("monthlyRate", times(item.decimal("unitPrice"), MONTHLY_SHARE)?);
    }
    let amount = times(edit.row.decimal("quantity"), edit.row.decimal("monthlyRate"))?;
    Ok(company.put(edit.row.with(values! { amount: amount })))
}

pub fn activate(company: &mut Company, contract: &Row) -> Outcome {
    require!(contract.text("status") == "Draft", "The contract is already active.");
    require!(
        !company.children(&CONTRACT_LINES, contract.id).is_empty(),
        "The contract has no lines."
    );
    company.put(contract.clone().with(values! { status: "Active" }));
    Ok(())
}
