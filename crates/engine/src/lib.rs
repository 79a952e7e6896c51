//! Drives runs: asks the model, takes each call through the gate, and journals every step.
//!
//! It is told on whose rights to work, and does not ask who is calling. That is for the runtime,
//! which is its only user.

mod agent;
mod backing;
mod companies;
mod consult;
mod control;
mod deployment;
mod driver;
mod engine;
mod error;
mod files;
mod findings;
pub mod follow_up;
pub mod handoffs;
pub mod mcp;
mod node;
mod opening;
mod prior_work;
pub mod prompt;
mod recorder;
mod restore;
mod runs;
mod shortfalls;
mod states;
mod suggestions;
mod verbs;

pub use agent::BoundAgent;
pub use backing::list_unsupported;
pub use companies::UsableCompany;
pub use consult::Grounds;
pub use control::unless_conflict;
pub use deployment::{Deployment, Deployments};
pub use driver::{Driver, OnText};
pub use engine::{Engine, Options};
pub use error::Error;
pub use files::{Files, Intake, MOST_FILE_NAME_BYTES, Taken};
pub use node::{Admission, Limits, LiveUpdate, Refusal, RunSlot, Share, Tail, Waiter};
pub use opening::{Opening, Task};
pub use prior_work::prior_work;
pub use restore::Restored;
pub use runs::Runs;
pub use shortfalls::{Shortfall, shortfalls};
pub use suggestions::suggestions;
pub use verbs::run_report::rehearse;
pub use verbs::{ANSWER, Context, Effect, Failure, McpUse, Offer, Tool, UNDO, Verbs, arguments};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A poisoned lock here guards only a cache or a registry, which stays usable.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
