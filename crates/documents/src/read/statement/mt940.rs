//! SWIFT's MT940, and its report of the day, MT942.

use countersign_table::parse_decimal;
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::{Balance, Entry, Payment, Statement, narrative};
use crate::read::number::is_digits;
use crate::read::{ReadError, excerpt};

struct Field<'a> {
    line: usize,
    tag: &'a str,
    lines: Vec<&'a str>,
}

fn fields(text: &str) -> Vec<Field<'_>> {
    let (mut fields, mut is_open) = (Vec::<Field<'_>>::new(), false);
    for (at, line) in text.lines().enumerate() {
        let line = line.trim_matches(char::is_control);
        // The header of a message may stand before its first field.
        let line = line.split_once("{4:").map_or(line, |(_, rest)| rest);
        let tagged = line.strip_prefix(':').and_then(|it| it.split_once(':'));
        match tagged.filter(|(tag, _)| is_tag(tag)) {
            Some((tag, rest)) => {
                fields.push(Field { line: at + 1, tag, lines: vec![rest] });
                is_open = true;
            }
            None if line.trim_end() == "-" || line.starts_with("-}") => is_open = false,
            None => {
                fields.last_mut().filter(|_| is_open).into_iter().for_each(|it| it.lines.push(line))
            }
        }
    }
    fields
}

/// A wrapped text may begin with `:12:`, from a time of day.
fn is_tag(tag: &str) -> bool {
    "13 13D 20 21 25 25P 28 28C 34F 60 60F 60M 61 62 62F 62M 64 65 86 90C 90D NS"
        .split(' ')
        .any(|it| it == tag)
}

pub(super) fn read(text: &str) -> Result<Vec<Statement>, ReadError> {
    let text = if text.contains('\n') { text.into() } else { text.replace('\r', "\n") };
    let mut statements: Vec<Statement> = Vec::new();
    let mut follows_entry = false;
    for Field { line, tag, lines } in fields(&text) {
        let (value, unreadable) = (lines[0].trim(), |what: &str| {
            ReadError::Damaged(format!("`{}` on line {line} is not {what}", excerpt(lines[0], 40)))
        });
        let last = statements.last();
        let is_over = last.is_none_or(|it| it.closing.is_some() || !it.entries.is_empty());
        if is_over && (last.is_none() || ["20", "25"].contains(&tag) || tag.starts_with("60")) {
            let account = last.map(|it| it.account.clone()).unwrap_or_default();
            statements.push(Statement { account, ..Statement::default() });
        }
        let Some(statement) = statements.last_mut() else { continue };
        let booked = statement.entries.len();
        match &tag[..2] {
            "25" => statement.account = value.into(),
            "28" => statement.number = value.into(),
            "34" => statement.currency = value.chars().take(3).collect(),
            "60" => {
                let opening = balance(value, "").ok_or_else(|| unreadable("a balance"))?;
                statement.currency.clone_from(&opening.currency);
                statement.opening = Some(opening);
            }
            "62" => {
                statement.closing = Some(
                    balance(value, &statement.currency).ok_or_else(|| unreadable("a balance"))?,
                )
            }
            "61" => match entry(value, &lines[1..]).ok_or_else(|| unreadable("an entry"))? {
                Some(entry) => statement.entries.push(entry),
                None => statement.pending += 1,
            },
            "86" if follows_entry && let Some(entry) = statement.entries.last_mut() => {
                narrative::add(&lines, &mut entry.payment);
            }
            _ => {}
        }
        follows_entry =
            statement.entries.len() > booked || follows_entry && ["86", "NS"].contains(&tag);
    }
    if let Some(cut) = statements.iter().find(|it| it.opening.is_some() && it.closing.is_none()) {
        let number = excerpt(&cut.number, 20);
        return Err(ReadError::Damaged(format!(
            "statement {number} is cut short before its closing balance"
        )));
    }
    statements
        .retain(|it| it.closing.is_some() || !it.currency.is_empty() || !it.entries.is_empty());
    Ok(statements)
}

/// Banks that count 30 days to each month give a 30 February.
fn date(year: i16, month_and_day: &str) -> Option<Date> {
    let (month, day) = month_and_day.split_at_checked(2).filter(|_| is_digits(month_and_day))?;
    let (first, day) = (Date::new(year, month.parse().ok()?, 1).ok()?, day.parse::<i8>().ok()?);
    first.with().day(if day <= 30 { day.min(first.days_in_month()) } else { day }).build().ok()
}

fn leading_date(text: &str) -> Option<(Date, &str)> {
    let (digits, rest) = text.split_at_checked(6).filter(|it| is_digits(it.0))?;
    let year: i16 = digits[..2].parse().ok()?;
    Some((date(year + if year < 69 { 2000 } else { 1900 }, &digits[2..])?, rest))
}

fn leading_amount(text: &str, is_debit: bool) -> Option<(Decimal, &str)> {
    let rest = text.trim_start_matches(|it: char| it.is_ascii_digit() || it == ',' || it == '.');
    let size =
        parse_decimal(text[..text.len() - rest.len()].replace(',', ".").trim_end_matches('.'))?;
    Some((if is_debit { Decimal::ZERO - size } else { size }, rest))
}

/// `C270131EUR1234,50`. Some banks leave the currency out of a closing balance.
fn balance(text: &str, known_currency: &str) -> Option<Balance> {
    let (date, rest) = leading_date(text.strip_prefix(['C', 'D'])?)?;
    let digits = rest.trim_start_matches(|it: char| it.is_ascii_alphabetic());
    let currency = Some(&rest[..rest.len() - digits.len()]).filter(|it| !it.is_empty());
    let (amount, _) = leading_amount(digits.trim_start(), text.starts_with('D'))?;
    Some(Balance { date: Some(date), amount, currency: currency.unwrap_or(known_currency).into() })
}

/// `2701310201DR25,00NTRFYOURS//OURS`. The inner `None` is for one that is only expected.
fn entry(text: &str, further: &[&str]) -> Option<Option<Entry>> {
    let (value_date, rest) = leading_date(text)?;
    let marked = rest.trim_start_matches(|it: char| it.is_ascii_digit() || it == ' ');
    // The day of booking has no year, and may be on the other side of a new one.
    let date = match rest[..rest.len() - marked.len()].trim() {
        "" => value_date,
        booked => {
            let years =
                (value_date.year() - 1..=value_date.year() + 1).filter_map(|it| date(it, booked));
            years.min_by_key(|it| it.duration_since(value_date).abs())?
        }
    };
    let marks =
        [("RC", true), ("RD", false), ("EC", false), ("ED", true), ("C", false), ("D", true)];
    let (mark, is_debit) = marks.into_iter().find(|it| marked.starts_with(it.0))?;
    let rest = &marked[mark.len()..];
    // The last letter of the currency may come first.
    let rest = rest.strip_prefix(|it: char| it.is_ascii_alphabetic()).unwrap_or(rest);
    let (amount, rest) = leading_amount(rest, is_debit)?;
    let references = rest.get(4..).unwrap_or_default();
    let (references, id) = references.split_once("//").unwrap_or((references, ""));
    // A reference has 16 characters, and some banks go on with the payee's name.
    let is_padded = references.get(15..16) == Some(" ");
    let (reference, name) = references.split_at(if is_padded { 16 } else { references.len() });
    let reference = reference.trim().trim_start_matches("NONREF");
    let reference = Some(reference).filter(|it| !["EREF", "PREF", "MARF", "KREF+"].contains(it));
    let mut payment = Payment {
        amount: Some(amount),
        reference: reference.unwrap_or_default().into(),
        counterparty: name.into(),
        ..Payment::default()
    };
    match further.join(" ").trim() {
        iban if narrative::is_iban(iban) => payment.iban = iban.into(),
        other => payment.text = other.into(),
    }
    let entry = Entry {
        date: Some(date),
        value_date: Some(value_date),
        id: id.into(),
        payment,
        ..Entry::default()
    };
    Some((!mark.starts_with('E')).then_some(entry))
}
