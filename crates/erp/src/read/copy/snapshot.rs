//! Answers a scan from a copy as it stands, a segment at a time.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::Path;

use async_stream::try_stream;
use countersign_odata::Filter;
use countersign_odata::filter::{Comparison, Operand};
use countersign_policy::Scan;
use countersign_table::{Block, Cells, Value, only_kept};

use super::column::Column;
use super::parts::Parts;
use super::segment::{NUMBERS_EACH, Segment};
use super::{LedgerCopy, Trouble};
use crate::Cause;
use crate::read::{Chunk, Chunks};

/// To wake a thread for each file would take longer than to read it.
const READ_AT_ONCE: usize = 8;

pub struct Snapshot {
    copy: LedgerCopy,
    pub segments: BTreeMap<i64, Segment>,
    _keeps_files: File,
}

/// What one scan wants of each segment.
struct Choice {
    /// Each has all that is asked of some columns. Amounts come last, when fewest rows are left to decode.
    conditions: Vec<Filter>,
    /// What a closing entry must meet besides.
    of_closing: Filter,
    columns: Vec<usize>,
    /// The numbers of the entries that it has had already.
    given: HashSet<Value>,
    entry_number: usize,
    closes: usize,
}

impl LedgerCopy {
    /// `None` if it is not whole.
    pub(super) async fn snapshot(&self) -> Option<Snapshot> {
        let (manifest, lock) = self.folder.reader().await.ok()?;
        let is_whole = manifest.checked.is_some() && manifest.rows() == manifest.rows_to_be;
        is_whole.then(|| Snapshot {
            copy: self.clone(),
            segments: manifest.segments,
            _keeps_files: lock,
        })
    }
}

impl Snapshot {
    pub fn chunks(self, scan: &Scan, given: HashSet<Value>) -> Chunks {
        let original = &self.copy.original;
        let native = scan.filter.native(original.object.fields()).filter;
        let mut columns = scan.columns.clone();
        // The last is there only to tell which entries were given.
        columns.pop();
        columns.sort_unstable();
        columns.dedup();
        let mut conditions = scan.filter.conjuncts().to_vec();
        let is_number = |at: &usize| original.object.fields()[*at].kind.is_number();
        conditions.sort_by_cached_key(|it| (it.fields().iter().any(is_number), it.fields()));
        let conditions = conditions.chunk_by(|a, b| a.fields() == b.fields());
        let conditions = conditions.map(|alike| Filter::all(alike.iter().cloned())).collect();
        let choice = Choice {
            conditions,
            of_closing: on_closing_date(&native, original.posting_date),
            entry_number: original.entry_number,
            closes: original.closes(),
            columns,
            given,
        };
        let could_match = |(number, segment): &(i64, Segment)| {
            let numbers = [number * NUMBERS_EACH, (number + 1) * NUMBERS_EACH - 1];
            could_hold(&scan.filter, original.entry_number, &numbers.map(Value::from))
                && could_hold(&scan.filter, original.posting_date, &segment.days.map(Value::from))
        };
        let segments = Vec::from_iter(self.segments.clone().into_iter().filter(could_match));
        Box::pin(try_stream! {
            for group in segments.chunks(READ_AT_ONCE) {
                let mut files = self.files(group, choice.parts()).await.into_iter();
                for (number, segment) in group {
                    let kept = files.next().flatten().and_then(|parts| {
                        let read = |at, rows: &[usize]| Ok(parts.get::<Column<'_>>(at)?.cells(rows));
                        choice.of(segment.rows, &read).ok()
                    });
                    let chunk = match kept {
                        Some(chunk) => chunk,
                        None => self.anew(*number, &choice).await?,
                    };
                    if chunk.block.rows + chunk.closing.rows > 0 {
                        yield chunk;
                    }
                }
            }
        })
    }

    async fn files(&self, group: &[(i64, Segment)], wanted: Vec<usize>) -> Vec<Option<Parts>> {
        let group = group.to_vec();
        let read = move |path: &Path| {
            // Without its file, a segment is read anew when the copy is next brought up to date.
            let parts = |(_, segment): &(i64, Segment)| {
                let remove = |_: &_| drop(fs::remove_file(path.join(segment.file.to_string())));
                segment.parts(path, &wanted).inspect_err(remove).ok()
            };
            Ok(group.iter().map(parts).collect())
        };
        self.copy.folder.with(read).await.unwrap_or_default()
    }

    /// From Business Central, in place of a damaged file.
    async fn anew(&self, number: i64, choice: &Choice) -> Result<Chunk, Cause> {
        let original = &self.copy.original;
        let anew = async {
            let rows = original.segment(number, &original.closing()).await?;
            let block = Block::of_rows(choice.closes + 1, rows);
            Ok(choice.of(block.rows, &|at, rows| Ok(block.columns[at].take(rows)))?)
        };
        anew.await.map_err(|trouble| match trouble {
            Trouble::Erp(cause) => cause,
            other => Cause::Stopped(other.to_string()),
        })
    }
}

/// Whether a row could match, if its value of `field` lies within `bounds`.
fn could_hold(filter: &Filter, field: usize, bounds: &[Value; 2]) -> bool {
    match filter {
        Filter::And(parts) => parts.iter().all(|it| could_hold(it, field, bounds)),
        Filter::Or(parts) => parts.iter().any(|it| could_hold(it, field, bounds)),
        Filter::Compare(Operand::Field(at), how, Operand::Literal(value)) if *at == field => {
            let [Some(first), Some(last)] = bounds.each_ref().map(|it| it.compare(value)) else {
                return true;
            };
            how.holds(first) || how.holds(last) || first.is_lt() && last.is_gt()
        }
        _ => true,
    }
}

/// Gives some rows of one column.
type Read<'a> = &'a dyn Fn(usize, &[usize]) -> io::Result<Cells>;

impl Choice {
    /// Those of a segment that it may read.
    fn parts(&self) -> Vec<usize> {
        let tested = self.conditions.iter().flat_map(Filter::fields);
        let numbers = (!self.given.is_empty()).then_some(self.entry_number);
        let all = tested.chain(self.columns.iter().copied()).chain(numbers).chain([self.closes]);
        BTreeSet::from_iter(all).into_iter().collect()
    }

    /// Of a segment with so many rows.
    fn of(&self, rows: usize, read: Read<'_>) -> io::Result<Chunk> {
        let mut rows = Vec::from_iter(0..rows);
        for condition in &self.conditions {
            rows = self.meeting(condition, rows, read)?;
        }
        if !self.given.is_empty() {
            rows = passing(&read(self.entry_number, &rows)?, rows, |it| !self.given.contains(it));
        }
        let mut chunk = Chunk { is_copied: true, ..Chunk::default() };
        if rows.is_empty() {
            return Ok(chunk);
        }
        let closes = read(self.closes, &rows)?;
        if closes.values().contains(&true.into()) {
            let closers = passing(&closes, rows.clone(), |it| *it == true.into());
            chunk.closing =
                self.block(&self.columns, &self.meeting(&self.of_closing, closers, read)?, read)?;
            rows = passing(&closes, rows, |it| *it == false.into());
        }
        chunk.block = self.block(&self.columns, &rows, read)?;
        Ok(chunk)
    }

    fn meeting(&self, filter: &Filter, rows: Vec<usize>, read: Read<'_>) -> io::Result<Vec<usize>> {
        let block = self.block(&filter.fields(), &rows, read)?;
        Ok(only_kept(rows, &filter.sift(&block, |holds| holds == Some(true))))
    }

    fn block(&self, columns: &[usize], rows: &[usize], read: Read<'_>) -> io::Result<Block> {
        let mut block = Block::unread(rows.len(), self.closes);
        for &at in columns.iter().filter(|_| !rows.is_empty()) {
            block.columns[at] = read(at, rows)?;
        }
        Ok(block)
    }
}

fn passing(cells: &Cells, rows: Vec<usize>, test: impl FnMut(&Value) -> bool) -> Vec<usize> {
    let mut kept = vec![true; rows.len()];
    cells.sift(&mut kept, test);
    only_kept(rows, &kept)
}

/// To Business Central's filters, a closing entry lies after the day that it shows.
fn on_closing_date(filter: &Filter, date: usize) -> Filter {
    let each = |parts: &[Filter]| Vec::from_iter(parts.iter().map(|it| on_closing_date(it, date)));
    match filter {
        Filter::And(parts) => Filter::all(each(parts)),
        Filter::Or(parts) => Filter::any(each(parts)),
        Filter::Compare(field @ Operand::Field(at), how, day) if *at == date => match how {
            Comparison::Eq => Filter::any([]),
            Comparison::Le | Comparison::Lt => {
                Filter::Compare(field.clone(), Comparison::Lt, day.clone())
            }
            _ => Filter::ALWAYS,
        },
        _ => Filter::ALWAYS,
    }
}
