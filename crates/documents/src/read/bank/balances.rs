//! Holds a table's amounts to the balances that came with it.

use countersign_table::Value;
use rust_decimal::Decimal;

use super::Bank;
use crate::read::sheet::Row;
use crate::read::statement::disagreement;
use crate::read::tabulate::sum;
use crate::read::{DecimalMark, number};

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
    pub(super) fn follows_amounts(&self, amount: usize, balances: &[Row]) -> Option<bool> {
        let amounts = self.amounts(amount);
        let reversed = Vec::from_iter(amounts.iter().map(|it| -*it));
        let [rises, falls] = [amounts, reversed].map(|amounts| match self.running_balance() {
            Some(balance) => self.leads_to(&amounts, balance),
            None => {
                let entries = sum(amounts).ok();
                self.is_oldest_first()
                    && ends(balances)
                        .iter()
                        .any(|(first, last)| last.checked_sub(*first) == entries)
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
        balances: &[Row],
        has_choice: bool,
    ) -> Option<String> {
        let amounts = self.amounts(amount);
        let entries = sum(amounts.iter().copied()).ok()?;
        if balances.len() > 1 {
            let readings = ends(balances);
            let agrees = |(a, b): &(Decimal, Decimal)| {
                a.checked_sub(*b).is_some_and(|it| it.abs() == entries.abs())
            };
            let &(opening, closing) = readings.first()?;
            return match readings.iter().any(agrees) {
                true => {
                    Some("The entries lead from the opening balance to the closing balance.".into())
                }
                false => disagreement(opening, entries, closing),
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

/// The first and the last balance, by each decimal mark that reads them.
fn ends(balances: &[Row]) -> Vec<(Decimal, Decimal)> {
    let [first, .., last] = balances else { return Vec::new() };
    let read = |mark| {
        let figure = |row: &Row| row.cells.iter().rev().find_map(|it| number::of_cell(it, mark));
        Some((figure(first)?.value, figure(last)?.value))
    };
    [DecimalMark::Point, DecimalMark::Comma].into_iter().filter_map(read).collect()
}
