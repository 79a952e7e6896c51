//! Whose debit it is. On a bank's statement it is money out, and in the company's own ledger money in.

use rust_decimal::Decimal;

use super::words::{LEDGER_HEADINGS, has_word};
use super::{Balances, Bank};
use crate::read::tabulate::cell;
use crate::read::{Choice, Debits, ReadOptions, Reading};

impl Bank<'_> {
    /// Turns the columns that debits and credits gave their signs, if the file is a ledger's. Unless its
    /// balances show that it is a bank's, the person has the choice. They must make it if it looks like a ledger.
    pub(super) fn viewpoint(
        &mut self,
        amount: usize,
        balances: &Balances,
        chosen: Option<Debits>,
        notes: &mut Vec<String>,
    ) -> Option<Choice> {
        self.by_debits.contains(&amount).then_some(())?;
        let example = self.numbers(amount).flatten().find(|it| !it.is_zero())?;
        // A balance that is marked too follows the amounts in either view.
        let is_marked = self.running_balance().is_some_and(|it| self.by_debits.contains(&it));
        let follows = self.follows_amounts(amount, balances).filter(|_| !is_marked);
        if follows == Some(true) {
            return None;
        }
        let is_headed = |words| self.table.columns.iter().any(|it| has_word(&it.name, words));
        let is_doubtful = is_headed(LEDGER_HEADINGS) || follows.is_some() && !is_headed("card");
        let name = self.name(amount).to_owned();
        let has_named_sides = self.shown_balance.is_none();
        notes.extend(match chosen {
            Some(Debits::MoneyIn) if !has_named_sides => {
                Some(format!("Column `{name}` is then reversed, as was chosen."))
            }
            None if is_doubtful && !has_named_sides => Some(format!(
                "Column `{name}` cannot be used until a person chooses: the balance may be what is owed on a card, or what an account holds."
            )),
            Some(Debits::MoneyIn) => Some(format!(
                "Column `{name}` is then reversed, as was chosen: in your own ledger, a debit is money in."
            )),
            None if is_doubtful => Some(format!(
                "Column `{name}` cannot be used until a person chooses: this may be your own ledger, where a debit is money in."
            )),
            _ => None,
        });
        if chosen == Some(Debits::MoneyIn) {
            for row in &mut self.table.rows {
                for at in &self.by_debits {
                    row[*at] = cell(row[*at].as_decimal().map(|it| Decimal::ZERO - it));
                }
            }
        }
        let is_debit = example.is_sign_negative();
        let reading = |debits, is_out, whose| Reading {
            meaning: format!("money {} ({whose})", if is_out { "out" } else { "in" }),
            options: ReadOptions { debits: Some(debits), ..ReadOptions::default() },
        };
        let (side, [one, other]) = match has_named_sides {
            true => (
                if is_debit { "Debit " } else { "Credit " },
                ["a bank's statement", "your own ledger"],
            ),
            false => ("", ["the balance is what you owe", "the balance is what you have"]),
        };
        let others = self.by_debits.iter().filter(|it| **it != amount);
        Some(Choice {
            columns: [name].into_iter().chain(others.map(|at| self.name(*at).into())).collect(),
            written: format!("{side}{}", example.abs()),
            readings: [
                reading(Debits::MoneyOut, is_debit, one),
                reading(Debits::MoneyIn, !is_debit, other),
            ],
            chosen: chosen.map(|it| it as usize),
            usual: (!is_doubtful).then_some(0),
            table: String::new(),
            layout: String::new(),
        })
    }
}
