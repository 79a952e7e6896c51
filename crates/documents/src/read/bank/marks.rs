//! Amounts whose side is in a column of marks, such as `D` and `C`.

use std::cmp::Ordering::{Greater, Less};
use std::cmp::Reverse;

use countersign_table::{Kind, Value};
use rust_decimal::Decimal;

use super::Bank;
use super::words::{
    BALANCES, HEADED_MARKS, LEDGER_WORDS, MARK_HEADINGS, MARKS, has_word, is_part, side,
};
use crate::read::tabulate::cell;

impl Bank<'_> {
    /// One column has the amounts, and another says of each whether it is a debit. Gives both.
    pub(super) fn by_marks(&mut self, notes: &mut Vec<String>) -> Option<(usize, usize)> {
        let mut decimals = self.headed(|it| !has_word(it, BALANCES) && !is_part(it)).filter(|at| {
            self.table.columns[*at].kind == Kind::Decimal
                && self.numbers(*at).all(|it| it.is_some())
        });
        let only = decimals.next().filter(|_| decimals.next().is_none());
        drop(decimals);
        let amount = self.named_amount().or(only)?;
        let (marks, sides) =
            (0..self.table.columns.len()).find_map(|at| Some((at, self.sides(at)?)))?;
        (self.is_unsigned(amount) || self.has_only_reversals(amount, marks, &sides, notes))
            .then_some(())?;
        self.apply(amount, marks, sides, notes).map(|()| (amount, marks))
    }

    /// Whether the negative amounts undo others of their side. If most debits are negative, the
    /// amounts have their signs already.
    fn has_only_reversals(
        &self,
        amount: usize,
        marks: usize,
        sides: &[Option<usize>],
        notes: &mut Vec<String>,
    ) -> bool {
        if sides.contains(&None) || self.table.rows.iter().any(|row| row[marks].is_blank()) {
            return false;
        }
        let count = |side, sign| {
            let own = self.numbers(amount).zip(sides).filter(|it| *it.1 == Some(side));
            own.filter(|it| it.0.is_some_and(|it| it.cmp(&Decimal::ZERO) == sign)).count()
        };
        let [(credits, negative_credits), (debits, negative_debits)] =
            [0, 1].map(|side| (count(side, Greater), count(side, Less)));
        if debits == 0 || debits < negative_debits {
            return false;
        }
        let are_reversals = debits > negative_debits && credits >= negative_credits;
        // A running balance is checked anyway, and says more.
        if !are_reversals && self.running_balance().is_none() {
            let [amount, marks] = [amount, marks].map(|at| self.name(at));
            notes.push(format!(
                "Warning: `{amount}` is left as written, and some debits of `{marks}` are positive in it. \
                 Its signs may not tell money in from money out."
            ));
        }
        are_reversals
    }

    pub(super) fn apply(
        &mut self,
        amount: usize,
        marks: usize,
        sides: Vec<Option<usize>>,
        notes: &mut Vec<String>,
    ) -> Option<()> {
        let Some(sides) = sides.into_iter().collect::<Option<Vec<_>>>() else {
            let [amount, marks] = [amount, marks].map(|at| self.name(at));
            notes.push(format!(
                "Warning: `{amount}` has no signs. `{marks}` seems to tell money in from money out, but not in every row."
            ));
            return None;
        };
        let words = self.table.rows.iter().filter_map(|row| row[marks].as_text());
        if words.take(1).any(|it| has_word(&it.to_lowercase(), LEDGER_WORDS)) {
            self.by_debits.push(amount);
        }
        let written = Vec::from_iter(self.numbers(amount));
        let signed = written.iter().zip(&sides).map(|(size, side)| match side {
            0 => *size,
            1 => size.map(|it| Decimal::ZERO - it),
            _ => Some(Decimal::ZERO),
        });
        let signed = Vec::from_iter(signed);
        if signed != written {
            let kept_has =
                if self.is_unsigned(amount) { "no signs" } else { "a sign only for a reversal" };
            self.table.columns[amount].kind = Kind::Decimal;
            self.table.rows.iter_mut().zip(signed).for_each(|(row, it)| row[amount] = cell(it));
            let name = format!("{}_as_written", self.name(amount));
            let kept = self.add(name, written.into_iter().map(cell).collect());
            let [amount, marks, kept] = [amount, marks, kept].map(|at| self.name(at));
            notes.push(format!(
                "Column `{amount}` is already signed by `{marks}`: money in is positive. `{kept}` has {kept_has}."
            ));
        }
        Some(())
    }

    /// Each row's side, if a column is headed as marks are and half of it or more is marks.
    pub(super) fn sides(&self, at: usize) -> Option<Vec<Option<usize>>> {
        let name = self.name(at);
        let is_named = |marks: &[&str; 3]| has_word(name, marks[0]) && has_word(name, marks[1]);
        // Those of a sale say which kind of card paid for it.
        let is_headed = has_word(name, MARK_HEADINGS) && !has_word(name, "payment card")
            || MARKS.iter().any(is_named);
        let known =
            MARKS.iter().filter(|_| is_headed).chain(HEADED_MARKS.iter().filter(|it| is_named(it)));
        let cells = || self.table.rows.iter().map(|row| &row[at]);
        let readings = known.filter_map(|marks| {
            let mut sides = Vec::from_iter(cells().map(|cell| side(cell.as_text()?, marks)));
            let found = sides.iter().flatten().count();
            let filled = || cells().filter_map(Value::as_text);
            (found > 0 && found * 2 >= filled().count()).then_some(())?;
            // A card's statement marks only its credits. A lone `c` among blanks says "cleared".
            let only = (0..2).find(|it| sides.iter().flatten().all(|own| own == it));
            if let Some(only) = only.filter(|_| found == filled().count()) {
                (found == sides.len() || filled().all(|it| it.len() > 1)).then_some(())?;
                sides.iter_mut().for_each(|it| *it = it.or(Some(1 - only)));
            }
            Some((found, sides))
        });
        // `D` is a debit beside `C`, and also beside `K`.
        readings.min_by_key(|(found, _)| Reverse(*found)).map(|(_, sides)| sides)
    }
}
