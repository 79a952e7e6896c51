//! The slow hashes of passwords: Argon2id, and the PBKDF2 of those that were stored before it.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use argon2::{Algorithm, Argon2, Params, Version};
use aws_lc_rs::pbkdf2::{PBKDF2_HMAC_SHA256, derive};
use secrecy::{ExposeSecret as _, SecretString};
use tokio::sync::Semaphore;

use crate::{Result, StoreError};

/// One password at a time, so that a flood of attempts takes one core and one hash's memory.
static TURNS: Semaphore = Semaphore::const_new(1);

/// A way of hashing, with its costs. Each hash is stored with its own, so that they can rise.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scheme {
    Argon2id { kibibytes: u32, passes: u32 },
    Pbkdf2 { rounds: u32 },
}

impl Scheme {
    /// OWASP's recommendation: 19 MiB, two passes and one lane.
    pub const CURRENT: Self = Self::Argon2id { kibibytes: 19 * 1024, passes: 2 };

    /// Its `scheme`, `rounds` and `memory` in the table of passwords.
    pub fn columns(self) -> (&'static str, u32, u32) {
        match self {
            Self::Argon2id { kibibytes, passes } => ("argon2id", passes, kibibytes),
            Self::Pbkdf2 { rounds } => ("pbkdf2-sha256", rounds, 0),
        }
    }

    pub fn from_columns(name: &str, rounds: u32, memory: u32) -> Result<Self> {
        match name {
            "argon2id" => Ok(Self::Argon2id { kibibytes: memory, passes: rounds }),
            "pbkdf2-sha256" => Ok(Self::Pbkdf2 { rounds }),
            _ => Err(StoreError::damaged("a password's scheme")),
        }
    }

    fn hash(self, password: &[u8], salt: &[u8]) -> Result<Vec<u8>> {
        let mut hash = vec![0; 32];
        match self {
            Self::Argon2id { kibibytes, passes } => {
                let costs = Params::new(kibibytes, passes, 1, None).map_err(StoreError::damaged)?;
                Argon2::new(Algorithm::Argon2id, Version::V0x13, costs)
                    .hash_password_into(password, salt, &mut hash)
                    .map_err(|_| StoreError::Cryptography)?;
            }
            Self::Pbkdf2 { rounds } => {
                let rounds = NonZeroU32::try_from(rounds).map_err(StoreError::damaged)?;
                derive(PBKDF2_HMAC_SHA256, rounds, salt, password, &mut hash);
            }
        }
        Ok(hash)
    }
}

/// The password's hash under each scheme. The work waits its turn, and is off the async threads.
pub(crate) async fn hashes(
    password: SecretString,
    salt: Vec<u8>,
    schemes: BTreeSet<Scheme>,
) -> Result<BTreeMap<Scheme, Vec<u8>>> {
    let turn = TURNS.acquire().await.map_err(|_| StoreError::Closed)?;
    let hashing = tokio::task::spawn_blocking(move || {
        // The turn is held here, since the work goes on even if the caller hangs up.
        let _turn = turn;
        let password = password.expose_secret().as_bytes();
        schemes.into_iter().map(|scheme| Ok((scheme, scheme.hash(password, &salt)?))).collect()
    });
    hashing.await.map_err(|_| StoreError::Cryptography)?
}
