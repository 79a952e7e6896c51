//! The two fictional companies. Their records go through the same rules as a caller's.

mod bookkeeping;
mod catalogue;
mod history;
mod journals;
mod paperwork;
mod years;

use std::collections::BTreeMap;
use std::sync::Mutex;

use jiff::civil::Date;
use jiff::tz::Offset;
use rust_decimal::Decimal;

use crate::business::ledger::accounts;
use crate::business::{add_days, insert};
use crate::data::{Books, Company, Values, values};
use crate::fault::Outcome;
use crate::schema::finance::{ACCOUNTS, JOURNALS, PAYMENT_JOURNALS};
use crate::schema::master::{
    BANK_ACCOUNTS, COMPANIES, COMPANY_INFORMATION, CURRENCIES, CUSTOMERS, DIMENSION_VALUES,
    DIMENSIONS, EXCHANGE_RATES, ITEMS, PAYMENT_TERMS, VENDORS,
};
use crate::schema::tables::REASON_CODES;

/// The first company, which keeps its books in US dollars.
pub const COMPANY: &str = "Larkspur Office Supply";
/// The second company, which keeps its books in euros.
pub const SECOND_COMPANY: &str = "Nordlicht Büromöbel GmbH";

const HISTORY_DAYS: i64 = 730;

struct Profile {
    name: &'static str,
    address: &'static str,
    currency: &'static str,
    tax_percent: i64,
    /// The month in which its fiscal year starts.
    first_month: i8,
    customers: usize,
    /// The chance of a sale on any day, in percent.
    busy: u32,
}

const PROFILES: [Profile; 2] = [
    Profile {
        name: COMPANY,
        address: "Larkspur Office Supply|Columbus|OH|US|43215",
        currency: "USD",
        tax_percent: 6,
        first_month: 1,
        customers: 48,
        busy: 32,
    },
    Profile {
        name: SECOND_COMPANY,
        address: "Nordlicht Büromöbel GmbH|Hamburg||DE|20457",
        currency: "EUR",
        tax_percent: 19,
        first_month: 7,
        customers: 26,
        busy: 10,
    },
];

/// The books as of `today`. They are made once a day, and shared until written to.
pub fn books(today: Date) -> Outcome<Books> {
    static MADE: Mutex<Option<(Date, Books)>> = Mutex::new(None);
    let mut made = crate::lock(&MADE);
    if let Some((_, books)) = made.as_ref().filter(|(day, _)| *day == today) {
        return Ok(books.clone());
    }
    let companies = (0..).zip(&PROFILES).map(|(number, profile)| company(number, profile, today));
    let books = Books { companies: companies.collect::<Outcome<_>>()?, revision: 0 };
    Ok(made.insert((today, books)).1.clone())
}

fn company(number: u8, profile: &Profile, today: Date) -> Outcome<Company> {
    let mut company = Company::new(number);
    let first_day = add_days(today, -HISTORY_DAYS);
    set_clock(&mut company, first_day);
    identity(&mut company, profile);
    chart_of_accounts(&mut company);
    currencies(&mut company, profile, first_day)?;
    setup(&mut company)?;
    parties(&mut company, profile)?;
    items(&mut company)?;
    history::play(&mut company, profile, first_day)?;
    paperwork::add(&mut company)?;
    journals::set_up(&mut company)?;
    years::finish(&mut company, profile, first_day)?;
    Ok(company)
}

/// Midnight, so that nothing seeded today lies in the future.
fn set_clock(company: &mut Company, day: Date) {
    company.now = Offset::UTC.to_timestamp(day.into()).unwrap_or(company.now);
}

fn identity(company: &mut Company, profile: &Profile) {
    company.put(company.new_row(&COMPANIES).with(values! {
        systemVersion: "26.0.0.0",
        name: profile.name,
        displayName: format!("{} (fictional)", profile.name),
        systemCreatedAt: company.now,
        systemModifiedAt: company.now,
        taxPercent: Decimal::from(profile.tax_percent),
    }));
    let information = company.new_row(&COMPANY_INFORMATION).with(contact(profile.address, 0));
    company.put(information.with(values! {
        currencyCode: profile.currency,
        industry: "Office furniture",
        experience: "Essential",
    }));
}

/// Addresses under `.example` and numbers in 555-01xx reach nobody.
fn contact(address: &str, at: usize) -> Values {
    let mut parts = address.split('|');
    let mut next = || parts.next().unwrap_or_default();
    let name = next();
    let letters = name.split(' ').take(2).flat_map(str::chars).filter(char::is_ascii_alphabetic);
    let domain = Some(letters.collect::<String>().to_lowercase()).filter(|it| !it.is_empty());
    values! {
        displayName: name,
        addressLine1: format!("{} {}", 12 + at * 37 % 880, catalogue::STREETS[at % 7]),
        city: next(),
        state: next(),
        country: next(),
        postalCode: next(),
        phoneNumber: format!("555-01{at:02}"),
        email: domain.map(|domain| format!("accounts@{domain}.example")).unwrap_or_default(),
    }
}

fn chart_of_accounts(company: &mut Company) {
    let controlled = [accounts::RECEIVABLES, accounts::INVENTORY, accounts::PAYABLES];
    let mut chart = BTreeMap::new();
    for (category, members) in catalogue::ACCOUNTS {
        for &(number, name, subcategory) in members {
            let values = values! {
                displayName: name, category: category, subCategory: subcategory, indentation: 1,
                directPosting: !controlled.contains(&number),
            };
            chart.insert(number, values);
        }
    }
    for (number, name, kind, category, range) in catalogue::OUTLINE {
        let values =
            values! { displayName: name, accountType: kind, category: category, totaling: range };
        chart.insert(number, values);
    }
    for (number, values) in chart {
        let shared =
            values! { number: number, consolidationTranslationMethod: "Average Rate (Manual)" };
        company.put(company.new_row(&ACCOUNTS).with(shared).with(values));
    }
}

fn currencies(company: &mut Company, profile: &Profile, first_day: Date) -> Outcome {
    let (local, foreign): (Vec<_>, Vec<_>) =
        catalogue::CURRENCIES.into_iter().partition(|it| it.0 == profile.currency);
    for (code, name, symbol, worth) in foreign {
        insert(
            company,
            &CURRENCIES,
            values! {
                code: code, displayName: name, symbol: symbol, amountDecimalPlaces: "2:2",
                amountRoundingPrecision: Decimal::new(1, 2),
            },
        )?;
        for (quarter, drift) in (0..).zip([0, 12, 25, 9, -14, -22, -5, 11, 18]) {
            let rate = Decimal::new(worth * (10_000 + drift * 10) / local[0].3, 4);
            company.put(company.new_row(&EXCHANGE_RATES).with(values! {
                currencyCode: code,
                startingDate: add_days(first_day, quarter * 90),
                exchangeRateAmount: Decimal::ONE,
                relationalExchangeRateAmount: rate,
            }));
        }
    }
    Ok(())
}

fn setup(company: &mut Company) -> Outcome {
    for (code, name, formula) in catalogue::PAYMENT_TERMS {
        let terms = values! { code: code, displayName: name, dueDateCalculation: formula };
        insert(company, &PAYMENT_TERMS, terms)?;
    }
    for (code, name, members) in catalogue::DIMENSIONS {
        let id = insert(company, &DIMENSIONS, values! { code: code, displayName: name })?.id;
        for &(code, name) in members {
            insert(
                company,
                &DIMENSION_VALUES,
                values! { code: code, displayName: name, dimensionId: id },
            )?;
        }
    }
    for (number, name, account) in
        [("CHECKING", "Checking", "1010"), ("SAVINGS", "Savings", "1020")]
    {
        insert(
            company,
            &BANK_ACCOUNTS,
            values! {
                number: number, displayName: name, bankAccountNumber: format!("000-{account}"),
                ledgerAccount: account,
            },
        )?;
    }
    for (code, text) in [("DAMAGED", "Damaged in transit"), ("GOODWILL", "Goodwill credit")] {
        insert(company, &REASON_CODES, values! { code: code, description: text })?;
    }
    for (set, code, name, balancing) in [
        (&JOURNALS, "DEFAULT", "Default journal", ""),
        (&JOURNALS, "AGENT", "Lines proposed by agents", accounts::CHECKING),
        (&JOURNALS, "MONTHEND", "Month-end entries", ""),
        (&PAYMENT_JOURNALS, "GENERAL", "Cash receipts", accounts::CHECKING),
    ] {
        insert(
            company,
            set,
            values! { code: code, displayName: name, balancingAccountNumber: balancing },
        )?;
    }
    Ok(())
}

fn parties(company: &mut Company, profile: &Profile) -> Outcome {
    let home = company.information();
    let customers = catalogue::CUSTOMERS[..profile.customers].iter().map(|it| (&CUSTOMERS, *it));
    let vendors = catalogue::VENDORS.iter().map(|it| (&VENDORS, it.0));
    for (at, (set, address)) in customers.enumerate().chain(vendors.enumerate()) {
        let country = address.split('|').nth(3).unwrap_or_default();
        let currency = match country {
            "US" | "JP" => "USD",
            "GB" => "GBP",
            "CA" => "CAD",
            _ => "EUR",
        };
        let terms = company
            .find(&PAYMENT_TERMS, ["30 DAYS", "30 DAYS", "14 DAYS", "30 DAYS", "60 DAYS"][at % 5]);
        let mut values = contact(address, at + 1);
        values.extend(values! {
            currencyCode: currency,
            paymentTermsId: terms.map(|terms| terms.id).unwrap_or_default(),
        });
        if *set == CUSTOMERS {
            values.extend(values! {
                taxLiable: country == home.text("country"),
                salespersonCode: ["AK", "JM", "RT"][at % 3],
            });
        }
        insert(company, set, values)?;
    }
    Ok(())
}

fn items(company: &mut Company) -> Outcome {
    for (line, percent) in catalogue::LINES {
        for (finish, surcharge) in catalogue::FINISHES.into_iter().zip([100, 100, 110]) {
            for (product, category, cents) in catalogue::PRODUCTS {
                let price = cents * percent * surcharge / 100_000 * 10;
                insert(
                    company,
                    &ITEMS,
                    values! {
                        displayName: format!("{line} {product}, {finish}"),
                        itemCategoryCode: category,
                        unitPrice: Decimal::new(price, 2),
                        unitCost: Decimal::new(price * 55 / 100, 2),
                        taxGroupCode: "TAXABLE",
                        generalProductPostingGroupCode: "RETAIL",
                        inventoryPostingGroupCode: "RESALE",
                    },
                )?;
            }
        }
    }
    for (name, cents) in catalogue::SERVICES {
        insert(
            company,
            &ITEMS,
            values! {
                displayName: name,
                type: "Service",
                unitPrice: Decimal::new(cents, 2),
                baseUnitOfMeasureCode: "HOUR",
                taxGroupCode: "NONTAXABLE",
                generalProductPostingGroupCode: "SERVICES",
            },
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use jiff::civil::date;

    use super::*;
    use crate::business::calendar;
    use crate::business::ledger::{PURCHASES, SALES};
    use crate::data::{Moment, Row};
    use crate::schema::finance::LEDGER_ENTRIES;

    fn signed(entry: &Row) -> Decimal {
        entry.decimal("debitAmount") - entry.decimal("creditAmount")
    }

    fn assert_right(company: &Company, today: Date) {
        let entries = || company.rows(&LEDGER_ENTRIES);
        assert!(entries().all(|entry| entry.date("postingDate") <= today));
        for day in [add_days(today, -28), today, add_days(today, 365)] {
            calendar::check_posting_date(company, day).unwrap();
        }

        let ends: Vec<_> = calendar::closed_year_ends(company).collect();
        assert!((1..=366).contains(&(today - ends[ends.len() - 1]).get_days()));
        for end in ends {
            let mut left = HashMap::<_, Decimal>::new();
            for entry in entries().filter(|entry| entry.moment() <= Moment::closing(end)) {
                *left.entry(entry.text("accountNumber")).or_default() += signed(entry);
            }
            assert_eq!(left.values().sum::<Decimal>(), Decimal::ZERO);
            assert!(left.iter().all(|(account, sum)| *account < "4000" || sum.is_zero()));
        }

        for side in [&SALES, &PURCHASES] {
            let mut gaps = HashMap::<_, Decimal>::new();
            for entry in company.indexed(&LEDGER_ENTRIES, &side.control_account.into()) {
                *gaps.entry(entry.date("postingDate")).or_default() += signed(entry);
            }
            for row in company.rows(side.details) {
                *gaps.entry(row.date("postingDate")).or_default() -= row.decimal("amountLocal");
            }
            assert!(gaps.values().all(Decimal::is_zero));
        }
    }

    #[test]
    fn the_books_are_right_and_their_invoices_the_same_whichever_day_they_are_made() {
        let invoices = |today| {
            let books = books(today).unwrap();
            books.companies.iter().for_each(|company| assert_right(company, today));
            let rows = books.companies.iter().flat_map(|company| {
                company.rows(SALES.invoices).chain(company.rows(PURCHASES.invoices))
            });
            let fields = ["number", "status", "totalAmountIncludingTax"];
            let shown = rows.map(|row| fields.map(|field| row.get(field).clone()));
            let entries = books.companies.iter().flat_map(|company| company.rows(SALES.entries));
            let remaining = entries.map(|entry| entry.decimal("remainingLocal"));
            (shown.collect::<Vec<_>>(), remaining.collect::<Vec<_>>())
        };
        let first = invoices(date(2027, 1, 1));
        for day in [(2028, 2, 29), (2027, 3, 1), (2027, 6, 30), (2027, 7, 1), (2028, 12, 31)] {
            assert!(invoices(date(day.0, day.1, day.2)) == first, "{day:?}");
        }
    }
}
