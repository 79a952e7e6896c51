//! PostgreSQL's date functions, except that what starts as a date stays a date.

use compact_str::ToCompactString;
use countersign_table::unknown;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use jiff::{Span, Timestamp, ToSpan};

use super::overload::Overloads;
use crate::arrays::{Interval, Text, bad_date, days_between};
use crate::error::{Result, invalid};
use crate::number::integer_overflow;

const NANOSECONDS_A_SECOND: i64 = 1_000_000_000;
const SECONDS_A_DAY: i64 = 86_400;

pub(super) fn define(all: &mut Overloads, today: Date) {
    let now = Timestamp::now();
    all.add("current_date", move |()| Ok(today));
    all.add("current_timestamp", move |()| Ok(now));
    all.add("now", move |()| Ok(now));
    all.add("date", |(date,): (Date,)| Ok(date));
    all.add("date", |(time,): (Timestamp,)| Ok(civil(time).date()));
    all.add("make_date", |(year, month, day): (i64, i64, i64)| {
        match (year.try_into(), month.try_into(), day.try_into()) {
            (Ok(year), Ok(month), Ok(day)) => Date::new(year, month, day).map_err(bad_date),
            _ => invalid(format!("There is no such date: {year}-{month}-{day}.")),
        }
    });
    define_operators(all);

    all.add("date_trunc", |(unit, date): (Text, Date)| Period::named(&unit)?.start(date));
    all.add("date_trunc", |(unit, time): (Text, Timestamp)| truncate(&unit, civil(time)));
    all.add("date_part", |(name, date): (Text, Date)| part(&name, date.into()));
    all.add("date_part", |(name, time): (Text, Timestamp)| part(&name, civil(time)));
    all.add("date_part", |(name, interval): (Text, Interval)| interval_part(&name, interval));
    // The difference of two dates is already a count of days, which is easy to forget.
    all.add("date_part", |(name, days): (Text, i64)| {
        interval_part(&name, scaled(Interval::new(0, 1, 0), days)?)
    });
    all.add("to_char", |(time, pattern): (Timestamp, Text)| format(civil(time), &pattern));
    all.add("to_char", |(day, pattern): (Date, Text)| format(day.into(), &pattern));
    // Without this, text would be taken for a number.
    all.add("to_char", |(time, pattern): (Text, Text)| {
        match time.parse().map(civil).or_else(|_| time.parse()) {
            Ok(time) => format(time, &pattern),
            Err(_) => invalid(format!("'{time:.100}' is text. Cast it to date or to numeric.")),
        }
    });
}

fn define_operators(all: &mut Overloads) {
    all.add("-", |(to, from): (Date, Date)| Ok(days_between(from, to)));
    all.add("-", |(to, from): (Timestamp, Timestamp)| {
        let (whole, day) = (from.duration_until(to).as_nanos(), nanoseconds_a_day());
        // 20,000 years of days, and less than a day of nanoseconds, both fit.
        Ok(Interval::new(0, (whole / day) as i32, (whole % day) as i64))
    });
    let days = |count| scaled(Interval::new(0, 1, 0), count);
    for (name, sign) in [("+", 1), ("-", -1)] {
        all.add(name, move |(date, count): (Date, i64)| shift(date, scaled(days(count)?, sign)?));
        all.add(name, move |(date, by): (Date, Interval)| shift(date, scaled(by, sign)?));
        all.add(name, move |(time, by): (Timestamp, Interval)| later(time, scaled(by, sign)?));
        all.add(name, move |(a, b): (Interval, Interval)| {
            a.checked_add(scaled(b, sign)?).map_or_else(integer_overflow, Ok)
        });
    }
    all.add("+", move |(count, date): (i64, Date)| shift(date, days(count)?));
    all.add("+", |(by, date): (Interval, Date)| shift(date, by));
    all.add("*", |(interval, times): (Interval, i64)| scaled(interval, times));
    all.add("*", |(times, interval): (i64, Interval)| scaled(interval, times));
}

fn nanoseconds_a_day() -> i128 {
    (NANOSECONDS_A_SECOND * SECONDS_A_DAY).into()
}

fn civil(time: Timestamp) -> DateTime {
    Offset::UTC.to_datetime(time)
}

fn instant(time: DateTime) -> Result<Timestamp> {
    Offset::UTC.to_timestamp(time).map_err(bad_date)
}

fn scaled(interval: Interval, times: i64) -> Result<Interval> {
    let factor = i32::try_from(times).ok().map(|each| Interval::new(each, each, times));
    match factor.and_then(|factor| interval.checked_mul(factor)) {
        Some(interval) => Ok(interval),
        None => invalid("An interval is too long."),
    }
}

/// Months go first, and stop at the end of a shorter month.
fn moved(time: DateTime, by: Interval) -> Result<DateTime> {
    let steps = [
        Span::new().try_months(by.months),
        Span::new().try_days(by.days),
        Span::new().try_nanoseconds(by.nanoseconds),
    ];
    steps.into_iter().try_fold(time, |time, step| time.checked_add(step?)).map_err(bad_date)
}

pub(crate) fn later(time: Timestamp, by: Interval) -> Result<Timestamp> {
    instant(moved(civil(time), by)?)
}

fn shift(date: Date, by: Interval) -> Result<Date> {
    match moved(date.into(), by)? {
        time if time.time() == Time::midnight() => Ok(time.date()),
        _ => invalid("A date has no time of day. Cast it to timestamp to add a part of a day."),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Period {
    Months(i8),
    Week,
    Day,
}

impl Period {
    pub fn named(unit: &str) -> Result<Self> {
        Ok(match singular(unit).as_str() {
            "year" => Self::Months(12),
            "quarter" => Self::Months(3),
            "month" => Self::Months(1),
            "week" => Self::Week,
            "day" => Self::Day,
            _ => {
                return invalid(unknown("unit", unit, ["year", "quarter", "month", "week", "day"]));
            }
        })
    }

    /// The first day of the period that holds `date`.
    pub fn start(self, date: Date) -> Result<Date> {
        match self {
            Self::Months(months) => {
                Date::new(date.year(), (date.month() - 1) / months * months + 1, 1)
            }
            Self::Week => date.checked_sub(date.weekday().to_monday_zero_offset().days()),
            Self::Day => Ok(date),
        }
        .map_err(bad_date)
    }

    pub fn length(self) -> Span {
        match self {
            Self::Months(months) => months.months(),
            Self::Week => 1.week(),
            Self::Day => 1.day(),
        }
    }
}

fn singular(unit: &str) -> Text {
    let mut singular = Text::from(unit.trim_end_matches(['s', 'S']));
    singular.make_ascii_lowercase();
    singular
}

fn truncate(unit: &str, time: DateTime) -> Result<Timestamp> {
    instant(match singular(unit).as_str() {
        "hour" => time.date().at(time.hour(), 0, 0, 0),
        "minute" => time.date().at(time.hour(), time.minute(), 0, 0),
        "second" => time.date().at(time.hour(), time.minute(), time.second(), 0),
        _ => Period::named(unit)?.start(time.date())?.into(),
    })
}

fn part(name: &str, time: DateTime) -> Result<i64> {
    const PARTS: &str =
        "year quarter month week day dow isodow doy isoyear hour minute second epoch";
    Ok(match singular(name).as_str() {
        "year" => time.year().into(),
        "quarter" => ((time.month() + 2) / 3).into(),
        "month" => time.month().into(),
        "week" => time.date().iso_week_date().week().into(),
        "day" => time.day().into(),
        "dow" => time.weekday().to_sunday_zero_offset().into(),
        "isodow" => time.weekday().to_monday_one_offset().into(),
        "doy" => time.day_of_year().into(),
        "isoyear" => time.date().iso_week_date().year().into(),
        "hour" => time.hour().into(),
        "minute" => time.minute().into(),
        "second" => time.second().into(),
        "epoch" => instant(time)?.as_second(),
        _ => return invalid(unknown("part of a date", name, PARTS.split(' '))),
    })
}

fn interval_part(name: &str, interval: Interval) -> Result<i64> {
    let seconds = interval.nanoseconds / NANOSECONDS_A_SECOND;
    Ok(match singular(name).as_str() {
        "day" => interval.days.into(),
        "hour" => seconds / 3600,
        "epoch" if interval.months == 0 => i64::from(interval.days) * SECONDS_A_DAY + seconds,
        _ => return invalid(unknown("part of a difference", name, ["day", "hour", "epoch"])),
    })
}

/// PostgreSQL's patterns, each before those that it starts with, and how `strftime` spells them.
const PATTERNS: &[(&str, &str)] = &[
    ("YYYY", "%Y"),
    ("IYYY", "%G"),
    ("YY", "%y"),
    ("Month", "%B"),
    ("Mon", "%b"),
    ("MM", "%m"),
    ("DDD", "%j"),
    ("DD", "%d"),
    ("Day", "%A"),
    ("Dy", "%a"),
    ("IW", "%V"),
    ("Q", "%q"),
    ("HH24", "%H"),
    ("MI", "%M"),
    ("SS", "%S"),
];

fn format(time: DateTime, pattern: &str) -> Result<Text> {
    let mut text = Text::default();
    let mut rest = pattern;
    while let Some(first) = rest.chars().next() {
        let (unpadded, next) = rest.strip_prefix("FM").map_or((false, rest), |it| (true, it));
        let starts =
            |code: &str| next.get(..code.len()).is_some_and(|it| it.eq_ignore_ascii_case(code));
        if let Some(quoted) = rest.strip_prefix('"') {
            let (literal, after) = quoted.split_once('"').unwrap_or((quoted, ""));
            text.push_str(literal);
            rest = after;
        } else if let Some((code, directive)) = PATTERNS.iter().find(|(code, _)| starts(code)) {
            let (written, after) = next.split_at(code.len());
            let value = time.strftime(directive).to_compact_string();
            let value = match value.trim_start_matches('0') {
                "" if unpadded => "0",
                digits if unpadded => digits,
                _ => &value,
            };
            text.push_str(&match (
                written.contains(char::is_uppercase),
                written.contains(char::is_lowercase),
            ) {
                (true, true) => value.to_owned(),
                (true, false) => value.to_uppercase(),
                (false, _) => value.to_lowercase(),
            });
            rest = after;
        } else if first.is_alphabetic() || first == '%' {
            return invalid(unknown("to_char pattern at", rest, PATTERNS.iter().map(|it| it.0)));
        } else {
            text.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    Ok(text)
}
