//! Notices on their way out.
//!
//! The commit that opens, forwards or decides an approval marks it as one to announce. A node then
//! works out who must be told, and turns the mark into notices in one commit. So a crash loses none.

use countersign_journal::{ApprovalId, RunId};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::chain::json;
use crate::sql::{Row, Statement, sql};
use crate::writer::Update;
use crate::{Result, Store, StoreError};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Announcement {
    pub approval: ApprovalId,
    pub run: RunId,
    due: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Destination {
    /// A user's mailbox.
    Mail(String),
    Webhook(String),
}

/// A destination gets each once for an approval.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NoticeKind {
    Waiting,
    /// From 1.
    Reminder(u32),
    /// For that many times.
    Forwarded(usize),
    Escalated,
    /// Nobody could approve it.
    Stuck,
    Decided,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Notice {
    pub approval: ApprovalId,
    pub kind: NoticeKind,
    pub at: Timestamp,
}

/// A destination whose last delivery failed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trouble {
    pub destination: Destination,
    pub error: String,
}

pub(crate) fn announce(approval: ApprovalId, at: Timestamp) -> Statement {
    sql!("UPDATE approvals SET announce_at = $2 WHERE id = $1 AND only_for = ''", approval, at)
}

pub(crate) fn announce_all(at: Timestamp) -> Statement {
    sql!("UPDATE approvals SET announce_at = $1 WHERE expires IS NOT NULL AND only_for = ''", at)
}

fn parsed<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    serde_json::from_str(&row.get::<String>(column)?).map_err(StoreError::damaged)
}

impl Store {
    /// The longest due first.
    pub async fn due_announcements(&self, limit: usize) -> Result<Vec<Announcement>> {
        let query = sql!(
            "SELECT id, run, announce_at FROM approvals WHERE announce_at <= $1
             ORDER BY announce_at LIMIT $2",
            self.now(),
            limit
        );
        let due = |row: &Row| {
            Ok(Announcement { approval: row.get(0)?, run: row.get(1)?, due: row.get(2)? })
        };
        self.readers.all(query.brief(), due).await
    }

    /// Does nothing if another node has dealt with it, or if it has been marked again meanwhile.
    pub async fn announce(
        &self,
        announcement: Announcement,
        notices: &[(Destination, NoticeKind)],
        next: Option<Timestamp>,
    ) -> Result<()> {
        let Announcement { approval, due, .. } = announcement;
        let guard = sql!(
            "UPDATE approvals SET announce_at = $3 WHERE id = $1 AND announce_at = $2",
            approval,
            due,
            next
        );
        let inserts = notices.iter().map(|(destination, kind)| {
            sql!(
                "INSERT INTO outbox (approval, destination, notice, at, is_sent)
                 VALUES ($1, $2, $3, $4, 0) ON CONFLICT DO NOTHING",
                approval,
                &*json(destination),
                &*json(kind),
                self.now()
            )
        });
        self.writer.apply(Update::guarded(guard).and(inserts)).await.map(drop)
    }

    /// Those that have unsent notices, and may be sent to now. The longest waiting comes first.
    pub async fn ready_destinations(&self) -> Result<Vec<Destination>> {
        let query = sql!(
            "SELECT destination FROM outbox o WHERE is_sent = 0 AND NOT EXISTS (
                 SELECT 1 FROM destinations d WHERE d.destination = o.destination AND free_at > $1)
             GROUP BY destination ORDER BY MIN(at)",
            self.now()
        );
        self.readers.all(query, |row| parsed(row, 0)).await
    }

    /// Keeps other nodes from the destination `until` then, and gives how often in a row it has
    /// failed. `None` if it is not free.
    pub async fn claim(&self, destination: &Destination, until: Timestamp) -> Result<Option<u32>> {
        let destination = json(destination);
        let claim = sql!(
            "INSERT INTO destinations (destination, free_at, failures) VALUES ($1, $2, 0)
             ON CONFLICT (destination) DO UPDATE SET free_at = $2 WHERE destinations.free_at <= $3",
            &*destination,
            until,
            self.now()
        );
        if !self.writer.apply(Update::guarded(claim)).await? {
            return Ok(None);
        }
        self.readers
            .value(sql!("SELECT failures FROM destinations WHERE destination = $1", &*destination))
            .await
    }

    /// Oldest first.
    pub async fn unsent(&self, destination: &Destination, limit: usize) -> Result<Vec<Notice>> {
        let query = sql!(
            "SELECT approval, notice, at FROM outbox WHERE destination = $1 AND is_sent = 0
             ORDER BY at, approval LIMIT $2",
            &*json(destination),
            limit
        );
        let notice = |row: &Row| {
            Ok(Notice { approval: row.get(0)?, kind: parsed(row, 1)?, at: row.get(2)? })
        };
        self.readers.all(query, notice).await
    }

    /// Ends a claim. `dropped` are no longer true, and may come again if they become so.
    pub async fn delivered(
        &self,
        destination: &Destination,
        sent: &[Notice],
        dropped: &[Notice],
        free_at: Timestamp,
    ) -> Result<()> {
        let destination = json(destination);
        let each = |text: &'static str, it: &Notice| {
            sql!(text, it.approval, &*destination, &*json(&it.kind))
        };
        let (last, kept): (Vec<_>, Vec<_>) =
            sent.iter().partition(|it| it.kind == NoticeKind::Decided);
        let mark = "UPDATE outbox SET is_sent = 1 WHERE approval = $1 AND destination = $2 AND notice = $3";
        let delete = "DELETE FROM outbox WHERE approval = $1 AND destination = $2 AND notice = $3";
        let free = sql!(
            "UPDATE destinations SET free_at = $2, failures = 0, error = NULL WHERE destination = $1",
            &*destination,
            free_at
        );
        let update = Update::guarded(free).and(kept.into_iter().map(|it| each(mark, it)));
        self.writer
            .apply(update.and(last.into_iter().chain(dropped).map(|it| each(delete, it))))
            .await
            .map(drop)
    }

    /// Ends a claim. The notices wait for the next try.
    pub async fn undelivered(
        &self,
        destination: &Destination,
        error: &str,
        retry_at: Timestamp,
    ) -> Result<()> {
        let update = sql!(
            "UPDATE destinations SET free_at = $2, failures = failures + 1, error = $3 WHERE destination = $1",
            &*json(destination),
            retry_at,
            error
        );
        self.writer.execute(update).await
    }

    pub async fn delivery_troubles(&self) -> Result<Vec<Trouble>> {
        let query = sql!(
            "SELECT destination, error FROM destinations WHERE error IS NOT NULL ORDER BY destination"
        );
        self.readers
            .all(query, |row| Ok(Trouble { destination: parsed(row, 0)?, error: row.get(1)? }))
            .await
    }
}
