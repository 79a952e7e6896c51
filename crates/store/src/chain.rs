//! The arithmetic of the audit chain.
//!
//! ```text
//! content = SHA-256(salt, payload)
//! digest  = SHA-256(content, sequence, at, run)
//! hash    = SHA-256(previous hash, position, digest)
//! ```
//!
//! Knowing `content` is enough to check an entry whose payload and salt are gone, and knowing
//! `digest` is enough to check the chain without learning anything about the entry.

use std::fmt;

use aws_lc_rs::digest::{Context, SHA256};
use countersign_journal::{Administration, AdministrationEntry, Entry, FORMAT, RunEntry};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::sql::nanoseconds;
use crate::{Result, StoreError};

/// A SHA-256 digest, written in hex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "hex")] pub [u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self::of_parts(&[bytes.as_ref()])
    }

    /// Only the last part may vary in length, or two lists could give one digest.
    pub(crate) fn of_parts(parts: &[&[u8]]) -> Self {
        let mut context = Context::new(&SHA256);
        parts.iter().for_each(|part| context.update(part));
        Self::finish(context)
    }

    pub(crate) fn finish(context: Context) -> Self {
        let mut bytes = [0; 32];
        bytes.copy_from_slice(context.finish().as_ref());
        Self(bytes)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The end of a chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Head {
    pub position: i64,
    pub hash: Digest,
}

impl Head {
    pub const EMPTY: Self = Self { position: 0, hash: Digest([0; 32]) };

    /// The head once an entry with this digest is appended.
    pub fn then(self, digest: Digest) -> Self {
        let position = self.position.wrapping_add(1);
        let hash = Digest::of_parts(&[&self.hash.0, &position.to_be_bytes(), &digest.0]);
        Self { position, hash }
    }
}

/// An entry's bytes and the columns by which it is found, with the digest that binds them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Sealed {
    pub run: Option<String>,
    pub sequence: i64,
    pub at: i64,
    #[serde(with = "hex")]
    pub salt: [u8; 16],
    pub digest: Digest,
    pub payload: String,
}

/// Serialises as [`Entry`] does, without owning the entry.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Borrowed<'a> {
    Run(&'a RunEntry),
}

impl Sealed {
    pub fn run(entry: &RunEntry) -> Self {
        let payload = json(&Borrowed::Run(entry));
        Self::new(Some(entry.run.to_string()), entry.sequence.cast_signed(), entry.at, payload)
    }

    pub fn administration(user: &str, at: Timestamp, event: Administration) -> Self {
        let entry = AdministrationEntry { format: FORMAT, at, user: user.to_owned(), event };
        Self::new(None, 0, at, json(&Entry::Administration(entry)))
    }

    fn new(run: Option<String>, sequence: i64, at: Timestamp, payload: String) -> Self {
        let salt = Uuid::new_v4().into_bytes();
        let mut sealed =
            Self { run, sequence, at: nanoseconds(at), salt, digest: Head::EMPTY.hash, payload };
        sealed.digest = sealed.true_digest();
        sealed
    }

    pub fn true_digest(&self) -> Digest {
        let content = Digest::of_parts(&[&self.salt, self.payload.as_bytes()]);
        bind(content, self.sequence, self.at, self.run.as_deref())
    }
}

/// An entry's digest.
pub(crate) fn bind(content: Digest, sequence: i64, at: i64, run: Option<&str>) -> Digest {
    let run = run.unwrap_or("-").as_bytes();
    Digest::of_parts(&[&content.0, &sequence.to_be_bytes(), &at.to_be_bytes(), run])
}

#[expect(clippy::expect_used, reason = "our types have text keys and serialisers that cannot fail")]
pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a stored type is always JSON")
}

pub(crate) fn run_entry(payload: &str) -> Result<RunEntry> {
    match Entry::read(payload)? {
        Entry::Run(entry) => Ok(entry),
        Entry::Administration(_) => Err(StoreError::damaged("a run holds a foreign entry")),
    }
}
