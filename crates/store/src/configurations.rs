//! Every version of the configuration, each under the audit chain by its digest.

use countersign_journal::Administration;
use jiff::Timestamp;
use serde::Serialize;

use crate::chain::Sealed;
use crate::sql::{Row, sql};
use crate::writer::Update;
use crate::{Digest, Result, Store, outbox, tenures};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ConfigurationVersion {
    pub version: u64,
    pub author: String,
    pub at: Timestamp,
    pub difference: String,
    pub body: String,
}

/// A version without its body.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ConfigurationChange {
    pub version: u64,
    pub author: String,
    pub at: Timestamp,
    pub difference: String,
}

impl Store {
    /// Returns the new version. Conflicts unless `expected_version` is the latest, or 0 for none.
    /// `newcomers` are the users that it adds, who inherit nothing from an earlier holder of their name.
    pub async fn save_configuration(
        &self,
        author: &str,
        body: String,
        difference: String,
        expected_version: u64,
        newcomers: &[&str],
    ) -> Result<u64> {
        let version = expected_version.saturating_add(1);
        let at = self.now();
        let digest = Digest::of(&body).to_string();
        let insert = sql!(
            "INSERT INTO configurations (version, author, at, difference, body)
             SELECT $1, $2, $3, $4, $5
             WHERE $6 = (SELECT COALESCE(MAX(version), 0) FROM configurations)",
            version,
            author,
            at,
            difference.clone().into_bytes(),
            body.into_bytes(),
            expected_version
        );
        let event = Administration::Configured { version, digest, difference };
        let entry = Sealed::administration(author, at, event);
        let newcomers = newcomers.iter().filter(|_| version > 1);
        let begun = newcomers.flat_map(|name| tenures::begin(name, version));
        let update = Update::guarded(insert).and(begun).and([outbox::announce_all(at)]);
        self.writer.apply_or_conflict(update.append([entry])).await?;
        Ok(version)
    }

    /// The latest version, or 0 if there is none.
    pub async fn configuration_version(&self) -> Result<u64> {
        let query =
            sql!("SELECT version FROM configurations ORDER BY version DESC LIMIT 1").brief();
        let version = self.readers.value(query).await?.unwrap_or(0);
        self.learn_tenures(version).await?;
        Ok(version)
    }

    /// The versions that may hold `name` as a value, latest first.
    pub async fn configurations_quoting(&self, name: &str) -> Result<Vec<u64>> {
        let query = "SELECT version FROM configurations WHERE body LIKE $1 ORDER BY version DESC";
        self.readers.column(sql!(query, &*format!("%\"{name}\"%"))).await
    }

    /// That version, or the latest.
    pub async fn configuration(
        &self,
        version: Option<u64>,
    ) -> Result<Option<ConfigurationVersion>> {
        let query = sql!(
            "SELECT version, author, at, difference, body FROM configurations
             WHERE version = COALESCE($1, (SELECT MAX(version) FROM configurations))",
            version
        );
        let found = self.readers.first(query, |row| {
            let ConfigurationChange { version, author, at, difference } = change(row)?;
            Ok(ConfigurationVersion { version, author, at, difference, body: row.exact_text(4)? })
        });
        found.await
    }

    /// Latest first, from after that version.
    pub async fn configuration_history(
        &self,
        after: Option<u64>,
        limit: usize,
    ) -> Result<Vec<ConfigurationChange>> {
        let query = sql!(
            "SELECT version, author, at, difference FROM configurations
             WHERE version < $1 ORDER BY version DESC LIMIT $2",
            after.unwrap_or(u64::MAX),
            limit
        );
        self.readers.all(query, change).await
    }
}

fn change(row: &Row) -> Result<ConfigurationChange> {
    Ok(ConfigurationChange {
        version: row.get(0)?,
        author: row.get(1)?,
        at: row.get(2)?,
        difference: row.exact_text(3)?,
    })
}
