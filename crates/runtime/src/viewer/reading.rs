//! What was read from a file, for whoever may download it.

use countersign_journal::{FileId, RunId};
use countersign_table::Table;

use super::Viewer;
use crate::{FileView, Result};

const MOST_ROWS: usize = 500;
const MOST_TEXT_BYTES: usize = 200_000;

pub struct ReadingView {
    pub file: FileView,
    pub notes: Vec<String>,
    /// Without the columns that have nothing in them.
    pub tables: Vec<(String, Table)>,
    pub text: Option<String>,
}

impl Viewer {
    pub async fn reading(&self, id: FileId, run: Option<RunId>) -> Result<ReadingView> {
        let stored = self.download(id, run).await?.file;
        let file = FileView::new(&stored, run);
        let view = self.node.engine.files.with_reading(&stored, move |mut upload| {
            for (_, table) in &mut upload.tables {
                table.cut(MOST_ROWS);
                for at in (0..table.columns.len()).rev() {
                    if table.rows.iter().all(|row| row[at].is_blank()) {
                        table.columns.remove(at);
                        table.rows.iter_mut().for_each(|row| drop(row.remove(at)));
                    }
                }
            }
            upload.tables.retain(|(_, table)| !table.rows.is_empty());
            if let Some(text) = upload.text.as_mut().filter(|it| it.len() > MOST_TEXT_BYTES) {
                text.replace_range(text.floor_char_boundary(MOST_TEXT_BYTES).., "…");
            }
            ReadingView { file, notes: upload.notes, tables: upload.tables, text: upload.text }
        });
        Ok(view.await?)
    }
}
