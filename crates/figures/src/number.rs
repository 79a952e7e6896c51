//! A number as it is written, which may have two readings.

use rust_decimal::Decimal;

use crate::Currencies;
use crate::vocabulary::{PERCENT, SCALES, is_among};
use crate::word::{Word, is_space};

pub struct Number {
    /// `1.234` is a thousand or about one. Each keeps the places that were written.
    pub readings: Vec<Decimal>,
    /// What "k" or "million" multiplies it by.
    pub scale: Decimal,
    /// What stands on either side of it.
    pub currencies: Currencies,
    pub is_percent: bool,
    /// Only digits, with no currency, scale or per cent sign: it may be a count, a year or a code.
    pub is_bare: bool,
}

impl Number {
    pub fn of(word: Word<'_>) -> Option<Self> {
        let unprefixed = word.text.trim_start_matches(char::is_alphabetic);
        let prefix = &word.text[..word.text.len() - unprefixed.len()];
        let digits = unprefixed.trim_end_matches(char::is_alphabetic);
        let suffix = &unprefixed[digits.len()..];
        let readings = readings(digits);
        let unit = if suffix.is_empty() { word.next() } else { suffix };
        // A lone "m" or "b" after a space is too often something else.
        let can_scale = !suffix.is_empty() || !matches!(unit, "m" | "b" | "B");
        let scale = SCALES.iter().find(|(_, names)| can_scale && is_among(unit, names));
        let is_currency = |text| !Currencies::called(text).is_empty();
        let is_known = (prefix.is_empty() || is_currency(prefix))
            && (suffix.is_empty() || scale.is_some() || is_currency(suffix));
        if readings.is_empty() || !is_known {
            return None;
        }
        let is_percent = is_among(unit, PERCENT);
        let before = if prefix.is_empty() { word.previous().next() } else { Some(prefix) };
        let currencies = Currencies::called(before.unwrap_or_default()) | Currencies::called(unit);
        let has_unit = is_percent || scale.is_some() || !currencies.is_empty();
        Some(Self {
            readings,
            scale: 10u32.pow(scale.map_or(0, |(power, _)| *power)).into(),
            currencies,
            is_percent,
            is_bare: word.text.bytes().all(|byte| byte.is_ascii_digit()) && !has_unit,
        })
    }
}

fn readings(text: &str) -> Vec<Decimal> {
    let last_mark = text.rfind(['.', ',']);
    let with_places = last_mark.and_then(|at| {
        let (whole, mark, places) = (&text[..at], &text[at..=at], &text[at + 1..]);
        let is_sound = !whole.contains(mark) && places.bytes().all(|byte| byte.is_ascii_digit());
        format!("{}.{places}", ungrouped(whole).filter(|_| is_sound)?).parse().ok()
    });
    let whole = ungrouped(text).and_then(|digits| digits.parse().ok());
    whole.into_iter().chain(with_places).collect()
}

/// The digits of a whole number, if it has none but the same mark before each three.
fn ungrouped(text: &str) -> Option<String> {
    let Some(mark) = text.chars().find(|it| !it.is_ascii_digit()) else {
        return Some(text.to_owned()).filter(|it| !it.is_empty());
    };
    let mut groups = text.split(mark);
    let is_sound = (matches!(mark, '.' | ',' | '\'' | '’') || is_space(mark))
        && groups.next().is_some_and(|it| matches!(it.len(), 1..=3) && !it.starts_with('0'))
        && groups.all(|it| it.len() == 3 && it.bytes().all(|byte| byte.is_ascii_digit()));
    is_sound.then(|| text.replace(mark, ""))
}
