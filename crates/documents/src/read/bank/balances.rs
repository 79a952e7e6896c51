//! Holds a table's amounts to the balances that came with it.

use std::ops::Range;

use countersign_table::Value;
use rust_decimal::Decimal;

use super::Bank;
use crate::read::layout::Body;
use crate::read::sheet::{Row, Shape, shape};
use crate::read::statement::disagreement;
use crate::read::tabulate::sum;
use crate::read::{DecimalMark, number};

/// The first and the last of the balances that were set aside.
pub(in crate::read) struct Balances {
    /// By each decimal mark that reads them.
    ends: Vec<(Decimal, Decimal)>,
    /// The entries between them. A day's closing balance has that day's entries above it.
    between: Range<usize>,
}

impl Balances {
    pub fn of(body: &Body) -> Self {
        let all = 0..body.rows.len();
        let [first, .., last] = &body.balances[..] else {
            return Self { ends: Vec::new(), between: all };
        };
        let read = |mark| {
            let figure = |row: &Row| {
                number::of_cell(row.cells.iter().rfind(|it| shape(it) == Shape::Number)?, mark)
            };
            Some((figure(first)?.value, figure(last)?.value))
        };
        let [start, end] =
            [first, last].map(|it| body.rows.partition_point(|row| row.line < it.line));
        Self {
            ends: [DecimalMark::Point, DecimalMark::Comma].into_iter().filter_map(read).collect(),
            between: if start < end { start..end } else { all },
        }
    }
}

impl Bank<'_> {
    /// Whether the amounts lead from the first balance to the last, with the newest first or last.
    pub(super) fn leads_to(&self, amounts: &[Decimal], balance: usize) -> bool {
        let stated = self.numbers(balance).enumerate().filter_map(|(row, it)| Some((row, it?)));
        let stated = Vec::from_iter(stated);
        let [(first, from), .., (last, to)] = stated[..] else { return true };
        let after =
            |start, part: &[Decimal]| part.iter().copied().try_fold(start, Decimal::checked_add);
        after(from, &amounts[first + 1..=last]) == Some(to)
            || after(to, &amounts[first..last]) == Some(from)
    }

    fn amounts(&self, amount: usize) -> Vec<Decimal> {
        self.numbers(amount).map(Option::unwrap_or_default).collect()
    }

    /// Whether the balance rises with the amounts or falls with them, if it does just one of the two.
    pub(super) fn follows_amounts(&self, amount: usize, balances: &Balances) -> Option<bool> {
        let amounts = self.amounts(amount);
        let reversed = Vec::from_iter(amounts.iter().map(|it| -*it));
        let [rises, falls] = [amounts, reversed].map(|amounts| match self.running_balance() {
            Some(balance) => self.leads_to(&amounts, balance),
            None => {
                let entries = sum(amounts[balances.between.clone()].iter().copied()).ok();
                self.is_oldest_first()
                    && balances.ends.iter().any(|(first, last)| last.checked_sub(*first) == entries)
            }
        });
        (rises != falls).then_some(rises)
    }

    fn is_oldest_first(&self) -> bool {
        let date = |row: &Vec<Value>| {
            row.iter().find(|it| matches!(it, Value::Date(_))).map(Value::to_string)
        };
        self.table.rows.first().and_then(date) < self.table.rows.last().and_then(date)
    }

    /// What to say of the balances that the file has. Where a person chooses the direction, either will do.
    pub(super) fn check(
        &self,
        amount: usize,
        balances: &Balances,
        has_choice: bool,
    ) -> Option<String> {
        let amounts = self.amounts(amount);
        if let Some(&(opening, closing)) = balances.ends.first() {
            let agrees = |entries: Decimal| {
                let mut moves = balances.ends.iter().filter_map(|(a, b)| a.checked_sub(*b));
                moves.any(|it| it.abs() == entries.abs())
            };
            let between = sum(amounts[balances.between.clone()].iter().copied()).ok()?;
            return if agrees(sum(amounts).ok()?) {
                Some("The entries lead from the opening balance to the closing balance.".into())
            } else if agrees(between) {
                Some("The entries between the first and the last balance agree with them. The others cannot be checked.".into())
            } else {
                disagreement(opening, between, closing)
            };
        }
        let balance = self.running_balance()?;
        let is_reversed = self.follows_amounts(amount, balances) == Some(false);
        if self.leads_to(&amounts, balance) || is_reversed && has_choice {
            return None;
        }
        let are_unsigned = self.is_unsigned(amount);
        let [amount, balance] = [amount, balance].map(|at| self.name(at));
        Some(match (is_reversed, are_unsigned) {
            (_, true) => format!(
                "Warning: `{amount}` seems to lack its signs, since it does not lead from the first `{balance}` to the last."
            ),
            (true, _) => format!(
                "Warning: `{balance}` falls where `{amount}` is positive. That is right for what is owed on a card. \
                 Otherwise, money in and money out are the wrong way round."
            ),
            _ => format!(
                "Warning: the amounts do not lead from the first `{balance}` to the last. Rows may be missing, or out of order."
            ),
        })
    }
}
