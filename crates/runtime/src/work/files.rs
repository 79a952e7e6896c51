//! Files that people hand in.

use countersign_documents::{Choice, ReadOptions};
pub(crate) use countersign_engine::MOST_FILE_NAME_BYTES;
use countersign_engine::{self as engine, Intake, Taken};
use countersign_journal::{File, FileId};
use schemars::JsonSchema;
use serde::Serialize;

use super::Work;
use crate::{Error, Result};

pub(crate) const MOST_FILES: usize = 20;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Uploaded {
    pub id: FileId,
    pub name: String,
    /// The files within it, which come along wherever it is handed in.
    pub attachments: Vec<String>,
    /// The names in SQL of its tables and of theirs. The main one is first.
    pub tables: Vec<String>,
    /// What was skipped, and what does not add up.
    pub notes: Vec<String>,
    /// To make or change one, upload the file again with the options of that reading.
    pub choices: Vec<Choice>,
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
        let configurations = deployment.config().tool_configurations.values();
        let tools = configurations.flat_map(|it| it.tools.keys()).map(String::as_str).collect();
        let intake = Intake { files: &self.node.engine.files, owner: user, options, tools };
        let Taken { file, parts, tables, notes, choices } = intake.take(name, bytes).await?;
        let attachments = parts.into_iter().map(|it| it.name).collect();
        Ok(Uploaded { id: file.id, name: file.name, attachments, tables, notes, choices })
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

    /// With the files that are within them, under names that tell all apart.
    pub(super) async fn with_parts(&self, uploads: &[File]) -> Result<Vec<File>> {
        let mut files = Vec::new();
        for upload in uploads {
            files.push(upload.clone());
            for part in self.node.engine.files.parts(upload).await? {
                let known = || uploads.iter().chain(&files);
                let (stem, ending) =
                    part.name.split_at(part.name.rfind('.').unwrap_or(part.name.len()));
                let numbered = (2..).map(|count| format!("{stem} ({count}){ending}"));
                let free = [part.name.clone()]
                    .into_iter()
                    .chain(numbered)
                    .find(|name| known().all(|it| it.name != *name));
                let is_new = known().all(|it| it.id != part.id);
                files.extend(free.filter(|_| is_new).map(|name| File { name, ..part }));
            }
        }
        Ok(files)
    }
}
