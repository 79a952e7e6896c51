//! Books of format 1 hold entries, but not where they came from or what was applied to what.
//! This works both out. It changes no amount, and no record that a caller could change.

mod details;
mod sources;

use crate::business::calendar;
use crate::business::ledger::{PURCHASES, SALES};
use crate::data::Company;
use crate::fault::Outcome;
use crate::schema::finance::LEDGER_ENTRIES;
use crate::schema::ledgers::LEDGER_SETUP;
use crate::schema::trade::PURCHASE_SETUP;

/// Leaves a company of the present format as it is.
pub fn company(company: &mut Company) -> Outcome {
    if company.rows(&LEDGER_SETUP).next().is_some() {
        return Ok(());
    }
    // Those books had calendar years, closed none, and allowed every posting date.
    let today = company.today();
    let days = || company.rows(&LEDGER_ENTRIES).map(|entry| entry.date("postingDate"));
    let (first, last) = (days().min().unwrap_or(today), days().fold(today, Ord::max));
    calendar::set_up(company, first.first_of_year(), last);
    company.put(company.new_row(&PURCHASE_SETUP));
    for side in [&SALES, &PURCHASES] {
        details::replay(company, side)?;
    }
    sources::trace(company)
}
