//! Finding the runs that wait for a decision.

use std::collections::BTreeSet;

use countersign_journal::{Approval, ApprovalId, RunEntry, RunId};
use jiff::Timestamp;

use crate::sql::{Statement, sql};
use crate::{Result, Store};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OpenApproval {
    pub id: ApprovalId,
    pub run: RunId,
    pub requested: Timestamp,
}

pub(crate) fn opened(entry: &RunEntry, approval: &Approval) -> Vec<Statement> {
    let requester = &entry.context.user;
    let approvers = &approval.approvers;
    let mut statements = vec![sql!(
        "INSERT INTO approvals (id, run, requested, expires, anyone) VALUES ($1, $2, $3, $4, $5)",
        approval.id,
        entry.run,
        entry.at,
        approval.expires,
        approvers.users.is_empty()
    )];
    let named: BTreeSet<_> =
        approvers.users.iter().chain(&approvers.except).chain([requester]).collect();
    statements.extend(named.into_iter().map(|user| {
        sql!(
            "INSERT INTO inbox (approval, user_name, shown, run, requested)
             VALUES ($1, $2, $3, $4, $5)",
            approval.id,
            user.as_str(),
            user == requester || approvers.admits(user),
            entry.run,
            entry.at
        )
    }));
    statements
}

pub(crate) fn closed(approval: ApprovalId) -> Vec<Statement> {
    vec![
        sql!("UPDATE approvals SET expires = NULL WHERE id = $1", approval),
        sql!("DELETE FROM inbox WHERE approval = $1", approval),
    ]
}

impl Store {
    /// The run of an approval, open or decided.
    pub async fn approval_run(&self, approval: ApprovalId) -> Result<Option<RunId>> {
        self.readers.value(sql!("SELECT run FROM approvals WHERE id = $1", approval)).await
    }

    /// Oldest first, from after the one requested at that time with that id. With a `user`, only
    /// those that they requested or that admit them.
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
                     SELECT approval AS id, run, requested FROM inbox
                     WHERE user_name = $1 AND shown = 1 AND (requested, approval) > ($2, $3)
                     ORDER BY requested, approval LIMIT $4) AS named
                 UNION ALL SELECT * FROM (
                     SELECT id, run, requested FROM approvals a
                     WHERE expires IS NOT NULL AND anyone = 1 AND (requested, id) > ($2, $3)
                         AND NOT EXISTS (SELECT 1 FROM inbox WHERE approval = a.id AND user_name = $1)
                     ORDER BY requested, id LIMIT $4) AS unnamed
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
