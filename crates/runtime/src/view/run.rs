//! A run, with what its sub-agents have done.

use countersign_engine::list_unsupported;
use countersign_journal::{
    CallId, Claim, ConversationId, EndCause, File, Run, RunId, RunStatus, Usage, WorkloadId,
};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{ApprovalView, CallView, ChangeView, FileView, OutageView, Presenter};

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
    /// The amounts, record numbers and file names in the answer, each with its source.
    pub claims: Vec<Claim>,
    /// Those of them that nothing backs, as they were written.
    pub unsupported: Vec<String>,
    /// Why it failed or was cancelled.
    pub error: Option<String>,
    /// The same for a program.
    pub error_code: Option<EndCause>,
    /// The model of its last turn; `scripted` is no model at all.
    pub model: Option<String>,
    /// What came with the message.
    pub files: Vec<FileView>,
    /// The pictures that a provider refused, and that the model has therefore not seen.
    pub unseen: Vec<String>,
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
    /// Which attempt at that workload it is part of, from 1.
    pub attempt: Option<u32>,
    /// The open ones, sub-agents' included.
    pub approvals: Vec<ApprovalView>,
    /// Present while a write of its own or of a sub-agent waits for Business Central.
    pub outage: Option<OutageView>,
    /// What it has changed in Business Central, or may have.
    pub changes: Vec<ChangeView>,
    /// It or a sub-agent asked for a change, whatever came of that.
    pub tried_to_write: bool,
    /// It called a program's own tool, which may have done anything.
    #[serde(skip)]
    pub(crate) has_acted_unseen: bool,
    pub usage: Usage,
    /// Its events after this one are not in this view yet.
    pub last_event: u64,
    #[schemars(with = "String")]
    pub started: Timestamp,
    #[schemars(with = "String")]
    pub updated: Timestamp,
}

impl RunView {
    pub(crate) fn new(
        presenter: Presenter<'_>,
        run: &Run,
        descendants: &[Run],
        viewer: &str,
    ) -> Self {
        let Presenter { policy, verbs, now } = presenter;
        let config = &policy.config;
        let family = || [run].into_iter().chain(descendants);
        let open = family().flat_map(|run| {
            let states = run.open_approvals().filter_map(|open| run.approval(open.id));
            states.map(move |state| ApprovalView::new(policy, run, state, now))
        });
        // In a workload, a file belongs to whoever was acting when it was made.
        let owns_files = viewer == run.context.user && run.start.assignment.workload.is_none();
        let file = |file: &File| FileView::new(file, (!owns_files).then_some(run.id));
        let mut calls = Vec::new();
        for round in &run.rounds {
            let mut preface = Some(&round.turn.text);
            calls.extend(round.iter().map(|(call, state)| CallView {
                files: state.result.iter().flat_map(|result| &result.files).map(file).collect(),
                preface: preface.take().cloned().unwrap_or_default(),
                ..CallView::new(verbs, call, state)
            }));
        }
        Self {
            id: run.id,
            conversation: run.start.conversation,
            agent: run.context.agent.clone(),
            user: run.context.user.clone(),
            status: run.status(),
            message: run.start.message.clone(),
            answer: run.answer().map(str::to_owned),
            claims: run.end.as_ref().map(|end| end.claims.clone()).unwrap_or_default(),
            unsupported: run.unsupported(),
            unseen: run
                .refusals
                .iter()
                .flat_map(|(_, it)| &it.files)
                .map(|it| it.name.clone())
                .collect(),
            error: run.end.as_ref().and_then(|end| end.error.clone()),
            error_code: run.end.as_ref().and_then(|end| end.cause),
            model: run.rounds.last().map(|it| it.turn.model.clone()).filter(|it| !it.is_empty()),
            files: run.start.files.iter().map(file).collect(),
            calls,
            delegations: descendants.iter().map(Delegation::new).collect(),
            state: run.states().last().map(|(_, state)| state.to_owned()),
            handed_to: run.handed_to().map(|(_, run)| run),
            handoffs: Vec::new(),
            workload: run.attempt().map(|attempt| attempt.workload),
            attempt: run.attempt().map(|attempt| attempt.number),
            approvals: open.collect(),
            outage: family().find_map(OutageView::of),
            changes: family()
                .flat_map(Run::writes)
                .filter_map(|it| ChangeView::linked(config, it))
                .collect(),
            tried_to_write: family()
                .flat_map(Run::calls)
                .any(|(it, _)| verbs.only_proposes(&it.verb)),
            has_acted_unseen: family()
                .flat_map(Run::calls)
                .any(|(it, _)| verbs.acts_unseen(&it.verb)),
            usage: run.usage,
            last_event: run.sequence,
            started: run.started,
            updated: run.updated,
        }
    }

    /// Only `calls` and `uploads`, for someone who may not see all that the run has read.
    pub(crate) fn limited_to(mut self, calls: &[CallId], uploads: &[File]) -> Self {
        self.calls.retain(|call| calls.contains(&call.id));
        self.calls.iter_mut().for_each(|call| call.preface.clear());
        self.approvals.retain(|approval| calls.contains(&approval.call));
        self.changes.retain(|change| calls.contains(&change.call));
        self.files.retain(|file| uploads.iter().any(|upload| upload.id == file.id));
        self.delegations.clear();
        self.outage.take_if(|outage| !calls.contains(&outage.call));
        Self { message: None, answer: None, claims: Vec::new(), unsupported: Vec::new(), ..self }
    }

    /// For the reader of an answer that has figures which nothing backs.
    pub fn unsupported_notice(&self) -> Option<String> {
        (!self.unsupported.is_empty()).then(|| unsupported_in("answer", &self.unsupported))
    }

    pub fn unseen_notice(&self) -> Option<String> {
        let names = Some(self.unseen.join(", ")).filter(|it| !it.is_empty())?;
        Some(format!(
            "The model's provider refused {names}, so the agent went on without seeing what is pictured there."
        ))
    }

    /// An answer may speak of a change that never was, so one with no receipts is followed by this.
    pub fn unchanged_notice(&self) -> Option<&'static str> {
        let is_unchanged = self.changes.is_empty() && !self.has_acted_unseen;
        (self.answer.is_some() && is_unchanged).then_some(match self.tried_to_write {
            false if self.calls.is_empty() => {
                "This reply changed nothing in Business Central, and sent nothing. Nothing was looked up for it."
            }
            true => "The agent asked for a change, but none was made and nothing was sent.",
            false => "This reply changed nothing in Business Central, and sent nothing.",
        })
    }
}

pub(super) fn unsupported_in(what: &str, unsupported: &[String]) -> String {
    format!(
        "Check these in the {what}: {}. They are in no result, file or message, or in another \
         currency, so the model may have made them up or worked them out itself.",
        list_unsupported(unsupported)
    )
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
