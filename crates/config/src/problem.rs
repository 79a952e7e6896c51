//! What is wrong with a configuration, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
pub struct Problem {
    pub file: Option<PathBuf>,
    /// Counted from 1.
    pub line: Option<u32>,
    pub message: String,
}

impl Problem {
    pub(crate) fn new(file: Option<&Path>, line: Option<u32>, message: impl Into<String>) -> Self {
        Self { file: file.map(Path::to_owned), line, message: message.into() }
    }

    /// With no file to open, the message starts with the keys that lead to the fault.
    pub(crate) fn at(file: Option<&Path>, line: Option<u32>, path: &[&str], message: &str) -> Self {
        match file {
            None if !path.is_empty() => {
                Self::new(None, line, format!("{}: {message}", path.join(".")))
            }
            _ => Self::new(file, line, message),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

/// Every problem that was found, shown one to a line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    /// `value`, unless there are `problems`.
    pub(crate) fn or<T>(problems: Vec<Problem>, value: T) -> Result<T, Self> {
        if problems.is_empty() { Ok(value) } else { Err(Self(problems)) }
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

/// A line and a message, before the file is known.
pub type Flaw = (u32, String);

pub(crate) fn line_number(line: usize) -> u32 {
    u32::try_from(line).unwrap_or(u32::MAX)
}

/// The keys that lead to a value; a position in a list counts from 0.
pub(crate) type KeyPath = Vec<String>;

pub(crate) fn keys(path: &[String]) -> Vec<&str> {
    path.iter().map(String::as_str).collect()
}

/// Names for a message: the first few, and how many more there are.
pub(crate) fn few(names: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let mut names = names.into_iter();
    let first = Vec::from_iter(names.by_ref().take(5).map(|name| format!("`{name}`"))).join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
