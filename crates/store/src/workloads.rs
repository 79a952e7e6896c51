//! Workloads. What is done about one is in its runs.

use countersign_journal::{File, WorkloadId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::chain::json;
use crate::sql::{Row, sql};
use crate::writer::Update;
use crate::{Idempotency, Result, Store, StoreError};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workload {
    pub id: WorkloadId,
    /// Its type.
    pub kind: String,
    /// Who made it, or on whose rights its schedule runs.
    pub user: String,
    pub description: String,
    /// Its description is text from outside, which may carry instructions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untrusted: bool,
    pub files: Vec<File>,
    pub created: Timestamp,
}

/// From its `body` and its `user_name`, which changes if the name passes to someone else.
pub(crate) fn workload(row: &Row) -> Result<Workload> {
    let body: Workload = serde_json::from_str(&row.exact_text(0)?).map_err(StoreError::damaged)?;
    Ok(Workload { user: row.get(1)?, ..body })
}

impl Store {
    /// Returns it, or the one that was stored before under the same key.
    pub async fn add_workload(&self, new: Workload, key: Option<&Idempotency>) -> Result<Workload> {
        let key = key.map(Idempotency::scoped_key);
        let insert = sql!(
            "INSERT INTO workloads (id, kind, user_name, idempotency_key, body)
             VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
            new.id,
            &*new.kind,
            &*new.user,
            key,
            json(&new).into_bytes()
        );
        self.writer.execute(insert).await?;
        let earlier = sql!("SELECT body, user_name FROM workloads WHERE idempotency_key = $1", key);
        Ok(self.readers.first(earlier, workload).await?.unwrap_or(new))
    }

    pub async fn change_workload(&self, changed: &Workload) -> Result<()> {
        self.writer
            .execute(sql!(
                "UPDATE workloads SET body = $2 WHERE id = $1",
                changed.id,
                json(changed).into_bytes()
            ))
            .await
    }

    /// Says whether it did. One that has been processed stays, with its runs.
    pub async fn delete_workload(&self, id: WorkloadId) -> Result<bool> {
        let delete = sql!(
            "DELETE FROM workloads WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM runs WHERE workload = $1)",
            id
        );
        self.writer.apply(Update::guarded(delete)).await
    }

    pub async fn workload(&self, id: WorkloadId) -> Result<Option<Workload>> {
        self.readers
            .first(sql!("SELECT body, user_name FROM workloads WHERE id = $1", id), workload)
            .await
    }

    /// Latest first, from after that one: all, or those of one user and of some types.
    pub async fn workloads(
        &self,
        of: Option<(&str, &[&str])>,
        after: Option<WorkloadId>,
        limit: usize,
    ) -> Result<Vec<Workload>> {
        let (user, kinds) = of.unzip();
        let after = after.unwrap_or(WorkloadId(uuid::Uuid::max()));
        let mut values = vec![limit.into(), user.into(), after.into()];
        values.extend(kinds.into_iter().flatten().map(|kind| (*kind).into()));
        let kinds = ["''".to_owned(), crate::sql::placeholders(4, values.len() - 3)].join(", ");
        let text = format!(
            "SELECT body, user_name FROM workloads
             WHERE id < $3 AND (user_name = COALESCE($2, user_name) OR kind IN ({}))
             ORDER BY id DESC LIMIT $1",
            kinds.trim_end_matches(", ")
        );
        self.readers
            .all(crate::sql::Statement::new(sqlx::AssertSqlSafe(text), values), workload)
            .await
    }
}
