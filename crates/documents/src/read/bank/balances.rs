//! Holds a table's amounts to the balances that came with it.

use rust_decimal::Decimal;

use super::Bank;
use super::words::{BALANCES, has_word};
use crate::read::sheet::Row;
use crate::read::statement::disagreement;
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

    /// What to say of the balances that the file has.
    pub(super) fn check(&self, amount: usize, balances: &[Row]) -> Option<String> {
        let amounts = Vec::from_iter(self.numbers(amount).map(Option::unwrap_or_default));
        let entries = amounts.iter().copied().try_fold(Decimal::ZERO, Decimal::checked_add)?;
        if let [first, .., last] = balances {
            let readings =
                [DecimalMark::Point, DecimalMark::Comma].into_iter().filter_map(|mark| {
                    let figure =
                        |row: &Row| row.cells.iter().rev().find_map(|it| number::of_cell(it, mark));
                    Some((figure(first)?.value, figure(last)?.value))
                });
            let readings = Vec::from_iter(readings);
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
        let balance = self.headed(|it| has_word(it, BALANCES)).next()?;
        if self.leads_to(&amounts, balance) {
            return None;
        }
        let is_reversed = self.leads_to(&Vec::from_iter(amounts.iter().map(|it| -*it)), balance);
        let are_unsigned = amounts.iter().all(|it| *it >= Decimal::ZERO);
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
