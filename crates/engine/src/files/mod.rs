//! Stored files, and the text and tables that are read from them.

mod bills;
mod intake;
mod outline;

use std::path::PathBuf;
use std::sync::Arc;

use countersign_documents::{ReadError, ReadOptions, ReadingMemory, Upload};
use countersign_journal::{File, FileId, Picture, Run};
use countersign_store::Store;
use indexmap::IndexMap;
use tokio::task::spawn_blocking;

pub use intake::{Intake, MOST_FILE_NAME_BYTES, Taken};
pub(crate) use outline::{Footprint, Outline};

use crate::node::{Memory, Share, Waiter};
use crate::{Error, Result};

pub struct Files {
    store: Store,
    /// The program in which files are read, apart from this process.
    reader: Option<PathBuf>,
    pub memory: Memory,
}

/// What was read from a file, and the file's bytes, which are given back so as not to be copied.
struct Reading {
    upload: Upload,
    bytes: Vec<u8>,
    /// To be kept for as long as the other two are.
    share: Arc<Share>,
    /// The size of that share.
    room: usize,
}

impl Files {
    pub(crate) fn new(store: Store, reader: Option<PathBuf>, memory: Memory) -> Self {
        Self { store, reader, memory }
    }

    pub async fn save(&self, owner: &str, name: &str, bytes: Vec<u8>) -> Result<File> {
        Ok(self.store.save_file(owner, name, bytes).await?)
    }

    /// Keeps what was read from a file, so that it is read only once.
    pub(crate) async fn keep_reading(&self, file: FileId, reading: Upload) -> Result<()> {
        let json = spawn_blocking(move || serde_json::to_vec(&reading)).await??;
        Ok(self.store.save_reading(file, json).await?)
    }

    /// Reads a file once there is memory for it.
    async fn read(
        &self,
        name: &str,
        bytes: Vec<u8>,
        options: ReadOptions,
        waiter: Waiter,
    ) -> Result<Reading> {
        let own_name = name.to_owned();
        let measure = move || (ReadingMemory::of(&own_name, &bytes), bytes);
        let (needed, mut bytes) = spawn_blocking(measure).await?;
        let (mut room, most) = match needed? {
            ReadingMemory::Known(room) => (room, room),
            ReadingMemory::Unknown { usual, most } => {
                (usual.min(self.memory.most()), most.min(self.memory.most()))
            }
        };
        loop {
            let share = Arc::new(self.memory.take(room, waiter).await?);
            let upload;
            (upload, bytes) = self.parse(name, bytes, options, room, &share).await?;
            match upload {
                Err(ReadError::NeedsMemory(_)) if room < most => room = most,
                upload => return Ok(Reading { upload: upload?, bytes, share, room }),
            }
        }
    }

    async fn parse(
        &self,
        name: &str,
        bytes: Vec<u8>,
        options: ReadOptions,
        room: usize,
        share: &Arc<Share>,
    ) -> Result<(Result<Upload, ReadError>, Vec<u8>)> {
        let name = name.to_owned();
        let reader = self.reader.clone();
        let parse = move || {
            let upload = match reader {
                Some(program) => {
                    countersign_documents::read_isolated(&program, &name, &bytes, &options, room)
                }
                None => countersign_documents::read(&name, &bytes, &options),
            };
            (upload, bytes)
        };
        on_a_thread(share, parse).await
    }

    /// Uploads have one, and so has what an agent wrote itself.
    pub(crate) async fn kept_outline(
        &self,
        file: &File,
        waiter: Waiter,
    ) -> Result<Option<Outline>> {
        let Some(length) = self.store.reading_length(file.id).await? else { return Ok(None) };
        let share = Arc::new(self.memory.take(Footprint::to_fetch(length), waiter).await?);
        let Some(json) = self.store.reading(file.id).await? else { return Ok(None) };
        Ok(Some(on_a_thread(&share, move || Outline::of_stored(&json)).await??))
    }

    /// What another call has made is read for it, and may hold nothing, as a chart does.
    pub(crate) async fn outline(&self, file: &File, waiter: Waiter) -> Result<Outline> {
        if let Some(outline) = self.kept_outline(file, waiter).await? {
            return Ok(outline);
        }
        let bytes = self.bytes(file).await?;
        match self.read(&file.name, bytes, ReadOptions::default(), waiter).await {
            Ok(reading) => Ok(Outline::of_read(&reading.upload, reading.room)),
            Err(Error::UnreadableFile(_)) => Ok(Outline::of_read(&plain(None), 0)),
            Err(error) => Err(error),
        }
    }

    /// The text and tables of a file, in a share that has room for its outline's footprint.
    pub(crate) async fn load(
        &self,
        file: &File,
        footprint: Footprint,
        share: &Arc<Share>,
    ) -> Result<Upload> {
        if let Some(json) = self.store.reading(file.id).await? {
            return Ok(on_a_thread(share, move || serde_json::from_slice(&json)).await??);
        }
        let bytes = self.bytes(file).await?;
        let options = ReadOptions::default();
        Ok(self.parse(&file.name, bytes, options, footprint.peak(), share).await?.0?)
    }

    /// Those of files that came together, in which no two tables have one name.
    pub(crate) async fn outlines(&self, files: &[File], waiter: Waiter) -> Result<Vec<Outline>> {
        let mut outlines = Vec::new();
        for file in files {
            outlines.push(self.outline(file, waiter).await?);
        }
        let names = outlines.iter().flat_map(|it| &it.tables).map(|(name, _)| name.clone());
        let mut names = distinct_tables(names.collect()).into_iter();
        outlines.iter_mut().for_each(|it| it.rename_tables(&mut names));
        Ok(outlines)
    }

    /// The files that were within an upload, however deep.
    pub async fn parts(&self, file: &File) -> Result<Vec<File>> {
        Ok(self.kept_outline(file, Waiter::Request).await?.map(|it| it.parts).unwrap_or_default())
    }

    /// Works on what was read from a file, on another thread: it may be many megabytes.
    pub async fn with_reading<T: Send + 'static>(
        &self,
        file: &File,
        work: impl FnOnce(Upload) -> T + Send + 'static,
    ) -> Result<T> {
        let outline = self.outline(file, Waiter::Call).await?;
        let share = Arc::new(self.memory.take(outline.footprint.peak(), Waiter::Call).await?);
        let upload = match outline.holds_nothing() {
            true => Upload::empty(outline.media_type),
            false => self.load(file, outline.footprint, &share).await?,
        };
        on_a_thread(&share, move || work(upload)).await
    }

    /// The same on its text, or else its tables as text. `None` if it has neither.
    pub(crate) async fn with_text<T: Send + 'static>(
        &self,
        file: &File,
        work: impl FnOnce(&str) -> T + Send + 'static,
    ) -> Result<Option<T>> {
        self.with_reading(file, move |upload| text(upload).map(|text| work(&text))).await
    }

    /// As a model is shown it.
    pub(crate) async fn picture(&self, file: &File) -> Result<Picture> {
        let (media_type, scaled) = self.with_reading(file, |it| (it.media_type, it.scaled)).await?;
        let (media_type, bytes) = match scaled {
            Some(scaled) => ("image/jpeg", scaled.0),
            // Retention may have erased it, and then it is withheld.
            None => {
                (media_type, self.store.file(file.id).await?.map(|it| it.bytes).unwrap_or_default())
            }
        };
        Ok(Picture { name: file.name.clone(), media_type, bytes })
    }

    async fn bytes(&self, file: &File) -> Result<Vec<u8>> {
        Ok(self.store.file(file.id).await?.ok_or(Error::NoFile(file.id))?.bytes)
    }
}

/// The thread goes on if its caller is cancelled, and so it holds the share too.
async fn on_a_thread<T: Send + 'static>(
    share: &Arc<Share>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let share = share.clone();
    let done = spawn_blocking(move || (work(), share)).await?;
    Ok(done.0)
}

/// Two mails may each have a `statement.csv`.
fn distinct_tables(mut names: Vec<String>) -> Vec<String> {
    for at in 0..names.len() {
        let (earlier, own) = (&names[..at], &names[at]);
        if earlier.contains(own) {
            let free = (2..).map(|count| format!("{own}_{count}")).find(|it| !names.contains(it));
            names[at] = free.unwrap_or_default();
        }
    }
    names
}

/// The files of `runs`, the latest of each name.
pub(crate) fn by_name<'a>(runs: impl Iterator<Item = &'a Run>) -> IndexMap<&'a str, &'a File> {
    runs.flat_map(Run::files).map(|file| (file.name.as_str(), file)).collect()
}

/// The reading of a file that holds that text, or none, whatever it is laid out as.
pub(crate) fn plain(text: Option<String>) -> Upload {
    Upload { text, ..Upload::empty("text/plain") }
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
