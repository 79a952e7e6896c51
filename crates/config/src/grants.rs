//! What a `tools` list in an agent or prompt file grants. It only ever narrows.

use crate::Agent;

/// Names as VS Code and GitHub spell them, in any case.
#[derive(Debug, Clone, Copy)]
pub struct Grants<'a>(pub Option<&'a [String]>);

impl Grants<'_> {
    /// Whether it leaves the verb of this name. The ERP's verbs are granted by tool
    /// configurations instead, and are never asked about here.
    pub fn allows(self, verb: &str) -> bool {
        let names: &[&str] = match verb {
            "read_file" => &["read", "read/readFile", "readFile", "NotebookRead", "codebase"],
            "search_files" => &["search", "Grep", "Glob", "codebase"],
            "create_file" => {
                &["edit", "edit/createFile", "createFile", "edit/editFiles", "editFiles", "Write"]
            }
            "edit_file" => {
                &["edit", "edit/editFiles", "editFiles", "MultiEdit", "Write", "NotebookEdit"]
            }
            "delegate" => &["agent", "custom-agent", "Task"],
            _ => &[],
        };
        let grants = |listed: &String| {
            names.iter().chain(&[verb, "*"]).any(|name| name.eq_ignore_ascii_case(listed))
        };
        self.0.is_none_or(|listed| listed.iter().any(grants))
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
