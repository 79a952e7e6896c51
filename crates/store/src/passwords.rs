//! Passwords as salted PBKDF2 hashes, and the count of attempts at each name.

use std::num::NonZeroU32;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use aws_lc_rs::pbkdf2::{PBKDF2_HMAC_SHA256, derive};
use countersign_journal::Administration;
use jiff::Timestamp;
use secrecy::{ExposeSecret as _, SecretString};
use tokio::sync::Semaphore;

use crate::chain::Sealed;
use crate::keys::random;
use crate::sessions::end_all;
use crate::sql::sql;
use crate::writer::Update;
use crate::{Digest, Result, Store, StoreError};

/// OWASP's count for HMAC-SHA-256. Each hash is stored with its own, so that this can rise.
const ROUNDS: u64 = 600_000;
/// One hash at a time, so that a flood of attempts leaves the other cores to those signed in.
static TURNS: Semaphore = Semaphore::const_new(1);

impl Store {
    /// Also ends the user's sessions and voids their unused links.
    pub async fn set_password(&self, user: &str, password: SecretString) -> Result<()> {
        let salt = random::<16>()?.to_vec();
        let hash = hash(password, salt.clone(), ROUNDS).await?;
        let upsert = sql!(
            "INSERT INTO passwords (user_name, rounds, salt, hash) VALUES ($1, $2, $3, $4)
             ON CONFLICT (user_name) DO UPDATE SET rounds = $2, salt = $3, hash = $4",
            user,
            ROUNDS,
            salt,
            hash
        );
        let ended =
            [end_all(user), sql!("DELETE FROM links WHERE user_name = $1 AND used IS NULL", user)];
        let entry = Sealed::administration(user, self.now(), Administration::PasswordSet {});
        self.writer.apply(Update::guarded(upsert).and(ended).append([entry])).await.map(drop)
    }

    /// Differs each time that the password is set. `None` for a user who has none.
    pub async fn password_version(&self, user: &str) -> Result<Option<Vec<u8>>> {
        self.readers.value(sql!("SELECT salt FROM passwords WHERE user_name = $1", user)).await
    }

    /// Takes as long for a name with no password, so that timing does not tell who has one.
    pub async fn is_password(&self, user: &str, password: SecretString) -> Result<bool> {
        let query = sql!("SELECT rounds, salt, hash FROM passwords WHERE user_name = $1", user);
        let stored = self.readers.first(query, |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)));
        let (rounds, salt, expected) = stored.await?.unwrap_or((ROUNDS, vec![0; 16], Vec::new()));
        Ok(verify_slices_are_equal(&hash(password, salt, rounds).await?, &expected).is_ok())
    }

    /// Counts an attempt at `name`, unless `most` have been made. The first one's `expires` ends
    /// the count.
    pub async fn count_attempt(&self, name: &str, most: u32, expires: Timestamp) -> Result<bool> {
        self.writer.execute(sql!("DELETE FROM attempts WHERE expires <= $1", self.now())).await?;
        let count = sql!(
            "INSERT INTO attempts (name, made, expires) VALUES ($1, 1, $2)
             ON CONFLICT (name) DO UPDATE SET made = attempts.made + 1 WHERE attempts.made < $3",
            Digest::of(name),
            expires,
            most
        );
        self.writer.apply(Update::guarded(count)).await
    }

    /// Takes back one attempt that was counted.
    pub async fn excuse_attempt(&self, name: &str) -> Result<()> {
        let update = "UPDATE attempts SET made = made - 1 WHERE name = $1 AND made > 0";
        self.writer.execute(sql!(update, Digest::of(name))).await
    }

    pub async fn forget_attempts(&self, name: &str) -> Result<()> {
        self.writer.execute(sql!("DELETE FROM attempts WHERE name = $1", Digest::of(name))).await
    }
}

async fn hash(password: SecretString, salt: Vec<u8>, rounds: u64) -> Result<Vec<u8>> {
    let rounds =
        u32::try_from(rounds).and_then(NonZeroU32::try_from).map_err(StoreError::damaged)?;
    let turn = TURNS.acquire().await.map_err(|_| StoreError::Closed)?;
    let hashing = tokio::task::spawn_blocking(move || {
        // Held here, since the work goes on even if the caller hangs up.
        let _turn = turn;
        let mut hash = vec![0; 32];
        derive(PBKDF2_HMAC_SHA256, rounds, &salt, password.expose_secret().as_bytes(), &mut hash);
        hash
    });
    hashing.await.map_err(|_| StoreError::Cryptography)
}
