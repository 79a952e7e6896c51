//! Finding the runs that wait for a decision.

use countersign_journal::{Approval, ApprovalId, RunEntry, RunId};
use jiff::Timestamp;

use crate::sql::{Statement, sql};
use crate::{Result, Store, outbox};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OpenApproval {
    pub id: ApprovalId,
    pub run: RunId,
    pub requested: Timestamp,
}

/// Who may decide can change while it waits. So it is listed for everyone, and announced, unless
/// it only asks a chat's own user to confirm.
pub(crate) fn opened(entry: &RunEntry, approval: &Approval) -> Statement {
    sql!(
        "INSERT INTO approvals (id, run, requested, expires, only_for, announce_at)
         SELECT $1, id, $3, $4,
             CASE WHEN $5 = 1 AND workload IS NULL THEN user_name ELSE '' END,
             CASE WHEN $5 = 1 AND workload IS NULL THEN $6 ELSE $3 END
         FROM runs WHERE id = $2",
        approval.id,
        entry.run,
        entry.at,
        approval.expires,
        approval.is_for_responders,
        None::<Timestamp>
    )
}

pub(crate) fn closed(approval: ApprovalId, at: Timestamp) -> Vec<Statement> {
    vec![
        sql!("UPDATE approvals SET expires = NULL WHERE id = $1", approval),
        sql!("DELETE FROM outbox WHERE approval = $1", approval),
        outbox::announce(approval, at),
    ]
}

impl Store {
    /// The run of an approval, open or decided.
    pub async fn approval_run(&self, approval: ApprovalId) -> Result<Option<RunId>> {
        self.readers.value(sql!("SELECT run FROM approvals WHERE id = $1", approval)).await
    }

    /// Oldest first, from after the one requested at that time with that id. With a `user`, none
    /// that is only for someone else.
    pub async fn open_approvals(
        &self,
        user: Option<&str>,
        after: Option<(Timestamp, ApprovalId)>,
        limit: usize,
    ) -> Result<Vec<OpenApproval>> {
        let (time, id) = after.unwrap_or((Timestamp::MIN, ApprovalId(uuid::Uuid::nil())));
        let query = match user {
            None => sql!(
                "SELECT id, run, requested FROM approvals
                 WHERE expires IS NOT NULL AND (requested, id) > ($1, $2)
                 ORDER BY requested, id LIMIT $3",
                time,
                id,
                limit
            ),
            // Each half stops at the limit, so a long queue for others costs nothing.
            Some(user) => sql!(
                "SELECT * FROM (
                     SELECT id, run, requested FROM approvals
                     WHERE expires IS NOT NULL AND only_for = $1 AND (requested, id) > ($2, $3)
                     ORDER BY requested, id LIMIT $4) AS own
                 UNION ALL SELECT * FROM (
                     SELECT id, run, requested FROM approvals
                     WHERE expires IS NOT NULL AND only_for = '' AND (requested, id) > ($2, $3)
                     ORDER BY requested, id LIMIT $4) AS shared
                 ORDER BY requested, id LIMIT $4",
                user,
                time,
                id,
                limit
            ),
        };
        let open = self.readers.all(query, |row| {
            Ok(OpenApproval { id: row.get(0)?, run: row.get(1)?, requested: row.get(2)? })
        });
        open.await
    }

    /// Runs whose open approval is past its expiry.
    pub async fn expired_approvals(&self, limit: usize) -> Result<Vec<RunId>> {
        let query = sql!(
            "SELECT run FROM approvals WHERE expires <= $1 ORDER BY expires LIMIT $2",
            self.now(),
            limit
        );
        self.readers.column(query).await
    }
}
