//! A write that waits for Business Central.

use countersign_journal::{CallId, Run};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct OutageView {
    pub call: CallId,
    /// What the last try met with.
    pub cause: String,
    #[schemars(with = "String")]
    pub since: Timestamp,
    /// Absent while it is being tried.
    #[schemars(with = "Option<String>")]
    pub retry_at: Option<Timestamp>,
    /// How many of the call's rows have yet to be sent.
    pub unsent_rows: usize,
}

impl OutageView {
    pub(crate) fn of(run: &Run) -> Option<Self> {
        run.unanswered().find_map(|(call, state)| {
            let outage = state.outage.as_ref()?;
            Some(Self {
                call: call.id,
                cause: outage.cause.clone(),
                since: outage.since,
                retry_at: outage.retry_at,
                unsent_rows: state.proposal()?.changes.len().saturating_sub(state.writes.len()),
            })
        })
    }
}
