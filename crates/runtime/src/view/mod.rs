//! What front ends show. A view holds no hidden field and none of BC's unmasked words.

mod approval;
mod call;
mod change;
mod links;
mod listing;
mod message;
mod outage;
mod outcome;
mod receipt;
mod run;
mod unknown;
mod update;
mod workload;

use countersign_engine::Verbs;
use countersign_policy::Policy;
use jiff::Timestamp;

pub use approval::{ApprovalStatus, ApprovalView, DeciderView, RequestStep};
pub use call::{CallView, FileView, Response};
pub use change::{ChangeView, UndoStatus};
pub use listing::{AgentView, PromptView, WorkView, WorkloadTypeView};
pub use outage::OutageView;
pub use outcome::{ShortfallView, WorkloadOutcome};
pub use run::{Delegation, HandoffView, RunView};
pub use unknown::{UnknownCall, UnknownCalls, UnknownWrite};
pub use update::Update;
pub use workload::WorkloadView;
pub(crate) use workload::{last_attempt, workload_status};

/// What a view is made from, besides the journal.
#[derive(Clone, Copy)]
pub(crate) struct Presenter<'a> {
    pub policy: &'a Policy,
    pub verbs: &'a Verbs,
    pub now: Timestamp,
}
