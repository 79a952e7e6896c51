//! A copy of a large ledger on this node. It is brought up to date before each use, and gives just the
//! rows that Business Central would. Wherever it cannot, Business Central is read in its place.

mod column;
mod folder;
mod mend;
mod original;
mod parts;
mod refresh;
mod segment;
mod snapshot;
mod tie;

use std::collections::HashSet;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use async_stream::try_stream;
use countersign_odata::Filter;
use countersign_policy::Scan;
use countersign_table::Value;
use futures::TryStreamExt;
use jiff::Timestamp;

pub use self::folder::Shelf;
use self::folder::{Folder, Manifest};
use self::original::Original;
use self::refresh::Refresh;
pub use self::tie::{CopyState, Tie, tie};
use super::{Chunk, Chunks, FirstRead};
use crate::Cause;
use crate::connection::Connection;

/// A smaller ledger is read in a second or two as it is.
const LEAST_ROWS: u64 = 10_000;
/// As many as scans may have under way.
const AT_ONCE: usize = 4;
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// Why a copy cannot be used.
#[derive(Debug, thiserror::Error)]
enum Trouble {
    #[error(transparent)]
    Erp(#[from] Cause),
    #[error("Its files cannot be read or written: {0}.")]
    Disk(#[from] io::Error),
    #[error("Business Central does not apply the filters that it is read by.")]
    Unfiltered,
    #[error("It could not be brought to agree with Business Central's counts.")]
    Unequal,
    #[error("It would take more than the connection's `ledger_copy_mib`.")]
    TooLarge,
}

#[derive(Clone)]
pub struct LedgerCopy {
    original: Arc<Original>,
    folder: Folder,
    /// It may answer if it has been brought up to date since then.
    since: Timestamp,
}

enum Waited {
    Current,
    Reading(FirstRead),
    InVain,
}

impl LedgerCopy {
    /// `None` unless a copy could answer `scan`, which is then given the entry number as a column.
    pub fn for_scan(connection: &Arc<Connection>, scan: &mut Scan) -> Option<Self> {
        let since = scan.copy_since.filter(|_| scan.under.is_none())?;
        let original = Original::of(connection, &scan.user, &scan.object)?;
        let mut needed = scan.columns.iter().copied().chain(scan.filter.fields());
        needed.all(|at| original.columns.contains(&at)).then_some(())?;
        scan.columns.push(original.entry_number);
        Self::of(original, since)
    }

    fn of(original: Original, since: Timestamp) -> Option<Self> {
        let folder = Shelf::of(&original.connection)?.folder(&original.identity());
        Some(Self { original: Arc::new(original), folder, since })
    }

    pub async fn is_whole(&self) -> bool {
        self.folder.manifest().await.checked.is_some()
    }

    /// The rows of `scan`. `direct` gives the same from Business Central. Until there is a copy,
    /// its first page tells whether one is worth having.
    pub fn instead_of(self, scan: Scan, mut direct: Chunks) -> Chunks {
        Box::pin(try_stream! {
            let mut given = HashSet::new();
            let mut is_worthwhile = self.is_whole().await;
            if !is_worthwhile {
                let Some(first) = direct.try_next().await? else { return };
                given.extend(self.numbers(&first));
                let is_long = first.is_followed;
                yield first;
                is_worthwhile = is_long && self.begin(&scan.filter, given.len()).await;
            }
            let mut refreshing = None;
            while is_worthwhile {
                match self.wait(&mut refreshing).await? {
                    Waited::Reading(FirstRead { rows, of }) if rows == of => {}
                    Waited::Reading(progress) => yield Chunk { first_read: Some(progress), ..Chunk::default() },
                    Waited::InVain => is_worthwhile = false,
                    Waited::Current => match self.snapshot().await {
                        Some(snapshot) => {
                            direct = snapshot.chunks(&scan, given);
                            break;
                        }
                        None => is_worthwhile = false,
                    },
                }
            }
            for await chunk in direct {
                yield chunk?;
            }
        })
    }

    fn numbers(&self, chunk: &Chunk) -> Vec<Value> {
        let blocks = [&chunk.block, &chunk.closing].into_iter();
        let cells = blocks.filter_map(|block| block.columns.get(self.original.entry_number));
        cells.flat_map(|cells| cells.values()).cloned().collect()
    }

    /// Begins the first read if the ledger is large, and says whether to wait for it is quicker than
    /// to read the rest of the rows that `filter` selects.
    async fn begin(&self, filter: &Filter, given: usize) -> bool {
        let manifest = self.folder.manifest().await;
        if self.folder.is_set_aside(&manifest) {
            return false;
        }
        let count = |filter| self.original.count(filter);
        let Ok((all, wanted)) = futures::try_join!(count(Filter::ALWAYS), count(filter.clone()))
        else {
            return false;
        };
        if all < LEAST_ROWS {
            return false;
        }
        let rest = wanted.saturating_sub(given as u64);
        let is_quicker = all.saturating_sub(manifest.rows()) < rest * AT_ONCE as u64;
        if !is_quicker {
            // It goes on alone, for the questions to come.
            drop(self.start_refresh().await);
        }
        is_quicker
    }

    /// `None` if another task or process is at it.
    async fn start_refresh(&self) -> io::Result<Option<Refreshing>> {
        let Some(writer) = self.folder.writer().await? else { return Ok(None) };
        Ok(Some(tokio::spawn(Refresh::run(self.original.clone(), writer))))
    }

    /// Waits a moment for the copy to be brought up to date, by `own` or by whoever is at it.
    async fn wait(&self, own: &mut Option<Refreshing>) -> Result<Waited, Cause> {
        if let Some(task) = own
            && let Ok(ended) = tokio::time::timeout(LOOK_EVERY * 5, task).await
        {
            return match ended {
                Ok(Ok(())) => Ok(Waited::Current),
                Ok(Err(Trouble::Erp(cause))) if cause.is_outage() => Err(cause),
                _ => Ok(Waited::InVain),
            };
        }
        let manifest = self.folder.manifest().await;
        if self.is_current(&manifest) {
            return Ok(Waited::Current);
        }
        if self.folder.is_set_aside(&manifest) {
            return Ok(Waited::InVain);
        }
        if own.is_none() {
            match self.start_refresh().await {
                Ok(Some(task)) => *own = Some(task),
                Ok(None) => tokio::time::sleep(LOOK_EVERY).await,
                Err(error) => {
                    tracing::warn!(%error, "the ledger copy cannot be kept");
                    return Ok(Waited::InVain);
                }
            }
        }
        let (rows, of) = (manifest.rows(), manifest.rows_to_be.max(manifest.rows()));
        Ok(Waited::Reading(FirstRead { rows, of }))
    }

    fn is_current(&self, manifest: &Manifest) -> bool {
        // A time to come would mean that the clock has been set back.
        manifest.checked.is_some_and(|at| (self.since..=Timestamp::now()).contains(&at))
    }
}

/// It goes on if it is dropped.
type Refreshing = tokio::task::JoinHandle<Result<(), Trouble>>;
