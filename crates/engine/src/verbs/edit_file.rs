//! `edit_file`: one passage of a file replaced. The earlier version stays on the record.

use countersign_config::{Capability, Grant};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, Execution, Failure, McpUse, Verb, create_file};
use crate::files::Outline;
use crate::node::Waiter;

pub(super) struct EditFile;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    path: String,
    old: String,
    new: String,
}

impl Verb for EditFile {
    type Arguments = Arguments;

    const NAME: &'static str = "edit_file";
    const DESCRIPTION: &'static str = "Replace one passage of a file.";
    const EXECUTION: Execution = Execution::Propose;
    const MCP_USE: McpUse = McpUse::Withheld;
    const GRANT: Grant = Grant::ByNameOr(Capability::Edit);

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let Arguments { path, old, new } = arguments;
        let file = context.file(&path)?;
        let outline = context.files.kept_outline(file, Waiter::Call).await?;
        let text = match outline.filter(Outline::has_text) {
            Some(_) => context.files.with_text(file, str::to_owned).await?,
            None => None,
        };
        let text =
            text.ok_or_else(|| Failure::invalid(format!("{path} is no text that can be edited.")))?;
        match text.matches(&old).count() {
            1 => create_file::write(context, &path, text.replacen(&old, &new, 1), "Edited").await,
            0 => Err(Failure::invalid(format!(
                "`old` is not in {path}. Read it, and copy the passage exactly."
            ))),
            count => Err(Failure::invalid(format!(
                "`old` is in {path} {count} times. Give more of the passage."
            ))),
        }
    }
}
