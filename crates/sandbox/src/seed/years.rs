//! The fiscal years: their budgets, the closing of those that have ended, and the dates on which
//! posting is still allowed. This comes after every other posting.

use jiff::ToSpan;
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::Profile;
use crate::business::ledger::{accounts, net_change};
use crate::business::{add_days, calendar, dimension};
use crate::data::{Company, Moment, Period, values};
use crate::fault::Outcome;
use crate::schema::finance::ACCOUNTS;
use crate::schema::ledgers::{ACCOUNTING_PERIODS, BUDGET_ENTRIES, BUDGETS};
use crate::schema::master::DIMENSION_VALUES;

/// An account, its dimension values, and a month's amount for each point of [`Profile::busy`].
const BUDGET: [(&str, &[&str], i64); 11] = [
    ("4000", &["SALES", "EAST"], -450),
    ("4000", &["SALES", "WEST"], -400),
    ("4000", &["SALES", "EXPORT"], -200),
    ("4100", &["SALES"], -40),
    ("5000", &["SALES"], 580),
    ("6000", &["ADM"], 280),
    ("6100", &["WAREHOUSE"], 6),
    ("6100", &["ADM"], 4),
    ("6200", &["ADM"], 75),
    ("6400", &["SALES"], 8),
    ("6600", &["ADM"], 7),
];

pub(super) fn finish(company: &mut Company, profile: &Profile, first_day: Date) -> Outcome {
    calendar::set_up(
        company,
        calendar::year_start(first_day, profile.first_month),
        company.today(),
    );
    let this_year = calendar::year_start(company.today(), profile.first_month);
    let next_year = this_year.saturating_add(1.year());
    for start in [this_year.saturating_sub(1.year()), this_year] {
        budget(company, profile, start);
    }
    close_before(company, this_year)?;
    company.put(company.ledger_setup().with(values! {
        allowPostingFrom: company.today().first_of_month().saturating_sub(1.month()),
        allowPostingTo: add_days(next_year.saturating_add(1.year()), -1),
    }));
    // Business Central shows the last year that has a period, which has not begun.
    company.put(company.information().with(values! { currentFiscalYearStartDate: next_year }));
    Ok(())
}

fn budget(company: &mut Company, profile: &Profile, start: Date) {
    let year = start.saturating_add(11.months()).year();
    let (name, description) = (format!("FY{year}"), format!("Budget for the fiscal year {year}"));
    let budget = values! { name: name.as_str(), description: description };
    company.put(company.new_row(&BUDGETS).with(budget));
    for month in start.series(1.month()).take(12) {
        for (account, codes, amount) in BUDGET {
            let entry = company.new_entry(&BUDGET_ENTRIES).with(values! {
                budgetName: name.as_str(),
                date: month,
                accountNumber: account,
                amount: Decimal::from(amount * i64::from(profile.busy)),
            });
            let values: Vec<_> =
                codes.iter().filter_map(|code| company.find(&DIMENSION_VALUES, code)).collect();
            let entry = dimension::in_set(company, entry, &values);
            company.put(entry);
        }
    }
}

/// Close Year, and then Close Income Statement, for each year that ended before this day.
fn close_before(company: &mut Company, day: Date) -> Outcome {
    let periods: Vec<_> = company.rows(&ACCOUNTING_PERIODS).cloned().collect();
    for period in periods {
        let start = period.date("startingDate");
        company.put(period.with(values! { closed: start < day, dateLocked: start <= day }));
    }
    let closed = company.rows(&ACCOUNTS).filter(|account| {
        account.text("accountType") == "Posting" && accounts::is_income_statement(account)
    });
    let closed: Vec<_> = closed.cloned().collect();
    for end in calendar::closed_year_ends(company).collect::<Vec<_>>() {
        let (voucher, mut result) = (calendar::closing_voucher(end), Decimal::ZERO);
        for account in &closed {
            let balance = net_change(company, account, Period::until(Moment::on(end)));
            voucher.entry(company, account.text("number"), -balance, &[])?;
            result += balance;
        }
        voucher.entry(company, accounts::RETAINED_EARNINGS, result, &[])?;
    }
    Ok(())
}
