//! Every check that needs nothing but the configuration itself.

mod agents;
mod library;
mod models;
mod notifications;
mod people;
mod permissions;
mod reports;
mod roles;
mod services;
mod sign_in;
mod tools;
mod verbs;
mod workloads;

use std::collections::HashMap;

use countersign_table::unknown;
use indexmap::IndexMap;

pub(crate) use self::agents::is_agent_id;
pub(crate) use self::people::is_address;
pub use self::services::is_loopback;
pub use self::verbs::TOOL_CHOICES;
use crate::problem::KeyPath;
use crate::rights::MOST_NESTED;
use crate::{Code, Config, Problem, Problems};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Severity {
    Warning,
    Error,
    /// The error of naming something that is not defined.
    Dangling,
}

#[derive(Debug)]
pub(crate) struct Finding {
    pub severity: Severity,
    pub problem: Problem,
}

impl Config {
    /// The warnings, if there is no error. What depends on the verbs is left to
    /// [`check_verbs`](Self::check_verbs).
    pub fn validate(&self) -> Result<Vec<Problem>, Problems> {
        let mut errors = Vec::new();
        let mut warnings = Vec::new();
        for Finding { severity, problem } in self.findings() {
            let list = if severity == Severity::Warning { &mut warnings } else { &mut errors };
            list.push(problem);
        }
        Problems::or(errors, warnings)
    }

    pub(crate) fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut root = Place { path: Vec::new(), findings: &mut findings };
        services::check(self, &mut root);
        tools::check(self, &mut root);
        permissions::check(self, &mut root);
        people::check(self, &mut root);
        notifications::check(self, &mut root);
        sign_in::check(self, &mut root);
        agents::check(self, &mut root);
        models::check(self, &mut root);
        library::check(self, &mut root);
        workloads::check(self, &mut root);
        findings
    }
}

/// A key of the configuration, to which findings are pinned.
struct Place<'a> {
    path: KeyPath,
    findings: &'a mut Vec<Finding>,
}

impl Place<'_> {
    fn at(&mut self, key: impl ToString) -> Place<'_> {
        let mut path = self.path.clone();
        path.push(key.to_string());
        Place { path, findings: self.findings }
    }

    fn report(&mut self, severity: Severity, code: Code, message: impl Into<String>) {
        let problem = Problem::new(code, None, None, message).at(&self.path);
        self.findings.push(Finding { severity, problem });
    }

    fn error(&mut self, code: Code, message: impl Into<String>) {
        self.report(Severity::Error, code, message);
    }

    fn warn(&mut self, code: Code, message: impl Into<String>) {
        self.report(Severity::Warning, code, message);
    }

    /// Visits each definition under `section`, and checks its name.
    fn each<T>(
        &mut self,
        section: &str,
        definitions: &IndexMap<String, T>,
        mut visit: impl FnMut(&str, &T, &mut Place<'_>),
    ) {
        let mut section = self.at(section);
        for (name, definition) in definitions {
            let mut place = section.at(name);
            if name.is_empty() || name != name.trim() || name.contains(char::is_control) {
                place.error(
                    Code::InvalidName,
                    "A name must be one line of text, with no spaces around it.",
                );
            }
            visit(name, definition, &mut place);
        }
    }

    fn refers<T>(&mut self, noun: &str, name: &str, defined: &IndexMap<String, T>) {
        if !defined.contains_key(name) {
            self.report(
                Severity::Dangling,
                Code::UnknownName,
                unknown(noun, name, defined.keys().map(|it| &**it)),
            );
        }
    }

    fn all_refer<'n, T>(
        &mut self,
        noun: &str,
        names: impl IntoIterator<Item = &'n String>,
        defined: &IndexMap<String, T>,
    ) {
        for (position, name) in names.into_iter().enumerate() {
            self.at(position).refers(noun, name, defined);
        }
    }

    fn above_zero(&mut self, key: &str, limit: impl Into<u64>) {
        if limit.into() == 0 {
            self.at(key).error(
                Code::InvalidValue,
                format!("`{key}` must be at least 1. Leave it out for the default."),
            );
        }
    }

    /// Reports each cycle among `definitions` once, and chains that are too long to follow.
    fn refuse_cycles<'d, T>(
        &mut self,
        definitions: &'d IndexMap<String, T>,
        links: impl Fn(&'d T) -> Vec<&'d String>,
    ) {
        let links = definitions.iter().map(|(name, it)| (name.as_str(), links(it))).collect();
        let mut walk = Walk { links, heights: HashMap::new(), trail: Vec::new() };
        let mut too_long = None;
        for name in definitions.keys() {
            if walk.height(name, self) > MOST_NESTED {
                too_long.get_or_insert(name);
            }
        }
        if let Some(name) = too_long {
            self.at(name).error(
                Code::Cycle,
                format!("This starts a chain of more than {MOST_NESTED} names."),
            );
        }
    }
}

struct Walk<'d> {
    links: HashMap<&'d str, Vec<&'d String>>,
    heights: HashMap<&'d str, usize>,
    trail: Vec<&'d str>,
}

impl<'d> Walk<'d> {
    /// The number of names in the longest chain from `name`.
    fn height(&mut self, name: &'d str, section: &mut Place<'_>) -> usize {
        if let Some(start) = self.trail.iter().position(|it| *it == name) {
            let cycle = [&self.trail[start..], &[name]].concat().join(" -> ");
            section
                .at(name)
                .error(Code::Cycle, format!("This is a cycle: {cycle}. Remove one of its links."));
            return 0;
        }
        if self.trail.len() > MOST_NESTED {
            return 1;
        }
        if let Some(links) = self.links.remove(name) {
            self.trail.push(name);
            let below = links.into_iter().map(|link| self.height(link, section)).max();
            self.trail.pop();
            self.heights.insert(name, below.unwrap_or(0) + 1);
        }
        self.heights.get(name).copied().unwrap_or(0)
    }
}
