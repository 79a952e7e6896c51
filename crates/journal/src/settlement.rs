//! The end of a write whose outcome was unknown.

use serde::{Deserialize, Serialize};

use crate::run::ensure;
use crate::{CallStatus, Illegal, Outcome, Remark, WriteId, WriteState, is_default};

/// A finding on a write whose outcome was unknown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settlement {
    pub write: WriteId,
    /// Absent where a look in Business Central proved it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by: Option<String>,
    pub happened: bool,
    /// What is now known of a write that happened. It takes the unknown outcome's place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outcome: Option<Box<Outcome>>,
}

impl WriteState {
    /// A write is settled once. Its files and prices are sent only after that is on disk, so the
    /// same finding may come again to say what became of them.
    pub(crate) fn settle(&mut self, mut settlement: Settlement) -> Result<(), Illegal> {
        let found = settlement.outcome.take();
        let in_doubt = |remark: &Remark| matches!(remark, Remark::PerhapsAttached { .. });
        let is_open = |it: &Outcome| it.may_be_repriced() || it.remarks.iter().any(in_doubt);
        let tells_more = self.settlement.as_ref() == Some(&settlement)
            && found.is_some()
            && self.outcome.as_ref().is_some_and(is_open);
        ensure(self.status() == CallStatus::Unknown || tells_more, "no such unknown write")?;
        ensure(settlement.happened || found.is_none(), "what did not happen has no outcome")?;
        self.outcome = found.map(|it| *it).or(self.outcome.take());
        self.settlement = Some(settlement);
        Ok(())
    }
}
