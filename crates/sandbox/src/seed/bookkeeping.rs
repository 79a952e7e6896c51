//! What the accountant posts by journal, with no document behind it.

use jiff::ToSpan;
use rust_decimal::Decimal;

use super::HISTORY_DAYS;
use crate::business::ledger::{self, Side, Voucher, accounts, exchange_rate, net_change};
use crate::business::{Series, add_days, existing, stored, times};
use crate::data::{Company, Moment, Period, Row, values};
use crate::fault::Outcome;
use crate::schema::finance::{ACCOUNTS, JOURNALS};
use crate::schema::master::{CUSTOMERS, DIMENSION_VALUES, VENDORS};

/// Invoices of the system before this one: the party, the number, the amount, and the day of the
/// history on which it is paid.
const BROUGHT_IN: [(&str, &str, i64, Option<i64>); 4] = [
    ("C10190", "OB-7741", 2_340, None),
    ("C10220", "OB-7758", 1_850, Some(20)),
    ("V10150", "OB-2210", 420, Some(12)),
    ("V10190", "OB-2216", 960, None),
];

/// Payments that name no invoice: the party, the amount, and the days left in the history.
const ON_ACCOUNT: [(&str, i64, i64); 2] = [("C10220", 500, 17), ("V10150", 300, 9)];

/// A wrong depreciation and its correction: the amount, and the days left in the history.
const CORRECTED: [(i64, i64); 2] = [(1_150, 100), (-1_150, 70)];

pub(super) fn post_day(company: &mut Company, days_left: i64, size: Decimal) -> Outcome {
    let day = HISTORY_DAYS - days_left;
    if day == 0 {
        book(company, "Opening balance", [accounts::CHECKING, "3000"], 150_000.into(), "")?;
        book(company, "Opening balance", ["1500", "2500"], 48_000.into(), "")?;
    }
    for (party, number, amount, paid) in BROUGHT_IN {
        if day == 0 {
            bring_in(company, &party_of(company, party)?, number, amount.into())?;
        } else if paid == Some(day) {
            let party = party_of(company, party)?;
            let side = Side::of_party(party.set);
            let entry = company.indexed(side.entries, party.get("number")).next().cloned();
            pay(company, &party, amount.into(), entry.as_slice())?;
        }
    }
    for (party, amount, _) in ON_ACCOUNT.into_iter().filter(|it| it.2 == days_left) {
        pay(company, &party_of(company, party)?, amount.into(), &[])?;
    }
    let today = company.today();
    if today.day() == 1 {
        book(company, "Rent", ["6200", accounts::CHECKING], size * Decimal::from(75), "ADM")?;
        book(company, "Salaries", ["6000", accounts::CHECKING], size * Decimal::from(290), "ADM")?;
        book(company, "Depreciation", ["6950", "1510"], 800.into(), "")?;
    }
    for (amount, _) in CORRECTED.into_iter().filter(|it| it.1 == days_left) {
        let correction = amount < 0;
        let voucher = Voucher { correction, ..Voucher::new(today, "", "DEP-VAN", "Depreciation") };
        ledger::transfer(company, &voucher, "6950", "1510", amount.into())?;
    }
    if today.day() == 20 && today.month() % 3 == 1 {
        settle_tax(company)?;
    }
    Ok(())
}

fn party_of(company: &Company, number: &str) -> Outcome<Row> {
    existing(company, if number.starts_with('C') { &CUSTOMERS } else { &VENDORS }, number)
}

fn book(
    company: &mut Company,
    text: &str,
    [debit, credit]: [&str; 2],
    amount: Decimal,
    department: &str,
) -> Outcome {
    let number = Series("G", 10_001, 1).next(company, &JOURNALS);
    let mut voucher = Voucher::new(company.today(), "", number, text);
    voucher.dimensions.extend(company.find(&DIMENSION_VALUES, department));
    ledger::transfer(company, &voucher, debit, credit, amount)
}

fn bring_in(company: &mut Company, party: &Row, number: &str, amount: Decimal) -> Outcome {
    let voucher = Voucher::new(company.today(), "Invoice", number, "Opening balance");
    let amount = amount * Side::of_party(party.set).sign;
    let local = times(amount, exchange_rate(company, party.text("currencyCode"), voucher.date)?)?;
    voucher.entry(company, "3000", -local, &[])?;
    let due = values! { dueDate: add_days(voucher.date, 14) };
    voucher.party_entry(company, party, [amount, local], due).map(drop)
}

/// Pays over the tax that was charged in the last quarter.
fn settle_tax(company: &mut Company) -> Outcome {
    let quarter_end = company.today().first_of_month().saturating_sub(1.day());
    let account = existing(company, &ACCOUNTS, accounts::SALES_TAX)?;
    let owed = -net_change(company, &account, Period::until(Moment::on(quarter_end)));
    let number = quarter_end.strftime("TAX-%Y-%m").to_string();
    let voucher = Voucher::new(company.today(), "", number, "Tax return");
    ledger::transfer(company, &voucher, accounts::SALES_TAX, accounts::CHECKING, owed)
}

/// Posts one payment from or to the party, in its currency, and applies it to these entries. Its
/// text is the bank's, which names neither the party nor an invoice.
pub(super) fn pay(company: &mut Company, party: &Row, amount: Decimal, entries: &[Row]) -> Outcome {
    let side = Side::of_party(party.set);
    let prefix = if *party.set == CUSTOMERS { "CR" } else { "VP" };
    let number = Series(prefix, 10_001, 1).next(company, &JOURNALS);
    let text = if number.ends_with(['3', '7']) { "Check" } else { "Bank transfer" };
    let voucher = Voucher {
        balancing: company.find(&ACCOUNTS, accounts::CHECKING),
        ..Voucher::new(company.today(), "Payment", number, text).from(side.payment_source)
    };
    let amount = -amount * side.sign;
    let local = times(amount, exchange_rate(company, party.text("currencyCode"), voucher.date)?)?;
    voucher.entry(company, accounts::CHECKING, -local, &[])?;
    let payment = voucher.party_entry(company, party, [amount, local], Vec::new())?;
    for entry in entries {
        let payment = stored(company, &payment)?;
        ledger::apply(company, side, &voucher, [entry.clone(), payment])?;
    }
    Ok(())
}
