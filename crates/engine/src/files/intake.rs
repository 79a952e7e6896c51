//! Takes in an upload: reads it as its owner has chosen, and the files within it each as one of its own.

use std::sync::Arc;

use countersign_documents::{Attachment, Choice, MOST_ATTACHMENTS, ReadError, ReadOptions, Upload};
use countersign_journal::File;
use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Serialize;

use super::{Files, Reading, on_a_thread};
use crate::node::{MIB, Waiter};
use crate::{Error, Result};

/// A mail that forwards a mail with a ZIP file of invoices that have attachments.
const MOST_LEVELS: usize = 4;
const MOST_UNPACKED_BYTES: usize = 200 * MIB;
pub const MOST_FILE_NAME_BYTES: usize = 250;

pub struct Intake<'a> {
    pub files: &'a Files,
    pub owner: &'a str,
    pub options: ReadOptions,
    /// Names that no uploaded table may have.
    pub tools: Vec<&'a str>,
}

/// An upload, with all that is within it.
pub struct Taken {
    pub file: File,
    pub parts: Vec<File>,
    pub tables: Vec<String>,
    pub notes: Vec<String>,
    pub choices: Vec<Choice>,
}

/// As a reading is stored.
#[derive(Serialize)]
struct Kept {
    #[serde(flatten)]
    upload: Upload,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<File>,
}

/// What the files within one upload have come to so far.
#[derive(Default)]
struct Unpacked {
    count: usize,
    bytes: usize,
}

fn layout(choice: &Choice) -> String {
    format!("{} {}", choice.option(), choice.layout)
}

impl Intake<'_> {
    /// A file that cannot be read is refused. One within it is left out, with a note.
    pub async fn take(&self, name: &str, bytes: Vec<u8>) -> Result<Taken> {
        self.take_at(name, bytes, 0, &mut Unpacked::default()).await
    }

    fn take_at<'a>(
        &'a self,
        name: &'a str,
        bytes: Vec<u8>,
        level: usize,
        unpacked: &'a mut Unpacked,
    ) -> BoxFuture<'a, Result<Taken>> {
        let taking = async move {
            let Reading { mut upload, bytes, mut share, .. } = self.read(name, bytes).await?;
            let attachments = std::mem::take(&mut upload.attachments);
            if !attachments.is_empty() {
                // Those within it need the room that reading it took.
                drop(share);
                let held = attachments.iter().map(|it| it.bytes.0.len()).sum();
                share = Arc::new(self.files.memory.take(held, Waiter::Request).await?);
            }
            let within = self.take_all(attachments, level + 1, unpacked, &mut upload.notes).await?;
            let renamed = upload.tables.iter_mut().map(|(name, _)| name);
            for table in renamed.chain(upload.choices.iter_mut().map(|it| &mut it.table)) {
                // `customers.csv` must not be mistaken for the ERP's customers.
                if self.tools.iter().any(|tool| tool.eq_ignore_ascii_case(table)) {
                    table.push_str("_file");
                }
            }
            let mut tables = Vec::from_iter(upload.tables.iter().map(|(name, _)| name.clone()));
            let (mut notes, mut choices, mut parts) =
                (upload.notes.clone(), upload.choices.clone(), Vec::new());
            for part in within {
                notes.extend(part.notes.iter().map(|note| format!("{}: {note}", part.file.name)));
                tables.extend(part.tables);
                choices.extend(part.choices);
                parts.extend([part.file].into_iter().chain(part.parts));
            }
            let kept = Kept { upload, parts: parts.clone() };
            let json = on_a_thread(&share, move || serde_json::to_vec(&kept)).await??;
            let file = self.files.store.save_upload(self.owner, name, bytes, json).await?;
            Ok(Taken { file, parts, tables: super::distinct_tables(tables), notes, choices })
        };
        taking.boxed()
    }

    async fn take_all(
        &self,
        attachments: Vec<Attachment>,
        level: usize,
        unpacked: &mut Unpacked,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Taken>> {
        unpacked.count += attachments.len();
        unpacked.bytes += attachments.iter().map(|it| it.bytes.0.len()).sum::<usize>();
        let limits = [
            (unpacked.count, MOST_ATTACHMENTS, "files in it"),
            (unpacked.bytes / MIB, MOST_UNPACKED_BYTES / MIB, "MiB once unpacked"),
            (level * attachments.len().min(1), MOST_LEVELS, "levels of files within files"),
        ];
        if let Some((_, most, what)) = limits.into_iter().find(|(found, most, _)| found > most) {
            return Err(ReadError::past(most, what).into());
        }
        let mut taken = Vec::new();
        for Attachment { name, bytes } in attachments {
            let name = safe_name(&name);
            match self.take_at(&name, bytes.0, level, unpacked).await {
                Ok(part) => taken.push(part),
                Err(Error::UnreadableFile(cause)) => {
                    notes.push(format!("Warning: `{name}` in it is left out. {cause}"))
                }
                Err(other) => return Err(other),
            }
        }
        Ok(taken)
    }

    /// A choice that is made is remembered, and one that is not is made as it was before.
    async fn read(&self, name: &str, bytes: Vec<u8>) -> Result<Reading> {
        let Self { files, owner, options, .. } = *self;
        let reading = files.read(name, bytes, options, Waiter::Request).await?;
        let mut remembered = options;
        for choice in &reading.upload.choices {
            match choice.chosen {
                Some(chosen) => files.store.choose_reading(owner, &layout(choice), chosen).await?,
                None => {
                    let chosen = files.store.chosen_reading(owner, &layout(choice)).await?;
                    let earlier = chosen.and_then(|at| choice.readings.get(at));
                    remembered = remembered.or(earlier.map(|it| it.options).unwrap_or_default());
                }
            }
        }
        if remembered == options {
            return Ok(reading);
        }
        let Reading { bytes, .. } = { reading };
        files.read(name, bytes, remembered, Waiter::Request).await
    }
}

/// A stranger has named it. A long name keeps its ending.
fn safe_name(name: &str) -> String {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, " ");
    let name = Some(name.trim()).filter(|it| !it.is_empty()).unwrap_or("attachment");
    name[name.ceil_char_boundary(name.len().saturating_sub(MOST_FILE_NAME_BYTES))..].to_owned()
}
