//! Detailed entries, by going through a ledger again in the order in which it was posted.
//!
//! Format 1 applied an entry only as it was posted, and to one other: a credit memo to the invoice
//! that it names, a payment to an invoice, and the invoice that cancels a credit memo to that memo.

use std::collections::HashMap;

use rust_decimal::Decimal;

use crate::business::detail::{self, Detail};
use crate::business::ledger::{Side, Voucher};
use crate::business::stored;
use crate::data::{Company, Row, values};
use crate::fault::Outcome;

pub(super) fn replay(company: &mut Company, side: &'static Side) -> Outcome {
    let entries: Vec<_> = company.rows(side.entries).cloned().collect();
    let mut replay = Replay { paid: paid_amounts(company, side, &entries), canceled: Vec::new() };
    for entry in &entries {
        // While it names no document, replaying an entry leaves the document alone.
        let zero = Decimal::ZERO;
        let empty = entry.clone().with(values! {
            amount: zero, amountLocal: zero, remaining: zero, remainingLocal: zero,
            documentId: uuid::Uuid::nil(),
        });
        let voucher = &Voucher::of_entry(entry, "");
        let amounts = [entry.decimal("amount"), entry.decimal("amountLocal")];
        Detail { voucher, kind: "Initial Entry", amounts, applying: 0 }.add_to(company, empty);
        for (old, amount) in replay.applications(company, &entries, entry) {
            let pair = [stored(company, &old)?, stored(company, entry)?];
            let most = pair.iter().map(|it| it.decimal("remaining").abs()).fold(amount, Ord::min);
            if most > Decimal::ZERO {
                detail::settle(company, voucher, pair, most)?;
            }
        }
    }
    entries.iter().try_for_each(|entry| finish(company, side, entry))
}

/// Where a payment was matched with the wrong invoice, the exchange rates leave a difference.
fn finish(company: &mut Company, side: &Side, before: &Row) -> Outcome {
    let mut entry = stored(company, before)?;
    let amounts = ["remaining", "remainingLocal"].map(|it| before.decimal(it) - entry.decimal(it));
    let last = company.indexed(side.details, entry.get("entryNumber")).last().cloned();
    if let Some(last) = last.filter(|_| amounts != [Decimal::ZERO; 2]) {
        let (voucher, kind) = (&Voucher::of_entry(&last, ""), "Correction of Remaining Amount");
        entry = Detail { voucher, kind, amounts, applying: 0 }.add_to(company, entry);
    }
    company.put(entry.with(values! { documentId: before.guid("documentId") }));
    Ok(())
}

fn applied(entry: &Row) -> Decimal {
    (entry.decimal("amount") - entry.decimal("remaining")).abs()
}

/// What payments have taken off each invoice, by the number of its entry.
fn paid_amounts(company: &Company, side: &Side, entries: &[Row]) -> HashMap<i64, Decimal> {
    let mut paid = HashMap::<_, Decimal>::new();
    for entry in entries {
        let Some(document) = company.get(entry.guid("documentId")) else { continue };
        match (document.set == side.invoices, document.text("status")) {
            (true, "Corrective") | (false, "Canceled") => {}
            (true, _) => *paid.entry(entry.integer("entryNumber")).or_default() += applied(entry),
            (false, _) => {
                if let Some(invoice) = side.entry_of(company, document.guid("invoiceId")) {
                    *paid.entry(invoice.integer("entryNumber")).or_default() -= applied(entry);
                }
            }
        }
    }
    paid
}

struct Replay {
    /// What no payment has explained yet.
    paid: HashMap<i64, Decimal>,
    /// The entries of credit memos whose cancellation is still to come.
    canceled: Vec<Row>,
}

impl Replay {
    /// The entries that `new` was applied to, each with the most that was applied.
    fn applications(
        &mut self,
        company: &mut Company,
        all: &[Row],
        new: &Row,
    ) -> Vec<(Row, Decimal)> {
        let whole = |old: Row| (old, new.decimal("amount").abs());
        let Some(document) = company.get(new.guid("documentId")) else {
            return self.invoices_paid(all, new);
        };
        if new.text("documentType") == "Credit Memo" {
            self.canceled.extend((document.text("status") == "Canceled").then(|| new.clone()));
            let named = Some(document.get("invoiceId")).filter(|id| !id.is_blank());
            let invoice = all.iter().find(|it| Some(it.get("documentId")) == named);
            return invoice.cloned().map(whole).into_iter().collect();
        }
        let is_undone = |memo: &mut Row| {
            document.text("status") == "Corrective"
                && memo.get("partyNumber") == new.get("partyNumber")
                && memo.decimal("amount") == -new.decimal("amount")
        };
        let Some(memo) = self.canceled.extract_if(.., is_undone).next() else { return Vec::new() };
        // Format 1 took the exchange difference back on the day of the cancellation.
        detail::unsettle(company, &memo, Some(&Voucher::of_entry(new, "")));
        vec![whole(memo)]
    }

    /// Which invoice a payment named was not kept. The likeliest is the one in its description,
    /// then one that lacks just this amount, then the oldest that it fits.
    fn invoices_paid(&mut self, all: &[Row], payment: &Row) -> Vec<(Row, Decimal)> {
        let number = |entry: &Row| entry.integer("entryNumber");
        let mut left = applied(payment);
        let earlier = all.iter().take_while(|it| it.id != payment.id);
        let mut invoices: Vec<_> = earlier
            .filter(|it| {
                ["partyNumber", "currencyCode"].iter().all(|at| it.get(at) == payment.get(at))
            })
            .filter_map(|it| Some((it, *self.paid.get(&number(it))?)))
            .filter(|(_, paid)| *paid > Decimal::ZERO)
            .collect();
        invoices.sort_by_key(|(invoice, paid)| {
            let is_named = payment.text("description").contains(invoice.text("documentNumber"));
            (!is_named, *paid != left, *paid < left)
        });
        let share = |(invoice, paid): (&Row, Decimal)| {
            let amount = paid.min(left);
            left -= amount;
            self.paid.insert(number(invoice), paid - amount);
            (invoice.clone(), amount)
        };
        invoices.into_iter().map(share).collect()
    }
}
