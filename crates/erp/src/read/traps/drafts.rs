//! Tells a posted document from a released one, which has the same status, by its ledger entries.

use std::collections::HashSet;
use std::sync::Arc;

use countersign_books::Role;
use countersign_books::conventions::DRAFT;
use countersign_books::sources::{Ledger, Side, Source};
use countersign_books::traps::{IN_REVIEW, OPEN, Trap};
use countersign_odata::{EntitySet, Filter, Record};
use countersign_policy::Object;
use countersign_table::{Kind, Value};

use super::{Caveat, Caveats, Reading, traps_of};
use crate::Cause;
use crate::connection::{Class, Connection};
use crate::read::sources::Witness;

/// More numbers than this take several requests, while all open entries come in one or two.
const MOST_ASKED_BY_NUMBER: usize = 75;

/// A document's number and its posting date.
type Posting = Vec<Value>;

pub struct Drafts {
    side: &'static Side,
    document_type: &'static str,
    number: usize,
    posting_date: usize,
    status: usize,
    remaining: Option<usize>,
    posted: HashSet<Posting>,
    has_read_open_entries: bool,
    /// How many of the side's ledgers, from the best on, this connection cannot read.
    ledgers_closed: usize,
}

impl Drafts {
    pub fn new(set: &EntitySet, side: &'static Side, document_type: &'static str) -> Option<Self> {
        Some(Self {
            side,
            document_type,
            number: set.position(Role::Number.api_name())?,
            posting_date: set.position(Ledger::POSTING_DATE)?,
            status: set.position(Role::Status.api_name())?,
            remaining: set.position(Role::RemainingAmount.api_name()),
            posted: HashSet::new(),
            has_read_open_entries: false,
            ledgers_closed: 0,
        })
    }

    pub fn fields(&self) -> Vec<usize> {
        vec![self.number, self.posting_date, self.status]
    }

    pub fn changes(&self, field: usize) -> bool {
        field == self.status || Some(field) == self.remaining
    }

    /// A condition that no mended row can meet is sent as it is, which most are.
    pub fn before_mending(&self, condition: &Filter) -> Filter {
        let is_on_status = condition.fields() == [self.status];
        if self.remaining.is_some_and(|at| !condition.admits(at, Kind::Decimal.blank())) {
            condition.clone()
        } else if !is_on_status {
            Filter::ALWAYS
        } else if condition.admits(self.status, DRAFT.into())
            && !condition.admits(self.status, OPEN.into())
        {
            Filter::any([condition.clone(), Filter::equals(self.status, OPEN.into())])
        } else {
            condition.clone()
        }
    }

    pub async fn mend(
        &mut self,
        reading: &Reading,
        records: &mut [Record],
        caveats: &mut Caveats,
    ) -> Result<(), Cause> {
        let open = records.iter().filter(|record| self.has_status(record, OPEN));
        let open: Vec<Posting> = open.map(|record| self.posting(record)).collect();
        let is_known = open.is_empty() || self.find_posted(reading, &open).await?;
        caveats.extend((!is_known).then_some(Caveat::PostingUnknown));
        let is_selected = |record: &Record| reading.scan.filter.matches(&record.values);
        for record in records {
            let was_selected = is_selected(record);
            let is_released = is_known
                && self.has_status(record, OPEN)
                && !self.posted.contains(&self.posting(record));
            if is_released {
                record.values[self.status] = DRAFT.into();
            }
            if let Some(remaining) = self.remaining
                && (self.has_status(record, DRAFT) || self.has_status(record, IN_REVIEW))
            {
                record.values[remaining] = Kind::Decimal.blank();
            }
            if is_released && (was_selected || is_selected(record)) {
                caveats
                    .insert(Caveat::NotPosted { number: record.values[self.number].to_string() });
            }
        }
        Ok(())
    }

    fn has_status(&self, record: &Record, status: &str) -> bool {
        record.values[self.status].as_text() == Some(status)
    }

    fn posting(&self, record: &Record) -> Posting {
        vec![record.values[self.number].clone(), record.values[self.posting_date].clone()]
    }

    /// Notes which of `documents` are posted. False if no ledger can tell.
    async fn find_posted(
        &mut self,
        reading: &Reading,
        documents: &[Posting],
    ) -> Result<bool, Cause> {
        for ledger in &self.side.ledgers[self.ledgers_closed..] {
            if self.ask(reading, ledger, documents).await?.is_some() {
                return Ok(true);
            }
            self.ledgers_closed += 1;
        }
        Ok(false)
    }

    async fn ask(
        &mut self,
        reading: &Reading,
        ledger: &Ledger,
        documents: &[Posting],
    ) -> Result<Option<()>, Cause> {
        const COLUMNS: [&str; 2] = [Ledger::DOCUMENT_NUMBER, Ledger::POSTING_DATE];
        let Reading { connection, scan, class } = reading;
        let witness = Witness::find(connection, &scan.user, &scan.object, ledger.source, *class);
        let Some(witness) = witness.await? else { return Ok(None) };
        // As free text, the type could be spelt in any language, and no entry would be found.
        let of_type = witness.is_member(Ledger::DOCUMENT_TYPE, self.document_type);
        let typed = |filter: Filter| Filter::all(of_type.clone().into_iter().chain([filter]));
        if documents.len() > MOST_ASKED_BY_NUMBER
            && !self.has_read_open_entries
            && let Some(open) = ledger.open.and_then(|field| witness.is_any(field, [true.into()]))
        {
            let Some(rows) = witness.rows(typed(open), &COLUMNS, None).await? else {
                return Ok(None);
            };
            self.posted.extend(rows);
            self.has_read_open_entries = true;
        }
        // One that is not among the open entries may have been paid since it was read.
        let doubtful = documents.iter().filter(|it| !self.posted.contains(*it));
        let numbers: Vec<Value> = doubtful.map(|posting| posting[0].clone()).collect();
        if numbers.is_empty() {
            return Ok(Some(()));
        }
        let Some(numbered) = witness.is_any(Ledger::DOCUMENT_NUMBER, numbers) else {
            return Ok(None);
        };
        let rows = witness.rows(typed(numbered), &COLUMNS, None).await?;
        Ok(rows.map(|rows| self.posted.extend(rows)))
    }
}

/// The best ledger that can be read to tell which of the object's documents are posted.
pub async fn ledger_for(
    connection: &Arc<Connection>,
    object: &Object,
    user: &str,
) -> Result<Option<Source>, Cause> {
    for Ledger { source, .. } in ledgers(object) {
        if let Some(witness) =
            Witness::find(connection, user, object, *source, Class::Lookup).await?
            && witness.rows(Filter::ALWAYS, &[Ledger::DOCUMENT_NUMBER], Some(1)).await?.is_some()
        {
            return Ok(Some(*source));
        }
    }
    Ok(None)
}

fn ledgers(object: &Object) -> &'static [Ledger] {
    let of_trap = |trap: &'static Trap| match trap {
        Trap::ReleasedDrafts { side, .. } => Some(&side.ledgers[..]),
        _ => None,
    };
    traps_of(object).iter().find_map(of_trap).unwrap_or_default()
}
