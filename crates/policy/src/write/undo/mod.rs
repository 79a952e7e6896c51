//! Works out, from the journal, the changes that take an earlier call's writes back.
//!
//! They are then judged as any others are. Each carries what its record must still hold, which
//! `expected` checks whenever the change is examined: now, for the card, and after the approval.

mod expected;
mod inverse;
mod notes;

use std::collections::HashSet;

use countersign_books::StandardSet;
use countersign_books::reversal::{self as books, Reversal};
use countersign_journal::{
    CallStatus, Change, Intent, Layer, Operation, Plan, Proposal, WriteId, WriteState,
};
use countersign_table::{Worded, noun};
use indexmap::IndexSet;

use self::inverse::Inverse;
use self::notes::LeftOut;
use super::examine::Examined;
use super::{Case, PriorWork, gather};
use crate::{Access, BoundTool, Facts, Gate, Request, Stop};

const DELETION: &str = "Business Central cannot bring a deleted record back, so it would have to \
    be entered again.";
const MCP_CALL: &str = "Countersign does not know what the call does on that server, so any \
    correction must be made there.";
const UNKNOWN_ACTION: &str = "Countersign does not know what the action does in Business Central, \
    so any correction must be made there.";
const LINES_REMADE: &str = "Another customer, vendor or currency makes Business Central work the \
    lines out anew, and their prices would not come back. Change it there, and check the lines.";
const GONE: &str = "The record is no longer there: it has been deleted or posted, or is outside \
    the agent's rows.";

#[derive(Debug)]
pub struct Undoable {
    /// Empty if every row is left out.
    pub changes: Vec<Change>,
    /// The rows that are left out, and whatever else stays as it is.
    pub notes: Vec<Worded>,
}

/// The operation that takes `plan` back, or else why there is none and what to do instead.
pub fn reversal(plan: &Plan, set: Option<&StandardSet>) -> Result<Operation, &'static str> {
    match &plan.operation {
        Operation::Create => Ok(Operation::Delete),
        Operation::Modify => Ok(Operation::Modify),
        Operation::Delete => Err(DELETION),
        Operation::Action(_) if plan.is_mcp => Err(MCP_CALL),
        Operation::Action(action) => match set.and_then(|set| set.reversal(action)) {
            Some(Reversal::Action { name, .. }) => Ok(Operation::Action(name.to_owned())),
            Some(Reversal::Manual(advice)) => Err(advice),
            None => Err(UNKNOWN_ACTION),
        },
    }
}

fn cannot_be_undone(why: &str) -> String {
    format!("This cannot be undone here. {why}")
}

impl<'a> Gate<'a> {
    /// `writes` are rows of one call, and `proposal` is the new call's, as yet without changes.
    pub fn undo(
        &self,
        writes: &[&WriteState],
        undone: &HashSet<WriteId>,
        proposal: &Proposal,
        facts: &Facts,
    ) -> Result<Undoable, Stop> {
        let Some(Intent { plan, .. }) = writes.iter().find_map(|write| write.intent.as_ref())
        else {
            return Err(Stop::Irreversible(
                "That call sent nothing, so there is nothing to undo.".into(),
            ));
        };
        let (tool, operation) = self.reversing_tool(plan)?;
        let rows = writes.iter().map(|write| {
            let intent = landed(write, undone)?;
            let inverse = Inverse::of(tool, &operation, intent, write.outcome.as_ref())?;
            self.try_out(&inverse.change, proposal, facts)?;
            Ok(inverse)
        });

        let mut changes = Vec::new();
        let mut caveats = IndexSet::new();
        let mut left_out = LeftOut::new(tool, writes.len());
        for (write, row) in writes.iter().zip(gather(rows)?) {
            match row {
                Ok(inverse) => {
                    changes.push(inverse.change);
                    caveats.extend(inverse.caveats);
                }
                Err(stop) => left_out.add(write, cause_of(stop)?),
            }
        }
        Ok(Undoable { changes, notes: left_out.notes().chain(caveats).collect() })
    }

    /// Among the agent's tools on the data that `plan` wrote to, one that may take it back.
    fn reversing_tool(&self, plan: &Plan) -> Result<(&'a BoundTool, Operation), Stop> {
        let refusal = |why| Stop::Irreversible(cannot_be_undone(why).into());
        let named = self.catalogue.entry(&plan.draft.tool);
        let entries = named.into_iter().chain(self.catalogue.entries());
        let tools = entries.filter_map(|entry| entry.bound.as_deref().ok());
        let tools: Vec<&BoundTool> = tools.filter(|tool| wrote_to(plan, tool)).collect();
        let Some(first) = tools.first() else {
            reversal(plan, StandardSet::named(&plan.draft.object)).map_err(refusal)?;
            named.map(|entry| entry.tool()).transpose()?;
            let reason = Worded::naming(|name| {
                let (agent, object) = (&self.catalogue.agent, name(&plan.draft.object));
                format!("The agent {agent} has no tool for {object} in {}.", plan.company)
            });
            let advice = "Have the agent that made the change undo it.";
            return Err(Stop::denied(Layer::ToolConfiguration, reason.advising(advice)));
        };
        let operation = reversal(plan, first.object.standard()).map_err(refusal)?;
        let admit = |tool: &BoundTool| self.admit(&tool.name, Access::Write(&operation)).map(drop);
        let tool = *tools.iter().find(|tool| admit(tool).is_ok()).unwrap_or(first);
        admit(tool)?;
        Ok((tool, operation))
    }

    /// Examines the change alone, since in a proposal one bad row would refuse them all.
    fn try_out(&self, change: &Change, proposal: &Proposal, facts: &Facts) -> Result<(), Stop> {
        let proposal = Proposal { changes: vec![change.clone()], ..proposal.clone() };
        let prior = PriorWork::default();
        Case { gate: *self, proposal: &proposal, prior: &prior, facts }.examine(0).map(drop)
    }

    /// For the card of a write that could not be taken back.
    pub(super) fn note_on_undoing(&self, row: &Examined<'_>) -> Option<String> {
        let Examined { tool, plan, .. } = row;
        let operation = match reversal(plan, tool.object.standard()) {
            Ok(operation) => operation,
            Err(why) => return Some(cannot_be_undone(why)),
        };
        let why = match &operation {
            Operation::Modify if remakes_lines(row) => LINES_REMADE.to_owned(),
            Operation::Delete if !tool.object.set.deletable => {
                "Business Central does not let such a record be deleted from outside.".to_owned()
            }
            Operation::Action(name)
                if self.admit(&tool.name, Access::Write(&operation)).is_err() =>
            {
                let action = noun(name);
                format!(
                    "That takes the right to {action} it, which can be done in Business Central."
                )
            }
            _ => return None,
        };
        Some(cannot_be_undone(&why))
    }
}

fn remakes_lines(row: &Examined<'_>) -> bool {
    let Request::Modify { record, values } = &row.request else { return false };
    let mut changed = values.iter().filter(|(at, value)| record.values[*at] != *value);
    !row.lines.is_empty()
        && changed.any(|(at, _)| books::remakes_lines(&row.tool.form.fields[*at].name))
}

/// A tool's name does not tell, since the configuration may have pointed it elsewhere since.
fn wrote_to(plan: &Plan, tool: &BoundTool) -> bool {
    plan.target.starts_with(&format!("{} {} ", plan.operation, tool.object.identity()))
}

/// The intent of a write that is known to have happened, and still stands.
fn landed<'a>(write: &'a WriteState, undone: &HashSet<WriteId>) -> Result<&'a Intent, Stop> {
    let cause = match (&write.intent, write.status()) {
        (_, CallStatus::Unknown | CallStatus::Pending) => {
            "It is not known whether this was written. Settle that first, under Approvals."
        }
        (Some(intent), _) if undone.contains(&intent.id) => "This has been undone already.",
        (Some(intent), _) if write.may_have_happened() => return Ok(intent),
        _ => "This was never written.",
    };
    Err(Stop::Conflict(cause.into()))
}

/// Why one row is left out, unless `stop` is a reason to refuse them all.
fn cause_of(stop: Stop) -> Result<Worded, Stop> {
    match stop {
        Stop::Conflict(cause) | Stop::Irreversible(cause) => Ok(cause),
        Stop::Denied { layer: Layer::RowFilter | Layer::FieldRule, reason } => Ok(reason),
        Stop::Absent(_) => Ok(GONE.into()),
        Stop::InvalidValue { .. } => Ok(Worded {
            for_people: stop.for_people().unwrap_or_default(),
            for_model: stop.to_string(),
        }),
        other => Err(other),
    }
}
