//! Files that people hand in, and files that they fetch.

use countersign_documents::{ReadOptions, Upload};
use countersign_journal::{File, FileId};
use countersign_store::StoredFile;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Result, Runtime};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Uploaded {
    pub id: FileId,
    pub name: String,
    /// Its tables' names in SQL.
    pub tables: Vec<String>,
    /// What was skipped, or could be read in two ways.
    pub notes: Vec<String>,
}

impl Runtime {
    /// A file that cannot be read is refused, and not kept.
    pub async fn upload(
        &self,
        user: &str,
        name: &str,
        bytes: Vec<u8>,
        options: ReadOptions,
    ) -> Result<Uploaded> {
        let deployment = self.deployment().await?;
        deployment.user(user)?;
        let name = name.rsplit(['/', '\\']).next().unwrap_or_default().trim();
        if name.is_empty() || name.len() > 250 || name.contains(char::is_control) {
            return Err(Error::Invalid(
                "A file's name has 1 to 250 characters, on one line.".to_owned(),
            ));
        }
        let (mut upload, bytes) = self.read(name, bytes, options).await?;
        let configurations = deployment.config().tool_configurations.values();
        let tools: Vec<&String> = configurations.flat_map(|it| it.tools.keys()).collect();
        for (table, _) in &mut upload.tables {
            // `customers.csv` must not be mistaken for the ERP's customers.
            if tools.iter().any(|tool| tool.eq_ignore_ascii_case(table)) {
                table.push_str("_file");
            }
        }
        let file = self.store().save_file(user, name, bytes).await?;
        let reading = serde_json::to_vec(&upload)?;
        self.store().save_reading(file.id, reading).await?;
        let tables = upload.tables.into_iter().map(|(name, _)| name).collect();
        Ok(Uploaded { id: file.id, name: file.name, tables, notes: upload.notes })
    }

    /// A file of the user's own: an upload, or what a run of theirs has made. An approver may
    /// also fetch what they are asked to attach, and an auditor any file.
    pub async fn download(&self, user: &str, id: FileId) -> Result<StoredFile> {
        let stored = self.store().file(id).await?.ok_or_else(|| no_file(id))?;
        if stored.owner == user
            || self.deployment().await?.has_role(user, countersign_config::Role::Auditor)
        {
            return Ok(stored);
        }
        for approval in self.approvals(Some(user)).await? {
            let run = self.stored(approval.run).await?.run;
            let plans = run.open_approval().into_iter().flat_map(|open| &open.plans);
            if plans.flat_map(|plan| &plan.attachments).any(|file| file.id == id) {
                return Ok(stored);
            }
        }
        Err(no_file(id))
    }

    pub(crate) async fn own_files(
        &self,
        user: &str,
        ids: &[FileId],
        most: usize,
    ) -> Result<Vec<File>> {
        if ids.len() > most {
            return Err(Error::Invalid(format!("A request takes at most {most} files.")));
        }
        let mut files: Vec<File> = Vec::new();
        for id in ids {
            let (file, _) = self
                .store()
                .file_info(*id)
                .await?
                .filter(|(_, owner)| owner == user)
                .ok_or_else(|| no_file(*id))?;
            if files.iter().any(|other| other.name == file.name) {
                return Err(Error::Invalid(format!(
                    "Two of the files are named {}. Rename one.",
                    file.name
                )));
            }
            files.push(file);
        }
        Ok(files)
    }

    /// The text and tables of a file.
    pub(crate) async fn reading(&self, file: &File) -> Result<Upload> {
        if let Some(json) = self.store().reading(file.id).await? {
            return Ok(tokio::task::spawn_blocking(move || serde_json::from_slice(&json)).await??);
        }
        let stored = self.store().file(file.id).await?.ok_or_else(|| no_file(file.id))?;
        Ok(self.read(&file.name, stored.bytes, ReadOptions::default()).await?.0)
    }

    async fn read(
        &self,
        name: &str,
        bytes: Vec<u8>,
        options: ReadOptions,
    ) -> Result<(Upload, Vec<u8>)> {
        let (name, reader) = (name.to_owned(), self.0.options.upload_reader.clone());
        let read = move || {
            let upload = match reader {
                Some(program) => {
                    countersign_documents::read_isolated(&program, &name, &bytes, &options)
                }
                None => countersign_documents::read(&name, &bytes, &options),
            };
            Ok((upload.map_err(|error| Error::Invalid(error.to_string()))?, bytes))
        };
        tokio::task::spawn_blocking(read).await?
    }
}

/// What `read_file` gives: the text, or else the tables as text.
pub(crate) fn text(upload: &Upload) -> Option<String> {
    upload.text.clone().or_else(|| {
        let mut text = String::new();
        for (name, table) in &upload.tables {
            text.extend([name, ":\n"]);
            table.write_text(&mut text);
            text.push('\n');
        }
        (!text.is_empty()).then_some(text)
    })
}

fn no_file(id: FileId) -> Error {
    Error::NotFound(format!("You have no file {id}."))
}
