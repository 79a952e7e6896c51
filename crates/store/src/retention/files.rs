//! Erases old files that nothing names. One upload may serve many runs and workloads, so those
//! that remain are searched for it.

use std::collections::BTreeSet;

use countersign_journal::{Administration, FileId};
use jiff::Timestamp;

use super::{listed, statement};
use crate::chain::{Sealed, run_entry};
use crate::sql::{Value, sql};
use crate::writer::Update;
use crate::{Result, Store, audit, workloads};

const PAGE: usize = 256;

impl Store {
    pub(super) async fn prune_files(&self, by: &str, before: Timestamp) -> Result<usize> {
        let old = sql!("SELECT id FROM files WHERE at < $1", before);
        let mut unnamed: BTreeSet<FileId> = self.readers.column(old).await?.into_iter().collect();
        let mut erased = 0;
        let mut searched = 0;
        while !unnamed.is_empty() {
            // Again before each batch, for what has been stored since.
            searched = self.spare_those_of_runs(&mut unnamed, searched).await?;
            self.spare_those_of_workloads(&mut unnamed).await?;
            let files: Vec<FileId> =
                std::iter::from_fn(|| unnamed.pop_first()).take(PAGE).collect();
            let ids = listed(&files);
            let count = files.len();
            let event = Administration::Pruned { before, runs: Vec::new(), files };
            let update =
                Update::guarded(statement(format!("DELETE FROM files WHERE id IN ({ids})")))
                    .and([statement(format!("DELETE FROM readings WHERE file IN ({ids})"))])
                    .append([Sealed::administration(by, self.now(), event)]);
            erased += if self.writer.apply(update).await? { count } else { 0 };
        }
        Ok(erased)
    }

    /// Searches the entries after a position, and returns the position that it reached.
    async fn spare_those_of_runs(
        &self,
        files: &mut BTreeSet<FileId>,
        mut after: i64,
    ) -> Result<i64> {
        loop {
            let page = sql!(
                r#"SELECT position, payload FROM entries
                   WHERE position > $1 AND run IS NOT NULL AND payload LIKE '%"digest":%'
                   ORDER BY position LIMIT $2"#,
                after,
                PAGE
            );
            let rows = self.readers.rows(page).await?;
            let Some(last) = rows.last() else { return Ok(after) };
            after = last.get(0)?;
            for row in rows {
                for file in audit::files(&run_entry(&row.get::<String>(1)?)?.event) {
                    files.remove(&file.id);
                }
            }
        }
    }

    async fn spare_those_of_workloads(&self, files: &mut BTreeSet<FileId>) -> Result<()> {
        let mut after = Value::from("");
        loop {
            let page = sql!(
                "SELECT body, user_name FROM workloads WHERE id > $1 ORDER BY id LIMIT $2",
                after,
                PAGE
            );
            let page = self.readers.all(page, workloads::workload).await?;
            let Some(last) = page.last() else { return Ok(()) };
            after = last.id.into();
            for file in page.iter().flat_map(|workload| &workload.files) {
                files.remove(&file.id);
            }
        }
    }
}
