//! Dates and times as banks and spreadsheets spell them.

use std::borrow::Cow;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;

use super::DateOrder;
use super::number::is_digits;

/// In English, German, French, Spanish and Dutch. Any start of three letters or more will do.
const MONTHS: [&str; 12] = [
    "january januar janvier enero januari",
    "february februar février febrero februari",
    "march märz mrz mars marzo maart mrt",
    "april avril abril",
    "may mai mayo mei",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto augustus",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
];
const LONGEST: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Moment {
    /// As it is written.
    pub at: DateTime,
    /// Where the text has a zone.
    pub instant: Option<Timestamp>,
}

impl Moment {
    pub fn local(at: impl Into<DateTime>) -> Self {
        Self { at: at.into(), instant: None }
    }
}

pub(super) fn parse(text: &str, order: DateOrder) -> Option<Moment> {
    if text.len() > LONGEST {
        return None;
    }
    let Some(colon) = text.find(':') else { return date(text, order).map(Moment::local) };
    let zoned = match text.rsplit_once(' ') {
        Some((local, "UTC")) => Cow::Owned(format!("{local}Z")),
        Some((local, offset)) if offset.starts_with(['+', '-']) => {
            Cow::Owned(format!("{local}{offset}"))
        }
        _ => text.into(),
    };
    if let Ok(instant) = zoned.parse::<Timestamp>() {
        let at = zoned.parse().unwrap_or_else(|_| Offset::UTC.to_datetime(instant));
        return Some(Moment { at, instant: Some(instant) });
    }
    // As OFX has it: `20270131120000[0:GMT]`.
    if text.contains('[') {
        return leading(text).map(Moment::local);
    }
    let (day, clock) = text.split_at(text[..colon].rfind([' ', 'T'])?);
    Some(Moment::local(date(day, order)?.to_datetime(time(&clock[1..])?)))
}

/// `20270131`, which only a column's name tells from a number.
pub(super) fn compact(text: &str) -> Option<Moment> {
    let is_compact = text.len() == 8 && is_digits(text);
    is_compact
        .then(|| from_parts(&text[..4], text[4..6].parse().ok()?, &text[6..]))?
        .map(Moment::local)
}

/// Of a text that begins as `20270131` does.
pub(super) fn leading(text: &str) -> Option<Date> {
    compact(text.get(..8)?).map(|it| it.at.date())
}

fn date(text: &str, order: DateOrder) -> Option<Date> {
    // The commonest form needs no search for its parts.
    if let [b'0'..=b'9', _, _, _, b'-', b'0' | b'1', _, b'-', b'0'..=b'3', b'0'..=b'9'] =
        text.as_bytes()
    {
        return from_parts(&text[..4], text[5..7].parse().ok()?, &text[8..]);
    }
    let mut parts =
        text.split(['-', '/', '.', ' ', ',', '年', '月', '日']).filter(|it| !it.is_empty());
    let (a, b, c) = (parts.next()?, parts.next()?, parts.next()?);
    if parts.next().is_some() {
        return None;
    }
    if ![a, b, c].into_iter().all(is_digits) {
        return match (month(a), month(b)) {
            (Some(month), None) => from_parts(c, month, b),
            (None, Some(month)) if a.len() == 4 && is_digits(a) => from_parts(a, month, c),
            (None, Some(month)) => from_parts(c, month, a),
            _ => None,
        };
    }
    // `1,2,2027` is a list, `10 11 12` a phone number, and `1.2.10` an outline number.
    let is_outline = c.len() == 2 && a.len() < 4 && text.contains('.') && text.len() < 8;
    if is_outline || b.len() > 2 || !text.contains(['-', '/', '.', '年']) {
        return None;
    }
    match order {
        _ if a.len() == 4 => from_parts(a, b.parse().ok()?, c),
        DateOrder::DayFirst => from_parts(c, b.parse().ok()?, a),
        DateOrder::MonthFirst => from_parts(c, a.parse().ok()?, b),
        DateOrder::YearFirst => from_parts(a, b.parse().ok()?, c),
    }
}

fn from_parts(year: &str, month: i8, day: &str) -> Option<Date> {
    let year = match (year.len(), year.parse().ok()?) {
        (2, year @ 0..69) => 2000 + year,
        (2, year) => 1900 + year,
        // The ends of the calendar stand for "no date" and "never".
        (4, year @ (1 | 1753 | 1899..2200 | 9999)) => year,
        _ => return None,
    };
    let day = ["st", "nd", "rd", "th"].iter().find_map(|it| day.strip_suffix(it)).unwrap_or(day);
    Date::new(year, month, day.parse().ok().filter(|_| day.len() <= 2)?).ok()
}

fn month(word: &str) -> Option<i8> {
    if word.len() < 3 || !word.starts_with(char::is_alphabetic) {
        return None;
    }
    let word = word.to_lowercase();
    let matches = |names: &str| names.split(' ').any(|name| name.starts_with(&word));
    MONTHS.into_iter().zip(1..).find_map(|(names, month)| matches(names).then_some(month))
}

fn time(text: &str) -> Option<Time> {
    let formats = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    formats.iter().find_map(|format| Time::strptime(format, text).ok())
}
