//! The companies' tables. A clone shares them until it writes, so a snapshot is a clone, and a
//! transaction is a clone that replaces the original.

pub mod disk;
mod filler;
mod period;
mod row;

use std::collections::HashMap;
use std::sync::Arc;

use countersign_table::Value;
use filler::Filler;
pub use filler::MOST_ENTRIES;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
pub use period::{Moment, Period};
pub(crate) use row::values;
pub use row::{Row, Values};
use uuid::Uuid;

use crate::Optional;
use crate::schema::finance::LEDGER_ENTRIES;
use crate::schema::ledgers::LEDGER_SETUP;
use crate::schema::master::{COMPANIES, COMPANY_INFORMATION};
use crate::schema::{SET_NUMBERS, Set, Type};

#[derive(Clone, Default)]
pub struct Books {
    pub companies: Vec<Company>,
    /// Counts the commits since the sandbox was opened.
    pub revision: u64,
}

#[derive(Clone)]
pub struct Company {
    number: u8,
    tables: Vec<Arc<Table>>,
    pub filler: Arc<Filler>,
    /// The time of the transaction, which the seed sets to days long past.
    pub now: Timestamp,
    /// What the tenant does not have at that time.
    pub lacks: Vec<Optional>,
}

/// A row keeps its slot for life, and its id names that slot.
#[derive(Clone, Default)]
struct Table {
    slots: Vec<Option<Row>>,
    /// Slots in rising order, by the value of the set's index field.
    index: HashMap<Value, Vec<usize>>,
}

/// Multiplying by the first scatters slots, so that ids have no order to rely on; the second
/// undoes it.
const SCATTER: (u32, u32) = (0x9E37_79B1, 0x0E8B_2F51);

/// The set number and the slot that an id names.
fn locate(id: Uuid) -> (usize, usize) {
    let (scattered, table, ..) = id.as_fields();
    (usize::from(table >> 8), scattered.wrapping_mul(SCATTER.1).wrapping_sub(1) as usize)
}

impl Company {
    pub fn new(number: u8) -> Self {
        let empty = Arc::<Table>::default();
        let tables = std::iter::repeat_n(empty, SET_NUMBERS).collect();
        let now = Timestamp::UNIX_EPOCH;
        Self { number, tables, filler: Arc::default(), now, lacks: Vec::new() }
    }

    pub fn today(&self) -> Date {
        Offset::UTC.to_datetime(self.now).date()
    }

    /// The company's own row of `companies`.
    pub fn profile(&self) -> Row {
        self.only(&COMPANIES)
    }

    pub fn information(&self) -> Row {
        self.only(&COMPANY_INFORMATION)
    }

    pub fn ledger_setup(&self) -> Row {
        self.only(&LEDGER_SETUP)
    }

    fn only(&self, set: &'static Set) -> Row {
        self.at(set, 0).unwrap_or_else(|| Row::blank(set))
    }

    fn table(&self, set: &Set) -> &Table {
        &self.tables[usize::from(set.number)]
    }

    /// A row that has its id, to be [`put`](Self::put) before the next of its set is made.
    pub fn new_row(&self, set: &'static Set) -> Row {
        self.row_for(set, self.table(set).slots.len())
    }

    fn row_for(&self, set: &'static Set, slot: usize) -> Row {
        let scattered = (slot as u32 + 1).wrapping_mul(SCATTER.0);
        let table = u16::from_be_bytes([set.number, self.number]);
        let mut row = Row::blank(set);
        row.id = Uuid::from_fields(scattered, table, 0xf011, b"\x9a\x4a\x7c\x1e\x52\x75\x5a\x4d");
        if matches!(set.layout().specs[0].kind, Type::Id) {
            row.set_at(0, row.id.into());
        }
        row
    }

    /// A ledger entry with the next entry number.
    pub fn new_entry(&self, set: &'static Set) -> Row {
        self.new_row(set).with(values! { entryNumber: self.table(set).slots.len() as i64 + 1 })
    }

    pub fn entry(&self, set: &Set, number: i64) -> Option<Row> {
        self.at(set, usize::try_from(number - 1).ok()?)
    }

    pub fn at(&self, set: &Set, slot: usize) -> Option<Row> {
        match self.table(set).slots.get(slot) {
            Some(row) => row.clone(),
            None if *set == LEDGER_ENTRIES => self.filler.entry(self, slot),
            None => None,
        }
    }

    /// The row of any set that has this system id.
    pub fn get(&self, id: Uuid) -> Option<Row> {
        let (table, slot) = locate(id);
        let stored = self.tables.get(table)?.slots.get(slot).cloned();
        stored.unwrap_or_else(|| self.filler.entry(self, slot)).filter(|row| row.id == id)
    }

    /// The slots from `first` on that may hold a row.
    pub fn slots(&self, set: &Set, first: usize) -> impl Iterator<Item = usize> + use<> {
        let filler = if *set == LEDGER_ENTRIES { self.filler.slots() } else { 0..0 };
        (first..self.table(set).slots.len()).chain(first.max(filler.start)..filler.end)
    }

    /// The stored rows, which leaves out filler entries.
    pub fn rows(&self, set: &Set) -> impl Iterator<Item = &Row> + use<'_> {
        self.table(set).slots.iter().flatten()
    }

    /// The stored rows that have this value in the set's index field.
    pub fn indexed(&self, set: &Set, value: &Value) -> impl Iterator<Item = &Row> + use<'_> {
        let table = self.table(set);
        table.index.get(value).into_iter().flatten().filter_map(|slot| table.slots[*slot].as_ref())
    }

    /// The row with this number or code.
    pub fn find(&self, set: &Set, code: &str) -> Option<Row> {
        self.indexed(set, &code.trim().to_uppercase().into()).next().cloned()
    }

    pub fn children(&self, set: &Set, parent: Uuid) -> Vec<Row> {
        self.indexed(set, &parent.into()).cloned().collect()
    }

    /// Stores a row without any validation.
    pub fn put(&mut self, mut row: Row) -> Row {
        let (_, slot) = locate(row.id);
        row.version = self.at(row.set, slot).map_or(0, |old| old.version) + 1;
        row.offer("lastModifiedDateTime", self.now);
        self.store(row.set, slot, Some(row.clone()));
        row
    }

    /// Stores fields that a row lacked, with its ETag and its time of change as they were.
    pub fn amend(&mut self, row: Row) {
        self.store(row.set, locate(row.id).1, Some(row));
    }

    pub fn erase(&mut self, row: &Row) {
        self.store(row.set, locate(row.id).1, None);
    }

    fn store(&mut self, set: &Set, slot: usize, row: Option<Row>) {
        let table = Arc::make_mut(&mut self.tables[usize::from(set.number)]);
        if table.slots.len() <= slot {
            table.slots.resize(slot + 1, None);
        }
        let old = std::mem::replace(&mut table.slots[slot], row);
        let Some(field) = set.index.field() else { return };
        let before = old.as_ref().map(|row| row.get(field));
        let after = table.slots[slot].as_ref().map(|row| row.get(field));
        if before == after {
            return;
        }
        if let Some(slots) = before.and_then(|value| table.index.get_mut(value)) {
            slots.retain(|other| *other != slot);
        }
        if let Some(value) = after {
            let slots = table.index.entry(value.clone()).or_default();
            slots.insert(slots.partition_point(|other| *other < slot), slot);
        }
    }

    /// Raises the number of filler entries to `least`, and computes their totals.
    pub fn fill_ledger(&mut self, least: usize) {
        let (mut profile, wanted) = (self.profile(), least.next_multiple_of(2) as i64);
        if profile.integer("fillerEntries") < wanted {
            profile.set("fillerEntries", wanted);
            self.put(profile);
        }
        self.filler = Arc::new(Filler::new(self));
    }
}

/// A row that was stored, or erased if `kept` is false.
pub struct Change<'a> {
    company: u8,
    row: &'a Row,
    kept: bool,
}

impl Books {
    pub fn changes_since<'a>(&'a self, before: &'a Self) -> Vec<Change<'a>> {
        let mut changes = Vec::new();
        for (at, company) in self.companies.iter().enumerate() {
            for (number, table) in company.tables.iter().enumerate() {
                let old = before.companies.get(at).map(|company| &company.tables[number]);
                if old.is_some_and(|old| Arc::ptr_eq(old, table)) {
                    continue;
                }
                for (slot, row) in table.slots.iter().enumerate() {
                    let (row, kept) = match (old.and_then(|old| old.slots.get(slot)?.as_ref()), row)
                    {
                        (Some(old), Some(row)) if old.is_same(row) => continue,
                        (_, Some(row)) => (row, true),
                        (Some(old), None) => (old, false),
                        (None, None) => continue,
                    };
                    changes.push(Change { company: company.number, row, kept });
                }
            }
        }
        changes
    }
}
