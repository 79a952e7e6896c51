//! What front ends show. A view holds no hidden field and none of BC's unmasked words.

mod approval;
mod call;
mod change;
mod listing;
mod run;
mod update;

pub use approval::ApprovalView;
pub use call::{CallView, FileView, Response};
pub use change::ChangeView;
pub(crate) use change::listed;
pub use listing::{AgentView, PromptView, WorkView};
pub use run::{Delegation, HandoffView, RunView};
pub use update::Update;
