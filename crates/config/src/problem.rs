//! What is wrong with a configuration, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema, thiserror::Error)]
#[schemars(rename = "ConfigurationProblem")]
pub struct Problem {
    pub code: Code,
    /// The keys that lead to it, in which a position in a list counts from `"0"`. Empty for a
    /// problem with a file as a whole.
    pub path: Vec<String>,
    pub file: Option<PathBuf>,
    /// Counted from 1.
    pub line: Option<u32>,
    /// For people. Its wording may change, and it does not repeat the path.
    pub message: String,
}

/// The kind of a problem. Programs rely on these names, so none is ever renamed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ConfigurationProblemCode")]
pub enum Code {
    /// A file or folder cannot be read or written, or may not be.
    File,
    /// The text is not well-formed YAML, front matter or XML, or is no export that can be imported.
    Syntax,
    /// There is no configuration at all.
    Empty,
    /// Reading stopped, so there may be more problems.
    TooManyProblems,
    /// The last key of the path does not exist.
    UnknownKey,
    /// Something that is needed is not given.
    Missing,
    /// Such as text in place of a number.
    WrongType,
    /// The value is none of those that the key takes.
    UnknownValue,
    /// The value names something that is not defined.
    UnknownName,
    /// An entry cannot have this name.
    InvalidName,
    /// The value is out of range, or has the wrong form.
    InvalidValue,
    /// A filter cannot be read.
    InvalidFilter,
    /// An entry of this name is defined already.
    DefinedTwice,
    /// A value that must be unique is not.
    Duplicate,
    /// Two settings contradict each other.
    Conflict,
    /// The key belongs to another kind of tool or provider.
    NotApplicable,
    /// Entries refer to each other in a circle, or in too long a chain.
    Cycle,
    /// The setting would expose a secret, or go round the rules.
    Unsafe,
    /// The setting is valid, but does nothing.
    NoEffect,
    /// As it is set up, this cannot be used or met.
    Unusable,
    /// A template's blank is still to be filled in.
    Placeholder,
    /// A Markdown file is loaded, but not quite as it is written.
    AgentFile,
    /// A file, a key or a part of an import is left out.
    LeftOut,
    /// A tool's setting does not fit what Business Central declares.
    DoesNotFit,
    /// Business Central could not be asked whether the tools fit.
    Unchecked,
}

impl Problem {
    pub(crate) fn new(
        code: Code,
        file: Option<&Path>,
        line: Option<u32>,
        message: impl Into<String>,
    ) -> Self {
        let file = file.map(Path::to_owned);
        Self { code, path: Vec::new(), file, line, message: message.into() }
    }

    /// With a key of the configuration in force, which comes from no file.
    pub fn with_key(code: Code, path: &[&str], message: String) -> Self {
        Self::new(code, None, None, message).at(path)
    }

    pub(crate) fn at(self, path: &[impl AsRef<str>]) -> Self {
        Self { path: path.iter().map(|key| key.as_ref().to_owned()).collect(), ..self }
    }

    /// The rest of its path, if it is at `path` or below.
    pub fn below(&self, path: &[impl AsRef<str>]) -> Option<&[String]> {
        let (start, rest) = self.path.split_at_checked(path.len())?;
        start.iter().zip(path).all(|(own, key)| own == key.as_ref()).then_some(rest)
    }

    /// The keys that a person needs besides the message, where there is no file to open.
    fn unsaid_keys(&self) -> &[String] {
        match self.code {
            _ if self.file.is_some() => &[],
            Code::DefinedTwice => &[],
            Code::UnknownKey => self.path.split_last().map_or(&[], |(_, parent)| parent),
            _ => &self.path,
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
        if !self.unsaid_keys().is_empty() {
            write!(f, "{}: ", self.unsaid_keys().join("."))?;
        }
        f.write_str(&self.message)
    }
}

/// Warnings as the API and the command line give them in JSON.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Warnings {
    /// For people.
    warnings: Vec<String>,
    /// The same warnings as data, in the same order.
    problems: Vec<Problem>,
}

impl Warnings {
    pub fn of(problems: &[Problem]) -> Self {
        // In a request, the keys say more than a line does.
        let worded = |problem: &Problem| {
            let line = problem.line.filter(|_| problem.file.is_some());
            Problem { line, ..problem.clone() }.to_string()
        };
        Self { warnings: problems.iter().map(worded).collect(), problems: problems.to_vec() }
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
