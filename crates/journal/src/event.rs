//! The events of a run.

use std::fmt;

use countersign_table::Worded;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Approval, CallId, CallStatus, Card, Claim, ConversationId, Decision, Doubt, EndCause, File,
    FileId, Forwarding, Intent, Invocation, Layer, Outcome, Postponement, Preview, Proposal, RunId,
    RunStatus, Settlement, Turn, Usage, WorkloadId, is_default,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Started(Start),
    Turn(Turn),
    /// Tokens of a reply that is no turn: a summary, or one that was cut off.
    Spent(Usage),
    Summarised(Summary),
    Doubted(Doubt),
    Refused(Refusal),
    Reached(Progress),
    Requested(Box<Approval>),
    Forwarded(Forwarding),
    Decided(Decision),
    Intent(Box<Intent>),
    Outcome(Outcome),
    Postponed(Postponement),
    /// A postponed write is taken up again.
    Retried {
        call: CallId,
    },
    Result(CallResult),
    Settled(Settlement),
    /// A node took the run up after its driver had gone.
    Recovered,
    Ended(End),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    pub conversation: ConversationId,
    /// How many runs the conversation had before this one.
    pub ordinal: u32,
    /// Absent for a direct call, whose one turn follows at once.
    pub message: Option<String>,
    /// What the runtime tells the model after the message.
    #[serde(default, skip_serializing_if = "is_default")]
    pub context: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<File>,
    /// The conversation holds text from outside, which may carry instructions.
    #[serde(default, skip_serializing_if = "is_default")]
    pub untrusted: bool,
    pub invocation: Invocation,
    /// Digest of the conversation's [`crate::Prefix`]; absent for a direct call.
    pub prefix: Option<String>,
    #[serde(rename = "commission", default, skip_serializing_if = "is_default")]
    pub assignment: Assignment,
    /// What `context` tells the model that no later message need repeat.
    #[serde(default, skip_serializing_if = "is_default")]
    pub briefed: Vec<Briefing>,
}

/// Something that a conversation's model is told once.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Briefing {
    Today(Date),
    /// The instruction file of this name.
    Instructions(String),
    /// What became of the sub-agent that went on alone in this run.
    Report(RunId),
    /// A list of tools, by its digest. It is recorded only once some tool could not be described.
    Tools(String),
    /// How the companies keep their books, by the digest of what was told.
    Books(String),
}

/// Where a run's work comes from and what narrows it, where it is more than a plain message.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Assignment {
    /// The agents that delegated it, outermost first.
    #[serde(rename = "above", skip_serializing_if = "is_default")]
    pub delegated_by: Vec<String>,
    /// The agents that handed it on since a person last did, first to last.
    #[serde(rename = "handed", skip_serializing_if = "is_default")]
    pub handed_on_by: Vec<String>,
    /// The run that handed it off, by itself or through a person.
    #[serde(skip_serializing_if = "is_default")]
    pub predecessor: Option<RunId>,
    /// What the person had asked, if a handoff brought that along.
    #[serde(skip_serializing_if = "is_default")]
    pub request: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub workload: Option<Attempt>,
    /// A slash command's model, and its list that narrows the agent's `tools`.
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub tools: Option<Vec<String>>,
    /// Those of its files that the model is shown.
    #[serde(skip_serializing_if = "is_default")]
    pub pictures: Vec<FileId>,
    /// It is a direct call by an outside model, such as an MCP client's.
    #[serde(rename = "client", skip_serializing_if = "is_default")]
    pub is_mcp_call: bool,
}

/// One processing of a workload.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    pub workload: WorkloadId,
    /// The workload's type.
    pub kind: String,
    /// From 1.
    pub number: u32,
    /// Writes are proposed and never sent.
    pub trial: bool,
}

/// Pictures that a provider would not take. From here on the model is told only their names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub files: Vec<File>,
    pub cause: String,
}

/// Stands for all of the conversation before it, but for the run's message and its last rounds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub text: String,
    /// The first of the run's rounds that stays as it is.
    pub from_round: usize,
}

/// What a call's result changes about its run or conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Consequence {
    /// The agent entered this state.
    State(String),
    /// This agent took the work on, in the call's run, and so this run is complete.
    HandedTo(String),
    /// The call's sub-agent goes on alone.
    Detached,
    /// This user answered a request of the call's sub-agent, and so acts for the workload now.
    AnsweredBy(String),
    /// The model read what the MCP server behind this tool says of itself.
    Described(String),
}

/// How far a call has got, where a restart must not begin it afresh.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub call: CallId,
    pub stage: Stage,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// The rows of a bulk write that needs no approval. Working them out again halfway would
    /// raise a price twice.
    Frozen(Box<Proposal>),
    /// A registered tool with side effects was started, and must not be started again.
    Begun,
    /// A sub-agent works on it, in the run that [`crate::RunId::of`] names.
    Delegated { seconds: u32 },
    /// That sub-agent waits, and so does this run.
    Suspended { seconds: u32 },
}

/// The one result of a call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallResult {
    pub call: CallId,
    pub status: CallStatus,
    /// What the model was told.
    pub text: String,
    /// Why it did not succeed, for a person. Absent where there are only words for the model.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    /// The company that it is of, where its user can work in several.
    #[serde(default, skip_serializing_if = "is_default")]
    pub company: Option<String>,
    /// What `text` tells the model that no later result need repeat.
    #[serde(default, skip_serializing_if = "is_default")]
    pub briefed: Vec<Briefing>,
    /// What the person is shown.
    #[serde(default, skip_serializing_if = "is_default")]
    pub table: Option<Preview>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<File>,
    /// Those that the model is shown, after the results of its round.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pictures: Vec<File>,
    /// What a person should know about the table and the files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
    /// The figures and names that nothing backs, in a letter that it wrote or was asked to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unsupported: Vec<String>,
    /// The card that a trial run would have put to a person.
    #[serde(default, skip_serializing_if = "is_default", serialize_with = "Card::store_if_any")]
    pub card: Option<Box<Card>>,
    /// Absent where the call never reached the gate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub verdict: Option<Verdict>,
    /// The rights that a read used. A write's are on its intent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub uses: Vec<Use>,
    /// BC's own words, unmasked, for the audit trail.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub consequence: Option<Consequence>,
    /// It brings text from outside into the conversation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub untrusted: bool,
}

impl CallResult {
    pub fn new(call: CallId, status: CallStatus, text: impl Into<String>) -> Self {
        Self {
            call,
            status,
            text: text.into(),
            reason: None,
            company: None,
            briefed: Vec::new(),
            pictures: Vec::new(),
            table: None,
            notes: Vec::new(),
            files: Vec::new(),
            unsupported: Vec::new(),
            card: None,
            verdict: None,
            uses: Vec::new(),
            detail: None,
            consequence: None,
            untrusted: false,
        }
    }

    /// For a call that did not succeed, where there are words for a person too.
    pub fn explained(call: CallId, status: CallStatus, why: Worded) -> Self {
        Self { reason: Some(why.for_people), ..Self::new(call, status, why.for_model) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Allowed,
    Confirmation,
    Denied(Layer),
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Allowed => f.write_str("allowed"),
            Self::Confirmation => f.write_str("needs confirmation"),
            Self::Denied(layer) => write!(f, "denied by {layer}"),
        }
    }
}

/// One right that a call needed, as a permission set would grant it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Use {
    /// `customers`, or `salesInvoices.send` for an action.
    pub object: String,
    /// One of `RIMDX`.
    pub right: char,
    pub company: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct End {
    pub status: RunStatus,
    /// Why it failed or was cancelled.
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: Option<String>,
    /// Absent too in a run that release 0.1.0 ended.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cause: Option<EndCause>,
    /// Of its answer, in their order. Release 0.1.0 checked none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub claims: Vec<Claim>,
}

impl End {
    pub const COMPLETED: Self =
        Self { status: RunStatus::Completed, error: None, cause: None, claims: Vec::new() };

    /// `error` is for a person.
    pub fn early(cause: EndCause, error: impl Into<String>) -> Self {
        let status = match cause {
            EndCause::Interrupted | EndCause::BackupRestored => RunStatus::Cancelled,
            _ => RunStatus::Failed,
        };
        Self { status, error: Some(error.into()), cause: Some(cause), claims: Vec::new() }
    }
}
