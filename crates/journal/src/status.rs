//! Statuses and the like, each of which has one name in storage, in the API and on the screen.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
        BusinessCentralPermissions = "business-central-permissions",
        Profile = "profile",
        Delegation = "delegation",
        FieldRule = "field-rule",
        RowFilter = "row-filter",
        ApprovalRule = "approval-rule",
        Check = "check",
    }
);

named!(
    /// Why a run ended before it was complete.
    EndCause {
        /// A person stopped it, or sent another message.
        Interrupted = "interrupted",
        BackupRestored = "backup-restored",
        /// Its user may no longer use its agent.
        NotAllowed = "not-allowed",
        /// It reached one of its agent's `caps`.
        CapReached = "cap-reached",
        BudgetSpent = "budget-spent",
        /// Its agent names no provider and model.
        NoModel = "no-model",
        ProviderFailed = "provider-failed",
        /// It does not fit the model's context, even as a summary.
        ContextOverflow = "context-overflow",
        /// Its model kept writing calls out as text.
        CallAsText = "call-as-text",
        /// It was taken up again too often.
        BrokeOff = "broke-off",
    }
);

impl RunStatus {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Running | Self::Waiting)
    }
}
