//! Scenario files: a request, and the script that answers it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_saphyr::{Spanned, UserMessageFormatter};

use super::arguments::{Arguments, Node};
use super::template::Template;

#[derive(Debug, Clone)]
pub struct Scenario {
    /// In its first wording.
    pub request: String,
    /// The essence of each wording.
    wordings: Vec<String>,
    /// A message need only begin with a wording.
    prefix: bool,
    pub(super) script: Vec<Step>,
    /// For later messages of the conversation, and for other agents.
    pub(super) sequels: Vec<Scenario>,
}

#[derive(Debug, Clone)]
pub(super) struct Step {
    pub say: Option<Template>,
    pub calls: Vec<(String, Arguments)>,
    pub otherwise: Option<Template>,
}

#[derive(Debug, thiserror::Error)]
pub enum ScenarioError {
    #[error("Cannot read the scenarios in {}: {cause}", .path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{file}:{line}: {problem}")]
    Invalid { file: String, line: u64, problem: String },
}

impl Scenario {
    /// `file_name` is only for errors.
    pub fn parse(file_name: &str, yaml: &str) -> Result<Self, ScenarioError> {
        let source = Source { file_name, yaml: yaml.trim_start_matches('\u{feff}') };
        Self::new(&source.parse()?, &source)
    }

    fn new(file: &File, source: &Source) -> Result<Self, ScenarioError> {
        let File { request, also, prefix, script, then, others, .. } = file;
        if script.value.is_empty() {
            return Err(source.error(script, "`script` needs at least one step"));
        }
        let wordings = [request].into_iter().chain(also).map(|wording| {
            Some(essence(&wording.value))
                .filter(|essence| !essence.is_empty())
                .ok_or_else(|| source.error(wording, "a request needs words"))
        });
        let wordings = wordings.collect::<Result<_, _>>()?;
        let mut steps: Vec<Step> = Vec::new();
        for step in &script.value {
            steps.push(source.step(step, steps.last())?);
        }
        let later = then.iter().map(|it| Self::new(it, source));
        // What one agent tells another is followed by notes.
        let others = others.iter().map(|it| Ok(Self { prefix: true, ..Self::new(it, source)? }));
        let sequels = later.chain(others).collect::<Result<_, _>>()?;
        Ok(Self {
            request: request.value.clone(),
            wordings,
            prefix: *prefix,
            script: steps,
            sequels,
        })
    }

    /// Every `*.yaml` and `*.yml` in the folder, in the order of their names.
    pub fn load_folder(folder: &Path) -> Result<Vec<Self>, ScenarioError> {
        let unreadable =
            |path: &Path, cause| ScenarioError::Unreadable { path: path.into(), cause };
        let mut paths = fs::read_dir(folder)
            .and_then(|entries| entries.map(|e| Ok(e?.path())).collect::<io::Result<Vec<_>>>())
            .map_err(|cause| unreadable(folder, cause))?;
        paths.retain(|path| path.extension().is_some_and(|end| end == "yaml" || end == "yml"));
        paths.sort();
        let load = |path: &PathBuf| {
            let yaml = fs::read_to_string(path).map_err(|cause| unreadable(path, cause))?;
            Self::parse(&path.to_string_lossy(), &yaml)
        };
        paths.iter().map(load).collect()
    }

    /// The length of the longest wording that matches.
    pub(super) fn fit(&self, request: &Essence) -> Option<usize> {
        let matches = |wording: &&String| {
            request.text == **wording
                || self.prefix
                    && request.text.starts_with(*wording)
                    && request.word_ends.contains(&wording.len())
        };
        self.wordings.iter().filter(matches).map(String::len).max()
    }
}

/// That of a message, with where its words end: `invoice 10` does not begin `invoice 100`.
#[derive(Default)]
pub(super) struct Essence {
    text: String,
    word_ends: Vec<usize>,
}

impl Essence {
    pub fn of(message: &str) -> Self {
        let mut all = Self::default();
        for word in message.split_whitespace() {
            all.text.push_str(&essence(word));
            all.word_ends.push(all.text.len());
        }
        all
    }
}

/// A request without case, spacing and punctuation. Marks within a number stay: 5.00 is not 500.
fn essence(request: &str) -> String {
    let kept = request.char_indices().filter(|&(at, character)| {
        character.is_alphanumeric()
            || (matches!(character, '.' | ',' | '-')
                && request[at + 1..].starts_with(|next: char| next.is_ascii_digit()))
    });
    kept.flat_map(|(_, character)| character.to_lowercase()).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    request: Spanned<String>,
    #[serde(default)]
    also: Vec<Spanned<String>>,
    #[serde(default)]
    prefix: bool,
    script: Spanned<Vec<Spanned<WrittenStep>>>,
    #[serde(default)]
    then: Vec<File>,
    #[serde(default)]
    others: Vec<File>,
    // How an evaluation is set up and graded is no concern of the model.
    #[serde(default, rename = "agent")]
    _agent: IgnoredAny,
    #[serde(default, rename = "user")]
    _user: IgnoredAny,
    #[serde(default, rename = "workload")]
    _workload: IgnoredAny,
    #[serde(default, rename = "trial")]
    _trial: IgnoredAny,
    #[serde(default, rename = "files")]
    _files: IgnoredAny,
    #[serde(default, rename = "quirks")]
    _quirks: IgnoredAny,
    #[serde(default, rename = "people")]
    _people: IgnoredAny,
    #[serde(default, rename = "expect")]
    _expect: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenStep {
    say: Option<Spanned<String>>,
    #[serde(default)]
    calls: Vec<Spanned<Node>>,
    otherwise: Option<Spanned<String>>,
}

pub(super) struct Source<'a> {
    file_name: &'a str,
    yaml: &'a str,
}

impl Source<'_> {
    fn parse(&self) -> Result<File, ScenarioError> {
        // Otherwise BC's `No` would be a boolean, and deep nesting would overflow the stack.
        let budget = serde_saphyr::budget! { max_depth: 20 };
        let options = serde_saphyr::options! { strict_booleans: true, budget: budget };
        serde_saphyr::from_str_with_options(self.yaml, options).map_err(|error| {
            let line = error.location().map_or(1, |location| location.line());
            let problem = serde_saphyr::MessageFormatter::format_message(
                &UserMessageFormatter,
                error.without_snippet(),
            );
            self.invalid(line, problem)
        })
    }

    fn step(
        &self,
        step: &Spanned<WrittenStep>,
        before: Option<&Step>,
    ) -> Result<Step, ScenarioError> {
        let WrittenStep { say, calls, otherwise } = &step.value;
        if say.is_none() && calls.is_empty() {
            return Err(self.error(step, "a step needs `say`, `calls` or both"));
        }
        if before.is_some_and(|before| before.calls.is_empty()) {
            return Err(
                self.error(step, "this step is never played: one without calls ends the run")
            );
        }
        let results = before.map_or(0, |before| before.calls.len());
        let words = |words: &Option<Spanned<String>>| {
            words.as_ref().map(|words| self.template(words, &words.value, results)).transpose()
        };
        let calls = calls.iter().map(|call| match &call.value {
            Node::Map(entries) if let [(verb, arguments)] = entries.as_slice() => {
                Ok((verb.clone(), Arguments::new(arguments, self, results)?))
            }
            _ => Err(self.error(call, "a call is one verb with its arguments: `VERB: {...}`")),
        });
        let calls = calls.collect::<Result<_, _>>()?;
        Ok(Step { say: words(say)?, calls, otherwise: words(otherwise)? })
    }

    pub fn template<T>(
        &self,
        at: &Spanned<T>,
        text: &str,
        results: usize,
    ) -> Result<Template, ScenarioError> {
        Template::parse(text, results).map_err(|problem| self.error(at, problem))
    }

    /// A value as the file spells it.
    pub fn spelling<T>(&self, value: &Spanned<T>) -> Result<&str, ScenarioError> {
        let span = value.defined.span();
        let text = || {
            let rest = self.yaml.get(usize::try_from(span.byte_offset()?).ok()?..)?;
            rest.get(..usize::try_from(span.byte_len()?).ok()?)
        };
        text().ok_or_else(|| self.error(value, "this number cannot be read exactly; quote it"))
    }

    pub fn error<T>(&self, at: &Spanned<T>, problem: impl Into<String>) -> ScenarioError {
        self.invalid(at.referenced.line(), problem)
    }

    fn invalid(&self, line: u64, problem: impl Into<String>) -> ScenarioError {
        ScenarioError::Invalid { file: self.file_name.to_owned(), line, problem: problem.into() }
    }
}
