//! What is stored about a run, and the state machine that those events drive.
//!
//! These types are the stored format, and must go on reading what every release has stored. A
//! release that stores something which the one before would refuse or misread, such as a new
//! variant, raises [`FORMAT`]. Nothing here does I/O, and only making a fresh id reads the clock.

mod approval;
mod call;
mod card;
mod claim;
mod concern;
mod edits;
mod entry;
mod event;
mod ids;
mod message;
mod outcome;
mod posting;
mod preview;
mod run;
mod settlement;
mod status;
mod undo;
mod users;
mod waiting;
mod write;

pub use approval::{Approval, Approvers, Decision, Forwarding, Proposal, Ruling, Signature, Stake};
pub use call::{ApprovalState, CallState, CallStep, WriteState};
pub use card::{Card, CardField, CardName, CardTable, Subject, Total};
pub use claim::{Claim, Doubt, Source};
pub use concern::{Concern, ConcernKind};
pub use edits::{Edited, LineEdit};
pub use entry::{
    Administration, AdministrationEntry, Context, Entry, FORMAT, RunEntry, Unreadable,
};
pub use event::{
    Assignment, Attempt, Briefing, CallResult, Consequence, End, Event, Progress, Refusal, Stage,
    Start, Summary, Use, Verdict,
};
pub use ids::{ApprovalId, CallId, ConversationId, FileId, RunId, WorkloadId, WriteId};
pub use message::{Call, File, Message, Picture, Prefix, RawTurn, Turn, Usage, VerbSchema};
pub use outcome::{Difference, Outcome, RecordName, Remark, Sent, Stored};
pub use posting::Posting;
pub use preview::Preview;
pub use run::{Illegal, Round, Run, Step};
pub use settlement::Settlement;
pub use status::{CallStatus, EndCause, Invocation, Layer, RunStatus};
pub use undo::{Undo, Undoing};
pub use waiting::{Outage, Postponement};
pub use write::{
    Change, Child, Draft, Intent, Key, Movement, Operation, Plan, SimilarWrites, Values,
};

/// Keeps stored events short: a field that holds its default is left out.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
