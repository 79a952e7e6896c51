//! The one task that writes. Whatever queues up during a commit shares the next one.

use std::slice;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use sqlx::{AnyConnection, AssertSqlSafe};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep};

use crate::chain::{Head, Sealed};
use crate::database::{Database, is_lost, within};
use crate::sql::{Statement, placeholders, sql};
use crate::{Result, StoreError};

const LARGEST_GROUP: usize = 128;
/// Each number of rows is a prepared statement of its own.
const ROWS_PER_INSERT: usize = 16;
/// How long to try for a database that has gone away, which covers a restart.
const PATIENCE: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_millis(100);
/// Past this, the connection is taken for dead. It outlasts the wait for the write lock.
const STALLED: Duration = Duration::from_secs(60);

/// What is stored together or not at all.
#[derive(Default)]
pub(crate) struct Update {
    guard: Option<Statement>,
    statements: Vec<Statement>,
    entries: Vec<Sealed>,
}

impl Update {
    /// The rest happens only if `guard` touches a row. A refusal thus leaves nothing to undo, and
    /// a group needs no savepoints.
    pub fn guarded(guard: Statement) -> Self {
        Self { guard: Some(guard), ..Self::default() }
    }

    pub fn and(mut self, statements: impl IntoIterator<Item = Statement>) -> Self {
        self.statements.extend(statements);
        self
    }

    pub fn append(mut self, entries: impl IntoIterator<Item = Sealed>) -> Self {
        self.entries.extend(entries);
        self
    }

    async fn execute(&self, connection: &mut AnyConnection) -> sqlx::Result<bool> {
        if let Some(guard) = &self.guard
            && !guard.execute(connection).await?
        {
            return Ok(false);
        }
        for statement in &self.statements {
            statement.execute(connection).await?;
        }
        Ok(true)
    }
}

type Reply = oneshot::Sender<Result<bool>>;

#[derive(Clone)]
pub(crate) struct Writer(mpsc::UnboundedSender<(Update, Reply)>);

impl Writer {
    pub fn spawn(database: Database, connection: AnyConnection) -> Self {
        let (sender, queue) = mpsc::unbounded_channel();
        tokio::spawn(Task { database, connection: Some(connection) }.serve(queue));
        Self(sender)
    }

    /// Whether the guard let it through. Once polled, it is applied even if the caller goes away.
    pub async fn apply(&self, update: Update) -> Result<bool> {
        let (reply, outcome) = oneshot::channel();
        self.0.send((update, reply)).map_err(|_| StoreError::Closed)?;
        outcome.await.map_err(|_| StoreError::Closed)?
    }

    pub async fn apply_or_conflict(&self, update: Update) -> Result<()> {
        if self.apply(update).await? { Ok(()) } else { Err(StoreError::Conflict) }
    }

    pub async fn execute(&self, statement: Statement) -> Result<()> {
        self.apply(Update::guarded(statement)).await.map(drop)
    }
}

struct Task {
    database: Database,
    connection: Option<AnyConnection>,
}

/// How far a transaction got.
enum Progress {
    NotBegun,
    Begun,
    /// `COMMIT` was sent for a chain that ends in `head`, with these answers to the guards.
    Committing {
        head: Head,
        passed: Vec<bool>,
    },
}

struct Failure {
    cause: Arc<sqlx::Error>,
    progress: Progress,
}

impl Failure {
    /// Whether one update of the group may be to blame.
    fn is_particular(&self) -> bool {
        !is_lost(&self.cause) && !matches!(self.progress, Progress::NotBegun)
    }

    fn error(&self) -> StoreError {
        match self.progress {
            Progress::Committing { .. } if is_lost(&self.cause) => {
                StoreError::InDoubt(self.cause.clone())
            }
            _ => StoreError::Database(self.cause.clone()),
        }
    }
}

impl Task {
    async fn serve(mut self, mut queue: mpsc::UnboundedReceiver<(Update, Reply)>) {
        let mut group = Vec::new();
        while queue.recv_many(&mut group, LARGEST_GROUP).await > 0 {
            let (updates, replies): (Vec<_>, Vec<_>) = group.drain(..).unzip();
            for (reply, outcome) in replies.into_iter().zip(self.outcomes(&updates).await) {
                // A caller that has gone needs no answer.
                let _ = reply.send(outcome);
            }
        }
    }

    async fn outcomes(&mut self, updates: &[Update]) -> Vec<Result<bool>> {
        match self.persist(updates).await {
            Ok(passed) => passed.into_iter().map(Ok).collect(),
            Err(failure) if failure.is_particular() && updates.len() > 1 => {
                let mut outcomes = Vec::new();
                for update in updates {
                    let alone = self.persist(slice::from_ref(update)).await;
                    outcomes.push(alone.map(|passed| passed == [true]).map_err(|it| it.error()));
                }
                outcomes
            }
            Err(failure) => updates.iter().map(|_| Err(failure.error())).collect(),
        }
    }

    /// Commits the updates, on a new connection if this one is lost.
    async fn persist(&mut self, updates: &[Update]) -> Result<Vec<bool>, Failure> {
        let mut progress = Progress::NotBegun;
        let mut first_loss = None;
        loop {
            let cause = match within(STALLED, self.attempt(updates, &mut progress)).await {
                Ok(passed) => return Ok(passed),
                Err(cause) => cause,
            };
            if !is_lost(&cause) || first_loss.is_some_and(|it: Instant| it.elapsed() > PATIENCE) {
                return Err(Failure { cause: Arc::new(cause), progress });
            }
            if first_loss.is_some() {
                sleep(PAUSE).await;
            } else {
                tracing::warn!(%cause, "lost the database; connecting again");
                first_loss = Some(Instant::now());
            }
        }
    }

    /// Any failure drops the connection, which rolls its transaction back.
    async fn attempt(
        &mut self,
        updates: &[Update],
        progress: &mut Progress,
    ) -> sqlx::Result<Vec<bool>> {
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => self.database.connect().await?,
        };
        let start = self.database.begin_at_head(&mut connection).await?;

        // Holding the lock proves that an earlier attempt is over, so the chain shows its fate.
        if let Progress::Committing { head, passed } = progress
            && holds(&mut connection, *head).await?
        {
            return Ok(std::mem::take(passed));
        }
        *progress = Progress::Begun;

        let (mut passed, mut entries) = (Vec::new(), Vec::new());
        for update in updates {
            let applied = update.execute(&mut connection).await?;
            entries.extend(update.entries.iter().filter(|_| applied));
            passed.push(applied);
        }
        let head = append(&mut connection, start, &entries).await?;
        // Updates without entries leave no trace to look for, and are all safe to repeat.
        if head != start {
            *progress = Progress::Committing { head, passed: passed.clone() };
        }
        sql!("COMMIT").execute(&mut connection).await?;
        self.connection = Some(connection);
        Ok(passed)
    }
}

async fn holds(connection: &mut AnyConnection, head: Head) -> sqlx::Result<bool> {
    let query = sql!(
        "SELECT position FROM entries WHERE position = $1 AND hash = $2",
        head.position,
        head.hash
    );
    Ok(!query.fetch(connection).await?.is_empty())
}

async fn append(
    connection: &mut AnyConnection,
    mut head: Head,
    entries: &[&Sealed],
) -> sqlx::Result<Head> {
    const COLUMNS: usize = 9;
    static INSERTS: LazyLock<[Arc<str>; ROWS_PER_INSERT]> = LazyLock::new(|| {
        std::array::from_fn(|last| {
            let rows: Vec<_> =
                (0..=last).map(|row| placeholders(row * COLUMNS + 1, COLUMNS)).collect();
            let columns = "position, run, sequence, at, salt, digest, previous, hash, payload";
            format!("INSERT INTO entries ({columns}) VALUES ({})", rows.join("), (")).into()
        })
    });
    for rows in entries.chunks(ROWS_PER_INSERT) {
        let mut insert = sqlx::query(AssertSqlSafe(INSERTS[rows.len() - 1].clone()));
        for entry in rows {
            let previous = head.hash;
            head = head.then(entry.digest);
            insert = insert
                .bind(head.position)
                .bind(entry.run.as_deref())
                .bind(entry.sequence)
                .bind(entry.at)
                .bind(entry.salt)
                .bind(entry.digest.0)
                .bind(previous.0)
                .bind(head.hash.0)
                .bind(entry.payload.as_str());
        }
        insert.execute(&mut *connection).await?;
    }
    Ok(head)
}
