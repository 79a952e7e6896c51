//! The evidence file: the chain as JSON lines, signed, to be checked without a database.

use std::io::{BufRead, Write};
use std::pin::pin;

use futures::TryStreamExt as _;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::erasures::{Erased, Erasures};
use super::links::{Found, Sound};
use super::{AuditError, Checkpoint, Filter, Problem, Signature};
use crate::chain::{Head, Sealed};
use crate::lines::{Reader, Writer};
use crate::{Digest, Store, StoreError};

const EVIDENCE: &str = "evidence";
const VERSION: u32 = 1;

/// A file is its heading, a line for each entry of the chain, and a signature of all before it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
enum Line {
    Evidence {
        version: u32,
        at: Timestamp,
        filter: Filter,
    },
    Entry {
        position: i64,
        /// Of the chain up to here.
        hash: Digest,
        stored: Sealed,
    },
    Erased {
        position: i64,
        left: Erased,
    },
    Withheld {
        position: i64,
        digest: Digest,
    },
    Signature(Signature),
}

/// What a sound evidence file holds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Evidence {
    /// The fingerprint of the public key that signed it.
    pub signer: Digest,
    pub exported: Timestamp,
    pub filter: Filter,
    /// The length of the chain.
    pub entries: u64,
    /// How many of them it gives in full.
    pub disclosed: u64,
    /// Of the last entry.
    pub hash: Digest,
}

impl Store {
    /// Stops at the first fault, so that a broken chain is never signed.
    pub(super) async fn write_evidence(
        &self,
        filter: &Filter,
        out: impl Write,
    ) -> Result<(), AuditError> {
        let mut file = Writer::new(out);
        file.write(&Line::Evidence { version: VERSION, at: self.now(), filter: filter.clone() })?;
        let mut links = pin!(self.links(filter));
        let mut erasures = Erasures::default();
        while let Some(link) = links.try_next().await? {
            if let Some(problem) = link.problems.into_iter().next() {
                return Err(AuditError::Broken(problem));
            }
            match link.found {
                Some(Found::Whole(sound)) => {
                    erasures.read(&sound.sealed);
                    file.write(&line(sound, filter)?)?;
                }
                Some(Found::Erased(left, Head { position, .. })) => {
                    erasures.erased(left.run, position);
                    // A filter may withhold the record of the erasure.
                    file.write(&if *filter == Filter::default() {
                        Line::Erased { position, left }
                    } else {
                        Line::Withheld { position, digest: left.digest() }
                    })?;
                }
                None => {}
            }
        }
        require_recorded(erasures)?;
        Ok(file.finish(|digest| Line::Signature(self.sign(EVIDENCE, &digest.to_string())))?)
    }
}

fn require_recorded(erasures: Erasures) -> Result<(), AuditError> {
    erasures.unrecorded().next().map_or(Ok(()), |problem| Err(AuditError::Broken(problem)))
}

/// A run is given whole or not at all. A period also takes in its administration entries.
fn line(sound: Sound, filter: &Filter) -> Result<Line, AuditError> {
    let Head { position, hash } = sound.head;
    let disclosed = match (&sound.sealed.run, sound.listing) {
        (Some(_), Some(listing)) => listing.selected,
        (Some(_), None) => return Err(AuditError::Broken(Problem::Misfiled { position })),
        (None, _) => {
            let at = Timestamp::from_nanosecond(sound.sealed.at.into());
            !filter.names_runs() && filter.covers(at.map_err(StoreError::damaged)?)
        }
    };
    Ok(if disclosed {
        Line::Entry { position, hash, stored: sound.sealed }
    } else {
        Line::Withheld { position, digest: sound.sealed.digest }
    })
}

/// Checks an evidence file, needing nothing else. Anyone can sign a file, so it proves its origin
/// only if `signer` is given, or [`Evidence::signer`] is compared with a fingerprint known before.
pub fn verify_evidence(
    file: impl BufRead,
    signer: Option<&str>,
    checkpoint: Option<&Checkpoint>,
) -> Result<Evidence, AuditError> {
    let mut reader = Reader::new(file);
    let Line::Evidence { version: VERSION, at: exported, filter } = first(&mut reader)? else {
        return Err(stray(&reader, "expected a heading of a version that this program knows"));
    };
    let mut head = Head::EMPTY;
    let mut disclosed = 0;
    let mut against_checkpoint = None;
    let mut erasures = Erasures::default();
    let signature = loop {
        head = match next(&mut reader)? {
            Line::Entry { position, hash, stored } => {
                disclosed += 1;
                erasures.read(&stored);
                follow_disclosed(head, Head { position, hash }, &stored)
            }
            Line::Erased { position, left } => {
                erasures.erased(left.run, position);
                follow(head, position, left.digest())
            }
            Line::Withheld { position, digest } => follow(head, position, digest),
            Line::Signature(signature) => break signature,
            Line::Evidence { .. } => return Err(stray(&reader, "a second heading")),
        }
        .map_err(AuditError::Broken)?;
        against_checkpoint = against_checkpoint.or(checkpoint.and_then(|it| it.passing(head)));
    };
    let signed = reader.digest();
    if reader.next()?.is_some() {
        return Err(stray(&reader, "it follows the signature"));
    }
    let signer = signature.check(EVIDENCE, &signed.to_string(), signer)?;
    require_recorded(erasures)?;
    if let Some(checkpoint) = checkpoint {
        checkpoint.check_signature(signer)?;
        if let Some(problem) = against_checkpoint.or(checkpoint.ending(head.position)) {
            return Err(AuditError::Broken(problem));
        }
    }
    let entries = head.position.unsigned_abs();
    Ok(Evidence { signer, exported, filter, entries, disclosed, hash: head.hash })
}

fn follow(head: Head, position: i64, digest: Digest) -> Result<Head, Problem> {
    let next = head.then(digest);
    match position.cmp(&next.position) {
        std::cmp::Ordering::Equal => Ok(next),
        std::cmp::Ordering::Less => Err(Problem::Moved { position }),
        std::cmp::Ordering::Greater => {
            Err(Problem::Removed { from: next.position, to: position - 1 })
        }
    }
}

fn follow_disclosed(head: Head, claimed: Head, stored: &Sealed) -> Result<Head, Problem> {
    let position = claimed.position;
    let next = follow(head, position, stored.digest)?;
    if stored.true_digest() != stored.digest {
        return Err(Problem::Edited { position });
    }
    if next == claimed { Ok(next) } else { Err(Problem::Moved { position }) }
}

/// A newer heading may have other keys, so its version is read before the rest.
fn first(reader: &mut Reader<impl BufRead>) -> Result<Line, AuditError> {
    #[derive(Deserialize)]
    struct AnyHeading {
        evidence: Versioned,
    }
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let line = reader.next()?.ok_or(AuditError::Unsigned)?;
    if let Ok(AnyHeading { evidence: Versioned { version } }) = serde_json::from_slice(line)
        && version > VERSION
    {
        return Err(AuditError::Newer { found: version, known: VERSION });
    }
    serde_json::from_slice(line).map_err(|cause| stray(reader, cause))
}

fn next(reader: &mut Reader<impl BufRead>) -> Result<Line, AuditError> {
    let line = serde_json::from_slice(reader.next()?.ok_or(AuditError::Unsigned)?);
    line.map_err(|cause| stray(reader, cause))
}

fn stray<R>(reader: &Reader<R>, cause: impl ToString) -> AuditError {
    AuditError::NotEvidence { line: reader.number, cause: cause.to_string() }
}
