//! Scenario files: a request, and the script that answers it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use countersign_config::yaml::{Content, Flaw, Node};
use countersign_table::unknown;

use super::arguments::Arguments;
use super::template::Template;

/// How an evaluation is set up and graded is no concern of the model.
const EVALUATION_KEYS: &[&str] =
    &["agent", "user", "workload", "trial", "files", "quirks", "people", "expect"];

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
    Invalid { file: String, line: u32, problem: String },
}

impl Scenario {
    /// `file_name` is only for errors.
    pub fn parse(file_name: &str, yaml: &str) -> Result<Self, ScenarioError> {
        let scenario =
            Node::read(yaml.trim_start_matches('\u{feff}')).and_then(|it| Self::new(&it));
        scenario.map_err(|(line, problem)| ScenarioError::Invalid {
            file: file_name.to_owned(),
            line,
            problem,
        })
    }

    fn new(node: &Node) -> Result<Self, Flaw> {
        let keys = ["request", "also", "prefix", "script", "then", "others"];
        let [request, also, prefix, script, then, others] = fields(node, keys, EVALUATION_KEYS)?;
        let request = request.ok_or_else(|| flaw(node, "A scenario needs a `request`."))?;
        let wording = |node: &Node| {
            let essence = Some(essence(&node.decode::<String>()?)).filter(|it| !it.is_empty());
            essence.ok_or_else(|| flaw(node, "A request needs words."))
        };
        let mut steps: Vec<Step> = Vec::new();
        for step in list(script)? {
            steps.push(Step::new(step, steps.last())?);
        }
        if steps.is_empty() {
            return Err(flaw(script.unwrap_or(node), "`script` needs at least one step."));
        }
        // What one agent tells another is followed by notes.
        let others = list(others)?.iter().map(|it| Ok(Self { prefix: true, ..Self::new(it)? }));
        Ok(Self {
            request: request.decode()?,
            wordings: [request]
                .into_iter()
                .chain(list(also)?)
                .map(wording)
                .collect::<Result<_, _>>()?,
            prefix: prefix.map_or(Ok(false), Node::decode)?,
            script: steps,
            sequels: list(then)?.iter().map(Self::new).chain(others).collect::<Result<_, _>>()?,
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

impl Step {
    fn new(node: &Node, before: Option<&Self>) -> Result<Self, Flaw> {
        let [say, calls, otherwise] = fields(node, ["say", "calls", "otherwise"], &[])?;
        let calls = list(calls)?;
        if say.is_none() && calls.is_empty() {
            return Err(flaw(node, "A step needs `say`, `calls` or both."));
        }
        if before.is_some_and(|before| before.calls.is_empty()) {
            return Err(flaw(node, "This step is never played: one without calls ends the run."));
        }
        let results = before.map_or(0, |before| before.calls.len());
        let words = |words: Option<&Node>| words.map(|it| Template::new(it, results)).transpose();
        let call = |call: &Node| match &call.content {
            Content::Map(entries)
                if let (1, Some((verb, arguments))) = (entries.len(), entries.first()) =>
            {
                Ok((verb.clone(), Arguments::new(arguments, results)?))
            }
            _ => Err(flaw(call, "A call is one verb with its arguments: `VERB: {...}`.")),
        };
        let calls = calls.iter().map(call).collect::<Result<_, _>>()?;
        Ok(Self { say: words(say)?, calls, otherwise: words(otherwise)? })
    }
}

pub(super) fn flaw(at: &Node, problem: impl Into<String>) -> Flaw {
    (at.line, problem.into())
}

/// What `keys` hold. Any other key is refused, unless it is to be `ignored`.
fn fields<'a, const N: usize>(
    node: &'a Node,
    keys: [&str; N],
    ignored: &[&str],
) -> Result<[Option<&'a Node>; N], Flaw> {
    let Content::Map(entries) = &node.content else {
        return Err(flaw(node, "Expected keys and values, such as `key: value`."));
    };
    let known = [&keys, ignored].concat();
    if let Some((key, value)) = entries.iter().find(|(key, _)| !known.contains(&key.as_str())) {
        return Err(flaw(value, unknown("key", key, known)));
    }
    Ok(keys.map(|key| entries.get(key).filter(|it| !matches!(it.content, Content::Nothing))))
}

fn list(node: Option<&Node>) -> Result<&[Node], Flaw> {
    match node {
        None => Ok(&[]),
        Some(Node { content: Content::List(items), .. }) => Ok(items),
        Some(other) => Err(flaw(other, "Expected a list, such as `[a, b]`.")),
    }
}
