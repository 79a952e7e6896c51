//! An entry of the audit chain: an event, and who it happened to.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{ApprovalId, Event, FileId, RunId, is_default};

/// The version of the stored format, which every entry carries.
pub const FORMAT: u32 = 2;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(clippy::large_enum_variant, reason = "nearly all entries are of the larger kind")]
pub enum Entry {
    Run(RunEntry),
    Administration(AdministrationEntry),
}

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error(
        "an entry has format {0} and this program knows only up to {FORMAT}; upgrade Countersign"
    )]
    Newer(u32),
    #[error(transparent)]
    Malformed(serde_json::Error),
}

impl Entry {
    /// Reads a stored entry. One of a newer format is refused even if it parses, since its fields
    /// may mean something else.
    pub fn read(json: &str) -> Result<Self, Unreadable> {
        let parsed = serde_json::from_str(json);
        let format = match &parsed {
            Ok(Self::Run(entry)) => Some(entry.format),
            Ok(Self::Administration(entry)) => Some(entry.format),
            Err(_) => format_of(json),
        };
        match format {
            Some(format) if format > FORMAT => Err(Unreadable::Newer(format)),
            _ => parsed.map_err(Unreadable::Malformed),
        }
    }
}

/// Relies only on what every format keeps: `{"KIND": {"format": N, ...}}`.
fn format_of(json: &str) -> Option<u32> {
    #[derive(Deserialize)]
    struct Any {
        format: u32,
    }
    let kinds: HashMap<String, Any> = serde_json::from_str(json).ok()?;
    kinds.into_values().map(|entry| entry.format).max()
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunEntry {
    pub format: u32,
    pub run: RunId,
    /// From 1, without gaps.
    pub sequence: u64,
    pub at: Timestamp,
    pub context: Context,
    pub event: Event,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context {
    pub agent: String,
    /// Whose run it is.
    pub user: String,
    /// On whose rights this step was taken: the approver, for an approved write.
    pub acting_user: String,
    /// The version of the configuration in force.
    pub configuration: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub company: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Option<RunId>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AdministrationEntry {
    pub format: u32,
    pub at: Timestamp,
    pub user: String,
    pub event: Administration,
}

/// What happens outside any run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Administration {
    Configured {
        version: u64,
        /// SHA-256 of the stored configuration in hex.
        digest: String,
        difference: String,
    },
    TokenIssued {
        token: String,
        holder: String,
        scopes: Vec<String>,
    },
    TokenRevoked {
        token: String,
    },
    /// `method` is `link`, `password` or `openid`.
    SignedIn {
        method: String,
    },
    SignInRefused {
        reason: String,
    },
    SignedOut {},
    /// A link that signs `holder` in, or with no holder makes the first administrator.
    LinkIssued {
        holder: Option<String>,
    },
    PasswordSet {},
    SecretSet {
        name: String,
    },
    SecretRemoved {
        name: String,
    },
    /// The user connected their own Business Central account.
    Connected {
        connection: String,
    },
    /// These had been at rest since `before`, and were erased.
    Pruned {
        before: Timestamp,
        runs: Vec<RunId>,
        files: Vec<FileId>,
    },
    /// The entries before this one came from a backup.
    BackupRestored {
        made: Timestamp,
    },
    /// Someone tried to decide an approval that is not theirs to decide.
    DecisionRefused {
        approval: ApprovalId,
        reason: String,
    },
}
