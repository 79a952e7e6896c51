//! Fiscal years, and the dates on which posting is allowed.

use jiff::ToSpan;
use jiff::civil::Date;

use super::ledger::{Voucher, sources};
use super::{add_days, dimension};
use crate::data::{Company, values};
use crate::fault::{Outcome, require};
use crate::schema::ledgers::{ACCOUNTING_PERIODS, LEDGER_SETUP};

/// The first day of the year that starts in `month` and holds `day`.
pub fn year_start(day: Date, month: i8) -> Date {
    day.first_of_month().saturating_sub((day.month() - month).rem_euclid(12).months())
}

/// Makes the general ledger setup, with no limit on posting, and monthly periods from `first` to
/// the start of the year after that of `last`. Business Central's Create Year ends likewise.
pub fn set_up(company: &mut Company, first: Date, last: Date) {
    let information = company.information();
    let currency = information.text("currencyCode");
    company.put(company.new_row(&LEDGER_SETUP).with(values! {
        localCurrencyCode: currency,
        localCurrencySymbol: if currency == "EUR" { "€" } else { "$" },
        shortcutDimension1Code: dimension::GLOBAL[0],
        shortcutDimension2Code: dimension::GLOBAL[1],
    }));
    let last = year_start(last, first.month()).saturating_add(1.year());
    for start in first.series(1.month()).take_while(|start| *start <= last) {
        company.put(company.new_row(&ACCOUNTING_PERIODS).with(values! {
            startingDate: start,
            name: start.strftime("%B").to_string(),
            newFiscalYear: start.month() == first.month(),
            dateLocked: start == first,
        }));
    }
}

pub fn year_starts(company: &Company) -> impl Iterator<Item = Date> {
    let periods = company.rows(&ACCOUNTING_PERIODS);
    periods.filter(|it| it.flag("newFiscalYear")).map(|it| it.date("startingDate"))
}

/// The last day of each closed year, oldest first.
pub fn closed_year_ends(company: &Company) -> impl Iterator<Item = Date> {
    let periods = || company.rows(&ACCOUNTING_PERIODS);
    let ends = periods().zip(periods().skip(1));
    ends.filter(|(last, next)| last.flag("closed") && next.flag("newFiscalYear"))
        .map(|(_, next)| add_days(next.date("startingDate"), -1))
}

pub fn closing_voucher(year_end: Date) -> Voucher {
    let number = format!("CLOSE{}", year_end.year());
    let voucher = Voucher::new(year_end, "", number, "Close Income Statement");
    Voucher { closing: true, source: sources::CLOSING, ..voucher }
}

/// Only the setup's range stops a posting. A closed year does not.
pub fn check_posting_date(company: &Company, day: Date) -> Outcome {
    let setup = company.ledger_setup();
    let is_late = !setup.get("allowPostingTo").is_blank() && day > setup.date("allowPostingTo");
    require!(
        day >= setup.date("allowPostingFrom") && !is_late,
        "Posting Date is not within your range of allowed posting dates."
    );
    Ok(())
}
