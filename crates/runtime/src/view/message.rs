//! What a person reads of how a call ended.

use countersign_journal::{CallState, CallStatus, Preview, Ruling, WriteState};
use countersign_table::{Column, Kind, Table, Value};

use super::receipt;

/// `None` for a call that has not ended or that simply succeeded, and where there are only words
/// for the model.
pub(super) fn of(state: &CallState) -> Option<String> {
    let result = state.result.as_ref()?;
    if !state.writes.is_empty() {
        // The answer of an MCP server, or of a BC agent, is only in the model's text.
        let is_mcp = state.writes.iter().flat_map(|it| &it.intent).any(|it| it.plan.is_mcp);
        let has_answer = result.status == CallStatus::Ok && (is_mcp || result.untrusted);
        return if has_answer { None } else { of_writes(state) };
    }
    let ruling = state.approvals.last().and_then(|last| last.ruling.as_ref());
    let message = match (result.status, ruling) {
        (CallStatus::Rejected, Some(Ruling::Rejected { by, reason })) => match reason {
            Some(reason) => &format!("Turned down by {by}: “{reason}”"),
            None => &format!("Turned down by {by}."),
        },
        (CallStatus::Cancelled, Some(Ruling::Expired)) => "Nobody responded in time.",
        (CallStatus::Cancelled, Some(Ruling::Withdrawn)) => "The request was withdrawn.",
        (CallStatus::Cancelled, _) => "The run was stopped before this was done.",
        (CallStatus::Proposed, _) => "This was only proposed. Nothing was sent.",
        (CallStatus::Conflict, _) => &format!("Nothing was sent. {}", result.reason.as_ref()?),
        _ => result.reason.as_ref()?,
    };
    Some(message.to_owned())
}

fn of_writes(state: &CallState) -> Option<String> {
    let outcome = match &state.writes[..] {
        [only] => receipt::of(only)?,
        rows => CallStatus::tally(rows.iter().map(WriteState::status)),
    };
    Some(match state.proposal().map_or(0, |proposal| proposal.repeated) {
        0 => outcome,
        sent => format!("An earlier attempt had sent {sent} of the rows. Of the rest: {outcome}"),
    })
}

/// The outcome of each row, if the call is a bulk write.
pub(super) fn by_row(state: &CallState) -> Option<Preview> {
    if state.writes.len() < 2 {
        return None;
    }
    let columns = [("row", Kind::Integer), ("status", Kind::Text), ("outcome", Kind::Text)];
    let row = |(number, write): (i64, &WriteState)| {
        vec![
            Value::Integer(number),
            write.status().name().into(),
            receipt::or_as_told(write).into(),
        ]
    };
    Some(Preview::from(&Table {
        columns: columns.map(|(name, kind)| Column { name: name.to_owned(), kind }).into(),
        rows: (1..).zip(&state.writes).map(row).collect(),
        truncated: false,
    }))
}
