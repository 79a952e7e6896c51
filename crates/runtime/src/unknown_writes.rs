//! Writes whose outcome is unknown, and a person's finding on them.

use countersign_config::Role;
use countersign_engine::Deployment;
use countersign_journal::{
    CallStatus, Event, Intent, Run, RunId, RunStatus, Settlement, WriteId, WriteState,
};
use countersign_table::Table;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Node, Result};

/// BC gives up on any request after this long, so until then it may still be carrying one out.
/// It counts from the outcome, since a request can wait long after its intent for a turn.
const OPERATION_LIMIT: SignedDuration = SignedDuration::from_mins(10);
const MOST_MATCHES: usize = 10;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct UnknownWrite {
    pub id: WriteId,
    pub run: RunId,
    pub user: String,
    pub company: String,
    pub tool: String,
    pub operation: String,
    #[schemars(with = "String")]
    pub sent: Timestamp,
    /// Before this, "it did not happen" is refused.
    #[schemars(with = "String")]
    pub deniable_from: Timestamp,
    /// The records in Business Central that look like its effect; absent if it cannot be asked,
    /// or the user may not read them.
    pub matches: Option<Table>,
}

impl UnknownWrite {
    /// Without its matches, for which BC must be asked.
    pub(crate) fn new(run: &Run, write: &WriteState, intent: &Intent) -> Self {
        Self {
            id: intent.id,
            run: run.id,
            user: run.context.user.clone(),
            company: intent.plan.company.clone(),
            tool: intent.plan.draft.tool.clone(),
            operation: intent.plan.operation.to_string(),
            sent: write.at,
            deniable_from: deniable_from(write),
            matches: None,
        }
    }
}

pub(crate) fn find(run: &Run, id: WriteId) -> Option<(&WriteState, &Intent)> {
    run.writes().find_map(|write| Some((write, write.intent.as_ref().filter(|it| it.id == id)?)))
}

pub(crate) fn may_settle(deployment: &Deployment, run: &Run, intent: &Intent, user: &str) -> bool {
    run.context.user == user
        || run.acting_user() == user
        || intent.approvers.iter().any(|it| it == user)
        || deployment.has_role(user, Role::Admin)
}

pub(crate) async fn settle(node: &Node, user: &str, id: WriteId, happened: bool) -> Result<()> {
    let run = node.store.write_run(id).await?.ok_or(Error::NoWrite(id))?;
    let stored = node.engine.runs.stored(run).await?;
    let deployment = node.deployment().await?;
    let found = find(&stored.run, id)
        .filter(|(_, intent)| may_settle(&deployment, &stored.run, intent, user));
    let (write, _) = found.ok_or(Error::NoWrite(id))?;
    if write.status() != CallStatus::Unknown {
        return Err(Error::AlreadySettled(write.status()));
    }
    if !happened && node.store.now() < deniable_from(write) {
        return Err(Error::MayStillHappen(deniable_from(write)));
    }
    if stored.run.status() == RunStatus::Running {
        return Err(Error::RunUnderWay);
    }
    let finding = Event::Settled(Settlement { write: id, by: user.to_owned(), happened });
    Ok(node.engine.amend(stored, deployment.version, vec![finding]).await?)
}

fn deniable_from(write: &WriteState) -> Timestamp {
    write.concluded + OPERATION_LIMIT
}

pub(crate) async fn likely_matches(
    deployment: &Deployment,
    run: &Run,
    intent: &Intent,
) -> Option<Table> {
    let user = run.answerable_for(intent);
    let agent = deployment.bind_for(run).await;
    let traced = agent.consult(user, intent.call, |gate, facts| gate.trace(&intent.plan, facts));
    let (tool, permit) = traced.await.ok()?;
    let mut records = agent.erp.select(permit).await.ok()?.records;
    records.retain(|record| tool.row_filter.matches(&record.values));
    let mut table = tool.usual_table(records);
    table.cut(MOST_MATCHES);
    Some(table)
}
