//! Drives runs: asks the model, takes each call through the gate, and journals every step.
//!
//! Every front end uses a [`Runtime`], and holds no rule of its own.

mod activity;
mod administration;
mod client;
mod cluster;
mod conversations;
mod decide;
mod deployment;
mod describe;
mod driver;
mod earlier;
mod error;
mod family;
mod feed;
mod follow;
mod foreign;
mod handoffs;
mod links;
mod opening;
mod operations;
mod prompt;
mod runtime;
mod secrets;
mod settle;
mod setup;
mod sight;
mod sign_in;
mod start;
mod states;
mod tend;
mod tokens;
mod uploads;
mod verbs;
mod view;
mod workloads;

pub use administration::{
    Applied, Description, EffectiveRight, FieldSchema, Finding, Health, ToolSchema,
};
pub use client::{Called, Client, ClientVerb};
pub use countersign_erp::Discovered;
pub use decide::{Choice, Decide};
pub use error::Error;
pub use follow::Updates;
pub use operations::{Limits, Refusal, Restored};
pub use runtime::{Options, Runtime};
pub use secrets::SecretSource;
pub use settle::UnknownWrite;
pub use sign_in::{Callback, Entry, Flow, SHORTEST_PASSWORD, SignedIn};
pub use start::{Ask, DirectCall, Handle};
pub use tokens::{Bearer, Scope};
pub use uploads::Uploaded;
pub use verbs::{Context, Effect, Failure, Offer, Tool};
pub use view::{
    AgentView, ApprovalView, CallView, ChangeView, Delegation, FileView, HandoffView, PromptView,
    Response, RunView, Update, WorkView,
};
pub use workloads::{NewWorkload, WorkloadView};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A poisoned lock here guards only a cache or a registry, which stays usable.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
