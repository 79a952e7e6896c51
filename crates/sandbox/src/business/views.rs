//! Reading: the rows of any set, and the sets that are computed from the ledgers.

use countersign_table::Value;
use rust_decimal::Decimal;
use uuid::Uuid;

use super::ledger::{PURCHASES, SALES, Side, net_change, turnover};
use super::{page, queries};
use crate::data::{Company, Period, Row, Values, values};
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
    /// The days that its FlowFilter lets count.
    pub period: Period,
    pub parent: Uuid,
}

impl Default for Ask {
    fn default() -> Self {
        Self { period: Period::ALWAYS, parent: Uuid::nil() }
    }
}

impl Ask {
    /// A report that is given no date is of today alone.
    fn period_or_today(&self, company: &Company) -> Period {
        if self.period == Period::ALWAYS { Period::day(company.today()) } else { self.period }
    }
}

/// A stored row as callers see it, if they do.
pub fn present(company: &Company, mut row: Row) -> Option<Row> {
    (row.set.calculate)(company, &mut row);
    (row.set.shows)(&row).then_some(row)
}

/// The row in a slot of a stored set or of a query over one, as callers see it.
pub fn at(company: &Company, set: &'static Set, slot: usize) -> Option<Row> {
    let stored = company.at(set.table(), slot)?;
    let Source::Query(_, add) = set.source else { return present(company, stored) };
    let mut row = queries::show(company, set, &stored, &add(company, &stored)?);
    if !set.sortable {
        // The rows of a query, unlike those of a page, have no ETag.
        row.id = Uuid::nil();
    }
    Some(row)
}

fn scan(company: &Company, set: &'static Set) -> impl Iterator<Item = Row> {
    company.slots(set.table(), 0).filter_map(move |slot| at(company, set, slot))
}

/// Every row of a set.
pub fn list(company: &Company, set: &'static Set, ask: &Ask) -> Vec<Row> {
    match set.source {
        Source::Stored | Source::Query(..) => scan(company, set).collect(),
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
    let fits = |row: &Row| wanted.iter().all(|(field, value)| row.get(field) == value);
    let mut rows = match (set.source, wanted.first()) {
        (Source::Query(..), _) => scan(company, set).filter(fits).collect(),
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
    rows.retain(fits);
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

pub fn aged_receivables(company: &Company, ask: &Ask) -> Vec<Row> {
    let labels = || {
        values! {
            period1Label: "1 - 30 days", period2Label: "31 - 60 days", period3Label: "Over 60 days",
        }
    };
    aged(company, ask, &SALES, &AGED_RECEIVABLES)
        .into_iter()
        .map(|row| row.with(labels()))
        .collect()
}

pub fn aged_payables(company: &Company, ask: &Ask) -> Vec<Row> {
    aged(company, ask, &PURCHASES, &AGED_PAYABLES)
}

/// A row for each party, by days overdue, and a last one of totals. As in Business Central, the
/// amounts are in local currency although `currencyCode` is the party's, and they are what is open
/// now: another `agedAsOfDate` only moves them between the periods.
fn aged(company: &Company, ask: &Ask, side: &'static Side, set: &'static Set) -> Vec<Row> {
    let day = ask.period_or_today(company).last.day;
    let blank = Row::blank(set).with(values! { agedAsOfDate: day, periodLengthFilter: "30D" });
    let (mut rows, mut total) = (Vec::new(), blank.clone().with(values! { name: "Total" }));
    for party in company.rows(side.party) {
        let mut row = blank.clone().with(values! {
            name: party.text("displayName"),
            currencyCode: party.text("currencyCode"),
        });
        row.set_at(0, party.id.into());
        row.set_at(1, party.get("number").clone());
        for entry in company.indexed(side.entries, party.get("number")) {
            let period = match day.duration_since(entry.date("dueDate")).as_hours() / 24 {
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
    let period = ask.period_or_today(company);
    let has_end = period.last != Period::ALWAYS.last;
    let balance = |account: &Row| {
        let row = Row::blank(&TRIAL_BALANCES).with(values! {
            accountId: account.id,
            number: account.text("number"),
            accountType: account.text("accountType"),
            display: account.text("displayName"),
            dateFilter: if has_end { period.last.day } else { company.today() },
        });
        if ["Heading", "Begin-Total"].contains(&account.text("accountType")) {
            return row;
        }
        let [debit, credit] = turnover(company, account, period);
        let balance = net_change(company, account, Period::until(period.last));
        row.with(values! {
            totalDebit: grouped(debit.abs()),
            totalCredit: grouped(credit.abs()),
            balanceAtDateDebit: grouped(balance),
            balanceAtDateCredit: grouped(-balance),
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
        let total = sum(entries.filter(|it| ask.period.covers(it.moment())), "netLocal");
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
    let counts = |it: &&Row| it.text("entryType") == "Sale" && ask.period.covers(it.moment());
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
