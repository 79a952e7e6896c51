//! Runs as front ends show them. A view holds no hidden field and none of BC's unmasked words.

use countersign_config::Config;
use countersign_journal::{
    ApprovalId, ApprovalState, Approvers, Call, CallId, CallState, CallStatus, Card,
    ConversationId, Difference, File, FileId, Operation, Ruling, Run, RunId, RunStatus, Usage,
    Values, Verdict, WorkloadId, WriteId, WriteState,
};
use countersign_table::Table;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::links;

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
    /// What came with the message.
    pub files: Vec<FileView>,
    pub calls: Vec<CallView>,
    /// The runs of its sub-agents, and of theirs.
    pub delegations: Vec<Delegation>,
    /// The state that it last put its agent in.
    pub state: Option<String>,
    /// The run of the agent that it handed the work to.
    pub handed_to: Option<RunId>,
    /// Those that a person can start now.
    pub handoffs: Vec<HandoffView>,
    pub workload: Option<WorkloadId>,
    /// The open ones, sub-agents' included.
    pub approvals: Vec<ApprovalView>,
    /// What it has changed in Business Central, or may have.
    pub changes: Vec<ChangeView>,
    pub usage: Usage,
    #[schemars(with = "String")]
    pub started: Timestamp,
    #[schemars(with = "String")]
    pub updated: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct PromptView {
    pub name: String,
    pub description: String,
    pub argument_hint: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct HandoffView {
    pub label: String,
    pub agent: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Delegation {
    pub run: RunId,
    pub agent: String,
    pub status: RunStatus,
    pub answer: Option<String>,
    pub error: Option<String>,
}

/// One line of Agent Work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct WorkView {
    pub run: RunId,
    pub conversation: ConversationId,
    pub agent: String,
    pub user: String,
    pub title: String,
    pub workload: Option<WorkloadId>,
    /// The run that delegated it.
    pub parent: Option<RunId>,
    pub status: RunStatus,
    pub calls: usize,
    pub changes: usize,
    pub usage: Usage,
    #[schemars(with = "String")]
    pub started: Timestamp,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CallView {
    pub id: CallId,
    pub verb: String,
    /// What the model said just before it, if it is the first call of its turn.
    pub preface: String,
    /// As the model wrote them; a string if that was not JSON.
    pub arguments: Box<RawValue>,
    pub status: CallStatus,
    pub verdict: Option<Verdict>,
    /// The last request that it put to a person, open or decided.
    pub approval: Option<ApprovalId>,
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
    /// What the approver changed or answered.
    pub edits: Values,
    /// The reason given for rejecting it.
    pub rejection: Option<String>,
    #[schemars(with = "String")]
    pub requested: Timestamp,
    pub approvers: Approvers,
    #[schemars(with = "String")]
    pub expires: Timestamp,
    pub card: Card,
    /// To the record in BC's web client, where that is known.
    pub link: Option<String>,
    /// What would be attached.
    pub files: Vec<FileView>,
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
    /// The number of the record, or of its header.
    pub document: Option<String>,
    /// To the record in BC's web client, where that is known.
    pub link: Option<String>,
    /// Where Business Central stored something other than what was sent.
    pub differences: Vec<Difference>,
}

impl RunView {
    pub(crate) fn new(config: &Config, run: &Run, descendants: &[Run], viewer: &str) -> Self {
        let family = || [run].into_iter().chain(descendants);
        let open = family().filter_map(|run| {
            Some(ApprovalView::new(config, run, run.approval(run.open_approval()?.id)?))
        });
        let file = |file| FileView::new(file, Some(run.id).filter(|_| viewer != run.context.user));
        let call = |(call, state): (&Call, &CallState)| {
            let files = state.result.iter().flat_map(|result| &result.files);
            let files = files
                .map(|it| FileView::new(it, Some(run.id).filter(|_| viewer != run.context.user)));
            let turn = run
                .rounds
                .iter()
                .map(|round| &round.turn)
                .find(|turn| turn.calls.first() == Some(call));
            let preface = turn.map(|turn| turn.text.clone()).unwrap_or_default();
            CallView { files: files.collect(), preface, ..CallView::new(call, state) }
        };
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
            files: run.start.files.iter().map(file).collect(),
            calls: run.calls().map(call).collect(),
            delegations: descendants.iter().map(Delegation::new).collect(),
            state: run.consequences().filter_map(|(_, it)| it.state()).last().map(str::to_owned),
            handed_to: run.handed_to().map(|(_, run)| run),
            handoffs: Vec::new(),
            workload: run.start.commission.workload.as_ref().map(|attempt| attempt.workload),
            approvals: open.collect(),
            changes: family()
                .flat_map(Run::writes)
                .filter_map(|it| ChangeView::linked(config, it))
                .collect(),
            usage: run.usage,
            started: run.started,
            updated: run.updated,
        }
    }

    /// Only `calls`, for an approver who may not see all that the run has read.
    pub(crate) fn limited_to(mut self, calls: &[CallId]) -> Self {
        self.calls.retain(|call| calls.contains(&call.id));
        self.calls.iter_mut().for_each(|call| call.preface.clear());
        self.approvals.retain(|approval| calls.contains(&approval.call));
        self.changes.retain(|change| calls.contains(&change.call));
        self.files.retain(|_| self.workload.is_some());
        self.delegations.clear();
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
            preface: String::new(),
            approval: state.approvals.last().map(|last| last.approval.id),
            arguments: arguments.unwrap_or_default(),
            status: state.status(),
            verdict: result
                .and_then(|it| it.verdict)
                .or(state.approvals.first().map(|_| Verdict::Confirmation)),
            text: result.map(|result| result.text.clone()),
            table: result.and_then(|result| result.table.clone()),
            files: result
                .iter()
                .flat_map(|result| &result.files)
                .map(|it| FileView::new(it, None))
                .collect(),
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

impl FileView {
    /// Someone other than its owner fetches it through the run that shows it to them.
    pub(crate) fn new(file: &File, through: Option<RunId>) -> Self {
        let query = through.map(|run| format!("?run={run}")).unwrap_or_default();
        Self {
            id: file.id,
            name: file.name.clone(),
            url: format!("/api/v1/files/{}{query}", file.id),
        }
    }
}

impl Delegation {
    fn new(run: &Run) -> Self {
        Self {
            run: run.id,
            agent: run.context.agent.clone(),
            status: run.status(),
            answer: run.answer().map(str::to_owned),
            error: run.end.as_ref().and_then(|end| end.error.clone()),
        }
    }
}

impl WorkView {
    pub(crate) fn new(run: &Run) -> Self {
        let workload = run.start.commission.workload.as_ref();
        let first_line = run.start.message.as_deref().and_then(|message| message.lines().next());
        let direct = || run.calls().next().map(|(call, _)| call.verb.as_str());
        // A workload's message may hold what someone with other rights has read.
        let title = workload.map(|it| it.kind.as_str()).or(first_line).or_else(direct);
        Self {
            run: run.id,
            conversation: run.start.conversation,
            agent: run.context.agent.clone(),
            user: run.context.user.clone(),
            title: title.unwrap_or_default().chars().take(100).collect(),
            workload: workload.map(|it| it.workload),
            parent: run.context.parent,
            status: run.status(),
            calls: run.calls().count(),
            changes: run.writes().filter_map(ChangeView::new).count(),
            usage: run.usage,
            started: run.started,
        }
    }
}

/// Changes in words for a model, each on a line of its own.
pub(crate) fn listed(changes: &[ChangeView]) -> String {
    const MOST: usize = 30;
    let lines = changes.iter().take(MOST).map(|it| {
        format!(
            "\n{} on {} ({}): {}",
            it.operation,
            it.tool,
            it.status,
            it.text.as_deref().unwrap_or_default()
        )
    });
    lines
        .chain(
            (changes.len() > MOST).then(|| format!("\nAnd {} more changes.", changes.len() - MOST)),
        )
        .collect()
}

impl ApprovalView {
    pub(crate) fn new(config: &Config, run: &Run, state: &ApprovalState) -> Self {
        let approval = &state.approval;
        let (status, decided_by) = match &state.ruling {
            None => ("open", None),
            Some(Ruling::Approved { by, .. }) => ("approved", Some(by.clone())),
            Some(Ruling::Rejected { by, .. }) => ("rejected", Some(by.clone())),
            Some(Ruling::Expired) => ("expired", None),
            Some(Ruling::Withdrawn) => ("withdrawn", None),
        };
        let (edits, rejection) = match &state.ruling {
            Some(Ruling::Approved { edits, .. }) => (edits.clone(), None),
            Some(Ruling::Rejected { reason, .. }) => (Values::new(), reason.clone()),
            _ => Default::default(),
        };
        let writes = run.call(approval.proposal.call).into_iter().flat_map(|call| &call.writes);
        Self {
            id: approval.id,
            call: approval.proposal.call,
            run: run.id,
            agent: run.context.agent.clone(),
            requester: run.acting_user().to_owned(),
            approvers: approval.approvers.clone(),
            expires: approval.expires,
            requested: state.requested,
            edits,
            rejection,
            card: approval.card.clone(),
            files: approval
                .plans
                .iter()
                .flat_map(|plan| &plan.attachments)
                .map(|it| FileView::new(it, Some(run.id)))
                .collect(),
            link: approval
                .plans
                .first()
                .and_then(|plan| links::to_record(config, plan, approval.card.document.as_deref())),
            changes: writes.filter_map(|it| ChangeView::linked(config, it)).collect(),
            status,
            decided_by,
        }
    }
}

impl ChangeView {
    fn linked(config: &Config, write: &WriteState) -> Option<Self> {
        let view = Self::new(write)?;
        let plan = write
            .intent
            .as_ref()
            .map(|intent| &intent.plan)
            .filter(|plan| plan.operation != Operation::Delete);
        Some(Self {
            link: plan.and_then(|plan| links::to_record(config, plan, view.document.as_deref())),
            ..view
        })
    }

    pub(crate) fn new(write: &WriteState) -> Option<Self> {
        let (intent, status) = (write.intent.as_ref()?, write.status());
        let differences = write.outcome.iter().flat_map(|outcome| &outcome.differences);
        // A header can outlive the refusal of its lines.
        let left_records = write.outcome.as_ref().is_some_and(|outcome| !outcome.stored.is_empty());
        (left_records
            || matches!(status, CallStatus::Ok | CallStatus::Unknown | CallStatus::Pending))
        .then(|| Self {
            id: intent.id,
            call: intent.call,
            company: intent.plan.company.clone(),
            tool: intent.plan.draft.tool.clone(),
            operation: intent.plan.operation.to_string(),
            text: write.outcome.as_ref().map(|outcome| outcome.text.clone()),
            // A number that the model was not told is a hidden field's.
            document: write.outcome.as_ref().and_then(|outcome| {
                let record = outcome.stored.first()?;
                record
                    .number
                    .clone()
                    .or(record.parent_number.clone())
                    .filter(|it| outcome.text.contains(it))
            }),
            link: None,
            differences: differences.filter(|difference| !difference.hidden).cloned().collect(),
            status,
        })
    }
}
