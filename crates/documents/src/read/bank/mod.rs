//! Gives a bank's table a signed amount, whichever way it marks debits: money in is positive.

mod balances;
mod suffixes;
mod viewpoint;
mod words;

use countersign_table::{Column, Kind, Table, Value};
use rust_decimal::Decimal;

pub(super) use self::suffixes::take_off_marks;
use self::words::{BALANCES, CREDITS, DEBITS, LEDGER_WORDS, MARK_HEADINGS, MARKS, has_word, side};
pub(super) use self::words::{is_amount, may_be_statement, names_balance};
use super::sheet::{Row, Shape, shape};
use super::tabulate::cell;
use super::{Choice, Debits};

/// `balances` are the rows that were set aside as such, in their order, and `marked` is what
/// [`take_off_marks`] gave.
pub(super) fn sign(
    table: &mut Table,
    balances: &[Row],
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
    let mut bank = Bank { table, by_debits: marked };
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
        self.headed(is_whole).find(|at| self.numbers(*at).all(|it| it.is_some()))
    }

    fn running_balance(&self) -> Option<usize> {
        self.headed(|it| has_word(it, BALANCES)).next()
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

    /// One column has the amounts, and another says of each whether it is a debit. Gives both.
    fn by_marks(&mut self, notes: &mut Vec<String>) -> Option<(usize, usize)> {
        let mut decimals = self.headed(|it| !has_word(it, BALANCES)).filter(|at| {
            self.table.columns[*at].kind == Kind::Decimal
                && self.numbers(*at).all(|it| it.is_some())
        });
        let only = decimals.next().filter(|_| decimals.next().is_none());
        drop(decimals);
        let amount = self.named_amount().or(only).filter(|it| self.is_unsigned(*it))?;
        let (marks, sides) =
            (0..self.table.columns.len()).find_map(|at| Some((at, self.sides(at)?)))?;
        self.apply(amount, marks, sides, notes).map(|()| (amount, marks))
    }

    fn apply(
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
            self.table.columns[amount].kind = Kind::Decimal;
            self.table.rows.iter_mut().zip(signed).for_each(|(row, it)| row[amount] = cell(it));
            let name = format!("{}_as_written", self.name(amount));
            let kept = self.add(name, written.into_iter().map(cell).collect());
            let [amount, marks, kept] = [amount, marks, kept].map(|at| self.name(at));
            notes.push(format!(
                "Column `{amount}` is already signed by `{marks}`: money in is positive. `{kept}` has no signs."
            ));
        }
        Some(())
    }

    /// Each row's side, if a column is headed as marks are and half of it or more is marks.
    fn sides(&self, at: usize) -> Option<Vec<Option<usize>>> {
        let name = self.name(at);
        // Those of a sale say which kind of card paid for it.
        let is_headed = has_word(name, MARK_HEADINGS) && !has_word(name, "payment card")
            || MARKS.iter().any(|it| has_word(name, it[0]) && has_word(name, it[1]));
        is_headed.then_some(())?;
        let cells = || self.table.rows.iter().map(|row| &row[at]);
        MARKS.iter().find_map(|marks| {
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
            Some(sides)
        })
    }

    /// Money in and money out have a column each.
    fn by_columns(&mut self, notes: &mut Vec<String>) -> Option<usize> {
        let only =
            |own, other| self.headed(move |it| has_word(it, own) && !has_word(it, other)).next();
        // Alone, "In" and "Out" may be times of day.
        let has_balance = self.running_balance().is_some();
        let named = only(CREDITS, DEBITS).zip(only(DEBITS, CREDITS));
        let named = named.filter(|(credit, _)| has_balance || self.name(*credit) != "in");
        let (credit, debit) = named.or_else(|| self.sides_by_balance(notes))?;
        let amounts = self.differences(credit, debit)?;
        // A row with neither only says more about the one above it.
        let filled = self.numbers(credit).zip(self.numbers(debit)).map(|(a, b)| a.or(b));
        let amounts =
            filled.zip(amounts).map(|(filled, it)| filled.map_or(Value::Null, |_| it.into()));
        let amount = self.add("amount".into(), amounts.collect());
        let are_ledger_words =
            [credit, debit].iter().all(|it| has_word(self.name(*it), LEDGER_WORDS));
        self.by_debits.extend(are_ledger_words.then_some(amount));
        let [name, credit, debit] = [amount, credit, debit].map(|at| self.name(at));
        notes.push(format!(
            "Column `{name}` is added, with money in (`{credit}`) positive and money out (`{debit}`) negative."
        ));
        Some(amount)
    }

    fn differences(&self, credit: usize, debit: usize) -> Option<Vec<Decimal>> {
        // A column in which nothing is positive has its sign only to show which side it is.
        let sizes = |at| {
            let is_negated = self.numbers(at).flatten().all(|it| it <= Decimal::ZERO);
            self.numbers(at)
                .map(Option::unwrap_or_default)
                .map(move |it| if is_negated { it.abs() } else { it })
        };
        sizes(credit).zip(sizes(debit)).map(|(credit, debit)| credit.checked_sub(debit)).collect()
    }

    /// Of two neighbours of which each row fills one, the signs or the balance after them may tell
    /// which is money in.
    fn sides_by_balance(&self, notes: &mut Vec<String>) -> Option<(usize, usize)> {
        let numbered = Vec::from_iter(self.headed(|it| it.starts_with("column_")));
        let share_rows = |[a, b]: &&[usize; 2]| {
            let fills = |at| self.numbers(at).map(|it| it.is_some());
            fills(*a).zip(fills(*b)).all(|(a, b)| a != b)
                && fills(*a).any(|it| it)
                && fills(*b).any(|it| it)
        };
        let &[a, b] = numbered.array_windows().rfind(share_rows)?;
        let is_out = |at| self.numbers(at).flatten().all(|it| it < Decimal::ZERO);
        let is_credit = |&(credit, debit): &(usize, usize)| match (is_out(credit), is_out(debit)) {
            (false, false) => numbered.iter().any(|balance| {
                *balance > b
                    && self
                        .differences(credit, debit)
                        .is_some_and(|it| self.leads_to(&it, *balance))
            }),
            (is_credit_out, _) => !is_credit_out,
        };
        let sides = [(a, b), (b, a)].into_iter().find(is_credit);
        let [a, b] = [a, b].map(|at| self.name(at));
        notes.extend(
            sides
                .is_none()
                .then(|| format!("The file does not say which of `{a}` and `{b}` is money out.")),
        );
        sides
    }
}
