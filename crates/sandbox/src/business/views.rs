//! Reading: the rows of any set, and the sets that are computed from the ledgers.

use countersign_table::Value;
use jiff::civil::Date;
use rust_decimal::Decimal;
use uuid::Uuid;

use super::ledger::{PURCHASES, SALES, Side, net_change};
use super::page;
use crate::data::{Company, Row, Values, values};
use crate::schema::extension::ITEM_SALES;
use crate::schema::finance::{
    ACCOUNTS, AGED_PAYABLES, AGED_RECEIVABLES, CUSTOMER_SALES, FINANCIAL_DETAILS, ITEM_ENTRIES,
    TRIAL_BALANCES,
};
use crate::schema::master::ITEMS;
use crate::schema::{Link, Set, Source, Type};

/// What a request tells a view.
#[derive(Clone, Copy)]
pub struct Ask {
    /// The first and last day that its FlowFilter lets count.
    pub period: (Date, Date),
    pub parent: Uuid,
}

impl Default for Ask {
    fn default() -> Self {
        Self { period: (Date::MIN, Date::MAX), parent: Uuid::nil() }
    }
}

impl Ask {
    fn covers(&self, date: Date) -> bool {
        (self.period.0..=self.period.1).contains(&date)
    }
}

/// A stored row as callers see it, if they do.
pub fn present(company: &Company, mut row: Row) -> Option<Row> {
    (row.set.calculate)(company, &mut row);
    (row.set.shows)(&row).then_some(row)
}

/// Every row of a set, but for filler entries.
pub fn list(company: &Company, set: &'static Set, ask: &Ask) -> Vec<Row> {
    match set.source {
        Source::Stored => company.rows(set).filter_map(|it| present(company, it.clone())).collect(),
        Source::View(view) => view(company, ask),
        Source::Page(bases) => page::list(company, set, bases),
    }
}

/// The rows in which each of these fields has its value.
pub fn matching(company: &Company, set: &'static Set, wanted: &[(&str, Value)]) -> Vec<Row> {
    let is_id = |field| {
        set.position(field).is_some_and(|at| matches!(set.layout().specs[at].kind, Type::Id))
    };
    let shown = |row: Row| Some(row).filter(|it| it.set == set).and_then(|it| present(company, it));
    let mut rows = match (set.source, wanted.first()) {
        (Source::Stored, Some((field, Value::Guid(id)))) if is_id(field) => {
            company.get(*id).and_then(shown).into_iter().collect()
        }
        (Source::Stored, Some((field, value))) if set.index.field() == Some(field) => {
            company.indexed(set, value).cloned().filter_map(shown).collect()
        }
        // A path names its parent last.
        _ if let Some((_, Value::Guid(id))) = wanted.last() => {
            list(company, set, &Ask { parent: *id, ..Ask::default() })
        }
        _ => list(company, set, &Ask::default()),
    };
    rows.retain(|row| wanted.iter().all(|(field, value)| row.get(field) == value));
    rows
}

/// The values that the rows under a navigation have.
pub fn linking(row: &Row, link: &Link) -> Values {
    link.pairs.iter().map(|(here, there)| (*there, row.get(here).clone())).collect()
}

fn sum<'a>(rows: impl Iterator<Item = &'a Row>, field: &str) -> Decimal {
    rows.map(|row| row.decimal(field)).sum()
}

pub fn financial_details(company: &Company, _: &Ask) -> Vec<Row> {
    let details = |customer: &Row| {
        let entries = || company.indexed(SALES.entries, customer.get("number"));
        let overdue = entries().filter(|entry| entry.date("dueDate") < company.today());
        Row::blank(&FINANCIAL_DETAILS).with(values! {
            id: customer.id,
            number: customer.text("number"),
            balance: sum(entries(), "remainingLocal"),
            totalSalesExcludingTax: sum(entries(), "netLocal"),
            overdueAmount: sum(overdue, "remainingLocal"),
            lastModifiedDateTime: customer.get("lastModifiedDateTime").clone(),
        })
    };
    company.rows(SALES.party).map(details).collect()
}

pub fn aged_receivables(company: &Company, _: &Ask) -> Vec<Row> {
    let labels = || {
        values! {
            period1Label: "1 - 30 days", period2Label: "31 - 60 days", period3Label: "Over 60 days",
        }
    };
    aged(company, &SALES, &AGED_RECEIVABLES).into_iter().map(|row| row.with(labels())).collect()
}

pub fn aged_payables(company: &Company, _: &Ask) -> Vec<Row> {
    aged(company, &PURCHASES, &AGED_PAYABLES)
}

/// A row for each party, by days overdue today, and a last one of totals. As in Business Central,
/// the amounts are in local currency although `currencyCode` is the party's.
fn aged(company: &Company, side: &'static Side, set: &'static Set) -> Vec<Row> {
    let today = company.today();
    let blank = Row::blank(set).with(values! { agedAsOfDate: today, periodLengthFilter: "30D" });
    let (mut rows, mut total) = (Vec::new(), blank.clone().with(values! { name: "Total" }));
    for party in company.rows(side.party) {
        let mut row = blank.clone().with(values! {
            name: party.text("displayName"),
            currencyCode: party.text("currencyCode"),
        });
        row.set_at(0, party.id.into());
        row.set_at(1, party.get("number").clone());
        for entry in company.indexed(side.entries, party.get("number")) {
            let period = match today.duration_since(entry.date("dueDate")).as_hours() / 24 {
                ..=0 => "currentAmount",
                1..=30 => "period1Amount",
                31..=60 => "period2Amount",
                _ => "period3Amount",
            };
            for field in [period, "balanceDue"] {
                for sum in [&mut row, &mut total] {
                    sum.set(
                        field,
                        sum.decimal(field) + entry.decimal("remainingLocal") * side.sign,
                    );
                }
            }
        }
        rows.push(row);
    }
    rows.push(total);
    rows
}

pub fn trial_balances(company: &Company, ask: &Ask) -> Vec<Row> {
    let last = if ask.period.1 == Date::MAX { company.today() } else { ask.period.1 };
    let balance = |account: &Row| {
        let change = net_change(company, account, |date| date <= last && ask.covers(date));
        let balance = net_change(company, account, |date| date <= last);
        Row::blank(&TRIAL_BALANCES).with(values! {
            accountId: account.id,
            number: account.text("number"),
            accountType: account.text("accountType"),
            display: account.text("displayName"),
            totalDebit: grouped(change),
            totalCredit: grouped(-change),
            balanceAtDateDebit: grouped(balance),
            balanceAtDateCredit: grouped(-balance),
            dateFilter: last,
        })
    };
    company.rows(&ACCOUNTS).map(balance).collect()
}

/// The positive part of an amount as American English shows it: `1,234.50`.
fn grouped(amount: Decimal) -> String {
    let mut text = format!("{:.2}", amount.max(Decimal::ZERO).abs());
    for at in (1..text.len() - 3).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}

pub fn customer_sales(company: &Company, ask: &Ask) -> Vec<Row> {
    let sales = |customer: &Row| {
        let entries = company.indexed(SALES.entries, customer.get("number"));
        let total = sum(entries.filter(|it| ask.covers(it.date("postingDate"))), "netLocal");
        (!total.is_zero()).then(|| {
            Row::blank(&CUSTOMER_SALES).with(values! {
                customerId: customer.id,
                customerNumber: customer.text("number"),
                name: customer.text("displayName"),
                totalSalesAmount: total,
            })
        })
    };
    company.rows(SALES.party).filter_map(sales).collect()
}

pub fn item_sales(company: &Company, ask: &Ask) -> Vec<Row> {
    let counts = |it: &&Row| it.text("entryType") == "Sale" && ask.covers(it.date("postingDate"));
    let sales = |item: &Row| {
        let entries = || company.indexed(&ITEM_ENTRIES, item.get("number")).filter(counts);
        entries().next()?;
        Some(Row::blank(&ITEM_SALES).with(values! {
            itemNumber: item.text("number"),
            description: item.text("displayName"),
            quantity: -sum(entries(), "quantity"),
            salesAmount: sum(entries(), "salesAmountActual"),
            costAmount: -sum(entries(), "costAmountActual"),
        }))
    };
    company.rows(&ITEMS).filter_map(sales).collect()
}
