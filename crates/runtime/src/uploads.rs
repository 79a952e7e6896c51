//! Files that people hand in, and files that they fetch.

use countersign_documents::{ReadOptions, Upload};
use countersign_journal::{File, FileId, Run, RunId, Subject};
use countersign_store::StoredFile;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::task::spawn_blocking;

use crate::{Error, Result, Runtime};

pub(crate) const MOST_FILES: usize = 20;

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
        let tables = upload.tables.iter().map(|(name, _)| name.clone()).collect();
        let notes = upload.notes.clone();
        let reading = spawn_blocking(move || serde_json::to_vec(&upload)).await??;
        self.store().save_reading(file.id, reading).await?;
        Ok(Uploaded { id: file.id, name: file.name, tables, notes })
    }

    /// A file of the user's own: an upload, or what a run of theirs has made. An auditor may
    /// fetch any, and others one that they are shown in `run` or are asked there to attach or to sign off.
    pub async fn download(&self, user: &str, id: FileId, run: Option<RunId>) -> Result<StoredFile> {
        let stored = self.store().file(id).await?.ok_or_else(|| no_file(id))?;
        if stored.owner == user
            || self.deployment().await?.has_role(user, countersign_config::Role::Auditor)
        {
            return Ok(stored);
        }
        let run = self.run(user, run.ok_or_else(|| no_file(id))?).await.map_err(|_| no_file(id))?;
        let of_calls = run.calls.iter().flat_map(|call| &call.files);
        if run.files.iter().chain(of_calls).any(|file| file.id == id) {
            return Ok(stored);
        }
        let card = run.approvals.iter().find(|it| it.files.iter().any(|file| file.id == id));
        let card = card.ok_or_else(|| no_file(id))?;
        if card.card.subject == Subject::Checkpoint
            && !self.covers_files(user, &self.stored(card.run).await?.run).await?
        {
            return Err(Error::Forbidden(format!(
                "{} may hold records that {user} has no right to read.",
                stored.file.name
            )));
        }
        Ok(stored)
    }

    pub(crate) async fn own_files(&self, user: &str, ids: &[FileId]) -> Result<Vec<File>> {
        if ids.len() > MOST_FILES {
            return Err(Error::Invalid(format!("A request takes at most {MOST_FILES} files.")));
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

    /// The text and tables of a file. What a call has made may have neither, as a chart has not.
    pub(crate) async fn reading(&self, file: &File) -> Result<Upload> {
        if let Some(upload) = self.kept_reading(file).await? {
            return Ok(upload);
        }
        let stored = self.store().file(file.id).await?.ok_or_else(|| no_file(file.id))?;
        match self.read(&file.name, stored.bytes, ReadOptions::default()).await {
            Err(Error::Invalid(_)) => Ok(plain(None)),
            read => Ok(read?.0),
        }
    }

    /// Works on a file's text, if it has any, on another thread: it may be many megabytes.
    pub(crate) async fn with_text<T: Send + 'static>(
        &self,
        file: &File,
        work: impl FnOnce(&str) -> T + Send + 'static,
    ) -> Result<Option<T>> {
        let upload = self.reading(file).await?;
        Ok(spawn_blocking(move || text(upload).map(|text| work(&text))).await?)
    }

    /// Uploads have one, and so has what an agent wrote itself.
    pub(crate) async fn kept_reading(&self, file: &File) -> Result<Option<Upload>> {
        let Some(json) = self.store().reading(file.id).await? else { return Ok(None) };
        Ok(spawn_blocking(move || serde_json::from_slice(&json)).await??)
    }

    async fn read(
        &self,
        name: &str,
        bytes: Vec<u8>,
        options: ReadOptions,
    ) -> Result<(Upload, Vec<u8>)> {
        let (name, reader) = (name.to_owned(), self.0.options.upload_reader.clone());
        // Each reader may take a gigabyte.
        let _turn = self.0.readers.acquire().await;
        let read = move || {
            let upload = match reader {
                Some(program) => {
                    countersign_documents::read_isolated(&program, &name, &bytes, &options)
                }
                None => countersign_documents::read(&name, &bytes, &options),
            };
            Ok((upload.map_err(|error| Error::Invalid(error.to_string()))?, bytes))
        };
        spawn_blocking(read).await?
    }
}

/// The files of `runs`, the latest of each name.
pub(crate) fn by_name<'a>(runs: impl Iterator<Item = &'a Run>) -> IndexMap<&'a str, &'a File> {
    runs.flat_map(Run::files).map(|file| (file.name.as_str(), file)).collect()
}

/// The reading of a file that holds that text, or none, whatever it is laid out as.
pub(crate) fn plain(text: Option<String>) -> Upload {
    Upload { media_type: "text/plain", tables: Vec::new(), text, notes: Vec::new() }
}

/// What `read_file` gives: the text, or else the tables as text.
fn text(upload: Upload) -> Option<String> {
    upload.text.or_else(|| {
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
