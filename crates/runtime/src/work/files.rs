//! Files that people hand in.

use countersign_documents::ReadOptions;
use countersign_engine::{self as engine, Reading, Waiter};
use countersign_journal::{File, FileId};
use schemars::JsonSchema;
use serde::Serialize;

use super::Work;
use crate::{Error, Result};

pub(crate) const MOST_FILES: usize = 20;
pub(crate) const MOST_FILE_NAME_BYTES: usize = 250;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Uploaded {
    pub id: FileId,
    pub name: String,
    /// Its tables' names in SQL.
    pub tables: Vec<String>,
    /// What was skipped, or could be read in two ways.
    pub notes: Vec<String>,
}

impl Work {
    /// A file that cannot be read is refused, and not kept.
    pub async fn upload(
        &self,
        name: &str,
        bytes: Vec<u8>,
        options: ReadOptions,
    ) -> Result<Uploaded> {
        let user = self.user();
        let deployment = self.node.deployment().await?;
        deployment.user(user)?;
        let name = name.rsplit(['/', '\\']).next().unwrap_or_default().trim();
        if name.is_empty() || name.len() > MOST_FILE_NAME_BYTES || name.contains(char::is_control) {
            return Err(Error::FileName);
        }
        let files = &self.node.engine.files;
        let Reading { mut upload, bytes, share: _share, .. } =
            files.read(name, bytes, options, Waiter::Request).await?;
        let configurations = deployment.config().tool_configurations.values();
        let tools: Vec<&String> = configurations.flat_map(|it| it.tools.keys()).collect();
        for (table, _) in &mut upload.tables {
            // `customers.csv` must not be mistaken for the ERP's customers.
            if tools.iter().any(|tool| tool.eq_ignore_ascii_case(table)) {
                table.push_str("_file");
            }
        }
        let file = files.save(user, name, bytes).await?;
        let tables = upload.tables.iter().map(|(name, _)| name.clone()).collect();
        let notes = upload.notes.clone();
        files.keep_reading(file.id, upload).await?;
        Ok(Uploaded { id: file.id, name: file.name, tables, notes })
    }

    pub(super) async fn own_files(&self, ids: &[FileId]) -> Result<Vec<File>> {
        if ids.len() > MOST_FILES {
            return Err(Error::TooManyFiles("request"));
        }
        let mut files: Vec<File> = Vec::new();
        for id in ids {
            let own = self.node.store.file_info(*id).await?.filter(|(_, by)| by == self.user());
            let (file, _) = own.ok_or(engine::Error::NoFile(*id))?;
            if files.iter().any(|other| other.name == file.name) {
                return Err(Error::SameFileName(file.name));
            }
            files.push(file);
        }
        Ok(files)
    }
}
