//! The events of a run.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Approval, CallId, ConversationId, Decision, File, FileId, Intent, Outcome, Preview, Proposal,
    RunId, Settlement, Turn, Usage, WorkloadId, is_default,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Started(Start),
    Turn(Turn),
    /// Tokens of a reply that is no turn: a summary, or one that was cut off.
    Spent(Usage),
    Summarised(Summary),
    Reached(Progress),
    Requested(Box<Approval>),
    Decided(Decision),
    Intent(Box<Intent>),
    Outcome(Outcome),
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
    #[serde(default, skip_serializing_if = "is_default")]
    pub commission: Commission,
}

/// On what terms a run works, where it is more than a plain message.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Commission {
    /// The agents that delegated it, outermost first.
    #[serde(skip_serializing_if = "is_default")]
    pub above: Vec<String>,
    /// The agents that handed it on since a person last did, first to last.
    #[serde(skip_serializing_if = "is_default")]
    pub handed: Vec<String>,
    /// The run that handed it off, by itself or through a person.
    #[serde(skip_serializing_if = "is_default")]
    pub predecessor: Option<RunId>,
    #[serde(skip_serializing_if = "is_default")]
    pub workload: Option<Attempt>,
    /// A slash command's model, and its list that narrows the agent's `tools`.
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub tools: Option<Vec<String>>,
    /// Those of its files that hold no text, and are shown to the model instead.
    #[serde(skip_serializing_if = "is_default")]
    pub pictures: Vec<FileId>,
    /// It is a direct call by an outside model, such as an MCP client's.
    #[serde(skip_serializing_if = "is_default")]
    pub client: bool,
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
    /// That sub-agent waits for a person, and so does this run.
    Suspended { seconds: u32 },
}

/// Declares an enum whose variants have one name in storage, in the API and on the screen.
macro_rules! named {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal),* $(,)? }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        $(#[$meta])*
        pub enum $name { $($(#[$doc])* #[serde(rename = $text)] $variant),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }

            pub fn named(text: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|it| it.name() == text)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

named!(
    #[derive(Default)]
    Invocation {
        /// Loops until the model stops calling tools.
        #[default]
        Automatic = "automatic",
        /// Runs one round of calls and returns their results.
        ToolsOnly = "tools-only",
        /// Returns the proposed calls and runs none.
        Manual = "manual",
    }
);

named!(RunStatus {
    Running = "running",
    Waiting = "waiting",
    Completed = "completed",
    Failed = "failed",
    Cancelled = "cancelled",
});

named!(CallStatus {
    Ok = "ok",
    Denied = "denied",
    Invalid = "invalid",
    Failed = "failed",
    Pending = "pending",
    Rejected = "rejected",
    Conflict = "conflict",
    Unknown = "unknown",
    Cancelled = "cancelled",
    Proposed = "proposed",
});

named!(
    /// The layers of the gate, in the order in which they are asked.
    Layer {
        AgentUsers = "agent-users",
        ToolConfiguration = "tool-configuration",
        AllowWriteOperations = "allow-write-operations",
        ToolSetting = "tool-setting",
        AgentPermissions = "agent-permissions",
        UserPermissions = "user-permissions",
        Profile = "profile",
        Delegation = "delegation",
        FieldRule = "field-rule",
        RowFilter = "row-filter",
        ApprovalRule = "approval-rule",
        Check = "check",
    }
);

impl RunStatus {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Running | Self::Waiting)
    }
}

/// The one result of a call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallResult {
    pub call: CallId,
    pub status: CallStatus,
    /// What the model was told.
    pub text: String,
    /// What the person is shown.
    #[serde(default, skip_serializing_if = "is_default")]
    pub table: Option<Preview>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<File>,
    /// What a person should know about the table and the files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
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
            table: None,
            notes: Vec::new(),
            files: Vec::new(),
            verdict: None,
            uses: Vec::new(),
            detail: None,
            consequence: None,
            untrusted: false,
        }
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
}
