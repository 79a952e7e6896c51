//! What a `tools` list in an agent or prompt file grants. It only ever narrows.

use crate::Agent;

/// The verbs that a list narrows, each with the other names that leave it.
const NAMES: [(&str, &[&str]); 5] = [
    (
        "read_file",
        &["read", "read/readFile", "readFile", "NotebookRead", "codebase", "search/codebase"],
    ),
    (
        "search_files",
        &[
            "search",
            "search/codebase",
            "search/fileSearch",
            "search/textSearch",
            "codebase",
            "Grep",
            "Glob",
        ],
    ),
    (
        "create_file",
        &["edit", "edit/createFile", "createFile", "edit/editFiles", "editFiles", "Write"],
    ),
    ("edit_file", &["edit", "edit/editFiles", "editFiles", "MultiEdit", "Write", "NotebookEdit"]),
    ("delegate", &["agent", "agent/runSubagent", "runSubagent", "custom-agent", "Task"]),
];

/// Names as VS Code and GitHub spell them, in any case.
#[derive(Debug, Clone, Copy)]
pub struct Grants<'a>(pub Option<&'a [String]>);

impl Grants<'_> {
    /// Whether it leaves the verb of this name. The ERP's verbs are granted by tool
    /// configurations instead, and are never asked about here.
    pub fn allows(self, verb: &str) -> bool {
        let names = NAMES.iter().find(|(it, _)| *it == verb).map_or(&[][..], |(_, names)| names);
        let grants = |listed: &String| {
            names.iter().chain(&[verb, "*"]).any(|name| name.eq_ignore_ascii_case(listed))
        };
        self.0.is_none_or(|listed| listed.iter().any(grants))
    }

    /// Whether listing `name` leaves any verb.
    pub(crate) fn knows(name: &String) -> bool {
        NAMES.iter().any(|(verb, _)| Grants(Some(std::slice::from_ref(name))).allows(verb))
    }
}

impl Agent {
    pub fn grants(&self) -> Grants<'_> {
        Grants(self.tools.as_deref())
    }

    /// Whether the two agents' files leave that open, given a tool configuration that grants it.
    pub fn may_delegate_to(&self, id: &str, other: &Self) -> bool {
        let names = |name: &String| name == "*" || name == id || other.name.as_ref() == Some(name);
        self.grants().allows("delegate")
            && !other.disable_model_invocation
            && self.agents.as_ref().is_none_or(|listed| listed.iter().any(names))
    }
}
