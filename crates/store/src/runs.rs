//! Reading runs and conversations back.

use countersign_journal::{ConversationId, Run, RunEntry, RunId, WorkloadId};
use jiff::Timestamp;
use serde::Serialize;

use crate::chain::run_entry;
use crate::sql::{Statement, sql};
use crate::writer::Update;
use crate::{Clock, Result, Store, StoreError};

#[derive(Debug, Clone)]
pub struct StoredRun {
    pub run: Run,
    /// How often it has been taken over. A commit must name the current one.
    pub epoch: u64,
    /// It is running, and its lease has expired.
    pub abandoned: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Conversation {
    pub id: ConversationId,
    pub agent: String,
    /// The start of its first message.
    pub title: String,
    /// Of the last turn, as of when a run last waited or ended; empty before that.
    pub model: String,
    pub created: Timestamp,
    /// When a run last started, waited or ended.
    pub updated: Timestamp,
}

/// One statement, so that a run's epoch and its entries are of the same moment.
macro_rules! runs_where {
    ($condition:literal) => {
        concat!(
            "SELECT e.payload, r.epoch, r.lease FROM runs r JOIN entries e ON e.run = r.id
             WHERE e.payload IS NOT NULL AND ",
            $condition
        )
    };
}

impl Store {
    pub async fn run(&self, id: RunId) -> Result<Option<StoredRun>> {
        Ok(self.replay(sql!(runs_where!("r.id = $1 ORDER BY e.sequence"), id).brief()).await?.pop())
    }

    /// Its runs, in order.
    pub async fn conversation(&self, id: ConversationId) -> Result<Vec<StoredRun>> {
        self.replay(sql!(runs_where!("r.conversation = $1 ORDER BY r.ordinal, e.sequence"), id))
            .await
    }

    /// The entries whose sequence is above `after`.
    pub async fn entries(&self, run: RunId, after: u64) -> Result<Vec<RunEntry>> {
        let mut entries = self.entries_as_stored(run, after).await?;
        entries.iter_mut().for_each(|entry| self.tenures.rename_former_users(entry));
        Ok(entries)
    }

    pub(crate) async fn entries_as_stored(&self, run: RunId, after: u64) -> Result<Vec<RunEntry>> {
        let query = sql!(
            "SELECT payload FROM entries WHERE run = $1 AND sequence > $2 AND payload IS NOT NULL
             ORDER BY sequence",
            run,
            after
        )
        .brief();
        self.readers.all(query, |row| run_entry(&row.get::<String>(0)?)).await
    }

    /// Latest first, from after the one updated at that time with that id. Direct calls are not
    /// listed.
    pub async fn conversations(
        &self,
        user: &str,
        after: Option<(Timestamp, ConversationId)>,
        limit: usize,
    ) -> Result<Vec<Conversation>> {
        let (time, id) = after.unwrap_or((Timestamp::MAX, ConversationId(uuid::Uuid::max())));
        let query = sql!(
            "SELECT id, agent, title, model, created, updated FROM conversations
             WHERE user_name = $1 AND (updated, id) < ($2, $3)
             ORDER BY updated DESC, id DESC LIMIT $4",
            user,
            time,
            id,
            limit
        );
        let conversations = self.readers.all(query, |row| {
            Ok(Conversation {
                id: row.get(0)?,
                agent: row.get(1)?,
                title: row.get(2)?,
                model: row.get(3)?,
                created: row.get(4)?,
                updated: row.get(5)?,
            })
        });
        conversations.await
    }

    pub async fn conversation_title(
        &self,
        user: &str,
        id: ConversationId,
    ) -> Result<Option<String>> {
        let query =
            sql!("SELECT title FROM conversations WHERE id = $1 AND user_name = $2", id, user);
        self.readers.value(query.brief()).await
    }

    /// Says whether the user has such a conversation.
    pub async fn rename_conversation(
        &self,
        user: &str,
        id: ConversationId,
        title: &str,
    ) -> Result<bool> {
        let rename = sql!(
            "UPDATE conversations SET title = $3 WHERE id = $1 AND user_name = $2",
            id,
            user,
            title
        );
        self.writer.apply(Update::guarded(rename)).await
    }

    /// Takes it off the user's list. Its runs stay on the audit chain.
    pub async fn unlist_conversation(&self, user: &str, id: ConversationId) -> Result<()> {
        self.writer
            .execute(sql!("DELETE FROM conversations WHERE id = $1 AND user_name = $2", id, user))
            .await
    }

    /// Every run of every attempt at a workload, oldest first.
    pub async fn workload_runs(&self, id: WorkloadId) -> Result<Vec<StoredRun>> {
        self.replay(sql!(runs_where!("r.workload = $1 ORDER BY r.started, r.id, e.sequence"), id))
            .await
    }

    /// The user's runs that have an idempotency key and moved on after `since`, oldest first.
    /// Only those begun in the month before that are searched.
    pub async fn keyed_runs(&self, user: &str, since: Timestamp) -> Result<Vec<StoredRun>> {
        // An id holds the system's time, which is behind a clock that has been advanced.
        let earliest = since - self.clock.lead() - jiff::SignedDuration::from_hours(31 * 24);
        let query = sql!(
            runs_where!(
                "r.user_name = $1 AND r.id > $2 AND r.updated > $3
                 AND r.idempotency_key IS NOT NULL ORDER BY r.id, e.sequence"
            ),
            user,
            RunId::first_at(earliest),
            since
        );
        self.runs_of(user, query).await
    }

    /// The latest runs, or those before one: everyone's or one user's, of any agent or of one.
    pub async fn latest_runs(
        &self,
        user: Option<&str>,
        agent: Option<&str>,
        before: Option<RunId>,
        limit: usize,
    ) -> Result<Vec<StoredRun>> {
        let before = before.unwrap_or(RunId(uuid::Uuid::max()));
        macro_rules! latest {
            ($user:literal $(, $value:expr)?) => {
                sql!(
                    concat!(
                        runs_where!("r.id IN (SELECT id FROM runs WHERE id < $1 AND agent = COALESCE($2, agent)"),
                        $user,
                        " AND status <> 'erased'",
                        " ORDER BY id DESC LIMIT $3) ORDER BY r.id DESC, e.sequence"
                    ),
                    before, agent, limit $(, $value)?
                )
            };
        }
        match user {
            None => self.replay(latest!("")).await,
            Some(user) => self.runs_of(user, latest!(" AND user_name = $4", user)).await,
        }
    }

    /// A run stays listed under the name that its user had, which may be another's by now.
    async fn runs_of(&self, user: &str, query: Statement) -> Result<Vec<StoredRun>> {
        let mut runs = self.replay(query).await?;
        runs.retain(|it| it.run.context.user == user);
        Ok(runs)
    }

    async fn replay(&self, query: Statement) -> Result<Vec<StoredRun>> {
        let now = Clock::system();
        let mut runs: Vec<StoredRun> = Vec::new();
        for row in self.readers.rows(query).await? {
            let mut entry = run_entry(&row.get::<String>(0)?)?;
            self.tenures.rename_former_users(&mut entry);
            match runs.last_mut().filter(|last| last.run.id == entry.run) {
                Some(last) => last.run.apply(entry).map_err(StoreError::damaged)?,
                None => runs.push(StoredRun {
                    run: Run::begin(entry).map_err(StoreError::damaged)?,
                    epoch: row.get(1)?,
                    abandoned: row.get::<Option<Timestamp>>(2)?.is_some_and(|end| end < now),
                }),
            }
        }
        Ok(runs)
    }
}
