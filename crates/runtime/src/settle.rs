//! Writes whose outcome is unknown, and a person's finding on them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use countersign_config::Role;
use countersign_journal::{
    CallStatus, Event, Intent, Run, RunId, RunStatus, Settlement, WriteId, WriteState,
};
use countersign_table::Table;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use crate::deployment::Deployment;
use crate::driver::Outbox;
use crate::sight::covers_plan;
use crate::{Error, Result, Runtime};

/// BC gives up on any request after this long, so until then it may still be carrying one out.
/// It counts from the outcome, since a request can wait long after its intent for a turn.
const OPERATION_LIMIT: SignedDuration = SignedDuration::from_mins(10);
const MOST_CONSIDERED: usize = 10_000;
const MOST_LISTED: usize = 100;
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

fn find(run: &Run, id: WriteId) -> Option<(&WriteState, &Intent)> {
    run.writes().find_map(|write| Some((write, write.intent.as_ref().filter(|it| it.id == id)?)))
}

fn may_settle(deployment: &Deployment, run: &Run, intent: &Intent, user: &str) -> bool {
    run.context.user == user
        || run.acting_user() == user
        || intent.approvers.iter().any(|it| it == user)
        || deployment.has_role(user, Role::Admin)
}

impl Runtime {
    /// The unknown writes that `user` may settle, oldest first; all of them if `None`.
    pub async fn unknown_writes(&self, user: Option<&str>) -> Result<Vec<UnknownWrite>> {
        let deployment = self.deployment().await?;
        let mut writes = Vec::new();
        for (run, id) in &self.unsettled(&deployment, user).await? {
            let Some((write, intent)) = find(run, *id) else { continue };
            let may_read = user.is_none_or(|it| covers_plan(&deployment.policy, it, &intent.plan));
            let matches =
                if may_read { likely_matches(&deployment, run, intent).await } else { None };
            writes.push(UnknownWrite {
                id: *id,
                run: run.id,
                user: run.context.user.clone(),
                company: intent.plan.company.clone(),
                tool: intent.plan.draft.tool.clone(),
                operation: intent.plan.operation.to_string(),
                sent: write.at,
                deniable_from: write.concluded + OPERATION_LIMIT,
                matches,
            });
        }
        Ok(writes)
    }

    /// How many [`Self::unknown_writes`] would list. Business Central is not asked.
    pub async fn count_unknown_writes(&self, user: &str) -> Result<usize> {
        Ok(self.unsettled(&*self.deployment().await?, Some(user)).await?.len())
    }

    async fn unsettled(
        &self,
        deployment: &Deployment,
        user: Option<&str>,
    ) -> Result<Vec<(Arc<Run>, WriteId)>> {
        let (mut found, mut runs) = (Vec::new(), HashMap::new());
        for (run, id) in self.store().unsettled(MOST_CONSIDERED).await? {
            // A bulk write leaves many in one run, which is read once.
            let run = match runs.entry(run) {
                Entry::Occupied(read) => read.into_mut(),
                Entry::Vacant(unread) => unread.insert(Arc::new(self.stored(run).await?.run)),
            };
            let Some((_, intent)) = find(run, id) else { continue };
            if user.is_none_or(|user| may_settle(deployment, run, intent, user)) {
                found.push((run.clone(), id));
            }
            if found.len() == MOST_LISTED {
                break;
            }
        }
        Ok(found)
    }

    pub async fn settle(&self, user: &str, id: WriteId, happened: bool) -> Result<()> {
        let missing = || Error::NotFound(format!("There is no write {id} that you may settle."));
        let run = self.store().write_run(id).await?.ok_or_else(missing)?;
        let (stored, deployment) = (self.stored(run).await?, self.deployment().await?);
        let found = find(&stored.run, id)
            .filter(|(_, intent)| may_settle(&deployment, &stored.run, intent, user));
        let (write, _) = found.ok_or_else(missing)?;
        let deniable_from = write.concluded + OPERATION_LIMIT;
        if write.status() != CallStatus::Unknown {
            return Err(Error::Conflict(format!(
                "That write is settled already: it is {}.",
                write.status()
            )));
        }
        if !happened && Timestamp::now() < deniable_from {
            return Err(Error::Conflict(format!(
                "Business Central may still be carrying this write out. Look again after {deniable_from:.0}."
            )));
        }
        if stored.run.status() == RunStatus::Running {
            return Err(Error::Conflict(
                "Its run is still under way. Settle it when that has come to rest.".to_owned(),
            ));
        }
        let (mut run, mut outbox) = Outbox::resume(self.store(), stored, deployment.version);
        outbox.record(
            &mut run,
            Event::Settled(Settlement { write: id, by: user.to_owned(), happened }),
        )?;
        outbox.commit(&run).await
    }
}

async fn likely_matches(deployment: &Deployment, run: &Run, intent: &Intent) -> Option<Table> {
    let user = run.answerable_for(intent);
    let setup = deployment.setup_of(run).await;
    let traced = setup.consult(user, intent.call, |gate, facts| gate.trace(&intent.plan, facts));
    let (tool, permit) = traced.await.ok()?;
    let mut records = setup.erp.select(permit).await.ok()?.records;
    records.retain(|record| tool.row_filter.matches(&record.values));
    let mut table = tool.usual_table(records);
    table.cut(MOST_MATCHES);
    Some(table)
}
