//! The events of a run.

use std::fmt;

use countersign_table::Table;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Approval, CallId, ConversationId, Decision, File, Intent, Outcome, Proposal, Settlement, Turn,
    is_default,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Started(Start),
    Turn(Turn),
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
    pub table: Option<Table>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<File>,
    /// Absent where the call never reached the gate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub verdict: Option<Verdict>,
    /// The rights that a read used. A write's are on its intent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub uses: Vec<Use>,
    /// BC's own words, unmasked, for the audit trail.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: Option<String>,
}

impl CallResult {
    pub fn new(call: CallId, status: CallStatus, text: impl Into<String>) -> Self {
        Self {
            call,
            status,
            text: text.into(),
            table: None,
            files: Vec::new(),
            verdict: None,
            uses: Vec::new(),
            detail: None,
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
