//! Runs as front ends show them. A view holds no hidden field and none of BC's unmasked words.

use countersign_journal::{
    ApprovalId, ApprovalState, Approvers, Call, CallId, CallState, CallStatus, Card,
    ConversationId, Difference, File, FileId, Ruling, Run, RunId, RunStatus, Usage, Verdict,
    WriteId, WriteState,
};
use countersign_table::Table;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AgentView {
    pub id: String,
    pub name: String,
    pub description: String,
    pub general: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct RunView {
    pub id: RunId,
    pub conversation: ConversationId,
    pub agent: String,
    pub user: String,
    pub status: RunStatus,
    /// Absent for a direct call.
    pub message: Option<String>,
    pub answer: Option<String>,
    /// Why it failed or was cancelled.
    pub error: Option<String>,
    /// The model of its last turn; `scripted` is no model at all.
    pub model: Option<String>,
    pub calls: Vec<CallView>,
    /// The open ones.
    pub approvals: Vec<ApprovalView>,
    /// What it has changed in Business Central, or may have.
    pub changes: Vec<ChangeView>,
    pub usage: Usage,
    #[schemars(with = "String")]
    pub started: Timestamp,
    #[schemars(with = "String")]
    pub updated: Timestamp,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CallView {
    pub id: CallId,
    pub verb: String,
    /// As the model wrote them; a string if that was not JSON.
    pub arguments: Box<RawValue>,
    pub status: CallStatus,
    pub verdict: Option<Verdict>,
    /// What the model was told.
    pub text: Option<String>,
    pub table: Option<Table>,
    pub files: Vec<FileView>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct FileView {
    pub id: FileId,
    pub name: String,
    pub url: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ApprovalView {
    pub id: ApprovalId,
    pub call: CallId,
    pub run: RunId,
    pub agent: String,
    pub requester: String,
    /// `open`, `approved`, `rejected`, `expired` or `withdrawn`.
    pub status: &'static str,
    pub decided_by: Option<String>,
    pub approvers: Approvers,
    #[schemars(with = "String")]
    pub expires: Timestamp,
    pub card: Card,
    /// What came of it.
    pub changes: Vec<ChangeView>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ChangeView {
    pub id: WriteId,
    pub call: CallId,
    pub company: String,
    pub tool: String,
    pub operation: String,
    /// `ok`, `unknown`, or `pending` while it is on its way.
    pub status: CallStatus,
    pub text: Option<String>,
    /// Where Business Central stored something other than what was sent.
    pub differences: Vec<Difference>,
}

impl RunView {
    pub(crate) fn new(run: &Run) -> Self {
        let open = run.open_approval().and_then(|open| run.approval(open.id));
        Self {
            id: run.id,
            conversation: run.start.conversation,
            agent: run.context.agent.clone(),
            user: run.context.user.clone(),
            status: run.status(),
            message: run.start.message.clone(),
            answer: run.answer().map(str::to_owned),
            error: run.end.as_ref().and_then(|end| end.error.clone()),
            model: run.rounds.last().map(|it| it.turn.model.clone()).filter(|it| !it.is_empty()),
            calls: run.calls().map(|(call, state)| CallView::new(call, state)).collect(),
            approvals: open.map(|state| ApprovalView::new(run, state)).into_iter().collect(),
            changes: run.writes().filter_map(ChangeView::new).collect(),
            usage: run.usage,
            started: run.started,
            updated: run.updated,
        }
    }

    /// Only `calls`, for an approver who may not see all that the run has read.
    pub(crate) fn limited_to(mut self, calls: &[CallId]) -> Self {
        self.calls.retain(|call| calls.contains(&call.id));
        self.approvals.retain(|approval| calls.contains(&approval.call));
        self.changes.retain(|change| calls.contains(&change.call));
        Self { message: None, answer: None, ..self }
    }
}

impl CallView {
    pub(crate) fn new(call: &Call, state: &CallState) -> Self {
        let result = state.result.as_ref();
        let arguments =
            serde_json::from_str(&call.arguments).or_else(|_| to_raw_value(&call.arguments));
        Self {
            id: call.id,
            verb: call.verb.clone(),
            arguments: arguments.unwrap_or_default(),
            status: state.status(),
            verdict: result
                .and_then(|it| it.verdict)
                .or(state.approvals.first().map(|_| Verdict::Confirmation)),
            text: result.map(|result| result.text.clone()),
            table: result.and_then(|result| result.table.clone()),
            files: result.iter().flat_map(|result| &result.files).map(FileView::from).collect(),
        }
    }

    /// The sentences before and after the table in what the model was told, for a person who is
    /// shown the table itself.
    pub fn around_table(&self) -> (&str, &str) {
        let text = self.text.as_deref().unwrap_or_default();
        let Some(table) = &self.table else { return (text, "") };
        let names: Vec<&str> = table.columns.iter().map(|column| column.name.as_str()).collect();
        let Some((before, rest)) = text.split_once(&format!("\n{}\n", names.join("\t"))) else {
            return (text, "");
        };
        // The model may have been told more rows than the preview holds.
        let last = rest.rsplit_once('\n').map_or("", |(_, last)| last);
        let is_row = last.contains('\t') || names.len() == 1 && !last.ends_with('.');
        (before, if is_row { "" } else { last })
    }
}

impl From<&File> for FileView {
    fn from(file: &File) -> Self {
        Self { id: file.id, name: file.name.clone(), url: format!("/api/v1/files/{}", file.id) }
    }
}

impl ApprovalView {
    pub(crate) fn new(run: &Run, state: &ApprovalState) -> Self {
        let approval = &state.approval;
        let (status, decided_by) = match &state.ruling {
            None => ("open", None),
            Some(Ruling::Approved { by, .. }) => ("approved", Some(by.clone())),
            Some(Ruling::Rejected { by, .. }) => ("rejected", Some(by.clone())),
            Some(Ruling::Expired) => ("expired", None),
            Some(Ruling::Withdrawn) => ("withdrawn", None),
        };
        let writes = run.call(approval.proposal.call).into_iter().flat_map(|call| &call.writes);
        Self {
            id: approval.id,
            call: approval.proposal.call,
            run: run.id,
            agent: run.context.agent.clone(),
            requester: run.context.user.clone(),
            approvers: approval.approvers.clone(),
            expires: approval.expires,
            card: approval.card.clone(),
            changes: writes.filter_map(ChangeView::new).collect(),
            status,
            decided_by,
        }
    }
}

impl ChangeView {
    fn new(write: &WriteState) -> Option<Self> {
        let (intent, status) = (write.intent.as_ref()?, write.status());
        let differences = write.outcome.iter().flat_map(|outcome| &outcome.differences);
        matches!(status, CallStatus::Ok | CallStatus::Unknown | CallStatus::Pending).then(|| Self {
            id: intent.id,
            call: intent.call,
            company: intent.plan.company.clone(),
            tool: intent.plan.draft.tool.clone(),
            operation: intent.plan.operation.to_string(),
            text: write.outcome.as_ref().map(|outcome| outcome.text.clone()),
            differences: differences.filter(|difference| !difference.hidden).cloned().collect(),
            status,
        })
    }
}
