//! Finds the files of a configuration, and adds files without harming any.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path};

use crate::layout::{Role, home, is_home, is_searched};
use crate::text::MOST_BYTES;
use crate::{Code, Problem, Problems};

/// The relative paths of the files that have a [`Role`].
pub(crate) fn list(folder: &Path) -> Result<Vec<String>, Problem> {
    let mut pending = vec![String::new()];
    let mut paths = Vec::new();
    while let Some(prefix) = pending.pop() {
        let place = if prefix.is_empty() { folder.to_owned() } else { folder.join(&prefix) };
        let fail = |error| failed(&place, "read the folder", &error);
        let entries = match fs::read_dir(&place) {
            // Such as `lost+found`, which is nothing of ours.
            Err(_) if !prefix.is_empty() && !is_home(&prefix) && home(&prefix).is_none() => {
                continue;
            }
            entries => entries.map_err(fail)?,
        };
        for entry in entries {
            let entry = entry.map_err(fail)?;
            let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
            let below = format!("{path}/");
            let is_folder = entry.file_type().map_err(fail)?.is_dir();
            // A link to a folder is followed at a few fixed paths only, so the walk ends.
            if is_folder && is_searched(&below) || is_home(&below) && entry.path().is_dir() {
                if !is_folder {
                    inside(folder, &entry.path())?;
                }
                pending.push(below);
            } else if !is_folder && Role::of(&path).is_some() {
                paths.push(path);
            }
        }
    }
    paths.sort();
    Ok(paths)
}

/// Agent files come from other people, and their text goes to a model provider.
pub(crate) fn inside(folder: &Path, path: &Path) -> Result<(), Problem> {
    let real = |path: &Path| path.canonicalize().map_err(|error| failed(path, "find it", &error));
    if real(path)?.starts_with(real(folder)?) {
        return Ok(());
    }
    let message = "This link leads out of the folder. Copy what it leads to here.";
    Err(Problem::new(Code::File, Some(path), None, message))
}

/// Stops just past the limit on a file's size, so that the excess is seen but not read.
pub(crate) fn read(file: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn failed(path: &Path, to: &str, error: &io::Error) -> Problem {
    Problem::new(Code::File, Some(path), None, format!("Cannot {to}: {error}."))
}

/// Writes `files` (relative path, text) under `folder`, which is made if need be.
///
/// Nothing is written if a file would be replaced by different text, or if the folder holds other
/// configuration, which would be loaded along with these.
pub fn write_files<P, T>(folder: &Path, files: &[(P, T)]) -> Result<(), Problems>
where
    P: AsRef<str>,
    T: AsRef<str>,
{
    let mut problems = Vec::new();
    let mut missing = Vec::new();
    let refusal = |path: &str, why: &str| {
        let message = format!("{why} Nothing was written. Remove it, or choose an empty folder.");
        Problem::new(Code::File, Some(&folder.join(path)), None, message)
    };
    for (path, text) in files.iter().map(|(path, text)| (path.as_ref(), text.as_ref())) {
        if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
            let message = format!("`{path}` is outside the folder. Nothing was written.");
            return Err(Problem::new(Code::File, Some(folder), None, message).into());
        }
        let file = folder.join(path);
        match read(&file) {
            Ok(present) if present == text.as_bytes() => {}
            Ok(_) => problems.push(refusal(path, "This file would be overwritten.")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => missing.push((file, text)),
            Err(error) => problems.push(failed(&file, "read the file", &error)),
        }
    }
    for path in if folder.is_dir() { list(folder)? } else { Vec::new() } {
        let is_ours = files.iter().any(|(ours, _)| ours.as_ref() == path);
        if !is_ours && Role::of(&path) != Some(Role::Misplaced) {
            problems.push(refusal(&path, "This file would be loaded along with the new ones."));
        }
    }
    for (file, text) in Problems::or(problems, missing)? {
        fs::create_dir_all(file.parent().unwrap_or(folder))
            .and_then(|()| File::create_new(&file)?.write_all(text.as_bytes()))
            .map_err(|error| failed(&file, "write the file", &error))?;
    }
    Ok(())
}
