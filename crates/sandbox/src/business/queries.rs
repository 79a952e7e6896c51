//! What the finance routes add to stored rows. A value's name is the one that a field `shows`.

use countersign_table::Value;
use rust_decimal::Decimal;

use super::detail::counts_in_amount;
use super::ledger::{Side, accounts, sources};
use super::{add_days, calendar, dimension, page};
use crate::data::{Company, Row, Values, values};
use crate::schema::Set;
use crate::schema::finance::ACCOUNTS;
use crate::schema::ledgers::{ACCOUNTING_PERIODS, DIMENSION_SETS};
use crate::schema::master::DIMENSION_VALUES;

pub(super) fn show(company: &Company, set: &'static Set, stored: &Row, added: &Values) -> Row {
    let mut row = page::show(company, set, stored);
    for (at, spec) in set.layout().specs.iter().enumerate() {
        if let Some((_, value)) = added.iter().find(|(name, _)| *name == spec.source) {
            row.set_at(at, value.clone());
        }
    }
    row
}

pub fn as_stored(_: &Company, _: &Row) -> Option<Values> {
    Some(Vec::new())
}

pub fn closing_code(_: &Company, _: &Row) -> Option<Values> {
    Some(values! { sourceCode: sources::CLOSING })
}

/// The last period only marks where a year would start, and has no end.
pub fn period(company: &Company, period: &Row) -> Option<Values> {
    let day = period.date("startingDate");
    let mut starts = company.rows(&ACCOUNTING_PERIODS).map(|it| it.date("startingDate"));
    let mut years = calendar::year_starts(company);
    let year_start = calendar::year_starts(company).take_while(|start| *start <= day).last()?;
    let mut values = values! { fiscalYearStartDate: year_start };
    if let Some((next, year)) = starts.find(|it| *it > day).zip(years.find(|it| *it > day)) {
        let ends =
            values! { endingDate: add_days(next, -1), fiscalYearEndDate: add_days(year, -1) };
        values.extend(ends);
    }
    Some(values)
}

fn statement(account: &Row) -> &'static str {
    if accounts::is_income_statement(account) { "Income Statement" } else { "Balance Sheet" }
}

pub fn account(company: &Company, account: &Row) -> Option<Values> {
    let above = company.rows(&ACCOUNTS).take_while(|it| it.id != account.id);
    let level = account.integer("indentation") - 1;
    let parent = above.filter(|it| it.integer("indentation") == level).last();
    let subcategory = account.text("subCategory");
    let first_of_it =
        company.rows(&ACCOUNTS).position(|it| it.text("subCategory") == subcategory)?;
    Some(values! {
        incomeBalance: statement(account),
        parentAccountNumber: parent.map_or("", |it| it.text("number")),
        subCategoryNumber: if subcategory.is_empty() { 0 } else { first_of_it as i64 + 1 },
    })
}

pub fn signed(_: &Company, entry: &Row) -> Option<Values> {
    Some(values! { amount: entry.decimal("debitAmount") - entry.decimal("creditAmount") })
}

pub fn in_statement(company: &Company, entry: &Row, wanted: &str) -> Option<Values> {
    company.get(entry.guid("accountId")).filter(|account| statement(account) == wanted)?;
    Some([signed(company, entry)?, values! { incomeBalance: wanted }].concat())
}

/// Tables leave the local currency blank; only the standard API fills it in.
fn currency(company: &Company, row: &Row) -> Value {
    let code = row.text("currencyCode");
    if code == company.information().text("currencyCode") { "" } else { code }.into()
}

pub fn party(company: &Company, party: &Row) -> Option<Values> {
    let side = Side::of_party(party.set);
    let entries = company.indexed(side.entries, party.get("number"));
    let balance: Decimal = entries.map(|entry| entry.decimal("remainingLocal")).sum();
    Some(values! { currencyCode: currency(company, party), owedLocal: balance * side.sign })
}

fn sides(details: &[&Row]) -> Values {
    let sum = |field, sign: Decimal| -> Decimal {
        details.iter().map(|it| (it.decimal(field) * sign).max(Decimal::ZERO)).sum()
    };
    values! {
        debitAmount: sum("amount", Decimal::ONE),
        creditAmount: sum("amount", Decimal::NEGATIVE_ONE),
        debitAmountLocalCurrency: sum("amountLocal", Decimal::ONE),
        creditAmountLocalCurrency: sum("amountLocal", Decimal::NEGATIVE_ONE),
    }
}

pub fn party_entry(company: &Company, entry: &Row) -> Option<Values> {
    let details = company.indexed(Side::of_party(entry.set).details, entry.get("entryNumber"));
    let details: Vec<_> = details.filter(|it| counts_in_amount(it.text("entryType"))).collect();
    Some([sides(&details), values! { currencyCode: currency(company, entry) }].concat())
}

fn entry_of(company: &Company, detail: &Row) -> Option<Row> {
    company.entry(Side::of_party(detail.set).entries, detail.integer("ledgerEntry"))
}

pub fn detail(company: &Company, detail: &Row) -> Option<Values> {
    let entry = entry_of(company, detail)?;
    let inherited = values! {
        currencyCode: currency(company, &entry),
        initialEntryGLobalDim1: entry.text("globalDimension1Code"),
        initialEntryGLobalDim2: entry.text("globalDimension2Code"),
    };
    Some([sides(&[detail]), inherited].concat())
}

pub fn joined_detail(company: &Company, detail: &Row) -> Option<Values> {
    let entry = entry_of(company, detail)?;
    let in_amount = counts_in_amount(detail.text("entryType"));
    let mut values = values! {
        entryDate: entry.date("postingDate"),
        inAmount: in_amount,
        appliedEntry: if in_amount { 0 } else { detail.integer("applyingEntry") },
    };
    let inherited = ["dueDate", "open", "documentDate", "dimensionSetID", "closedAt"];
    values.extend(inherited.map(|field| (field, entry.get(field).clone())));
    let invoices = Side::of_party(detail.set).invoices;
    if let Some(invoice) = company.find(invoices, detail.text("documentNumber")) {
        let terms = company.get(invoice.guid("paymentTermsId"));
        values.extend(values! {
            invoiceNumber: invoice.text("number"),
            paymentTerms: terms.as_ref().map_or("", |terms| terms.text("code")),
            discountDate: invoice.date("invoiceDate"),
        });
    }
    Some(values)
}

pub fn dimension_value(company: &Company, value: &Row) -> Option<Values> {
    let dimension = company.get(value.guid("dimensionId"))?;
    let position = company.rows(&DIMENSION_VALUES).position(|it| it.id == value.id)?;
    let global = dimension::GLOBAL.iter().position(|code| *code == dimension.text("code"));
    Some(values! {
        dimensionCode: dimension.text("code"),
        dimensionDisplayName: dimension.text("displayName"),
        dimensionValueCode: value.text("code"),
        dimensionValueName: value.text("displayName"),
        dimensionValueId: position as i64 + 1,
        globalDimensionNumber: global.map_or(0, |at| at as i64 + 1),
    })
}

pub fn dimension_set_entry(company: &Company, member: &Row) -> Option<Values> {
    dimension_value(company, &company.get(member.guid("valueId"))?)
}

/// One row for a whole set, in the place of its first member.
pub fn flat_dimension_set(company: &Company, member: &Row) -> Option<Values> {
    let members: Vec<_> = company.indexed(&DIMENSION_SETS, member.get("members")).collect();
    members.first().filter(|first| first.id == member.id)?;
    let values: Vec<_> = members.iter().filter_map(|it| company.get(it.guid("valueId"))).collect();
    let [first, second] = dimension::global_values(company, &values);
    Some(values! {
        valueCount: values.len() as i64,
        dimension1ValueCode: first.text("code"),
        dimension1ValueName: first.text("displayName"),
        dimension2ValueCode: second.text("code"),
        dimension2ValueName: second.text("displayName"),
    })
}
