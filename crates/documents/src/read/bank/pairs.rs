//! Money in and money out in a column each.

use countersign_table::Value;
use rust_decimal::Decimal;

use super::Bank;
use super::words::{CREDITS, DEBITS, LEDGER_WORDS, has_word};

impl Bank<'_> {
    /// Adds their difference, and gives its place.
    pub(super) fn by_columns(&mut self, notes: &mut Vec<String>) -> Option<usize> {
        // The "in" of "Debit in EUR" names no side, and that of "Paid in EUR" does.
        let is_surely_credit = |it: &str| has_word(&it.replace("_in_", "_"), CREDITS);
        let credits = self.headed(|it| has_word(it, CREDITS) && !has_word(it, DEBITS));
        let credit = credits.min_by_key(|at| !is_surely_credit(self.name(*at)));
        let debit = self.headed(|it| has_word(it, DEBITS) && !is_surely_credit(it)).next();
        // Alone, "In" and "Out" may be times of day.
        let has_balance = self.running_balance().is_some();
        let named =
            credit.zip(debit).filter(|(credit, _)| has_balance || self.name(*credit) != "in");
        let (credit, debit) = named.or_else(|| self.unnamed_sides(notes))?;
        let amounts = self.differences(credit, debit)?;
        // A row with neither only says more about the one above it.
        let filled = self.numbers(credit).zip(self.numbers(debit)).map(|(a, b)| a.or(b));
        let amounts =
            filled.zip(amounts).map(|(filled, it)| filled.map_or(Value::Null, |_| it.into()));
        let amount = self.add("amount".into(), amounts.collect());
        let are_ledger_words =
            [credit, debit].iter().all(|it| has_word(self.name(*it), LEDGER_WORDS));
        self.by_debits.extend((are_ledger_words || self.shown_balance.is_some()).then_some(amount));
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

    /// The credits and the debits, of two neighbours of which each row fills one. Without headings,
    /// their signs may tell. If a balance moves with them, the first is taken for the debits, as
    /// is usual, and the viewpoint settles what that means.
    fn unnamed_sides(&mut self, notes: &mut Vec<String>) -> Option<(usize, usize)> {
        let numbers = Vec::from_iter(self.headed(|_| true));
        let share_rows = |[a, b]: &&[usize; 2]| {
            let fills = |at| self.numbers(at).map(|it| it.is_some_and(|it| !it.is_zero()));
            let is_either = |(a, b): (Option<Decimal>, Option<Decimal>)| {
                a.or(b).is_some() && [a, b].iter().any(|it| it.unwrap_or_default().is_zero())
            };
            self.numbers(*a).zip(self.numbers(*b)).all(is_either)
                && fills(*a).any(|it| it)
                && fills(*b).any(|it| it)
        };
        let &[a, b] = numbers.array_windows().rfind(share_rows)?;
        let is_unheaded = [a, b].iter().all(|at| self.name(*at).starts_with("column_"));
        let is_out = |at| self.numbers(at).flatten().all(|it| it <= Decimal::ZERO);
        if is_unheaded && is_out(a) != is_out(b) {
            return Some(if is_out(a) { (b, a) } else { (a, b) });
        }
        let moves = [self.differences(a, b)?, self.differences(b, a)?];
        let is_balance = |at: &usize| {
            *at > b
                && self.numbers(*at).flatten().nth(1).is_some()
                && moves.iter().any(|it| self.leads_to(it, *at))
        };
        self.shown_balance = numbers.iter().copied().find(is_balance);
        if self.shown_balance.is_some() {
            return Some((b, a));
        }
        let [a, b] = [a, b].map(|at| self.name(at));
        notes.push(match is_unheaded {
            true => format!("The file does not say which of `{a}` and `{b}` is money out."),
            false => format!(
                "Each row fills one of `{a}` and `{b}`. No signed amount is added, since nothing shows \
                 that they are money in and money out."
            ),
        });
        None
    }
}
