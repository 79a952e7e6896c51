//! Runs, files and errors as a client is told them.

use base64::prelude::{BASE64_STANDARD, Engine};
use countersign_documents::media_type;
use countersign_journal::{CallStatus, FileId, RunId};
use countersign_runtime::{ApprovalView, Error, FileView, RunView, StoredFile};
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, Resource, ResourceContents};
use serde_json::json;

use super::GET_OUTCOME;

const FILES: &str = "countersign://files/";
const RESEND: &str = "This very call was made a moment ago, so it was not carried out again. Its \
    result follows. To make the same change once more on purpose, give a higher `repeat`.\n";

/// The words for the model, links to the files made, and the same facts for a program.
pub(super) fn of_run(run: &RunView, origin: &str, is_resend: bool) -> CallToolResult {
    let call = run.calls.first();
    let card = run.approvals.first().map(|it| (it, format!("{origin}/approvals/{}", it.id)));
    let later = format!("call {GET_OUTCOME} with the call \"{}\".", run.id);
    let result = call.and_then(|call| Some((call.status, call.text.clone()?)));
    let is_error = result.as_ref().is_some_and(|(status, _)| *status != CallStatus::Ok);
    let (status, text) = match (result, &card) {
        (Some((status, text)), _) => (status.name(), text),
        (None, Some((approval, url))) => {
            ("waiting", format!("{} Then {later}", ask(approval, url)))
        }
        (None, None) if run.outage.is_some() => (
            "waiting",
            format!(
                "It waits for Business Central, and goes on by itself. Do not send it again: {later}"
            ),
        ),
        (None, None) => ("running", format!("It is still running. Do not send it again: {later}")),
    };
    let text = [if is_resend { RESEND } else { "" }, &text].concat();
    let files = call.into_iter().flat_map(|call| &call.files).map(|file| link(run.id, file));
    let content = [ContentBlock::text(&text)].into_iter().chain(files).collect();
    let mut result =
        if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
    // Some clients show their model this alone, so it holds the text too.
    result.structured_content = Some(json!({
        "call": run.id,
        "status": status,
        "text": text,
        "approval_url": card.map(|(_, url)| url),
    }));
    result
}

fn ask(approval: &ApprovalView, url: &str) -> String {
    let why: String = approval.card.concerns.iter().flat_map(|it| [" ", &it.text]).collect();
    format!(
        "Not done yet: {:?} waits for a person.{why} You cannot approve it. Show the person this \
         link: {url}",
        approval.card.title
    )
}

fn link(run: RunId, file: &FileView) -> ContentBlock {
    let resource = Resource::new(format!("{FILES}{run}/{}", file.id), &file.name);
    ContentBlock::resource_link(resource.with_mime_type(media_type(&file.name)))
}

/// The inverse of a link's address.
pub(super) fn file_at(uri: &str) -> Option<(RunId, FileId)> {
    let (run, file) = uri.strip_prefix(FILES)?.split_once('/')?;
    Some((run.parse().ok()?, file.parse().ok()?))
}

pub(super) fn contents(uri: &str, stored: StoredFile) -> ResourceContents {
    let kind = media_type(&stored.file.name);
    let contents = match std::str::from_utf8(&stored.bytes) {
        Ok(text) if kind.starts_with("text/") => ResourceContents::text(text, uri),
        _ => ResourceContents::blob(BASE64_STANDARD.encode(&stored.bytes), uri),
    };
    contents.with_mime_type(kind)
}

/// For a call that the model can repair.
pub(super) fn refusal(error: impl ToString) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(error.to_string())])
}

/// The cause goes to the log only, since it may describe the database or the machine.
pub(super) fn fault(cause: Error) -> ErrorData {
    tracing::error!(%cause, "an MCP request failed");
    ErrorData::internal_error("The server failed. Its log has the cause.", None)
}
