//! Leaves out the entries that close a fiscal year. No field marks them, but only they are later
//! than the year's last day and earlier than the next, so Business Central can be asked for them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use countersign_books::Role;
use countersign_books::sources::{ACCOUNTING_PERIODS, Ledger, NEW_FISCAL_YEAR, PERIOD_START};
use countersign_odata::filter::{Comparison, Operand};
use countersign_odata::{EntitySet, Filter, Record};
use countersign_policy::Scan;
use countersign_table::Value;
use futures::TryStreamExt;
use jiff::civil::Date;

use super::{Caveat, Caveats, Reading};
use crate::Cause;
use crate::connection::{Class, Connection};
use crate::read::pages;
use crate::read::sources::{Witness, if_readable};

pub struct Closing {
    entry_number: usize,
    posting_date: usize,
    /// The numbers of each year's closing entries, by its last day, where those can be told.
    years: HashMap<Date, Option<HashSet<Value>>>,
}

impl Closing {
    pub fn new(set: &EntitySet) -> Option<Self> {
        Some(Self {
            entry_number: set.position(Role::EntryNumber.api_name())?,
            posting_date: set.position(Ledger::POSTING_DATE)?,
            years: HashMap::new(),
        })
    }

    pub fn fields(&self) -> Vec<usize> {
        vec![self.entry_number, self.posting_date]
    }

    pub async fn leave_out(
        &mut self,
        reading: &Reading,
        records: &mut Vec<Record>,
        caveats: &mut Caveats,
    ) -> Result<(), Cause> {
        if records.is_empty() {
            return Ok(());
        }
        let known = year_ends(reading).await?;
        let may_end_year = |day: &Date| match &known[..] {
            [] => *day == day.last_of_month(),
            ends => ends.contains(day),
        };
        let days = records.iter().filter_map(|record| self.day(record));
        for year_end in days.filter(may_end_year).collect::<HashSet<_>>() {
            if !self.years.contains_key(&year_end) {
                let entries = if_readable(self.entries(reading, year_end).await)?;
                self.years.insert(year_end, entries.flatten());
            }
        }
        records.retain(|record| {
            match self.day(record).and_then(|it| self.years.get_key_value(&it)) {
                Some((&year_end, Some(closing)))
                    if closing.contains(&record.values[self.entry_number]) =>
                {
                    caveats.insert(Caveat::ClosingEntries { year_end });
                    false
                }
                Some((&year_end, None)) => {
                    caveats.insert(Caveat::ClosingUnknown { year_end });
                    true
                }
                _ => true,
            }
        });
        Ok(())
    }

    fn day(&self, record: &Record) -> Option<Date> {
        match record.values[self.posting_date] {
            Value::Date(day) => Some(day),
            _ => None,
        }
    }

    /// `None` if Business Central did not apply the filter.
    async fn entries(
        &self,
        Reading { connection, scan, class }: &Reading,
        year_end: Date,
    ) -> Result<Option<HashSet<Value>>, Cause> {
        let Ok(next_day) = year_end.tomorrow() else { return Ok(Some(HashSet::new())) };
        let dated = |how, day: Date| {
            Filter::Compare(Operand::Field(self.posting_date), how, Operand::Literal(day.into()))
        };
        let between =
            Filter::all([dated(Comparison::Gt, year_end), dated(Comparison::Lt, next_day)]);
        let scan =
            Scan { columns: self.fields(), ..Scan::whole(&scan.user, &scan.object, between, None) };
        let mut batches = pages::unchecked(connection.clone(), Arc::new(scan), *class);
        let mut numbers = HashSet::new();
        while let Some(batch) = batches.try_next().await? {
            for mut record in batch.records {
                if self.day(&record) != Some(year_end) {
                    return Ok(None);
                }
                numbers.insert(std::mem::take(&mut record.values[self.entry_number]));
            }
        }
        Ok(Some(numbers))
    }
}

/// The same condition on a date, in the form that stops short of a closing date at either end.
pub fn in_whole_days(condition: &Filter) -> Filter {
    let Filter::Compare(field, how, Operand::Literal(Value::Date(day))) = condition else {
        return condition.clone();
    };
    match (how, day.yesterday(), day.tomorrow()) {
        (Comparison::Lt, Ok(last), _) => {
            Filter::Compare(field.clone(), Comparison::Le, Operand::Literal(last.into()))
        }
        (Comparison::Gt, _, Ok(first)) => {
            Filter::Compare(field.clone(), Comparison::Ge, Operand::Literal(first.into()))
        }
        _ => condition.clone(),
    }
}

/// The last day of each fiscal year, or none where the periods cannot be read.
async fn year_ends(Reading { connection, scan, .. }: &Reading) -> Result<Arc<Vec<Date>>, Cause> {
    let load = |connection: Arc<Connection>, user: String| {
        let beside = scan.object.clone();
        async move {
            let periods =
                Witness::find(&connection, &user, &beside, ACCOUNTING_PERIODS, Class::Lookup);
            let Some(periods) = periods.await? else { return Ok(Vec::new()) };
            let Some(is_first) = periods.is_any(NEW_FISCAL_YEAR, [true.into()]) else {
                return Ok(Vec::new());
            };
            let starts = periods.rows(is_first, &[PERIOD_START], None).await?.unwrap_or_default();
            let eve = |row: Vec<Value>| match row[..] {
                [Value::Date(start)] => start.yesterday().ok(),
                _ => None,
            };
            Ok(starts.into_iter().filter_map(eve).collect())
        }
    };
    let key = format!("{} {}", scan.object.company.id, connection.identity(&scan.user));
    connection.directory.year_ends.get(&key, connection, &scan.user, load).await
}
