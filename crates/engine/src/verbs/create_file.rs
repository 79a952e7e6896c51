//! `create_file`: a new file in the conversation's own area, which never replaces one.

use countersign_config::{Capability, Grant};
use countersign_documents::Format;
use countersign_journal::{Claim, Consequence};
use countersign_models::Scripted;
use countersign_table::Worded;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Effect, Execution, Failure, McpUse, Output, Verb};
use crate::backing::{Backing, advice};
use crate::prompt::Instructions;
use crate::{Error, files};

pub(super) struct CreateFile;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    path: String,
    content: String,
}

impl Verb for CreateFile {
    type Arguments = Arguments;

    const NAME: &'static str = "create_file";
    const DESCRIPTION: &'static str =
        "Write a new file for the person. A .pdf, .docx or .html is laid out from Markdown.";
    const EXECUTION: Execution = Execution::Propose;
    const MCP_USE: McpUse = McpUse::Withheld;
    const GRANT: Grant = Grant::ByNameOr(Capability::Create);

    async fn call(&self, context: Context<'_>, arguments: Arguments) -> Result<Effect, Failure> {
        let path = arguments.path.trim().trim_start_matches("./");
        let is_part = |part: &str| {
            !part.is_empty()
                && !part.starts_with('.')
                && !part.contains(|it: char| it.is_control() || "\\:".contains(it))
        };
        if path.len() > 250 || !path.split('/').all(is_part) {
            return Err(Failure::invalid(
                "A path is relative, like specs/reservations.md, and no part of it begins with a dot.",
            ));
        }
        if context.files_by_name().keys().any(|name| name.eq_ignore_ascii_case(path)) {
            return Err(Failure::invalid(format!(
                "{path} exists, and is left as it is. Choose another name."
            )));
        }
        write(context, path, arguments.content, "Created").await
    }
}

const MOST_BYTES: usize = 1 << 20;

/// Keeps `content` as the file's text too, so that a laid-out file can still be read and edited.
pub(super) async fn write(
    context: Context<'_>,
    path: &str,
    content: String,
    done: &str,
) -> Result<Effect, Failure> {
    if content.len() > MOST_BYTES {
        return Err(Failure::invalid(format!("A file has at most {MOST_BYTES} bytes.")));
    }
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let format = match extension.to_lowercase().as_str() {
        "pdf" => Some(Format::Pdf),
        "docx" => Some(Format::Word),
        "html" | "htm" => Some(Format::Html),
        "" | "md" | "txt" | "json" | "yaml" | "yml" | "xml" | "al" | "eml" | "sql" => None,
        // Such a file would run a model's text as formulas or as a program when it is opened.
        _ => {
            return Err(Failure::invalid(
                "A file ends in .md, .txt, .pdf, .docx, .html, .json, .yaml, .xml, .al, .sql or .eml. For CSV or Excel, use query_data with `download`.",
            ));
        }
    };
    let is_code =
        matches!(&*extension.to_lowercase(), "json" | "yaml" | "yml" | "xml" | "al" | "sql");
    let unsupported = if is_code { Vec::new() } else { check(context, &content).await? };
    let heading = content.trim_start().lines().next().and_then(|line| line.strip_prefix("# "));
    let title = heading.unwrap_or_default().trim().to_owned();
    let markdown = content.clone();
    let lay_out = move || match format {
        Some(format) => countersign_documents::letter(&title, &markdown, format),
        None => Ok(markdown.into_bytes()),
    };
    let bytes = tokio::task::spawn_blocking(lay_out).await.map_err(Error::from)?;
    let file =
        context.save(path, bytes.map_err(|error| Failure::invalid(error.to_string()))?).await?;
    context.files.keep_reading(file.id, files::plain(Some(content))).await?;
    let mut text = format!("{done} {path}. The person has it.");
    let fallback = context.state_progress().state_after(&file);
    text.extend(
        fallback.map(|state| format!(" That voids its sign-off, so your state is {state} again.")),
    );
    let Instructions { text: instructions, briefed } = context.instructions_for(path);
    text += &instructions;
    let consequence = fallback.map(|state| Consequence::State(state.to_owned()));
    let files = vec![file];
    Ok(Output { text, files, unsupported, consequence, briefed, ..Output::default() }.into())
}

/// What nothing backs in a letter. The model gets one chance to mend it, as with an answer.
async fn check(context: Context<'_>, letter: &str) -> Result<Vec<String>, Failure> {
    let Context { runs, agent, run, history, .. } = context;
    let Some((last, earlier)) =
        run.rounds.split_last().filter(|(last, _)| !last.turn.model.is_empty())
    else {
        return Ok(Vec::new());
    };
    let unsupported =
        Claim::unsupported(&Backing { runs, agent, run, history }.claims(letter).await?);
    let mut results = earlier.iter().flat_map(|round| &round.calls).flat_map(|it| &it.result);
    let was_told = results.any(|it| it.unsupported.iter().any(|told| unsupported.contains(told)));
    if unsupported.is_empty() || was_told || last.turn.model == Scripted::MODEL {
        return Ok(unsupported);
    }
    let why =
        Worded::from("Not written yet: some of its figures have no source.").advising(&format!(
            "{} If you send them again, the file is written and they are marked for the person.",
            advice(&unsupported)
        ));
    Err(Failure::invalid(why.for_model).with(|result| {
        result.reason = Some(why.for_people);
        result.unsupported = unsupported;
    }))
}
