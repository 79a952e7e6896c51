//! The books on disk: a header line, then a line of JSON for each transaction.
//!
//! Sets and fields are stored by name and blanks are left out, so a release that adds either
//! reads older files as they are. It takes a new [`FORMAT`], so that older releases refuse its
//! files as newer and not as damaged.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use countersign_table::Value;
use serde::{Deserialize, Serialize};

use super::{Books, Change, Company, Row, locate};
use crate::SandboxError;
use crate::schema::Set;
use crate::schema::routes::stored_sets;

const FORMAT: u32 = 2;
const FILE: &str = "books.jsonl";

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    company: u8,
    set: &'a str,
    slot: usize,
    version: u64,
    /// Absent when the row was erased.
    #[serde(borrow)]
    values: Option<Vec<(&'a str, Cow<'a, str>)>>,
}

pub struct Disk {
    file: File,
    /// Where the last whole transaction ends.
    length: u64,
}

impl Disk {
    /// Locks the folder's file and reads it. The books of a new folder have no companies.
    pub fn open(folder: &Path) -> Result<(Self, Books), SandboxError> {
        let path = folder.join(FILE);
        let failed = |source| SandboxError::Io { path: path.clone(), source };
        fs::create_dir_all(folder).map_err(failed)?;
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path)
            .map_err(failed)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => SandboxError::InUse { path: path.clone() },
            TryLockError::Error(source) => failed(source),
        })?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(failed)?;
        // A line without its end was cut by a crash, and nobody was told that it was written.
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        let (format, books) = replay(&bytes, &path)?;
        let mut disk = Self { file, length: bytes.len() as u64 };
        if bytes.is_empty() {
            disk.append(&Header { format: FORMAT }).map_err(failed)?;
            #[cfg(unix)]
            File::open(folder).and_then(|folder| folder.sync_all()).map_err(failed)?;
        } else if format < FORMAT {
            let room = bytes.iter().take_while(|byte| **byte != b'\n').count();
            disk.raise_format(room).map_err(failed)?;
        }
        Ok((disk, books))
    }

    /// Overwrites the header in place, before anything of the new format follows it.
    fn raise_format(&mut self, room: usize) -> io::Result<()> {
        let mut header = serde_json::to_vec(&Header { format: FORMAT })?;
        header.resize(room, b' ');
        self.file.rewind()?;
        self.file.write_all(&header)?;
        self.file.sync_data()
    }

    /// Returns once the changes would survive a power cut.
    pub fn commit(&mut self, changes: &[Change<'_>]) -> io::Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.append(&changes.iter().map(stored).collect::<Vec<_>>())
    }

    fn append(&mut self, content: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(content)?;
        line.push(b'\n');
        if self.file.metadata()?.len() != self.length {
            self.file.set_len(self.length)?;
        }
        self.file.seek(SeekFrom::Start(self.length))?;
        self.file.write_all(&line)?;
        self.file.sync_data()?;
        self.length += line.len() as u64;
        Ok(())
    }
}

fn stored<'a>(&Change { company, row, kept }: &Change<'a>) -> Stored<'a> {
    let blank = Row::blank(row.set);
    let values = row.set.layout().specs.iter().zip(row.values()).zip(blank.values());
    let filled = values.filter(|((_, value), blank)| value != blank).map(|((spec, value), _)| {
        (spec.name, value.as_text().map_or_else(|| value.to_string().into(), Cow::from))
    });
    let values = kept.then(|| filled.collect());
    Stored { company, set: row.set.name, slot: locate(row.id).1, version: row.version, values }
}

fn replay(bytes: &[u8], path: &Path) -> Result<(u32, Books), SandboxError> {
    let sets: HashMap<&str, &'static Set> = stored_sets().map(|set| (set.name, set)).collect();
    let (mut format, mut books) = (FORMAT, Books::default());
    for (number, line) in bytes.split_inclusive(|byte| *byte == b'\n').enumerate() {
        let damaged = |cause| SandboxError::Damaged { path: path.into(), line: number + 1, cause };
        let unreadable = |error: serde_json::Error| damaged(error.to_string());
        if number == 0 {
            Header { format } = serde_json::from_slice(line).map_err(unreadable)?;
            if format > FORMAT {
                return Err(SandboxError::NewerFormat { path: path.into(), format });
            }
            continue;
        }
        for change in serde_json::from_slice::<Vec<Stored<'_>>>(line).map_err(unreadable)? {
            let set = sets.get(change.set).ok_or_else(|| format!("unknown set {}", change.set));
            set.and_then(|set| restore(&mut books, set, change)).map_err(damaged)?;
        }
    }
    Ok((format, books))
}

fn restore(books: &mut Books, set: &'static Set, change: Stored<'_>) -> Result<(), String> {
    while books.companies.len() <= usize::from(change.company) {
        books.companies.push(Company::new(books.companies.len() as u8));
    }
    let company = &mut books.companies[usize::from(change.company)];
    if change.slot >= super::MOST_ENTRIES {
        return Err(format!("slot {} is out of range", change.slot));
    }
    let mut row = company.row_for(set, change.slot);
    row.version = change.version;
    for (name, text) in change.values.iter().flatten() {
        let at = set.position(name).ok_or_else(|| format!("{} has no field {name}", set.name))?;
        let value = Value::parse(set.layout().fields[at].kind, text);
        row.set_at(at, value.map_err(|error| error.to_string())?);
    }
    company.store(set, change.slot, change.values.map(|_| row));
    Ok(())
}
