//! Signatures, and the signed end of the chain that shows a later cut or rewrite.

use aws_lc_rs::signature::{ED25519, KeyPair as _, UnparsedPublicKey};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{AuditError, Problem};
use crate::chain::Head;
use crate::sql::sql;
use crate::{Digest, Result, Store, database};

const CHECKPOINT: &str = "checkpoint";

/// An Ed25519 signature, with the public key that checks it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    #[serde(with = "hex")]
    key: Vec<u8>,
    #[serde(with = "hex")]
    value: Vec<u8>,
}

impl Signature {
    /// Returns the signer's fingerprint, which must be the `expected` one, if one is given.
    pub(super) fn check(
        &self,
        what: &'static str,
        claim: &str,
        expected: Option<&str>,
    ) -> Result<Digest, AuditError> {
        UnparsedPublicKey::new(&ED25519, &self.key)
            .verify(&message(what, claim), &self.value)
            .map_err(|_| AuditError::Forged(what))?;
        let found = Digest::of(&self.key);
        match expected.filter(|it| !it.trim().eq_ignore_ascii_case(&found.to_string())) {
            Some(expected) => Err(AuditError::Signer { what, found, expected: expected.into() }),
            None => Ok(found),
        }
    }
}

/// Names what is signed, so that a signature cannot be put to another use.
fn message(what: &str, claim: &str) -> Vec<u8> {
    format!("countersign {what} {claim}").into_bytes()
}

/// The end of the chain at one time. Keep it where the database's administrators cannot write.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub position: i64,
    pub hash: Digest,
    pub at: Timestamp,
    pub signature: Signature,
}

fn claim(head: Head, at: Timestamp) -> String {
    format!("{} {} {at}", head.position, head.hash)
}

impl Checkpoint {
    pub(super) fn check_signature(&self, signer: Digest) -> Result<(), AuditError> {
        let claim = claim(Head { position: self.position, hash: self.hash }, self.at);
        self.signature.check(CHECKPOINT, &claim, Some(&signer.to_string())).map(drop)
    }

    /// Judges a chain that passes through `head`.
    pub(super) fn passing(&self, head: Head) -> Option<Problem> {
        (head.position == self.position && head.hash != self.hash)
            .then_some(Problem::Rewritten { position: self.position })
    }

    /// Judges a chain whose last position is `end`.
    pub(super) fn ending(&self, end: i64) -> Option<Problem> {
        (end < self.position).then_some(Problem::Cut { end, checkpoint: self.position })
    }
}

impl Store {
    /// Signs the end of the chain as it stands, without verifying what leads up to it.
    pub async fn checkpoint(&self) -> Result<Checkpoint> {
        let head = self.readers.first(sql!(database::HEAD), database::head);
        let head = head.await?.unwrap_or(Head::EMPTY);
        let at = self.now();
        let signature = self.sign(CHECKPOINT, &claim(head, at));
        Ok(Checkpoint { position: head.position, hash: head.hash, at, signature })
    }

    /// The fingerprint of the public key that checks this store's signatures.
    pub fn signer(&self) -> Digest {
        Digest::of(self.keys.signing.public_key())
    }

    pub(super) fn sign(&self, what: &str, claim: &str) -> Signature {
        let pair = &self.keys.signing;
        let value = pair.sign(&message(what, claim)).as_ref().to_vec();
        Signature { key: pair.public_key().as_ref().to_vec(), value }
    }
}
