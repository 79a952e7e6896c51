//! The totals of all the documents that a run has touched, so that splitting an amount over
//! calls, rows or documents does not slip under a rule.

use std::collections::HashMap;

use countersign_journal::Movement;
use rust_decimal::Decimal;

use super::{Amount, Figure, Sides};

/// By the identity of the headers' object.
#[derive(Default)]
pub(in crate::write) struct Ledger(HashMap<String, Book>);

/// The documents of one kind.
#[derive(Default)]
struct Book {
    /// The party and the total that each document with a key counts with.
    counted: HashMap<String, (Option<String>, Option<Decimal>)>,
    /// Those of this call, whose rows BC has not seen yet.
    pending: HashMap<String, Sides>,
    by_party: HashMap<Option<String>, Sum>,
    all: Sum,
}

#[derive(Default, Clone, Copy)]
struct Sum {
    known: Decimal,
    documents: usize,
    /// How many of those have a total that is not known.
    unknown: usize,
}

/// The `total` that a rule is given, and how it came about.
pub(in crate::write) struct Count {
    pub total: Option<Decimal>,
    /// How many documents of the run were added up.
    pub documents: usize,
    pub is_by_party: bool,
    pub has_negative_line: bool,
    /// It includes writes whose outcome is unknown.
    pub has_doubt: bool,
}

impl Ledger {
    pub fn new(prior: &[Movement]) -> Self {
        let mut ledger = Self::default();
        for movement in prior {
            ledger.0.entry(movement.object.clone()).or_default().count(movement);
        }
        ledger
    }

    /// Adds a row. `in_doubt` is what its document may hold beyond what was read.
    pub fn enter(
        &mut self,
        amount: Amount,
        party: Option<String>,
        in_doubt: Option<Decimal>,
    ) -> (Movement, Count) {
        let Amount { object, document, before, change, .. } = amount;
        let book = self.0.entry(object.clone()).or_default();
        let before =
            document.as_ref().and_then(|key| book.pending.get(key)).map_or(before, |it| *it);
        let after = before.plus(change);
        book.pending.extend(document.clone().map(|key| (key, after)));
        let movement = Movement {
            object,
            document,
            party,
            amount: after.gross().plus(Figure::of(in_doubt)).certain(),
            growth: after.gross().minus(before.gross()).max(Figure::ZERO).certain(),
        };
        book.count(&movement);
        let sum = book.sum_for(&movement.party);
        let count = Count {
            total: (sum.unknown == 0).then_some(sum.known),
            documents: sum.documents,
            is_by_party: movement.party.is_some(),
            has_negative_line: after.negative.value.is_some_and(|it| !it.is_zero()),
            has_doubt: in_doubt != Some(Decimal::ZERO),
        };
        (movement, count)
    }
}

impl Book {
    /// Replaces what the document counted with before.
    fn count(&mut self, Movement { document, party, amount, .. }: &Movement) {
        if let Some((party, total)) = document.as_ref().and_then(|key| self.counted.remove(key)) {
            self.by_party.entry(party).or_default().remove(total);
            self.all.remove(total);
        }
        // Release 0.1.0 stored a credit with its sign. A total that would overflow is unknown.
        let total =
            amount.map(|it| it.abs()).filter(|it| self.all.known.checked_add(*it).is_some());
        self.by_party.entry(party.clone()).or_default().add(total);
        self.all.add(total);
        self.counted.extend(document.clone().map(|key| (key, (party.clone(), total))));
    }

    /// A document whose party is not known could be anyone's, and so counts with everyone's.
    fn sum_for(&self, party: &Option<String>) -> Sum {
        if party.is_none() {
            return self.all;
        }
        let [own, anyones] =
            [party, &None].map(|it| self.by_party.get(it).copied().unwrap_or_default());
        Sum {
            known: own.known.saturating_add(anyones.known),
            documents: own.documents + anyones.documents,
            unknown: own.unknown + anyones.unknown,
        }
    }
}

impl Sum {
    fn add(&mut self, total: Option<Decimal>) {
        self.known = self.known.saturating_add(total.unwrap_or_default());
        self.documents += 1;
        self.unknown += usize::from(total.is_none());
    }

    fn remove(&mut self, total: Option<Decimal>) {
        self.known -= total.unwrap_or_default();
        self.documents -= 1;
        self.unknown -= usize::from(total.is_none());
    }
}
