//! Typed dates: a day, a date formula, or a day followed by a formula.

use jiff::Span;
use jiff::civil::Date;

use super::TypedError;

pub fn read(text: &str, today: Date) -> Result<Date, TypedError> {
    let shown = || format!("{text:.40}");
    if text.starts_with(|it: char| it.is_ascii_digit())
        && !text.contains(char::is_alphabetic)
        && starting_day(text).is_none()
    {
        return match readings(text).as_deref() {
            Some([only]) => Ok(*only),
            Some([]) => Err(TypedError::Date(shown())),
            _ => Err(TypedError::AmbiguousDate(shown())),
        };
    }
    let formula = text.to_uppercase().replace(' ', "");
    // A web service's work date is today.
    let mut words = ["TODAY", "WORKDATE", "T", "W"].into_iter();
    let named = words.find_map(|word| formula.strip_prefix(word)).map(|rest| (today, rest));
    let date = match named.or_else(|| starting_day(&formula)) {
        Some((day, rest)) => calculate(day, rest),
        None if formula.is_empty() => None,
        None => apply_formula(today, &formula),
    };
    date.filter(|date| date.year() > 0).ok_or_else(|| TypedError::Date(shown()))
}

/// The day that a date formula such as `30D` or `CM+10D` leads to from `date`.
pub fn apply_formula(date: Date, formula: &str) -> Option<Date> {
    let formula = formula.to_uppercase().replace(' ', "");
    let is_signed = formula.is_empty() || formula.starts_with(['+', '-']);
    calculate(date, &if is_signed { formula } else { format!("+{formula}") })
}

/// A date like 2027-01-31, and what follows it.
fn starting_day(text: &str) -> Option<(Date, &str)> {
    let (day, rest) = text.split_at_checked(10)?;
    Some((day.parse().ok()?, rest))
}

/// The days that three numbers can mean. `None` if they do not even show which is the year.
fn readings(text: &str) -> Option<Vec<Date>> {
    let day = |year: &str, month: &str, day: &str| {
        Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()
    };
    let mut days: Vec<Date> = match text.split(['/', '.', '-']).collect::<Vec<_>>()[..] {
        [year, a, b] if year.len() == 4 => day(year, a, b).into_iter().collect(),
        [a, b, year] if year.len() == 4 => {
            day(year, a, b).into_iter().chain(day(year, b, a)).collect()
        }
        _ => return None,
    };
    days.dedup();
    Some(days)
}

/// Applies steps such as `+10D` and `-CM`, from left to right.
fn calculate(mut date: Date, formula: &str) -> Option<Date> {
    for step in formula.split_inclusive(['D', 'W', 'M', 'Q', 'Y']) {
        let (amount, unit) = step.split_at_checked(step.len() - 1)?;
        date = match amount {
            "-C" => first_day(date, unit)?,
            "+C" => first_day(date, unit)?.checked_add(span(1, unit)?).ok()?.yesterday().ok()?,
            signed if signed.starts_with(['+', '-']) => {
                date.checked_add(span(signed.parse().ok()?, unit)?).ok()?
            }
            _ => return None,
        };
    }
    Some(date)
}

fn span(count: i32, unit: &str) -> Option<Span> {
    let span = match unit {
        "D" => Span::new().try_days(count),
        "W" => Span::new().try_weeks(count),
        "M" => Span::new().try_months(count),
        "Q" => Span::new().try_months(i64::from(count) * 3),
        "Y" => Span::new().try_years(count),
        _ => return None,
    };
    span.ok()
}

/// Of the period that holds `date`. A week starts on Monday.
fn first_day(date: Date, unit: &str) -> Option<Date> {
    match unit {
        "D" => Some(date),
        "W" => date.checked_sub(span(date.weekday().to_monday_zero_offset().into(), "D")?).ok(),
        "M" => Some(date.first_of_month()),
        "Q" => Date::new(date.year(), (date.month() - 1) / 3 * 3 + 1, 1).ok(),
        "Y" => Some(date.first_of_year()),
        _ => None,
    }
}
