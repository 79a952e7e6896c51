//! Answers a scan from a copy as it stands, a segment at a time.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;

use countersign_odata::Filter;
use countersign_odata::filter::{Comparison, Operand};
use countersign_policy::Scan;
use countersign_table::{Block, Cells, Value, only_kept};
use futures::{StreamExt, stream};

use super::segment::Segment;
use super::{LedgerCopy, Trouble};
use crate::read::{Chunk, Chunks};
use crate::{Cause, task};

const DECODED_AT_ONCE: usize = 2;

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
        let choice = Arc::new(Choice {
            conditions,
            of_closing: on_closing_date(&native, original.posting_date),
            entry_number: original.entry_number,
            closes: original.closes(),
            columns,
            given,
        });
        let numbers = Vec::from_iter(self.segments.keys().copied());
        let snapshot = Arc::new(self);
        let read = move |number| task::start(snapshot.clone().chunk(number, choice.clone()));
        stream::iter(numbers).map(read).buffered(DECODED_AT_ONCE).boxed()
    }

    async fn chunk(self: Arc<Self>, number: i64, choice: Arc<Choice>) -> Result<Chunk, Cause> {
        let (segment, own) = (self.segments[&number], choice.clone());
        let read = move |path: &Path| {
            // Without its file, the segment is read anew when the copy is next brought up to date.
            let chunk = segment
                .open(path)
                .and_then(|mut parts| own.of(segment.rows, &mut |at, rows| parts.cells(at, rows)));
            chunk.inspect_err(|_| drop(fs::remove_file(path.join(segment.file.to_string()))))
        };
        if let Ok(chunk) = self.copy.folder.with(read).await {
            return Ok(chunk);
        }
        let original = &self.copy.original;
        let anew = async {
            let rows = original.segment(number, &original.closing()).await?;
            let block = Block::of_rows(choice.closes + 1, rows);
            Ok(choice.of(block.rows, &mut |at, rows| Ok(block.columns[at].take(rows)))?)
        };
        anew.await.map_err(|trouble| match trouble {
            Trouble::Erp(cause) => cause,
            other => Cause::Stopped(other.to_string()),
        })
    }
}

/// Gives some rows of one column.
type Read<'a> = &'a mut dyn FnMut(usize, &[usize]) -> io::Result<Cells>;

impl Choice {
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
