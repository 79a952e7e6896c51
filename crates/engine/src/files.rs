//! Stored files, and the text and tables that are read from them.

use std::path::PathBuf;

use countersign_documents::{ReadOptions, Upload};
use countersign_journal::{File, FileId, Run};
use countersign_store::Store;
use indexmap::IndexMap;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use crate::{Error, Result};

/// Reading one file may take a gigabyte of memory.
const MOST_READ_AT_ONCE: usize = 2;

pub struct Files {
    store: Store,
    /// The program in which files are read, apart from this process.
    reader: Option<PathBuf>,
    reading_slots: Semaphore,
}

impl Files {
    pub(crate) fn new(store: Store, reader: Option<PathBuf>) -> Self {
        Self { store, reader, reading_slots: Semaphore::new(MOST_READ_AT_ONCE) }
    }

    pub async fn save(&self, owner: &str, name: &str, bytes: Vec<u8>) -> Result<File> {
        Ok(self.store.save_file(owner, name, bytes).await?)
    }

    /// Keeps what was read from a file, so that it is read only once.
    pub async fn keep_reading(&self, file: FileId, reading: Upload) -> Result<()> {
        let json = spawn_blocking(move || serde_json::to_vec(&reading)).await??;
        Ok(self.store.save_reading(file, json).await?)
    }

    /// The text and tables of a file. What a call has made may have neither, as a chart has not.
    pub(crate) async fn reading(&self, file: &File) -> Result<Upload> {
        if let Some(upload) = self.kept_reading(file).await? {
            return Ok(upload);
        }
        let stored = self.store.file(file.id).await?.ok_or(Error::NoFile(file.id))?;
        match self.read(&file.name, stored.bytes, ReadOptions::default()).await {
            Err(Error::UnreadableFile(_)) => Ok(plain(None)),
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
        let Some(json) = self.store.reading(file.id).await? else { return Ok(None) };
        Ok(spawn_blocking(move || serde_json::from_slice(&json)).await??)
    }

    /// Gives the bytes back, so that they need not be copied.
    pub async fn read(
        &self,
        name: &str,
        bytes: Vec<u8>,
        options: ReadOptions,
    ) -> Result<(Upload, Vec<u8>)> {
        let name = name.to_owned();
        let reader = self.reader.clone();
        let _slot = self.reading_slots.acquire().await;
        let read = move || {
            let upload = match reader {
                Some(program) => {
                    countersign_documents::read_isolated(&program, &name, &bytes, &options)
                }
                None => countersign_documents::read(&name, &bytes, &options),
            };
            Ok((upload?, bytes))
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
