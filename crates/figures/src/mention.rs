//! What in a text must have a source. Dates, small counts and the like need none.

use std::ops::{Range, RangeInclusive};

use rust_decimal::Decimal;

use crate::Currencies;
use crate::number::Number;
use crate::vocabulary::{
    ABOUT, ABOVE, BELOW, DATED, FILLERS, NUMBERED, PERIODS, PRODUCTS, is_among,
};
use crate::word::{Word, leading_digits, words};

const YEARS: RangeInclusive<u32> = 1990..=2050;
/// A bare number below this is a count, a rank or a day.
const SMALLEST_BARE: u32 = 100;
const LONGEST_AGE: u32 = 366;

#[derive(Debug, Clone)]
pub struct Mention {
    /// Where it stands in its text, in bytes.
    pub span: Range<usize>,
    pub(crate) sought: Sought,
}

#[derive(Debug, Clone)]
pub(crate) enum Sought {
    /// A record's number or a file's name, in lower case.
    Name(String),
    /// Anything in one of these ranges rounds to it.
    Amount(Vec<RangeInclusive<Decimal>>, Currencies),
    Percent(Vec<RangeInclusive<Decimal>>),
    /// Digits alone, which may be an amount or part of a record's number.
    Bare(String, Vec<RangeInclusive<Decimal>>),
}

impl Mention {
    /// Whether it is written as an amount or a share, which no record's number is.
    pub fn is_figure(&self) -> bool {
        matches!(self.sought, Sought::Amount(..) | Sought::Percent(_))
    }

    /// Those that it may be in, by how it is written.
    pub fn currencies(&self) -> Currencies {
        match self.sought {
            Sought::Amount(_, currencies) => currencies,
            _ => Currencies::default(),
        }
    }
}

/// In their order. Blocks of code are passed over.
pub fn mentions(text: &str) -> impl Iterator<Item = Mention> {
    let code = code_blocks(text);
    let is_prose = move |word: &Word<'_>| {
        let next = code.partition_point(|block| block.end <= word.before.len());
        code.get(next).is_none_or(|block| !block.contains(&word.before.len()))
    };
    let telling = words(text).filter(|word| word.has_digit() || word.is_file_name());
    telling.filter(is_prose).flat_map(move |word| parts(text, word)).filter_map(|word| {
        let start = word.before.len();
        Some(Mention { span: start..start + word.text.len(), sought: sought(word)? })
    })
}

/// Those whose fence names a language. A plain one may hold a table.
fn code_blocks(text: &str) -> Vec<Range<usize>> {
    let mut fences = text.match_indices("```").map(|(at, _)| at);
    let blocks = std::iter::from_fn(|| Some(fences.next()?..fences.next()?));
    let language =
        |block: &Range<usize>| text[block.start + 3..].lines().next().unwrap_or_default();
    blocks.filter(|block| is_among(language(block).trim(), "sql al json yaml xml sh")).collect()
}

/// Both ends of a range or a pair, as in "1,000-2,000" or "C10000/C10010", and else the word.
pub(crate) fn parts<'a>(text: &'a str, word: Word<'a>) -> Vec<Word<'a>> {
    let start = word.before.len();
    let part = |from: usize, to: usize| Word {
        before: &text[..start + from],
        text: &word.text[from..to],
        after: &text[start + to..],
    };
    for (at, _) in word.text.match_indices(['-', '/']).take(2) {
        let (left, right) = (part(0, at), part(at + 1, word.text.len()));
        let is_amount = |it: Word<'_>| it.text.contains(['.', ',']) && Number::of(it).is_some();
        let is_code =
            |it: Word<'_>| it.text.starts_with(char::is_uppercase) && digits(it.text) >= 3;
        if is_amount(right) && Number::of(left).is_some() || is_code(left) && is_code(right) {
            return vec![left, right];
        }
        // As in "6100-Konto".
        if leading_digits(word.text) == at && !right.has_digit() && !word.is_file_name() {
            return if is_among(right.text, PERIODS) { Vec::new() } else { vec![left] };
        }
    }
    vec![word]
}

fn sought(word: Word<'_>) -> Option<Sought> {
    if word.text.contains("://") || word.text.contains('@') {
        return None;
    }
    let Some(number) = Number::of(word) else {
        let is_name = word.is_file_name() || is_code(word.text);
        return is_name.then(|| Sought::Name(word.text.to_lowercase()));
    };
    let ranges = number.readings.iter().filter_map(|it| range(*it, &number, word)).collect();
    if number.is_percent {
        (number.readings != [Decimal::ONE_HUNDRED]).then_some(Sought::Percent(ranges))
    } else if number.is_bare {
        (!is_everyday(word)).then(|| Sought::Bare(word.text.to_owned(), ranges))
    } else {
        (!is_day_and_month(word)).then_some(Sought::Amount(ranges, number.currencies))
    }
}

/// A count, a year, an age in days, or part of a product's name.
fn is_everyday(word: Word<'_>) -> bool {
    let Ok(value) = word.text.parse::<u32>() else { return false };
    let is_numbered = word.previous().next().is_some_and(|it| is_among(it, NUMBERED));
    let is_open_ended = word.after.starts_with(['+', '–']) || word.before.ends_with('–');
    value < SMALLEST_BARE && word.text.len() <= 2
        || YEARS.contains(&value) && !is_numbered
        || is_among(word.next(), PERIODS)
        || value == 365 && word.previous().next().is_some_and(|it| is_among(it, PRODUCTS))
        || value <= LONGEST_AGE && is_open_ended
}

fn is_day_and_month(word: Word<'_>) -> bool {
    let is_short = word.text.split('.').all(|part| part.len() <= 2);
    // A full stop ends a sentence after an amount, but never a table's cell.
    let is_dated = word.previous().next().is_some_and(|it| is_among(it, DATED));
    is_short && word.after.strip_prefix('.').is_some_and(|rest| is_dated || rest.starts_with(" |"))
}

/// Whether it is a record's number, and not a date, a time, a period or a word such as "B2B".
fn is_code(text: &str) -> bool {
    let runs =
        Vec::from_iter(text.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()));
    let is_within = |run: &str, range: RangeInclusive<u32>| {
        run.parse().is_ok_and(|it| range.contains(&it)) && !run.starts_with('0')
    };
    let is_calendar = runs.iter().all(|run| run.len() <= 2 || is_within(run, YEARS));
    let letters = String::from_iter(text.chars().filter(|it| it.is_alphabetic()));
    if letters.is_empty() {
        let is_age = runs.len() == 2
            && runs.iter().all(|run| *run == "0" || is_within(run, 1..=LONGEST_AGE));
        return !is_calendar && !is_age;
    }
    let is_prose = letters.contains(char::is_lowercase);
    let is_period =
        is_calendar && (is_prose || is_among(&letters, "fy cy gj kw q h t tz fyq qfy qq"));
    let is_ordinal = is_prose && runs.len() == 1 && leading_digits(text) > 0;
    !is_period && !is_ordinal && (digits(text) >= 3 || letters.len() >= 2 && text.contains('-'))
}

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

/// What rounds to `value`. Without a word such as "about" it must be right to three digits, since
/// otherwise some cell of a large table would back any round figure.
fn range(value: Decimal, number: &Number, word: Word<'_>) -> Option<RangeInclusive<Decimal>> {
    let is_between =
        |it: &&str| !Currencies::called(it).is_empty() || is_among(it, FILLERS) || *it == "'";
    let hedge = word.previous().take(4).find(|it| !is_between(it)).unwrap_or_default();
    let place = Decimal::new(1, value.scale());
    let mut round_place = place;
    while value.scale() == 0
        && !value.is_zero()
        && (value % round_place.checked_mul(Decimal::TEN)?).is_zero()
    {
        round_place *= Decimal::TEN;
    }
    let mut firm_place = round_place;
    while firm_place > place && (number.is_bare || value / firm_place < Decimal::ONE_HUNDRED) {
        firm_place /= Decimal::TEN;
    }
    let (half, loose) =
        (firm_place / Decimal::TWO, round_place.min(value / Decimal::TEN).max(place));
    let (below, above) = match hedge {
        _ if is_among(hedge, ABOUT) => (loose / Decimal::TWO, loose / Decimal::TWO),
        _ if is_among(hedge, ABOVE) => (half, loose),
        _ if is_among(hedge, BELOW) => (loose, half),
        _ => (half, half),
    };
    let [low, high] = [value.checked_sub(below), value.checked_add(above)]
        .map(|it| it?.checked_mul(number.scale));
    Some(low?..=high?)
}
