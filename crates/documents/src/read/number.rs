//! Amounts as banks and spreadsheets spell them.

use countersign_table::{Value, parse_decimal};
use rust_decimal::Decimal;

use super::DecimalMark;

/// A longer one precedes any that it starts or ends with. `INV 1001` is no amount, so three
/// capitals are not enough.
#[rustfmt::skip]
pub(super) const UNITS: &[&str] = &[
    "US$", "CA$", "AU$", "NZ$", "HK$", "R$", "A$", "C$", "S$", "$", "€", "£", "¥", "￥", "₹", "₽",
    "₩", "₺", "₪", "₴", "₫", "฿", "₦", "₱", "%", "kr.", "kr", "Fr.", "zł", "Kč", "Ft", "AED", "AUD",
    "BRL", "CAD", "CHF", "CNY", "CZK", "DKK", "EUR", "GBP", "HKD", "HUF", "IDR", "ILS", "INR",
    "ISK", "JPY", "KRW", "MXN", "NOK", "NZD", "PLN", "RON", "RUB", "SAR", "SEK", "SGD", "THB",
    "TRY", "UAH", "USD", "ZAR", MISREAD_POUND,
];
/// The byte of `£` in Windows-1252 is this letter in Windows-1250, and a file may hold nothing else
/// that tells the two apart.
pub(super) const MISREAD_POUND: &str = "Ł";
const MINUS: [char; 3] = ['-', '−', '–'];
/// Excel shortens a longer number to `1.23457E+11` in a CSV file, and its digits are gone.
const SHORTENED_FROM: i64 = 100_000_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Amount {
    pub value: Decimal,
    /// A currency or a percent sign.
    pub unit: Option<&'static str>,
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn of_cell(cell: &Value, mark: DecimalMark) -> Option<Amount> {
    match cell {
        Value::Text(text) => parse(text, mark),
        other => other.as_decimal().map(|value| Amount { value, unit: None }),
    }
}

pub(super) fn parse(text: &str, mark: DecimalMark) -> Option<Amount> {
    // Japanese and Chinese keyboards type full-width digits and signs.
    let narrow =
        |it: char| ('！'..='～').contains(&it).then(|| char::from_u32(u32::from(it) - 0xFEE0))?;
    if !text.is_ascii() && text.chars().any(|it| narrow(it).is_some()) {
        return parse(&text.chars().map(|it| narrow(it).unwrap_or(it)).collect::<String>(), mark);
    }
    let (mut rest, mut unit, mut is_negative) = (text.trim(), None, None);
    let is_bare = |text: &str| {
        text.starts_with(|it: char| it.is_ascii_digit() || it == '.' || it == ',')
            && text.ends_with(|it: char| it.is_ascii_digit())
    };
    // One sign and one unit, in any order: `-$5`, `$(5)`, `5 €-`.
    while !is_bare(rest) {
        let in_parentheses = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let negative = in_parentheses.or(rest.strip_prefix(MINUS)).or(rest.strip_suffix(MINUS));
        let positive = rest.strip_prefix('+').or(rest.strip_suffix('+'));
        if let Some(inner) = negative.or(positive).filter(|_| is_negative.is_none()) {
            (rest, is_negative) = (inner.trim(), Some(negative.is_some()));
        } else if unit.is_none() && rest.contains(|it: char| it.is_ascii_digit()) {
            let strip =
                |it: &&'static str| Some((rest.strip_prefix(it).or(rest.strip_suffix(it))?, *it));
            let (inner, found) = UNITS.iter().find_map(strip)?;
            (rest, unit) = (inner.trim(), Some(found));
        } else {
            return None;
        }
    }
    let value = magnitude(rest, mark)?;
    let is_negative = is_negative == Some(true) && !value.is_zero();
    Some(Amount { value: if is_negative { -value } else { value }, unit })
}

fn magnitude(text: &str, mark: DecimalMark) -> Option<Decimal> {
    let (point, grouping) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    if let Some((mantissa, exponent)) = text.split_once(['e', 'E']) {
        // Without a sign, `12E3` is more often a code.
        exponent.strip_prefix(['+', '-'])?;
        let value = parse_decimal(&format!("{}e{exponent}", magnitude(mantissa, mark)?))?;
        return (value < SHORTENED_FROM.into()).then_some(value);
    }
    let (whole, fraction) = text.split_once(point).unwrap_or((text, ""));
    // `007` is a code, and `000120.50` a padded amount.
    let is_padded = whole.len() > 1 && whole.starts_with('0');
    if (is_padded && (fraction.len() != 2 || whole.len() < 4))
        || !(fraction.is_empty() || is_digits(fraction))
    {
        return None;
    }
    if whole.is_empty() || is_digits(whole) {
        return match mark {
            DecimalMark::Point => parse_decimal(text),
            DecimalMark::Comma => parse_decimal(&text.replace(',', ".")),
        };
    }
    let separator = whole.chars().find(|it| !it.is_ascii_digit())?;
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    let are_all = |length| middle.iter().all(|group| group.len() == length);
    let is_grouped = (separator == grouping || " '’\u{a0}\u{202f}\u{2009}".contains(separator))
        && groups.iter().all(|group| is_digits(group))
        && (first.len() <= 3 && last.len() == 3)
        // India groups by twos above the thousands.
        && (are_all(3) || (are_all(2) && separator == ','));
    is_grouped.then(|| parse_decimal(&format!("{}.{fraction}", groups.concat())))?
}
