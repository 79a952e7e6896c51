//! Undoing from a receipt, with no model.

use countersign_engine::UNDO;
use countersign_journal::{CallId, RunId};
use serde_json::json;

use super::{NewCall, Work, idempotency};
use crate::{Code, Error, Handle, Result};

impl Work {
    /// Calls `undo` through the agent that made the write, and always asks a person before anything
    /// is sent. While that request is open, asking again gives the same run.
    pub async fn undo(&self, call: CallId) -> Result<Handle> {
        let Some(id) = self.node.store.call_run(call).await? else {
            return Err(Error::NoWriteOfCall(call));
        };
        let run = self.node.engine.runs.load(id).await?;
        match self.view(&run).await {
            Ok(view) if view.changes.iter().any(|change| change.call == call) => {}
            Err(error) if error.code() != Code::NotFound => return Err(error),
            _ => return Err(Error::NoWriteOfCall(call)),
        }

        // Each try's key is made from the run before it, so two clicks at once agree on theirs.
        let key = |after: Option<RunId>| {
            format!("undo {call} {}", after.map(|run| run.to_string()).unwrap_or_default())
        };
        let mut last = None;
        while let Some(request) = idempotency(self.user(), Some(&key(last)), String::new)?
            && let Some((run, _)) = self.node.store.idempotent(&request).await?
        {
            last = Some(run);
        }
        if let Some(last) = last
            && !self.node.engine.runs.load(last).await?.status().has_ended()
        {
            return Ok(self.handle(last));
        }
        self.call(NewCall {
            agent: Some(run.context.agent),
            verb: UNDO.to_owned(),
            arguments: json!({"call": call, "confirm": true}).to_string(),
            files: Vec::new(),
            idempotency_key: Some(key(last)),
        })
        .await
    }
}
