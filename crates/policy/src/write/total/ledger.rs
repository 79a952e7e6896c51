//! The totals of all the documents that a run has touched, so that splitting an amount over
//! calls, rows or documents does not slip under a rule.

use std::collections::HashMap;

use countersign_journal::Movement;
use rust_decimal::Decimal;

use super::{Amount, Figure};

/// By the identity of the headers' object.
#[derive(Default)]
pub(in crate::write) struct Ledger(HashMap<String, Book>);

/// The documents of one kind. A total is `None` where it is unknown.
#[derive(Default)]
struct Book {
    /// The total that each document with a key counts with.
    counted: HashMap<String, Option<Decimal>>,
    /// Those of this call, whose rows BC has not seen yet.
    pending: HashMap<String, Option<Decimal>>,
    /// Of the known totals. A credit offsets no other document.
    sum: Decimal,
    unknown: usize,
}

impl Ledger {
    pub fn new(prior: &[Movement]) -> Self {
        let mut ledger = Self::default();
        for Movement { object, document, amount } in prior {
            ledger.0.entry(object.clone()).or_default().count(document.as_deref(), *amount);
        }
        ledger
    }

    /// Adds a row, and gives its document's total after it.
    pub fn enter(&mut self, amount: &Amount) -> Movement {
        let Amount { object, document, before, change, .. } = amount.clone();
        let book = self.0.entry(object.clone()).or_default();
        let pending = document.as_ref().and_then(|key| book.pending.get(key));
        let total = pending.map_or(before, |total| Figure::of(*total)).plus(change).certain();
        book.pending.extend(document.clone().map(|key| (key, total)));
        book.count(document.as_deref(), total);
        Movement { object, document, amount: total }
    }

    /// All documents of the movement's kind together, or its own credit where there is no more.
    pub fn run_total(&self, movement: &Movement) -> Option<Decimal> {
        let book = self.0.get(&movement.object).filter(|book| book.unknown == 0)?;
        if book.sum.is_zero() { movement.amount } else { Some(book.sum) }
    }
}

impl Book {
    /// Replaces what the document counted with before.
    fn count(&mut self, document: Option<&str>, total: Option<Decimal>) {
        match document.and_then(|key| self.counted.remove(key)) {
            Some(Some(old)) => self.sum -= old.max(Decimal::ZERO),
            Some(None) => self.unknown -= 1,
            None => {}
        }
        let sum = total.and_then(|total| self.sum.checked_add(total.max(Decimal::ZERO)));
        match sum {
            Some(sum) => self.sum = sum,
            None => self.unknown += 1,
        }
        self.counted.extend(document.map(|key| (key.to_owned(), sum.and(total))));
    }
}
