//! One line of the audit trail.

use countersign_journal::{
    CallId, CallStatus, Difference, Draft, RunId, Stored, Usage, Values, Verdict, WriteId,
};
use jiff::Timestamp;
use serde::Serialize;

/// A call, allowed or not. A call that writes several records has one of these for each.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct CallRecord {
    /// When the write was sent or refused; without one, when the call was made.
    pub time: Timestamp,
    pub run: RunId,
    pub call: CallId,
    pub user: String,
    /// On whose rights it was carried out.
    pub acting_user: String,
    pub agent: String,
    pub company: Option<String>,
    /// The version in force when it was carried out.
    pub configuration: u64,
    /// What the person asked for; absent for a direct call.
    pub message: Option<String>,
    /// Empty for a direct call.
    pub model: String,
    pub verb: String,
    pub tool: Option<String>,
    /// As they were given, which may not be JSON. Only on a call's first record.
    pub arguments: Option<String>,
    /// Absent if the call never reached the gate.
    pub verdict: Option<Verdict>,
    /// All who approved, in order.
    pub approvers: Vec<String>,
    /// By approver: whom they stood in for.
    #[serde(skip_serializing_if = "Values::is_empty")]
    pub on_behalf_of: Values,
    /// What approvers changed before they approved.
    pub edits: Values,
    pub rejections: Vec<Rejection>,
    /// The reason that the agent gave on the card, and what approvers wrote.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<Comment>,
    /// The names of the files that the request came with, and of those that the write attached.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    pub write: Option<WriteRecord>,
    /// Of the turn that made the call. Only on the turn's first record, so that sums are right.
    pub tokens: Usage,
    pub outcome: CallStatus,
    /// Why, as the model was told, where the outcome is not `ok`.
    pub reason: Option<String>,
    /// BC's own words, unmasked.
    pub detail: Option<String>,
}

impl CallRecord {
    /// Such as "ana, omar for maria".
    pub fn approved_by(&self) -> String {
        let each = self.approvers.iter().map(|by| match self.on_behalf_of.get(by) {
            Some(other) => format!("{by} for {other}"),
            None => by.clone(),
        });
        Vec::from_iter(each).join(", ")
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Rejection {
    pub by: String,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Comment {
    /// A user, or the agent.
    pub by: String,
    pub text: String,
}

/// One change of a call. Its values include hidden fields.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct WriteRecord {
    /// Its place among the call's changes, from 1.
    pub row: usize,
    /// Absent, like `operation` and `sent`, if it was refused before sending.
    pub id: Option<WriteId>,
    /// `create`, `modify`, `delete` or an action's name.
    pub operation: Option<String>,
    pub sent: Option<Draft>,
    pub before: Values,
    /// The record written, then the children created with it.
    pub after: Vec<Stored>,
    pub differences: Vec<Difference>,
    /// Prices that BC replaced, and that were put back under the same approval.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub restored: Vec<Difference>,
    /// Who decided the outcome, if it was unknown and reading did not settle it.
    pub settled_by: Option<String>,
}
