//! Reads what Business Central users already have. An import never grants more than its source
//! did: whatever cannot be carried over exactly is left out and listed.

mod mcp;
mod permission_sets;
mod permission_xml;
mod standard;

use std::path::Path;

use crate::text::text;
use crate::{Code, Config, Problem, Problems};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Imported {
    /// A fragment, for [`Config::merge`].
    pub config: Config,
    /// A sentence for each thing that was left out.
    pub unmapped: Vec<String>,
}

impl Imported {
    /// A warning for each thing that was left out.
    pub fn warnings(&self) -> Vec<Problem> {
        self.unmapped.iter().map(|it| Problem::new(Code::LeftOut, None, None, it)).collect()
    }
}

/// Imports permission set XML or an MCP configuration's JSON. `name` is for messages.
pub fn file(name: &str, bytes: &[u8]) -> Result<Imported, Problems> {
    let file = Some(Path::new(name));
    let text = text(file, bytes)?;
    let imported = match text.trim_start().chars().next() {
        Some('<') => permission_sets::convert(&text),
        Some('{') => mcp::convert(&text),
        _ => {
            let message = "Expected permission sets as XML or an MCP configuration as JSON, \
                           exported from Business Central.";
            Err((1, message.into()))
        }
    };
    imported.map_err(|(line, message)| Problem::new(Code::Syntax, file, Some(line), message).into())
}
