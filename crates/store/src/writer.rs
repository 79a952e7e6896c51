//! The one task that writes. Whatever queues up during a commit shares the next one.

use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{io, slice};

use sqlx::AssertSqlSafe;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep};

use crate::chain::{Head, Sealed};
use crate::connection::{Connection, Fault};
use crate::database::{Database, within};
use crate::sql::{Statement, Value, placeholders, sql};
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

    async fn execute(&self, connection: &mut Connection) -> Result<bool, Fault> {
        if let Some(guard) = &self.guard
            && !connection.execute(guard).await?
        {
            return Ok(false);
        }
        for statement in &self.statements {
            connection.execute(statement).await?;
        }
        Ok(true)
    }
}

type Reply = oneshot::Sender<Result<bool>>;

#[derive(Clone)]
pub(crate) struct Writer(mpsc::UnboundedSender<(Update, Reply)>);

impl Writer {
    pub fn spawn(database: Database, connection: Connection) -> io::Result<Self> {
        let (sender, queue) = mpsc::unbounded_channel();
        let blocks = matches!(connection, Connection::Sqlite(_));
        let serving = Task { database, connection: Some(connection) }.serve(queue);
        if blocks {
            let own = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
            std::thread::Builder::new()
                .name("store".to_owned())
                .spawn(move || own.block_on(serving))?;
        } else {
            tokio::spawn(serving);
        }
        Ok(Self(sender))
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
    connection: Option<Connection>,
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
    cause: Arc<Fault>,
    progress: Progress,
}

impl Failure {
    /// Whether one update of the group may be to blame.
    fn is_particular(&self) -> bool {
        !self.cause.is_lost() && !matches!(self.progress, Progress::NotBegun)
    }

    fn error(&self) -> StoreError {
        match self.progress {
            Progress::Committing { .. } if self.cause.is_lost() => {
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
            if !cause.is_lost() || first_loss.is_some_and(|it: Instant| it.elapsed() > PATIENCE) {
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
    ) -> Result<Vec<bool>, Fault> {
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

        let mut passed = Vec::new();
        let mut entries = Vec::new();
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
        connection.execute(&sql!("COMMIT")).await?;
        self.connection = Some(connection);
        Ok(passed)
    }
}

async fn holds(connection: &mut Connection, head: Head) -> Result<bool, Fault> {
    let query = sql!(
        "SELECT position FROM entries WHERE position = $1 AND hash = $2",
        head.position,
        head.hash
    );
    Ok(!connection.fetch(&query).await?.is_empty())
}

async fn append(
    connection: &mut Connection,
    mut head: Head,
    entries: &[&Sealed],
) -> Result<Head, Fault> {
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
        let mut values: Vec<Value> = Vec::with_capacity(rows.len() * COLUMNS);
        for entry in rows {
            let previous = head.hash;
            head = head.then(entry.digest);
            values.extend([
                head.position.into(),
                entry.run.as_deref().into(),
                entry.sequence.into(),
                entry.at.into(),
                entry.salt.to_vec().into(),
                entry.digest.into(),
                previous.into(),
                head.hash.into(),
                entry.payload.as_str().into(),
            ]);
        }
        connection
            .execute(&Statement::new(AssertSqlSafe(INSERTS[rows.len() - 1].clone()), values))
            .await?;
    }
    Ok(head)
}
