//! What an agent keeps in mind for one user.

use countersign_journal::CallId;
use jiff::Timestamp;
use serde::Serialize;

use crate::sql::sql;
use crate::writer::Update;
use crate::{Result, Store};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Memory {
    /// Of the call that made it.
    pub id: CallId,
    pub at: Timestamp,
    pub text: String,
}

impl Store {
    pub async fn remember(&self, user: &str, agent: &str, id: CallId, text: &str) -> Result<()> {
        let insert = sql!(
            "INSERT INTO memories (user_name, agent, id, at, note) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING",
            user,
            agent,
            id,
            self.now(),
            text
        );
        self.writer.execute(insert).await
    }

    /// Oldest first.
    pub async fn memories(&self, user: &str, agent: &str) -> Result<Vec<Memory>> {
        let query = sql!(
            "SELECT id, at, note FROM memories WHERE user_name = $1 AND agent = $2 ORDER BY id",
            user,
            agent
        )
        .brief();
        self.readers
            .all(query, |row| Ok(Memory { id: row.get(0)?, at: row.get(1)?, text: row.get(2)? }))
            .await
    }

    /// Erases one, or all, and says whether there was any.
    pub async fn forget(&self, user: &str, agent: &str, id: Option<CallId>) -> Result<bool> {
        let delete = sql!(
            "DELETE FROM memories WHERE user_name = $1 AND agent = $2 AND id = COALESCE($3, id)",
            user,
            agent,
            id
        );
        self.writer.apply(Update::guarded(delete)).await
    }
}
