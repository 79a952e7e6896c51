//! What a `tools` list in an agent or prompt file grants. It only ever narrows.

use crate::Agent;

/// Something that other products' agent files can grant, under names of their own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Capability {
    /// Reading a file.
    Read,
    /// Searching in files.
    Search,
    /// Making a new file.
    Create,
    /// Changing a file.
    Edit,
    /// Giving a task to another agent.
    Delegate,
}

impl Capability {
    const ALL: [Self; 5] = [Self::Read, Self::Search, Self::Create, Self::Edit, Self::Delegate];
    /// The short names, which between them grant every capability.
    pub const SHORT_NAMES: [&str; 4] = ["read", "search", "edit", "agent"];

    /// The names that grant it, as VS Code, GitHub and Claude Code spell them.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Read => &[
                "read",
                "read/readFile",
                "readFile",
                "NotebookRead",
                "codebase",
                "search/codebase",
            ],
            Self::Search => &[
                "search",
                "search/codebase",
                "search/fileSearch",
                "search/textSearch",
                "codebase",
                "Grep",
                "Glob",
            ],
            Self::Create => {
                &["edit", "edit/createFile", "createFile", "edit/editFiles", "editFiles", "Write"]
            }
            Self::Edit => {
                &["edit", "edit/editFiles", "editFiles", "MultiEdit", "Write", "NotebookEdit"]
            }
            Self::Delegate => {
                &["agent", "agent/runSubagent", "runSubagent", "custom-agent", "Task", "delegate"]
            }
        }
    }
}

/// What the configuration must know of a verb. The verb declares it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct VerbNeeds<'a> {
    pub name: &'a str,
    pub grant: Grant,
}

/// What a `tools` list must hold to leave a verb.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grant {
    /// Nothing. Other settings grant the verb, as tool configurations do the ERP's.
    NotNeeded,
    /// The verb's name.
    ByName,
    /// The verb's name, or any name of the capability.
    ByNameOr(Capability),
}

/// A `tools` list, whose names count in any case. With no list, everything is granted.
#[derive(Debug, Clone, Copy)]
pub struct Grants<'a>(pub Option<&'a [String]>);

impl Grants<'_> {
    pub fn allows(self, verb: VerbNeeds<'_>) -> bool {
        match verb.grant {
            Grant::NotNeeded => true,
            Grant::ByName => self.lists(verb.name),
            Grant::ByNameOr(capability) => self.lists(verb.name) || self.leaves(capability),
        }
    }

    pub(crate) fn leaves(self, capability: Capability) -> bool {
        capability.names().iter().any(|name| self.lists(name))
    }

    fn lists(self, name: &str) -> bool {
        self.0.is_none_or(|all| all.iter().any(|it| it == "*" || it.eq_ignore_ascii_case(name)))
    }

    /// Whether listing `name` grants anything.
    pub(crate) fn has_effect(name: &String, verbs: &[VerbNeeds<'_>]) -> bool {
        let alone = Grants(Some(std::slice::from_ref(name)));
        Capability::ALL.into_iter().any(|capability| alone.leaves(capability))
            || verbs.iter().any(|verb| verb.grant != Grant::NotNeeded && alone.allows(*verb))
    }
}

impl Agent {
    pub fn grants(&self) -> Grants<'_> {
        Grants(self.tools.as_deref())
    }

    /// Whether the two agents' files leave that open, given a tool configuration that grants it.
    pub fn may_delegate_to(&self, id: &str, other: &Self) -> bool {
        let names = |name: &String| name == "*" || name == id || other.name.as_ref() == Some(name);
        self.grants().leaves(Capability::Delegate)
            && !other.disable_model_invocation
            && self.agents.as_ref().is_none_or(|listed| listed.iter().any(names))
    }
}
