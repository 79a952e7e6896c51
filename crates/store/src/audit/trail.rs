//! The audit trail: a view of the journal, call by call.

use std::collections::HashMap;
use std::mem::take;

use async_stream::try_stream;
use countersign_journal::{
    Call, CallId, CallState, CallStatus, Context, Event, Forwarding, Ruling, Run, RunEntry, RunId,
    Usage, Values, WriteState,
};
use futures::Stream;
use jiff::Timestamp;
use serde::Deserialize;
use sqlx::AssertSqlSafe;

use super::{CallRecord, Comment, Filter, Rejection, WriteRecord};
use crate::sql::{Statement, Value};
use crate::{Result, Store, StoreError};

const PAGE: usize = 256;

impl Store {
    /// Runs in the order in which they started, and each run's calls in the order made.
    pub fn trail(&self, filter: &Filter) -> impl Stream<Item = Result<CallRecord>> + Send + use<> {
        let store = self.clone();
        let filter = filter.clone();
        try_stream! {
            let (condition, values) = filter.condition(&store).await?;
            let text = format!(
                "SELECT id FROM runs r WHERE id > $1 AND {condition} ORDER BY id LIMIT {PAGE}"
            );
            let mut next = Some(Value::from(""));
            while let Some(after) = next.take() {
                let values = [after].into_iter().chain(values.clone()).collect();
                let page = Statement::new(AssertSqlSafe(&*text), values);
                for run in store.readers.column::<RunId>(page).await? {
                    next = Some(run.into());
                    for record in records(store.entries_as_stored(run, 0).await?)? {
                        if filter.admits(&record) {
                            yield record;
                        }
                    }
                }
            }
        }
    }
}

/// When, and under which rights, a step was taken. [`Run`] keeps that only for its start.
#[derive(Default)]
struct Steps {
    /// When each was made, and the context of its latest step.
    calls: HashMap<CallId, (Timestamp, Context)>,
    writes: HashMap<(CallId, usize), Context>,
}

impl Steps {
    fn note(&mut self, entry: &RunEntry) {
        let (call, row) = match &entry.event {
            Event::Turn(turn) => {
                let made =
                    turn.calls.iter().map(|call| (call.id, (entry.at, entry.context.clone())));
                return self.calls.extend(made);
            }
            Event::Requested(approval) => (approval.proposal.call, None),
            Event::Intent(intent) => (intent.call, Some(intent.row)),
            Event::Outcome(outcome) => (outcome.call, Some(outcome.row)),
            Event::Result(result) => (result.call, None),
            _ => return,
        };
        if let Some(row) = row {
            self.writes.entry((call, row)).or_insert_with(|| entry.context.clone());
        } else if let Some((_, context)) = self.calls.get_mut(&call) {
            context.clone_from(&entry.context);
        }
    }
}

pub(super) fn records(entries: Vec<RunEntry>) -> Result<Vec<CallRecord>> {
    // It was erased just after it was listed.
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    let mut steps = Steps::default();
    let run = Run::replay(entries.into_iter().inspect(|entry| steps.note(entry)));
    let run = run.map_err(StoreError::damaged)?;
    let mut records = Vec::new();
    for round in &run.rounds {
        let first = records.len();
        for (call, state) in round.iter() {
            let (time, context) = steps.calls.remove(&call.id).unwrap_or_default();
            let mut record = call_record(&run, call, state, time, context);
            record.model.clone_from(&round.turn.model);
            if state.writes.is_empty() {
                records.push(record);
                continue;
            }
            // The arguments of a bulk write hold every row, so repeating them would square them.
            let mut arguments = take(&mut record.arguments);
            for (row, write) in state.writes.iter().enumerate() {
                let context = steps.writes.remove(&(call.id, row)).unwrap_or_default();
                let call = CallRecord { arguments: take(&mut arguments), ..record.clone() };
                records.push(write_record(call, row, write, context));
            }
        }
        if let Some(record) = records.get_mut(first) {
            record.tokens = round.turn.usage;
        }
    }
    Ok(records)
}

fn call_record(
    run: &Run,
    call: &Call,
    state: &CallState,
    time: Timestamp,
    context: Context,
) -> CallRecord {
    let mut approvers = Vec::new();
    let mut all_edits = Values::new();
    let mut rejections = Vec::new();
    let comment =
        |by: &String, text: Option<&String>| Some(Comment { by: by.clone(), text: text?.clone() });
    let reason = state.proposal().and_then(|proposal| proposal.reason.as_ref());
    let mut comments = Vec::from_iter(comment(&context.agent, reason));
    let mut on_behalf_of = Values::new();
    for asked in &state.approvals {
        for Forwarding { by, to, comment, .. } in &asked.forwardings {
            let text = format!("Forwarded to {to}. {}", comment.as_deref().unwrap_or_default());
            comments.push(Comment { by: by.user().to_owned(), text: text.trim_end().to_owned() });
        }
        match &asked.ruling {
            Some(Ruling::Approved { by, on_behalf_of: other, edits, comment: text, .. }) => {
                comments.extend(comment(by, text.as_ref()));
                approvers.push(by.clone());
                on_behalf_of.extend(other.clone().map(|other| (by.clone(), other)));
                all_edits.extend(edits.clone());
            }
            Some(Ruling::Rejected { by, reason }) => {
                rejections.push(Rejection { by: by.clone(), reason: reason.clone() });
            }
            Some(Ruling::Expired | Ruling::Withdrawn) | None => {}
        }
    }
    let result = state.result.as_ref();
    let outcome = state.status();
    CallRecord {
        time,
        run: run.id,
        call: call.id,
        user: context.user,
        acting_user: context.acting_user,
        agent: context.agent,
        company: context.company,
        configuration: context.configuration,
        message: run.start.message.clone(),
        model: String::new(),
        verb: call.verb.clone(),
        tool: tool(call),
        arguments: Some(call.arguments.clone()),
        verdict: state.verdict(),
        approvers,
        on_behalf_of,
        edits: all_edits,
        rejections,
        comments,
        files: run.start.files.iter().map(|file| file.name.clone()).collect(),
        write: None,
        tokens: Usage::default(),
        outcome,
        // Each write has its own.
        reason: result
            .filter(|_| outcome != CallStatus::Ok && state.writes.is_empty())
            .map(|result| result.text.clone()),
        detail: result.and_then(|result| result.detail.clone()),
    }
}

fn write_record(call: CallRecord, row: usize, write: &WriteState, context: Context) -> CallRecord {
    let intent = write.intent.as_ref();
    let outcome = write.outcome.as_ref();
    let plan = intent.map(|intent| &intent.plan);
    let mut files = call.files.clone();
    let attached = plan.iter().flat_map(|plan| &plan.attachments).map(|file| file.name.clone());
    files.extend(attached.filter(|name| !call.files.contains(name)));
    CallRecord {
        time: write.at,
        files,
        acting_user: context.acting_user,
        company: plan.map(|plan| plan.company.clone()).or(context.company),
        configuration: context.configuration,
        write: Some(WriteRecord {
            row: row + 1,
            id: intent.map(|intent| intent.id),
            operation: plan.map(|plan| plan.operation.to_string()),
            sent: plan.map(|plan| plan.draft.clone()),
            before: intent.map(|intent| intent.before.clone()).unwrap_or_default(),
            after: outcome.map(|outcome| outcome.stored.clone()).unwrap_or_default(),
            restored: outcome.map(|outcome| outcome.restored.clone()).unwrap_or_default(),
            differences: outcome.map(|outcome| outcome.differences.clone()).unwrap_or_default(),
            settled_by: write.settlement.as_ref().and_then(|settlement| settlement.by.clone()),
        }),
        outcome: write.status(),
        reason: outcome.filter(|it| it.status != CallStatus::Ok).map(|it| it.text.clone()),
        detail: outcome.and_then(|it| it.detail.clone()).or(call.detail.filter(|_| row == 0)),
        ..call
    }
}

fn tool(call: &Call) -> Option<String> {
    #[derive(Deserialize)]
    struct Arguments {
        tool: String,
    }
    serde_json::from_str::<Arguments>(&call.arguments).ok().map(|arguments| arguments.tool)
}
