//! What the model is told of a call's writes.

use std::fmt::Write;
use std::time::Duration;

use countersign_journal::{
    CallId, CallResult, CallState, CallStatus, Intent, LineEdit, Outcome, Preview, Ruling,
};
use countersign_policy::Address;
use countersign_table::Table;

use super::Driver;

const MOST_ROWS_TOLD: usize = 20;
/// A call with no more rows than this is shown the records that it made.
pub(super) const MOST_RECORDS_SHOWN: usize = 12;
pub(crate) const DEFAULT_TASK_TIMEOUT: u32 = 120;

pub(super) fn of_writes(call: CallId, state: &CallState) -> CallResult {
    let outcomes: Vec<&Outcome> =
        state.writes.iter().filter_map(|write| write.outcome.as_ref()).collect();
    let status = CallStatus::of(outcomes.iter().map(|outcome| outcome.status));
    let signatures =
        state.approved().map(|(proposal, _)| Vec::from_iter(proposal.signers()).join(" and "));
    let mut text = signatures.as_ref().map(|by| format!("Approved by {by}. ")).unwrap_or_default();
    text.extend(rearrangements(state));
    if let Some(repeated) = state.proposal().map(|it| it.repeated).filter(|rows| *rows > 0) {
        let _ = write!(text, "An earlier attempt had sent {repeated} of the rows. Of the rest: ");
    }
    let table = match outcomes[..] {
        [only] => {
            text += &only.text;
            if let Some(table) = &only.table {
                text.push('\n');
                table.write_text(&mut text);
            }
            only.table.as_ref().map(Preview::from)
        }
        _ => {
            summarise(&outcomes, &mut text);
            None
        }
    };
    let notes = state.proposal().map(|it| it.warnings.clone()).unwrap_or_default();
    text.extend(notes.iter().flat_map(|note| ["\n", note]));
    CallResult { table, notes, ..CallResult::new(call, status, text) }
}

/// The numbers are those of the card, which the rows that were sent no longer have.
fn rearrangements(state: &CallState) -> impl Iterator<Item = String> {
    state.approvals.iter().filter_map(|asked| {
        let Some(Ruling::Approved { by, edits, .. }) = &asked.ruling else { return None };
        let changes = edits.iter().filter_map(|(path, text)| match LineEdit::of(path, text)?.2 {
            LineEdit::Remove => Some(format!("left out {path}")),
            LineEdit::New => Some(format!("added {path}")),
            LineEdit::Copy(of) => Some(format!("added {path} after number {of}")),
        });
        let changes = Some(Vec::from_iter(changes).join(", ")).filter(|it| !it.is_empty())?;
        Some(format!("{by} first {changes}, and the rest were numbered anew. "))
    })
}

/// Counts by status, then the rows that need attention, then a few of the others.
fn summarise(outcomes: &[&Outcome], text: &mut String) {
    text.push_str(&CallStatus::tally(outcomes.iter().map(|outcome| outcome.status)));
    let is_plain = |it: &Outcome| {
        it.status == CallStatus::Ok
            && it.notes.is_empty()
            && it.differences.iter().all(|it| it.hidden)
    };
    let (plain, notable): (Vec<&Outcome>, Vec<&Outcome>) =
        outcomes.iter().partition(|it| is_plain(it));
    // An outage gives many rows in a row the same words, which would crowd out all others.
    let alike = notable.chunk_by(|one, next| one.row + 1 == next.row && one.text == next.text);
    let mut told = 0;
    for rows in alike.take(MOST_ROWS_TOLD).chain(plain.chunks(1).take(3)) {
        let (first, said) = (rows[0].row + 1, &rows[0].text);
        let _ = match rows.len() {
            1 => write!(text, "\nRow {first}: {said}"),
            count => write!(text, "\nRows {first} to {}: {said}", first + count - 1),
        };
        told += rows.len();
    }
    if told < outcomes.len() {
        text.push_str("\nThe person is shown every row's outcome.");
    }
    let mut records = Table::default();
    for table in outcomes.iter().filter_map(|outcome| outcome.table.as_ref()) {
        for row in &table.rows {
            records.push_named(table.columns.iter().cloned().zip(row.iter().cloned()));
        }
    }
    if !records.rows.is_empty() {
        text.push('\n');
        records.write_text(text);
    }
}

impl Driver {
    /// If the write started a BC agent's task that is to be waited for, how that task went.
    pub(super) async fn await_task(&self, intent: &Intent) -> Option<String> {
        let agent = self.agent.in_company(&intent.plan.company);
        let tool = agent.catalogue.entry(&intent.plan.draft.tool)?.bound.as_ref().ok()?;
        if !matches!(tool.object.address, Address::Agent { .. }) || !tool.settings.wait_for_result {
            return None;
        }
        let user = self.run.answerable_for(intent);
        let finished = async {
            let mut pause = Duration::from_millis(100);
            loop {
                let task = match self.agent.erp.agent_task(tool, intent.id, user).await {
                    Ok(task) => task,
                    Err(error) => {
                        return format!(
                            " Its progress cannot be read: {}",
                            self.agent.explain(&error)
                        );
                    }
                };
                if task.completed || task.stopped || task.needs_attention {
                    let waits = if task.needs_attention {
                        " It waits for a person in Business Central."
                    } else {
                        ""
                    };
                    let messages = task
                        .messages
                        .iter()
                        .flat_map(|message| ["\n", message])
                        .collect::<String>();
                    return format!(" Its status is {}.{waits}{messages}", task.status);
                }
                tokio::time::sleep(pause).await;
                pause = (pause * 2).min(Duration::from_secs(5));
            }
        };
        let timeout = Duration::from_secs(
            tool.settings.agent_task_timeout.unwrap_or(DEFAULT_TASK_TIMEOUT).into(),
        );
        let report = tokio::select! {
            report = tokio::time::timeout(timeout, finished) => report.ok(),
            () = self.halted() => None,
        };
        Some(report.unwrap_or_else(|| {
            " It has not finished yet, and goes on in Business Central.".to_owned()
        }))
    }
}
