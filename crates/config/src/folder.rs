//! Which files of a folder are configuration, and how to add files without harming any.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path};

use crate::text::MOST_BYTES;
use crate::{Problem, Problems};

const AGENT_FOLDERS: [&str; 2] = ["agents/", ".github/agents/"];
pub(crate) const AGENT_SUFFIX: &str = ".agent.md";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role<'a> {
    Yaml,
    /// With its id.
    Agent(&'a str),
    /// Looks meant as an agent, but has the wrong name or place.
    Misplaced,
}

impl<'a> Role<'a> {
    /// `path` is relative to the folder, with `/` between its parts.
    pub fn of(path: &'a str) -> Option<Self> {
        let name = path.rsplit('/').next().filter(|name| !name.starts_with('.'))?;
        let stem = |suffix: &str| {
            let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
            end.eq_ignore_ascii_case(suffix).then_some(stem)
        };
        let is_yaml = stem(".yaml").or(stem(".yml")).is_some();
        if name == path {
            return if is_yaml {
                Some(Self::Yaml)
            } else {
                stem(AGENT_SUFFIX).map(|_| Self::Misplaced)
            };
        }
        AGENT_FOLDERS.iter().find(|folder| path.starts_with(*folder))?;
        let is_prose = stem(".md").is_some_and(|stem| !stem.eq_ignore_ascii_case("readme"));
        stem(AGENT_SUFFIX).map(Self::Agent).or((is_yaml || is_prose).then_some(Self::Misplaced))
    }
}

/// The relative paths of the files that have a [`Role`].
pub(crate) fn list(folder: &Path) -> Result<Vec<String>, Problem> {
    let mut pending = vec![String::new()];
    pending.extend(AGENT_FOLDERS.into_iter().filter(|it| folder.join(it).is_dir()).map(Into::into));
    let mut paths = Vec::new();
    while let Some(prefix) = pending.pop() {
        let place = if prefix.is_empty() { folder.to_owned() } else { folder.join(&prefix) };
        let fail = |error| failed(&place, "read the folder", &error);
        for entry in fs::read_dir(&place).map_err(fail)? {
            let entry = entry.map_err(fail)?;
            let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
            // A link to a folder is not followed, so the walk ends.
            if !entry.file_type().map_err(fail)?.is_dir() {
                paths.extend(Role::of(&path).is_some().then_some(path));
            } else if !prefix.is_empty() {
                pending.push(path + "/");
            }
        }
    }
    paths.sort();
    Ok(paths)
}

/// Stops just past the limit on a file's size, so that the excess is seen but not read.
pub(crate) fn read(file: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn failed(path: &Path, to: &str, error: &io::Error) -> Problem {
    Problem::new(Some(path), None, format!("Cannot {to}: {error}."))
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
    let (mut problems, mut missing) = (Vec::new(), Vec::new());
    let refusal = |path: &str, why: &str| {
        let message = format!("{why} Nothing was written. Remove it, or choose an empty folder.");
        Problem::new(Some(&folder.join(path)), None, message)
    };
    for (path, text) in files.iter().map(|(path, text)| (path.as_ref(), text.as_ref())) {
        if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
            let message = format!("`{path}` is outside the folder. Nothing was written.");
            return Err(Problem::new(Some(folder), None, message).into());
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
