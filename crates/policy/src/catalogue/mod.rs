//! An agent's tools, bound to what their connections declare.

mod bind;
mod family;
mod form;
mod tool;

use std::sync::Arc;

use countersign_config::{self as config, Config, ToolType};
use countersign_journal::Operation;
use indexmap::IndexMap;

pub(crate) use family::{Lines, Parentage};
pub use form::Form;
pub(crate) use tool::Rule;
pub use tool::Tool;

use crate::{Object, Stop};

#[derive(Debug)]
pub struct Catalogue {
    pub agent: String,
    /// The agents that delegated to it, outermost first. Its rights are cut to theirs.
    pub above: Vec<String>,
    entries: IndexMap<String, Entry>,
    hides_fields: bool,
}

#[derive(Debug)]
pub struct Entry {
    /// The service name.
    pub name: String,
    pub configuration: String,
    pub allow_write_operations: bool,
    pub settings: config::Tool,
    pub bound: Result<Arc<Tool>, Fault>,
}

/// Why a tool cannot be used. It then denies every call rather than apply part of its rules.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// Its connection gave no description of it.
    #[error("{0}")]
    Unreachable(String),
    /// The setting under `key` does not fit what the connection declares.
    #[error("{message}")]
    Setting { key: &'static str, message: String },
}

impl Catalogue {
    /// `resolve` gives the object behind a service name, or says why there is none.
    pub fn bind(
        config: &Config,
        agent: &str,
        resolve: impl Fn(&str) -> Result<Object, Fault>,
    ) -> Self {
        let mut entries = bind::entries(config, agent, &resolve);
        let settings = config.agents.get(agent);
        if let Some(profile) = settings.and_then(|it| config.profiles.get(it.profile.as_ref()?)) {
            entries.sort_by_cached_key(|name, entry| {
                let object = entry.settings.object(name);
                profile.role_center.iter().position(|it| it == object).unwrap_or(usize::MAX)
            });
        }
        let hides = |entry: &Entry| entry.bound.as_ref().is_ok_and(|tool| tool.form.hides_fields());
        Self {
            agent: agent.to_owned(),
            above: Vec::new(),
            hides_fields: entries.values().any(hides),
            entries,
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.get(name)
    }

    /// BC's error about one object can quote another's fields, so one hidden field anywhere is
    /// reason to mask them all.
    pub fn hides_fields(&self) -> bool {
        self.hides_fields
    }

    /// The tools whose records can be created under one of `parent`'s.
    pub fn children<'a>(&'a self, parent: &'a Tool) -> impl Iterator<Item = &'a Arc<Tool>> {
        self.tools().filter(|tool| tool.is_child_of(parent))
    }

    pub(crate) fn tools(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.entries().filter_map(|entry| entry.bound.as_ref().ok())
    }
}

impl Entry {
    /// The one operation of a sub-agent tool.
    pub const DELEGATE: &str = "delegate";

    /// It is another of our agents, and so has no object in the ERP.
    pub fn is_sub_agent(&self) -> bool {
        self.settings.kind == ToolType::Agent
    }

    pub fn fault(&self) -> Option<&Fault> {
        self.bound.as_ref().err().filter(|_| !self.is_sub_agent())
    }

    pub fn tool(&self) -> Result<&Arc<Tool>, Stop> {
        let name = &self.name;
        if self.is_sub_agent() {
            return Err(Stop::Invalid(format!("{name} is an agent: use delegate.")));
        }
        self.bound.as_ref().map_err(|fault| {
            Stop::Unavailable(match fault {
                Fault::Unreachable(cause) => cause.clone(),
                // The message may name a hidden field.
                Fault::Setting { key, .. } => format!(
                    "{name} cannot be used: its `{key}` does not fit Business Central. An \
                     administrator can see why with `countersign doctor`."
                ),
            })
        })
    }

    /// Everything that a tool of its kind could do; `None` is reading.
    pub fn operations(&self) -> Vec<Option<Operation>> {
        let on_records = [Operation::Create, Operation::Modify, Operation::Delete].map(Some);
        let mut operations = match (self.settings.kind, &self.bound) {
            (ToolType::Report, _) => vec![None],
            (ToolType::Agent, _) => vec![Some(Operation::Action(Self::DELEGATE.to_owned()))],
            (ToolType::BcAgent | ToolType::Mcp, _) => Vec::new(),
            (_, Ok(tool)) if tool.object.fields().is_empty() => Vec::new(),
            _ => std::iter::once(None).chain(on_records).collect(),
        };
        let actions: Vec<&String> = match &self.bound {
            Ok(tool) => tool.object.set.actions.iter().map(|action| &action.name).collect(),
            Err(_) => self.settings.actions.keys().collect(),
        };
        operations.extend(actions.into_iter().map(|name| Some(Operation::Action(name.clone()))));
        operations
    }
}
