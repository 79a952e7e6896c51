//! Passwords as salted hashes, and the count of attempts at each name.

use std::collections::BTreeSet;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use countersign_journal::Administration;
use jiff::Timestamp;
use secrecy::SecretString;

use crate::chain::Sealed;
use crate::hashing::{Scheme, hashes};
use crate::keys::random;
use crate::sessions::end_all;
use crate::sql::{Row, sql};
use crate::writer::Update;
use crate::{Digest, Result, Store};

const SALT_BYTES: usize = 16;

struct StoredPassword {
    scheme: Scheme,
    salt: Vec<u8>,
    hash: Vec<u8>,
}

impl Store {
    /// Also ends the user's sessions and voids their unused links.
    pub async fn set_password(&self, user: &str, password: SecretString) -> Result<()> {
        let salt = random::<SALT_BYTES>()?.to_vec();
        let mut hashes = hashes(password, salt.clone(), [Scheme::CURRENT].into()).await?;
        let (scheme, rounds, memory) = Scheme::CURRENT.columns();
        let upsert = sql!(
            "INSERT INTO passwords (user_name, scheme, rounds, memory, salt, hash)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (user_name) DO UPDATE
             SET scheme = $2, rounds = $3, memory = $4, salt = $5, hash = $6",
            user,
            scheme,
            rounds,
            memory,
            salt,
            hashes.remove(&Scheme::CURRENT)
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

    /// A right password whose hash is of an earlier scheme gets one of the current scheme.
    ///
    /// Every check works out a hash under each scheme that anyone's password has. So it takes as
    /// long for any name, and timing tells neither who has a password nor how old it is.
    pub async fn is_password(&self, user: &str, password: SecretString) -> Result<bool> {
        let query = sql!(
            "SELECT scheme, rounds, memory, salt, hash FROM passwords WHERE user_name = $1",
            user
        );
        let in_use = sql!("SELECT DISTINCT scheme, rounds, memory FROM passwords");
        let mut schemes = BTreeSet::from_iter(self.readers.all(in_use, scheme).await?);
        let stored = self.readers.first(query, |row| {
            Ok(StoredPassword { scheme: scheme(row)?, salt: row.get(3)?, hash: row.get(4)? })
        });
        // No hash is empty, so this matches no password.
        let nobodys =
            StoredPassword { scheme: Scheme::CURRENT, salt: vec![0; SALT_BYTES], hash: Vec::new() };
        let stored = stored.await?.unwrap_or(nobodys);
        schemes.extend([Scheme::CURRENT, stored.scheme]);

        let hashes = hashes(password, stored.salt.clone(), schemes).await?;
        let is_right = verify_slices_are_equal(&hashes[&stored.scheme], &stored.hash).is_ok();
        if is_right && stored.scheme != Scheme::CURRENT {
            self.replace_hash(user, stored.salt, hashes[&Scheme::CURRENT].clone()).await?;
        }
        Ok(is_right)
    }

    /// The salt stays, and so does [`Self::password_version`]. A password that has been set
    /// meanwhile has another salt, and is left alone.
    async fn replace_hash(&self, user: &str, salt: Vec<u8>, hash: Vec<u8>) -> Result<()> {
        let (scheme, rounds, memory) = Scheme::CURRENT.columns();
        let replace = sql!(
            "UPDATE passwords SET scheme = $1, rounds = $2, memory = $3, hash = $4
             WHERE user_name = $5 AND salt = $6",
            scheme,
            rounds,
            memory,
            hash,
            user,
            salt
        );
        self.writer.execute(replace).await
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

fn scheme(row: &Row) -> Result<Scheme> {
    Scheme::from_columns(&row.get::<String>(0)?, row.get(1)?, row.get(2)?)
}
