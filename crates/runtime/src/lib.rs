//! What each person may do with agents, their work and their set-up.
//!
//! A front end holds a [`Portal`], and opens one part of it for a [`Principal`]. Opening checks
//! their authority, so a front end holds no rule of its own. Whoever has opened the store holds the
//! [`Runtime`], which opens every part for anyone.

mod account;
mod approvals;
mod audit;
mod code;
mod error;
mod handle;
mod housekeeping;
mod inbox;
mod inspection;
mod maintenance;
mod mcp_client;
mod nesting;
mod node;
mod notices;
mod page;
mod portal;
mod runtime;
mod schedule;
mod setup;
mod sign_in;
mod unknown_writes;
mod view;
mod viewer;
mod work;

pub use account::Account;
pub use approvals::{Approvals, Choice, Decide, Forward};
pub use audit::Audit;
pub use code::{Class, Code};
pub use countersign_access::{
    Authority, Callback, Flow, LinkTarget, Principal, SHORTEST_PASSWORD, Scope, SecretSource,
};
pub use countersign_engine::{
    Context, Effect, Failure, Limits, McpUse, Offer, Options, Refusal, Restored, Share, Shortfall,
    Tool,
};
pub use countersign_erp::{Discovered, WriteEvidence};
pub use countersign_store::{
    ConfigurationChange, Conversation, Memory, Spending, StoredFile, Token, audit as trail,
};
pub use error::Error;
pub use handle::Handle;
pub use inbox::{ApprovalCounts, ApprovalFilter, Decider, Inbox};
pub use inspection::{
    Description, EffectiveRight, FieldSchema, Inspection, RightVerdict, ToolSchema,
};
pub use maintenance::Maintenance;
pub use mcp_client::{Called, McpClient, McpVerb};
pub use page::{Page, Paging};
pub use portal::Portal;
pub use runtime::{Ask, DirectCall, Runtime};
pub use setup::{Applied, Finding, Health, Revision, Setup, ToolCheck};
pub use sign_in::SignIn;
pub use view::{
    AgentView, ApprovalStatus, ApprovalView, CallView, ChangeView, DeciderView, Delegation,
    FileView, HandoffView, OutageView, PromptView, RequestStep, Response, RunView, ShortfallView,
    UndoStatus, UnknownCall, UnknownCalls, UnknownWrite, Update, WorkView, WorkloadOutcome,
    WorkloadTypeView, WorkloadView,
};
pub use viewer::{ReadingView, Updates, Viewer};
pub use work::{NewCall, NewRun, NewWorkload, Uploaded, Work};

use node::Node;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A poisoned lock here guards only a cache, which stays usable.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
