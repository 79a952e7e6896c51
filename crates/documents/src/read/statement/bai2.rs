//! BAI2, the cash management file of North America's banks.

use std::str::Split;

use jiff::civil::Date;
use rust_decimal::Decimal;

use super::{Balance, Entry, Payment, Statement};
use crate::read::{ReadError, date, excerpt};

const OPENING: &str = "010";
const CLOSING: &str = "015";
/// It ends a field, but within an entry's text it is only a space.
const CONTINUED: &str = ",\n";

pub(super) fn is_header(head: &str) -> bool {
    let has_date = head.split(',').nth(3).is_some_and(|it| it.len() == 6 && day(it).is_some());
    has_date && records(head).iter().any(|(_, record)| record.starts_with("02,"))
}

fn day(text: &str) -> Option<Date> {
    date::leading(&format!("20{text}"))
}

/// Each with its line, and with those that continue it.
fn records(text: &str) -> Vec<(usize, String)> {
    let mut records: Vec<(usize, String)> = Vec::new();
    for (at, line) in text.lines().enumerate() {
        // Several may stand on one line, each ended by a slash.
        let begins = |at: &usize| {
            let rest = line[*at..].trim_start();
            ["02,", "03,", "16,", "49,", "88,", "98,", "99,"].iter().any(|it| rest.starts_with(it))
        };
        let starts = line.match_indices('/').map(|(at, _)| at + 1).filter(begins);
        let bounds = Vec::from_iter([0].into_iter().chain(starts).chain([line.len()]));
        for &[start, end] in bounds.array_windows() {
            let record = line[start..end].trim().trim_end_matches(['/', '\u{1a}']);
            match (record.strip_prefix("88,"), records.last_mut()) {
                (Some(rest), Some((_, last))) => last.extend([CONTINUED, rest]),
                _ if record.is_empty() => {}
                // Some banks wrap an entry's text with no 88.
                (None, Some((_, last))) if last.starts_with("16,") && !begins(&start) => {
                    last.extend([CONTINUED, record])
                }
                _ => records.push((at + 1, record.into())),
            }
        }
    }
    records
}

struct Fields<'a>(Split<'a, char>);

impl<'a> Fields<'a> {
    fn next(&mut self) -> &'a str {
        self.0.next().unwrap_or_default().trim()
    }

    /// In the currency's smallest unit. The inner `None` is for an empty field.
    fn amount(&mut self) -> Option<Option<i64>> {
        match self.next() {
            "" => Some(None),
            digits => digits.parse().ok().map(Some),
        }
    }

    /// Passes over when the money can be used, and gives its value date if it has one.
    fn funds(&mut self) -> Option<Option<Date>> {
        let (value_date, further) = match &*self.next().to_ascii_uppercase() {
            "" | "0" | "1" | "2" | "Z" => (None, 0),
            "V" => (day(self.next()), 1),
            "S" => (None, 3),
            "D" => (None, usize::from(self.next().parse::<u8>().ok()?) * 2),
            _ => return None,
        };
        self.0.by_ref().take(further).for_each(drop);
        Some(value_date)
    }
}

#[derive(Default)]
struct Reader {
    statements: Vec<Statement>,
    /// Of the group of accounts.
    day: Date,
    currency: String,
    /// Of all the amounts of the account, which its trailer repeats.
    control: i128,
    is_in_account: bool,
    is_whole: bool,
}

pub(super) fn read(text: &str) -> Result<Vec<Statement>, ReadError> {
    let mut reader = Reader::default();
    for (line, record) in records(text) {
        let mut fields = Fields(record.split(','));
        let code = fields.next();
        if reader.take(code, fields).is_none() {
            return Err(ReadError::Damaged(match code {
                "49" => format!(
                    "the account's amounts do not add up to its control total on line {line}"
                ),
                _ => {
                    format!("`{}` on line {line} is not a valid record there", excerpt(&record, 40))
                }
            }));
        }
    }
    if reader.is_whole { Ok(reader.statements) } else { Err(ReadError::damaged("it is cut short")) }
}

fn money(units: i64, currency: &str) -> Decimal {
    let places = match currency {
        "CLP" | "ISK" | "JPY" | "KRW" | "PYG" | "VND" | "XAF" | "XOF" | "XPF" => 0,
        "BHD" | "IQD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND" => 3,
        _ => 2,
    };
    Decimal::new(units, places)
}

impl Reader {
    fn take(&mut self, code: &str, mut fields: Fields<'_>) -> Option<()> {
        (self.is_in_account == ["16", "49"].contains(&code)).then_some(())?;
        self.is_whole = code == "99";
        match code {
            "01" | "98" | "99" => {}
            "02" => {
                let [_, _, _, date, _, currency] = std::array::from_fn(|_| fields.next());
                self.day = day(date)?;
                self.currency = if currency.is_empty() { "USD" } else { currency }.into();
            }
            "03" => self.account(fields)?,
            "16" => self.entry(fields)?,
            "49" => {
                (fields.amount()?.map_or(0, i128::from) == self.control).then_some(())?;
                self.is_in_account = false;
            }
            _ => return None,
        }
        Some(())
    }

    fn account(&mut self, mut fields: Fields<'_>) -> Option<()> {
        let (account, own) = (fields.next().into(), fields.next());
        let currency = String::from(if own.is_empty() { &self.currency } else { own });
        let mut statement =
            Statement { account, number: self.day.to_string(), currency, ..Statement::default() };
        (self.control, self.is_in_account) = (0, true);
        while let Some(kind) = fields.0.find(|it| !it.trim().is_empty()) {
            let units = fields.amount()?;
            self.control += units.map_or(0, i128::from);
            let currency = statement.currency.clone();
            let balance = units.map(|it| Balance {
                date: Some(self.day),
                amount: money(it, &currency),
                currency,
            });
            match kind.trim() {
                OPENING => statement.opening = balance,
                CLOSING => statement.closing = balance,
                _ => {}
            }
            fields.next();
            fields.funds()?;
        }
        self.statements.push(statement);
        Some(())
    }

    fn entry(&mut self, mut fields: Fields<'_>) -> Option<()> {
        let (kind, units) =
            (fields.next().parse::<u16>().ok()?, fields.amount()?.unwrap_or_default());
        self.control += i128::from(units);
        let statement = self.statements.last_mut()?;
        let amount = match kind {
            100..=399 | 920..=959 => money(units, &statement.currency),
            400..=699 | 960..=999 => money(units.checked_neg()?, &statement.currency),
            // Information that moves no money.
            890 => return Some(()),
            _ => return None,
        };
        let (value_date, id, reference) =
            (fields.funds()?, fields.next().into(), fields.next().into());
        let text = Vec::from_iter(fields.0).join(",").replace(CONTINUED, " ");
        let payment = Payment { amount: Some(amount), reference, text, ..Payment::default() };
        statement.entries.push(Entry {
            date: Some(self.day),
            value_date,
            id,
            payment,
            ..Entry::default()
        });
        Some(())
    }
}
