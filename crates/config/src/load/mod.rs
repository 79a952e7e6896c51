//! From files to one validated configuration, or to every problem with its file and line.

mod files;
mod front_matter;
mod markdown;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

pub(crate) use self::front_matter::SPELLINGS;
use self::markdown::{Markdown, Resources};
use crate::layout::{Kind, Role};
use crate::problem::{KeyPath, keys};
use crate::template::blank;
use crate::text::{escape, text};
use crate::validate::{Finding, Severity};
use crate::yaml::{Cause, Content, Node};
use crate::{Code, Config, Problem, Problems, VerbNeeds};

/// Each fault costs another pass over its file, and nobody reads more than these.
const MOST_FAULTS: usize = 100;

#[derive(Debug, Clone, Default)]
pub struct Loaded {
    pub config: Config,
    pub warnings: Vec<Problem>,
    sources: Vec<Source>,
}

#[derive(Debug, Clone)]
struct Source {
    file: Option<PathBuf>,
    root: Node,
}

impl Loaded {
    /// A problem at the file and line of the key that `path` leads to, such as
    /// `["connections", "erp", "url"]`, or else of its nearest ancestor. A position in a list
    /// counts from `"0"`.
    pub fn problem(&self, code: Code, path: &[&str], message: impl Into<String>) -> Problem {
        self.locate(Problem::new(code, None, None, message).at(path))
    }

    /// Its warnings, and those of [`Config::check_verbs`] with their files and lines.
    pub fn warnings_with(&self, verbs: &[VerbNeeds<'_>]) -> Vec<Problem> {
        let mut warnings = self.warnings.clone();
        warnings.extend(self.config.check_verbs(verbs).into_iter().map(|it| self.locate(it)));
        sort(&mut warnings);
        warnings
    }

    fn locate(&self, problem: Problem) -> Problem {
        let Some((_, file, line)) = self.origin(&keys(&problem.path)) else { return problem };
        Problem { file: file.map(Path::to_owned), line: Some(line), ..problem }
    }

    /// How many keys of `path` are written in a source, and where the last of them is.
    fn origin(&self, path: &[&str]) -> Option<(usize, Option<&Path>, u32)> {
        let found = self.sources.iter().map(|source| {
            let (depth, node) = source.root.nearest(path);
            (depth, source.file.as_deref(), node.line)
        });
        found.filter(|(depth, ..)| *depth > 0).max_by_key(|(depth, ..)| *depth)
    }
}

/// Loads the `*.yaml` and `*.yml` files in `folder`, and its agents, skills, prompts and
/// instructions.
pub fn load(folder: &Path) -> Result<Loaded, Problems> {
    let mut loader = Loader::default();
    loader.add_folder(folder)?;
    loader.finish(Some(folder))
}

/// Loads a folder that is given as relative paths and their texts.
pub fn load_files(files: &[(&str, &str)]) -> Result<Loaded, Problems> {
    let mut loader = Loader::default();
    loader.add_files(Path::new(""), files);
    loader.finish(None)
}

/// What a few files define, if they can be read. They may refer to what they do not define.
pub(crate) fn read_back(files: &[(String, String)]) -> Option<Config> {
    let mut loader = Loader::default();
    loader.add_files(Path::new(""), files);
    loader.problems.is_empty().then_some(loader.loaded.config)
}

/// Reads a whole configuration from one document, with its agents under `agents`.
pub fn parse(json_or_yaml: &str) -> Result<Loaded, Problems> {
    parse_edited(json_or_yaml, &Config::default())
}

/// The same for an edit of `older`. What has relied on its only provider or connection goes on using that.
pub fn parse_edited(json_or_yaml: &str, older: &Config) -> Result<Loaded, Problems> {
    let mut loader = Loader::default();
    loader.add(None, Role::Yaml, json_or_yaml.as_bytes(), Resources::new());
    // A request that lost its body must not read as "remove everything".
    if loader.loaded.sources.iter().any(|it| matches!(it.root.content, Content::Nothing)) {
        return Err(Problem::new(Code::Empty, None, None, "The configuration is empty.").into());
    }
    loader.loaded.config.name_former_defaults(older);
    loader.finish(None)
}

#[derive(Default)]
struct Loader {
    loaded: Loaded,
    problems: Vec<Problem>,
    /// A definition could not be read, so a name that seems undefined may not be.
    incomplete: bool,
    /// The faulty items that were cut out of lists, in turn. Each moved the items after it up.
    cut_items: Vec<KeyPath>,
}

impl Loader {
    fn lose(&mut self, problem: Problem) {
        self.problems.push(problem);
        self.incomplete = true;
    }

    fn add(&mut self, file: Option<&Path>, role: Role<'_>, bytes: &[u8], resources: Resources) {
        let mut flaws = Vec::new();
        let mut warnings = Vec::new();
        let root = match (role, text(file, bytes)) {
            (Role::Misplaced | Role::Resource, _) => {
                let message = "This file is not read. Expected agents/NAME.agent.md, skills/NAME/SKILL.md, \
                               prompts/NAME.prompt.md or instructions/NAME.instructions.md.";
                return self.loaded.warnings.push(Problem::new(Code::LeftOut, file, None, message));
            }
            (_, Err(problem)) => return self.lose(problem),
            (Role::Yaml, Ok(json)) if serde_json::from_str::<IgnoredAny>(&json).is_ok() => {
                Node::parse(&escape(&json), &mut flaws)
            }
            (Role::Yaml, Ok(text)) => Node::parse(&text, &mut flaws),
            (Role::Markdown(kind, name), Ok(text)) => {
                Markdown { kind, name, text: &text, resources }.parse(&mut flaws, &mut warnings)
            }
        };
        let place = |code, (line, message)| Problem::new(code, file, Some(line), message);
        if let Some(root) = &root {
            root.each_text(&[], &mut |path, line, text| {
                let warning = blank(text).map(|it| place(Code::Placeholder, (line, it)).at(path));
                self.loaded.warnings.extend(warning);
            });
        }
        self.problems.extend(flaws.into_iter().map(|it| place(Code::Syntax, it)));
        // Only a Markdown file has these warnings, and it defines one entry of one section.
        let entry = root
            .iter()
            .flat_map(Node::entries)
            .find_map(|(section, entries)| Some(vec![section, entries.entries().next()?.0]));
        let entry = entry.unwrap_or_default();
        let warnings = warnings.into_iter().map(|it| place(Code::AgentFile, it).at(&entry));
        self.loaded.warnings.extend(warnings);
        let Some(root) = root else { return self.incomplete = true };
        let mut source = Source { file: file.map(Path::to_owned), root };
        if let Some(fragment) = self.decode(&mut source, role) {
            self.refuse_repeats(&mut source, role);
            self.loaded.config.absorb(fragment);
            self.loaded.sources.push(source);
        }
    }

    /// `serde` stops at the first fault, so each is cut out of the tree and the rest read again.
    fn decode(&mut self, source: &mut Source, role: Role<'_>) -> Option<Config> {
        let file = source.file.as_deref();
        let mut removed = Vec::<KeyPath>::new();
        while removed.len() < MOST_FAULTS {
            let fault = match Config::deserialize(&source.root) {
                Ok(fragment) => return Some(fragment),
                Err(fault) => fault,
            };
            let path = keys(&fault.path);
            let line = Some(source.root.nearest(&path).1.line);
            let is_echo = fault.cause == Cause::MissingKey
                && removed.iter().any(|it| it.starts_with(&fault.path));
            let reported = self.as_written(fault.reported_path());
            let problem = |code, message| Problem::new(code, file, line, message).at(&reported);
            match front_matter::foreign(&fault).filter(|_| role != Role::Yaml) {
                Some(warning) => self.loaded.warnings.push(problem(Code::LeftOut, warning)),
                None if is_echo => {}
                None => self.problems.push(problem(fault.code(), fault.message.clone())),
            }
            if let Some((_, parent)) = path.split_last()
                && matches!(source.root.nearest(parent).1.content, Content::List(_))
            {
                self.cut_items.push(fault.path.clone());
            }
            self.incomplete |= path.len() <= 2;
            source.root.remove(&path)?;
            removed.push(fault.path);
        }
        let message = format!("Reading stopped after {MOST_FAULTS} problems.");
        self.lose(Problem::new(Code::TooManyProblems, file, None, message));
        None
    }

    /// The first definition of a name stands, and a later one leaves its source.
    fn refuse_repeats(&mut self, source: &mut Source, role: Role<'_>) {
        let mut repeats = Vec::<KeyPath>::new();
        for (section, node) in source.root.entries() {
            let whole =
                matches!(node.content, Content::Text(_)).then_some((vec![&**section], node));
            let named = node.entries().map(|(name, node)| (vec![&**section, name], node));
            for (path, node) in whole.into_iter().chain(named) {
                let first = self.loaded.origin(&path).filter(|(depth, ..)| *depth == path.len());
                let Some((_, Some(file), line)) = first else { continue };
                let name = path.join(".");
                let file = file.display();
                let message = format!("`{name}` is defined twice: here and at {file}:{line}.");
                let list = match role {
                    // Repositories keep a copy of each skill for each product that reads them.
                    Role::Markdown(Kind::Skill, _) => &mut self.loaded.warnings,
                    _ => &mut self.problems,
                };
                let here = source.file.as_deref();
                list.push(
                    Problem::new(Code::DefinedTwice, here, Some(node.line), message).at(&path),
                );
                repeats.push(path.into_iter().map(Into::into).collect());
            }
        }
        for path in repeats {
            source.root.remove(&keys(&path));
        }
    }

    fn finish(mut self, folder: Option<&Path>) -> Result<Loaded, Problems> {
        if self.loaded.sources.is_empty() && self.problems.is_empty() {
            let message = "There is no *.yaml file and no agents/*.agent.md file here. \
                           `countersign init` makes a configuration to start from.";
            return Err(Problem::new(Code::Empty, folder, None, message).into());
        }
        self.loaded.config.sort_agent_files();
        for Finding { severity, problem } in self.loaded.config.findings() {
            let problem = self.loaded.locate(problem);
            let problem = Problem { path: self.as_written(problem.path), ..problem };
            match severity {
                Severity::Dangling if self.incomplete => {}
                Severity::Dangling | Severity::Error => self.problems.push(problem),
                Severity::Warning => self.loaded.warnings.push(problem),
            }
        }
        sort(&mut self.problems);
        sort(&mut self.loaded.warnings);
        Problems::or(self.problems, self.loaded)
    }

    /// `path` with the positions that its lists had before any item was cut out of them.
    fn as_written(&self, mut path: KeyPath) -> KeyPath {
        let position = |key: &String| key.parse::<usize>().ok();
        for (cut, list) in self.cut_items.iter().rev().filter_map(|it| it.split_last()) {
            if path.starts_with(list)
                && let Some(key) = path.get_mut(list.len())
                && let Some(own) = position(key).filter(|own| Some(*own) >= position(cut))
            {
                *key = (own + 1).to_string();
            }
        }
        path
    }
}

fn sort(problems: &mut [Problem]) {
    problems.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
}
