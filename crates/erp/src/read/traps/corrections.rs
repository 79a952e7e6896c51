//! Gives an account's debits or credits for a period the sign that Business Central drops. They are
//! negative only where corrections outweigh the other entries, and few accounts have corrections.

use std::collections::HashMap;

use countersign_books::Role;
use countersign_books::sources::{ENTRY_ACCOUNT, GENERAL_LEDGER_ENTRIES, Ledger, Turnover};
use countersign_odata::filter::{Comparison, Operand};
use countersign_odata::{EntitySet, Filter, Record};
use countersign_table::Value;
use rust_decimal::Decimal;

use super::closing::in_whole_days;
use super::{Caveat, Caveats, Reading};
use crate::Cause;
use crate::read::sources::Witness;

/// By account number.
type Sums = HashMap<Value, Decimal>;

pub struct Corrections {
    number: usize,
    date_filter: usize,
    total: usize,
    /// The field of the entries that `total` adds up.
    amount: &'static str,
    /// The period's negative entries, once they have been read.
    negative: Option<Sums>,
}

impl Corrections {
    pub fn new(set: &EntitySet, turnover: Turnover) -> Option<Self> {
        Some(Self {
            number: set.position(Role::Number.api_name())?,
            date_filter: set.position(Turnover::PERIOD)?,
            total: set.position(turnover.total)?,
            amount: turnover.amount,
            negative: None,
        })
    }

    pub fn fields(&self) -> Vec<usize> {
        vec![self.number, self.date_filter]
    }

    pub async fn restore_signs(
        &mut self,
        reading: &Reading,
        records: &mut [Record],
        caveats: &mut Caveats,
    ) -> Result<(), Cause> {
        let Some(sums) = self.sums_in_doubt(reading, records).await? else {
            caveats.insert(Caveat::SignsUnknown);
            return Ok(());
        };
        for record in records {
            let sum = sums.get(&record.values[self.number]);
            if let Some(size) = self.size(record)
                && sum.is_some_and(|sum| *sum < Decimal::ZERO)
            {
                record.values[self.total] = (-size).to_string().into();
            }
        }
        Ok(())
    }

    /// `None` for zero, which has no sign to lose.
    fn size(&self, record: &Record) -> Option<Decimal> {
        let size: Decimal = record.values[self.total].as_text()?.parse().ok()?;
        (size > Decimal::ZERO).then_some(size)
    }

    /// The sums of the accounts whose corrections are large enough to make the total negative.
    /// `None` if the ledger cannot be read.
    async fn sums_in_doubt(
        &mut self,
        Reading { connection, scan, class }: &Reading,
        records: &[Record],
    ) -> Result<Option<Sums>, Cause> {
        let Some(first) = records.iter().find(|record| self.size(record).is_some()) else {
            return Ok(Some(Sums::new()));
        };
        let ledger =
            Witness::find(connection, &scan.user, &scan.object, GENERAL_LEDGER_ENTRIES, *class);
        let Some(ledger) = ledger.await? else { return Ok(None) };
        let (Some(posting_date), Some(amount)) =
            (ledger.position(Ledger::POSTING_DATE), ledger.position(self.amount))
        else {
            return Ok(None);
        };
        let period = self.period(&scan.filter, first, posting_date);
        if self.negative.is_none() {
            let zero = Operand::Literal(Decimal::ZERO.into());
            let is_negative = Filter::Compare(Operand::Field(amount), Comparison::Lt, zero);
            self.negative = self.sums(&ledger, Filter::all([period.clone(), is_negative])).await?;
        }
        let Some(negative) = &self.negative else { return Ok(None) };
        let in_doubt = records.iter().filter_map(|record| {
            let (number, corrected) = negative.get_key_value(&record.values[self.number])?;
            (self.size(record)? <= -*corrected).then(|| number.clone())
        });
        let in_doubt = Vec::from_iter(in_doubt);
        if in_doubt.is_empty() {
            return Ok(Some(Sums::new()));
        }
        let Some(of_accounts) = ledger.is_any(ENTRY_ACCOUNT, in_doubt) else { return Ok(None) };
        self.sums(&ledger, Filter::all([period, of_accounts])).await
    }

    /// The scan's date filter, on the entries. With none, the rows are of the one day they name.
    fn period(&self, filter: &Filter, record: &Record, posting_date: usize) -> Filter {
        let on_entries = |at| (at == self.date_filter).then_some(posting_date);
        let conditions = filter.conjuncts().iter().map(in_whole_days);
        match Filter::all(conditions.filter_map(|condition| condition.renumbered(&on_entries))) {
            period if period != Filter::ALWAYS => period,
            _ => Filter::equals(posting_date, record.values[self.date_filter].clone()),
        }
    }

    async fn sums(&self, ledger: &Witness<'_>, filter: Filter) -> Result<Option<Sums>, Cause> {
        let entries = ledger.rows(filter, &[ENTRY_ACCOUNT, self.amount], None).await?;
        Ok(entries.map(|entries| {
            let mut sums = Sums::new();
            for mut entry in entries {
                let amount = entry[1].as_decimal().unwrap_or_default();
                let sum = sums.entry(entry.swap_remove(0)).or_default();
                *sum = sum.saturating_add(amount);
            }
            sums
        }))
    }
}
