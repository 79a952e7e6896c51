//! The tax on a document's line. Books that have no tax groups know one rate, and take any code.

use rust_decimal::Decimal;

use super::Edit;
use crate::data::{Company, Row};
use crate::fault::Outcome;
use crate::schema::trade::TAX_GROUPS;

pub const STANDARD: &str = "TAXABLE";
pub const EXEMPT: &str = "NONTAXABLE";

pub fn check_code(company: &Company, edit: &Edit) -> Outcome {
    let code = edit.row.text("taxCode");
    let is_known = code.is_empty()
        || company.find(&TAX_GROUPS, code).is_some()
        || company.rows(&TAX_GROUPS).next().is_none();
    if edit.sent("taxCode") && !is_known {
        return Err(edit.unrelated("taxCode", &code.into(), &TAX_GROUPS));
    }
    Ok(())
}

/// The group of a line for an account that names none. Only VAT is charged on services.
pub fn of_account(company: &Company, account: &Row) -> &'static str {
    let is_vat = company.find(&TAX_GROUPS, STANDARD).is_some_and(|it| it.text("taxType") == "VAT");
    if is_vat && account.text("category") == "Expense" { STANDARD } else { "" }
}

/// For a party that is liable to tax.
pub fn percent(company: &Company, code: &str) -> Decimal {
    match company.find(&TAX_GROUPS, code) {
        Some(group) => group.decimal("percent"),
        None if ["", EXEMPT].contains(&code) => Decimal::ZERO,
        None => company.profile().decimal("taxPercent"),
    }
}

/// Under VAT, a line takes a product posting group and shows that group's VAT identifier.
pub fn show_code(company: &Company, line: &mut Row) {
    let group = company.find(&TAX_GROUPS, line.text("taxCode"));
    if let Some(group) = group.filter(|group| !group.text("identifier").is_empty()) {
        line.set("taxCode", group.text("identifier"));
    }
}
