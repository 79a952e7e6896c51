//! A ZIP file: a workbook, a Word document, or just files.

use std::io::{self, Cursor, Read};

use zip::ZipArchive;
use zip::result::ZipError;

use super::{Attachment, Bytes, MIB, MOST_ATTACHMENTS, MOST_UNPACKED_BYTES, ReadError};

pub(super) struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

fn failure(error: ZipError) -> ReadError {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => ReadError::Encrypted,
        other => ReadError::damaged(other),
    }
}

impl<'a> Archive<'a> {
    /// Unpacks every part once, since the sizes that an archive declares may be false.
    pub fn open(bytes: &'a [u8]) -> Result<Self, ReadError> {
        let too_large = || ReadError::past(MOST_UNPACKED_BYTES / MIB, "MiB once unpacked");
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(failure)?;
        if archive.decompressed_size().is_some_and(|size| size > MOST_UNPACKED_BYTES as u128) {
            return Err(too_large());
        }
        let mut room = MOST_UNPACKED_BYTES as u64;
        for index in 0..archive.len() {
            let part = archive.by_index(index).map_err(failure)?;
            let size =
                io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(ReadError::damaged)?;
            room = room.checked_sub(size).ok_or_else(too_large)?;
        }
        Ok(Self(archive))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.index_for_name(name).is_some()
    }

    /// The parts whose path passes, in their order.
    pub fn parts(
        &mut self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Attachment>, ReadError> {
        let mut parts = Vec::new();
        for index in 0..self.0.len() {
            let mut part = self.0.by_index(index).map_err(failure)?;
            let name = part.name().map_err(failure)?.into_owned();
            if part.is_dir() || !is_wanted(&name) {
                continue;
            }
            if parts.len() == MOST_ATTACHMENTS {
                return Err(ReadError::past(MOST_ATTACHMENTS, "files in it"));
            }
            let mut bytes = Vec::new();
            part.read_to_end(&mut bytes).map_err(ReadError::damaged)?;
            parts.push(Attachment { name, bytes: Bytes(bytes) });
        }
        Ok(parts)
    }

    /// Without what Finder and Explorer add of their own.
    pub fn files(&mut self) -> Result<Vec<Attachment>, ReadError> {
        let is_own = |part: &str| {
            part.starts_with("._") || ["__MACOSX", ".DS_Store", "Thumbs.db"].contains(&part)
        };
        self.parts(|path| !path.split('/').any(is_own))
    }
}
