//! Weighs what BC now holds as evidence on writes whose reply was lost.

mod changes;
mod creates;

use countersign_journal::{Intent, Operation, Outcome, Remark};
use countersign_odata::Record;
use countersign_policy::{Parent, Trace};
use countersign_table::{Column, Kind, Table};
use schemars::JsonSchema;
use serde::Serialize;

use super::outcome::Account;
use super::tree::Node;

const MOST_RECORDS_SHOWN: usize = 10;

/// What a look in Business Central says of a write.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WriteEvidence {
    /// It happened.
    Done,
    /// Its effect is there, but could be someone else's work.
    Likely,
    /// It had not happened at the time of the look. It can still land late.
    NotDone,
    /// Its effect is not there, but could have been changed, posted or removed since.
    NotFound,
    /// Reading cannot tell.
    Unclear,
}

/// One write to be weighed.
pub struct Inquiry<'a> {
    pub intent: &'a Intent,
    /// Without the candidates that other writes are known to have made.
    pub trace: Trace,
    /// Another call has sent the same, and what came of that is not known either.
    pub has_rival: bool,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub evidence: WriteEvidence,
    /// What can be shown of the records that speak for its having happened.
    pub records: Option<Table>,
    /// Its outcome if it happened, where its record can be told. It says nothing of files.
    pub outcome: Option<Outcome>,
    /// The record of that outcome.
    pub record: Option<Record>,
    /// Its header, if it is a line.
    pub parent: Option<Parent>,
}

impl From<WriteEvidence> for Finding {
    fn from(evidence: WriteEvidence) -> Self {
        Self { evidence, records: None, outcome: None, record: None, parent: None }
    }
}

/// A finding for each of `inquiries`, which are rows of one call.
pub fn reconcile(inquiries: &[Inquiry<'_>]) -> Vec<Finding> {
    let is_create = |it: &Inquiry<'_>| it.intent.plan.operation == Operation::Create;
    if inquiries.iter().all(is_create) {
        creates::weigh(inquiries)
    } else {
        inquiries.iter().map(changes::weigh).collect()
    }
}

impl Inquiry<'_> {
    /// For a write that, if it happened, left `record` as it is and made `made`.
    fn found(
        &self,
        evidence: WriteEvidence,
        record: Option<&Record>,
        made: Option<&Record>,
    ) -> Finding {
        let mut outcome = self.outcome(record, made);
        if let Some(outcome) = outcome.as_mut() {
            if evidence == WriteEvidence::Done {
                confirm(outcome);
            }
            if !self.intent.plan.draft.children.is_empty() {
                outcome.text += " Its lines were not compared with those sent.";
                outcome.remarks.push(Remark::LinesNotCompared);
            }
        }
        let records = match self.trace.made {
            Some(_) => self.made_numbers(),
            None => self.table(record),
        };
        Finding {
            evidence,
            records,
            outcome,
            record: record.cloned(),
            parent: self.trace.parent.clone(),
        }
    }

    fn outcome(&self, record: Option<&Record>, made: Option<&Record>) -> Option<Outcome> {
        let Self { intent, trace, .. } = self;
        let tool = &*trace.tool;
        let plan = &intent.plan;
        let is_action = matches!(plan.operation, Operation::Action(_));
        let sent = if is_action { Vec::new() } else { tool.object.typed(&plan.draft.values)? };
        let before =
            tool.object.record_of(&intent.before).or_else(|| tool.object.record_of(&plan.key))?;
        let account = Account {
            intent,
            nodes: &[Node { stored: record.cloned(), ..Node::change(tool, &sent, &before) }],
            parent: trace.parent.as_ref(),
            before: Some(&before).filter(|_| plan.operation != Operation::Create),
            made: trace.made.as_ref().zip(made),
        };
        Some(account.done(true))
    }

    fn table<'r>(&self, records: impl IntoIterator<Item = &'r Record>) -> Option<Table> {
        let tool = &self.trace.tool;
        let reached = records.into_iter().filter(|it| tool.row_filter.matches(&it.values));
        shown(tool.usual_table(reached.cloned().collect()))
    }

    /// Only the numbers, since the agent need have no tool for such documents.
    fn made_numbers(&self) -> Option<Table> {
        let made = self.trace.made.as_ref()?;
        let numbers = self.trace.candidates.iter().filter_map(|it| made.visible_number(it));
        shown(Table {
            columns: vec![Column { name: made.tool.clone(), kind: Kind::Text }],
            rows: numbers.map(|number| vec![number.into()]).collect(),
            truncated: false,
        })
    }
}

fn shown(mut table: Table) -> Option<Table> {
    table.cut(MOST_RECORDS_SHOWN);
    (!table.rows.is_empty()).then_some(table)
}

pub(super) fn confirm(outcome: &mut Outcome) {
    outcome.text += " The reply was lost, and a look in Business Central confirmed it.";
    outcome.remarks.push(Remark::ConfirmedByReading);
}
