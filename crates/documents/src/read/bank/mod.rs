//! Gives a bank's table a signed amount, whichever way it marks debits: money in is positive.

mod balances;
mod marks;
mod pairs;
mod suffixes;
mod viewpoint;
mod words;

use countersign_table::{Column, Kind, Table, Value};
use rust_decimal::Decimal;

pub(super) use self::balances::Balances;
pub(super) use self::suffixes::take_off_marks;
use self::words::{BALANCES, CREDITS, DEBITS, has_word, is_part};
pub(super) use self::words::{is_amount, may_be_statement, names_balance};
use super::sheet::{Shape, shape};
use super::{Choice, Debits};

/// `marked` is what [`take_off_marks`] gave.
pub(super) fn sign(
    table: &mut Table,
    balances: &Balances,
    marked: Vec<usize>,
    debits: Option<Debits>,
    notes: &mut Vec<String>,
) -> Option<Choice> {
    let is_dated = |row: &Vec<Value>| row.iter().any(|cell| shape(cell) == Shape::Date);
    let headings = table.columns.iter().map(|it| &*it.name);
    if !table.rows.iter().take(20).any(is_dated)
        || !may_be_statement(headings, table.rows.iter().map(Vec::as_slice))
    {
        return None;
    }
    let mut bank = Bank { table, by_debits: marked, shown_balance: None };
    let by_marks = bank.by_marks(notes);
    let amount = by_marks.map(|(amount, _)| amount);
    let amount = amount.or_else(|| bank.named_amount()).or_else(|| bank.by_columns(notes))?;
    if let Some(balance) = bank.running_balance()
        && balance + 1 < bank.table.columns.len()
        && by_marks.is_none_or(|(_, marks)| marks != balance + 1)
        && bank.is_unsigned(balance)
        && let Some(sides) = bank.sides(balance + 1)
    {
        bank.apply(balance, balance + 1, sides, notes);
    }
    let choice = bank.viewpoint(amount, balances, debits, notes);
    notes.extend(bank.check(amount, balances, choice.is_some()));
    choice
}

struct Bank<'a> {
    table: &'a mut Table,
    /// The columns whose signs rest on what "debit" and "credit" mean.
    by_debits: Vec<usize>,
    /// A running balance that its arithmetic has shown to be one, where no heading tells the sides.
    shown_balance: Option<usize>,
}

impl Bank<'_> {
    fn name(&self, at: usize) -> &str {
        &self.table.columns[at].name
    }

    fn numbers(&self, at: usize) -> impl Iterator<Item = Option<Decimal>> {
        self.table.rows.iter().map(move |row| row[at].as_decimal())
    }

    /// The columns of numbers, or of nothing at all, whose heading passes.
    fn headed(&self, test: impl Fn(&str) -> bool) -> impl Iterator<Item = usize> {
        (0..self.table.columns.len()).filter(move |at| {
            let Column { name, kind } = &self.table.columns[*at];
            test(name)
                && (kind.is_number() || self.table.rows.iter().all(|row| row[*at].is_blank()))
        })
    }

    fn named_amount(&self) -> Option<usize> {
        let is_whole = |it: &str| is_amount(it) && !has_word(it, CREDITS) && !has_word(it, DEBITS);
        self.headed(|it| is_whole(it) && !is_part(it))
            .find(|at| self.numbers(*at).all(|it| it.is_some()))
    }

    fn running_balance(&self) -> Option<usize> {
        self.shown_balance.or_else(|| self.headed(|it| has_word(it, BALANCES)).next())
    }

    fn is_unsigned(&self, at: usize) -> bool {
        self.numbers(at).flatten().all(|it| it >= Decimal::ZERO)
    }

    fn add(&mut self, name: String, values: Vec<Value>) -> usize {
        let is_taken = self.table.columns.iter().any(|it| it.name == name);
        let name = if is_taken { format!("signed_{name}") } else { name };
        self.table.columns.push(Column { name, kind: Kind::Decimal });
        self.table.rows.iter_mut().zip(values).for_each(|(row, value)| row.push(value));
        self.table.columns.len() - 1
    }
}
