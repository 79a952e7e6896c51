//! Business Central's application: what a write is checked against, and what it sets off.
//! Nothing here undoes a refused write; the caller drops the transaction.

pub mod application;
pub mod calendar;
pub mod codeunits;
pub mod detail;
pub mod dimension;
pub mod document;
mod edit;
pub mod flow;
pub mod journal;
pub mod ledger;
pub mod line;
pub mod master;
pub mod media;
pub mod page;
pub mod payment;
pub mod posting;
mod price;
pub mod queries;
pub mod receipt;
pub mod rental;
pub mod security;
pub mod tax;
pub mod views;

pub use edit::Edit;
use jiff::Span;
use jiff::civil::Date;
use rust_decimal::{Decimal, RoundingStrategy};

use crate::data::{Company, Row, Values, values};
use crate::fault::{Fault, Outcome};
use crate::schema::master::NUMBER_SERIES;
use crate::schema::{Set, Source};

/// The largest decimal that Business Central stores.
const MOST_AMOUNT: Decimal = Decimal::from_parts(0x5D89_FFFF, 0x0163_4578, 0, false, 2);

pub fn insert(company: &mut Company, set: &'static Set, values: Values) -> Outcome<Row> {
    if let Source::Page(bases) = set.source {
        return page::insert(company, set, bases, values);
    }
    let edit = Edit::new(company, company.new_row(set), values)?;
    (set.save)(company, edit)
}

pub fn modify(company: &mut Company, row: &Row, values: Values) -> Outcome<Row> {
    if let Source::Page(_) = row.set.source {
        return page::modify(company, row, values);
    }
    let current =
        if let Source::View(_) = row.set.source { row.clone() } else { stored(company, row)? };
    let edit = Edit::new(company, current, values)?;
    (row.set.save)(company, edit)
}

pub fn delete(company: &mut Company, row: &Row) -> Outcome {
    let row = stored(company, row)?;
    (row.set.remove)(company, &row)
}

/// The row as it is stored now, where `row` may be an older copy or a page's.
pub fn stored(company: &Company, row: &Row) -> Outcome<Row> {
    company.get(row.id).ok_or_else(|| Fault::no_record("The record has been deleted."))
}

pub fn remove_with_children(company: &mut Company, row: &Row) -> Outcome {
    for link in
        row.set.links.iter().filter(|link| link.many && link.target.parent_field().is_some())
    {
        for child in company.children(link.target, row.id) {
            remove_with_children(company, &child)?;
        }
    }
    company.erase(row);
    Ok(())
}

/// The row of `set` with this number or code.
pub fn existing(company: &Company, set: &Set, code: &str) -> Outcome<Row> {
    company.find(set, code).ok_or_else(|| {
        Fault::no_record(format!(
            "The {} does not exist. Identification fields and values: No.='{code}'",
            set.type_name
        ))
    })
}

/// A number series: its prefix, its first number and its step.
#[derive(Clone, Copy)]
pub struct Series(pub &'static str, pub i64, pub i64);

impl Series {
    /// Takes the next number that no row of `set` has.
    pub fn next(self, company: &mut Company, set: &Set) -> String {
        let Self(prefix, first, step) = self;
        let name = if prefix.is_empty() { set.name.to_uppercase() } else { prefix.to_owned() };
        let series = company.find(&NUMBER_SERIES, &name).unwrap_or_else(|| {
            company.new_row(&NUMBER_SERIES).with(values! { prefix: name, last: first - step })
        });
        let mut number = series.integer("last") + step;
        while company.find(set, &format!("{prefix}{number}")).is_some() {
            number += step;
        }
        company.put(series.with(values! { last: number }));
        format!("{prefix}{number}")
    }
}

/// A product, in cents.
pub fn times(a: Decimal, b: Decimal) -> Outcome<Decimal> {
    let product = a.checked_mul(b).filter(|product| product.abs() <= MOST_AMOUNT);
    let product = product.ok_or_else(|| Fault::rule("Overflow: the amount is too large."))?;
    Ok(product.round_dp_with_strategy(2, RoundingStrategy::MidpointAwayFromZero))
}

pub fn percent_of(amount: Decimal, percent: Decimal) -> Outcome<Decimal> {
    times(amount, percent / Decimal::ONE_HUNDRED)
}

pub fn add_days(date: Date, days: i64) -> Date {
    Span::new().try_days(days).map_or(date, |span| date.saturating_add(span))
}
