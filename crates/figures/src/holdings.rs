//! The numbers and names that a source holds.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use rust_decimal::Decimal;

use crate::Currencies;
use crate::mention::{Mention, Sought, parts};
use crate::number::Number;
use crate::word::{Word, is_space, leading_digits, words};

/// A name with more parts than this, such as a path, is known only whole and by its last parts.
const MOST_PARTS: usize = 6;

#[derive(Debug, Default)]
pub struct Holdings {
    /// In order, and without their signs: a credit of -500 is spoken of as 500.
    numbers: Vec<(Decimal, Currencies)>,
    /// Those that can be a share in per cent, in order.
    shares: Vec<(Decimal, Currencies)>,
    names: HashSet<String>,
}

impl Holdings {
    pub fn of(text: &str) -> Self {
        let mut holdings = Self::default();
        for word in words(text).filter(|word| word.has_digit() || word.is_file_name()) {
            let is_number = holdings.add(text, word);
            if word.text.contains(is_space) || may_be_cells(word, is_number) {
                for cell in word.text.split(|it| it == ',' || is_space(it)) {
                    words(cell).for_each(|word| _ = holdings.add(cell, word));
                }
            }
        }
        holdings.numbers.sort_unstable();
        holdings.shares.sort_unstable();
        holdings
    }

    pub fn has(&self, mention: &Mention) -> bool {
        let any_within = |sorted: &[(Decimal, Currencies)], ranges: &[RangeInclusive<Decimal>]| {
            ranges.iter().any(|range| {
                let first = sorted.partition_point(|(it, _)| it < range.start());
                let mut within = sorted[first..].iter().take_while(|(it, _)| it <= range.end());
                within.any(|(_, own)| !own.contradicts(mention.currencies()))
            })
        };
        match &mention.sought {
            Sought::Name(name) => self.names.contains(name),
            Sought::Amount(ranges, _) => any_within(&self.numbers, ranges),
            Sought::Percent(ranges) => any_within(&self.shares, ranges),
            Sought::Bare(digits, ranges) => {
                self.names.contains(digits) || any_within(&self.numbers, ranges)
            }
        }
    }

    /// Says whether this word of `text` is a number.
    fn add(&mut self, text: &str, word: Word<'_>) -> bool {
        let is_number = self.add_number(word);
        if !is_number {
            parts(text, word).into_iter().for_each(|part| _ = self.add_number(part));
            self.add_name(&word.text.to_lowercase());
        }
        is_number
    }

    fn add_number(&mut self, word: Word<'_>) -> bool {
        let Some(number) = Number::of(word) else { return false };
        let held = |value| (value, number.currencies);
        for value in number.readings {
            self.numbers.push(held(value));
            self.numbers
                .extend(value.checked_mul(number.scale).filter(|it| *it != value).map(held));
            self.shares.push(held(value));
            if !number.is_percent && value.scale() > 0 && value < Decimal::TEN {
                self.shares.push(held(value * Decimal::ONE_HUNDRED));
            }
        }
        // "100K" or "EUR100" can be a record's number too.
        if word.text.contains(char::is_alphabetic) {
            self.names.insert(word.text.to_lowercase());
        }
        true
    }

    /// With its parts, since people say 103001 for PS-INV103001, and find C10000 in C10000.pdf.
    fn add_name(&mut self, name: &str) {
        let runs = name.split(|it: char| !it.is_ascii_digit()).filter(|run| run.len() > 2);
        self.names.extend(runs.chain([name]).map(str::to_owned));
        let marks = Vec::from_iter(
            name.rmatch_indices(['-', '_', '/', '.', ',']).map(|(at, _)| at).take(MOST_PARTS),
        );
        for start in marks.iter().map(|at| at + 1).chain([0]) {
            let ends = marks.iter().copied().chain([name.len()]).filter(|end| *end > start);
            self.names.extend(ends.map(|end| name[start..end].to_owned()));
        }
    }
}

/// Whether its commas may part the cells of a CSV file.
fn may_be_cells(word: Word<'_>, is_number: bool) -> bool {
    let Some((_, last)) = word.text.rsplit_once(',') else { return false };
    !is_number || leading_digits(last) > 3 || word.before.ends_with(',')
}
