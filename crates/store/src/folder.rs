//! Files in the data folder that only their owner may read.

use std::fs::DirBuilder;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Result, StoreError};

/// The path of a file, which is made with `content` unless it is there. Of two processes that
/// race, one wins, and neither sees half a file.
pub(crate) fn private_file(
    folder: &Path,
    name: &str,
    content: impl FnOnce() -> Result<String>,
) -> Result<PathBuf> {
    let path = folder.join(name);
    if !path.exists() {
        create(folder, &path, &content()?)
            .map_err(|cause| StoreError::Folder { path: folder.to_owned(), cause })?;
    }
    Ok(path)
}

fn create(folder: &Path, path: &Path, content: &str) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;

    // A temporary file is private from the start.
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(content.as_bytes())?;
    file.as_file().sync_all()?;
    // Closed before it gets its name: closing a file drops this process's SQLite locks on it.
    match file.into_temp_path().persist_noclobber(path) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        #[cfg(unix)]
        Ok(()) => std::fs::File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}
