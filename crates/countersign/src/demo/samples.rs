//! Fictional files to hand to the demo's agents. The sandbox's documents have the same numbers and
//! amounts on any day, so only the dates have to follow the calendar.

use std::fmt::Write;

use countersign_documents::{Format, letter};
use countersign_table::unknown;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::DemoError;

const STATEMENT: &str = "bank-statement.csv";
const STATEMENT_LINES: usize = 300;
const STATEMENT_DAYS: usize = 6;

macro_rules! sources {
    ($($name:literal: $path:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../demo/samples/", $path)))),*]
    };
}

const SOURCES: &[(&str, &str)] = sources! {
    "quote-request.txt": "quote-request.txt",
    "quote-request-vague.txt": "quote-request-vague.txt",
    "invoice.pdf": "invoice.md",
    "invoice-duplicate.pdf": "invoice-duplicate.md",
    "invoice-wrong-total.pdf": "invoice-wrong-total.md",
    "bank-statement.csv": "receipts.csv",
    "client-email.txt": "client-email.txt",
};

/// A file to hand to an agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attachment {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// All the sample files, dated for today's sandbox.
pub fn samples() -> Result<Vec<Attachment>, DemoError> {
    SOURCES.iter().map(|(name, _)| sample(name)).collect()
}

pub(crate) fn sample(name: &str) -> Result<Attachment, DemoError> {
    let missing = || DemoError::Sample(unknown("sample", name, SOURCES.iter().map(|it| it.0)));
    let (_, source) = SOURCES.iter().find(|it| it.0 == name).ok_or_else(missing)?;
    let today = TimeZone::UTC.to_datetime(Timestamp::now()).date();
    let bytes = match name.strip_suffix(".pdf") {
        Some(title) => {
            let day = |days: i32| today.saturating_add(days.days()).to_string();
            let markdown = source.replace("{date}", &day(-3)).replace("{due}", &day(27));
            letter(title, &markdown, Format::Pdf).map_err(|it| DemoError::Sample(it.to_string()))?
        }
        None if name == STATEMENT => statement(source, today).into_bytes(),
        None => source.as_bytes().to_vec(),
    };
    Ok(Attachment { name: name.to_owned(), bytes })
}

/// The customers' `receipts`, spread among a shop's everyday movements.
fn statement(receipts: &str, today: Date) -> String {
    const EVERYDAY: [(&str, &str, &str, usize); 7] = [
        ("Tillpoint Card Services", "Card settlement", "", 90_000),
        ("Swiftfoot Couriers", "Debit card", "-", 6_000),
        ("Tillpoint Card Services", "Card settlement", "", 40_000),
        ("Milepost Fuel", "Debit card", "-", 9_000),
        ("Tillpoint Card Services", "Card fee", "-", 1_200),
        ("Tillpoint Card Services", "Card settlement", "", 15_000),
        ("Corner Crumb Bakery", "Debit card", "-", 4_000),
    ];
    let gap = STATEMENT_LINES / receipts.lines().count();
    let mut receipts = receipts.lines();
    let mut csv = "Date,Reference,Counterparty,Description,Amount\n".to_owned();
    for line in 0..STATEMENT_LINES {
        let days = (STATEMENT_LINES - 1 - line) * STATEMENT_DAYS / STATEMENT_LINES;
        let date = today.saturating_sub((days as i64).days());
        let receipt = (line % gap == gap / 2).then(|| receipts.next()).flatten();
        let movement = receipt.map(str::to_owned).unwrap_or_else(|| {
            let (party, text, sign, most) = EVERYDAY[line % EVERYDAY.len()];
            let cents = 100 + (line + 1) * 7_919 % most;
            format!("{party},{text},{sign}{}.{:02}", cents / 100, cents % 100)
        });
        let _ = writeln!(csv, "{date},BK{},{movement}", 70_001 + line);
    }
    csv
}
