//! Writes whose outcome is unknown. The rows of one call are looked for and settled together.

mod looks;
mod settle;

use std::collections::BTreeMap;

use countersign_config::Role;
use countersign_engine::Deployment;
use countersign_journal::{CallId, CallStatus, Intent, Run, RunId, WriteId, WriteState};
use jiff::{SignedDuration, Timestamp};

pub(crate) use self::looks::{Look, Looks, Sighting, look};
pub(crate) use self::settle::{by_hand, by_reading, those_due};
use crate::{Error, Node, Result};

/// BC gives up on any request after this long, so until then it may still be carrying one out.
/// It counts from the outcome, since a request can wait long after its intent for a turn.
const OPERATION_LIMIT: SignedDuration = SignedDuration::from_mins(10);

/// One unknown write.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub write: &'a WriteState,
    pub intent: &'a Intent,
}

impl Row<'_> {
    pub fn deniable_from(self) -> Timestamp {
        self.write.concluded + OPERATION_LIMIT
    }
}

pub(crate) fn rows(run: &Run, call: CallId) -> Vec<Row<'_>> {
    let writes = run.call(call).into_iter().flat_map(|state| &state.writes);
    let unknown = writes.filter(|write| write.status() == CallStatus::Unknown);
    unknown.filter_map(|write| Some(Row { write, intent: write.intent.as_ref()? })).collect()
}

/// The calls that have unknown writes, oldest first, each with its run.
pub(crate) async fn calls(node: &Node) -> Result<BTreeMap<CallId, RunId>> {
    Ok(node.store.unsettled_calls().await?.into_iter().collect())
}

/// The run of a call that has unknown writes, if `user` may settle them.
pub(crate) async fn run_to_settle(node: &Node, user: &str, call: CallId) -> Result<Run> {
    let run = node.store.call_run(call).await?.ok_or(Error::NoUnknownCall(call))?;
    let run = node.engine.runs.load(run).await?;
    if !may_settle(&*node.deployment().await?, &run, call, user) {
        return Err(Error::NoUnknownCall(call));
    }
    match run.call(call) {
        Some(state) if rows(&run, call).is_empty() => Err(Error::AlreadySettled(state.status())),
        _ => Ok(run),
    }
}

pub(crate) async fn settle_one(node: &Node, user: &str, id: WriteId, happened: bool) -> Result<()> {
    let run = node.store.write_run(id).await?.ok_or(Error::NoWrite(id))?;
    let run = node.engine.runs.load(run).await?;
    let deployment = node.deployment().await?;
    let intent = run.writes().filter_map(|write| write.intent.as_ref()).find(|it| it.id == id);
    let call = intent.map(|it| it.call).filter(|call| may_settle(&deployment, &run, *call, user));
    let call = call.ok_or(Error::NoWrite(id))?;
    by_hand(node, user, &run, call, Some(&[id]), happened).await.map(drop)
}

/// All rows of a call have the same approvers.
pub(crate) fn may_settle(deployment: &Deployment, run: &Run, call: CallId, user: &str) -> bool {
    let mut writes = run.call(call).into_iter().flat_map(|state| &state.writes);
    let intent = writes.find_map(|write| write.intent.as_ref());
    run.context.user == user
        || run.acting_user() == user
        || intent.is_some_and(|intent| intent.approvers.iter().any(|it| it == user))
        || deployment.has_role(user, Role::Admin)
}
