//! `read_file`: a file's text, a piece at a time, and a look at its pictures.

use countersign_config::{Capability, Grant};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, Failure, McpUse, Output, Verb};
use crate::node::Waiter;
use crate::prompt::Instructions;

pub(super) struct ReadFile;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    path: String,
    /// Of a long file, from 1
    part: Option<usize>,
}

impl Verb for ReadFile {
    type Arguments = Arguments;

    const NAME: &'static str = "read_file";
    const DESCRIPTION: &'static str = "Read a file of this conversation.";
    const MCP_USE: McpUse = McpUse::Withheld;
    const GRANT: Grant = Grant::ByNameOr(Capability::Read);

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let file = context.file(&arguments.path)?;
        let part = arguments.part.unwrap_or(1);
        let cut = move |text: &str| {
            let parts = parts(text);
            (parts.get(part.wrapping_sub(1)).map(|it| (*it).to_owned()), parts.len())
        };
        let is_picture = context.files.outline(file, Waiter::Call).await?.is_picture();
        let pictures = Vec::from_iter(
            (is_picture && context.run.start.prefix.is_some()).then(|| file.clone()),
        );
        let found = match context.files.with_text(file, cut).await? {
            Some(found) => found,
            None if !pictures.is_empty() => {
                (Some(format!("{} holds no text. Look at it.", file.name)), 1)
            }
            None => {
                return Err(Failure::invalid(format!(
                    "{} holds no text: it is a picture or a scan.",
                    file.name
                )));
            }
        };
        let Instructions { text: instructions, briefed } = context.instructions_for(&file.name);
        let text = match found {
            (Some(text), 1) => format!("{text}{instructions}"),
            (Some(text), count) => format!("{text}\n[Part {part} of {count}.]{instructions}"),
            (None, count) => {
                return Err(Failure::invalid(format!("{} has parts 1 to {count}.", file.name)));
            }
        };
        Ok(Output { text, briefed, pictures, ..Output::default() }.into())
    }
}

const PART_BYTES: usize = 16_000;

/// Cut at line ends where there are any.
fn parts(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while text.len() > PART_BYTES {
        let most = text.floor_char_boundary(PART_BYTES);
        let (part, rest) = text.split_at(text[..most].rfind('\n').map_or(most, |end| end + 1));
        parts.push(part);
        text = rest;
    }
    parts.push(text);
    parts
}
