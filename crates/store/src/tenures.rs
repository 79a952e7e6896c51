//! Tells apart the users who have held one name, one after another.
//!
//! The journal cannot be rewritten. So when a name is given out again, each entry from before is
//! read with another name in its place, which nobody can have, and what else the earlier holder owned
//! is moved to that name.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use countersign_journal::RunEntry;
use sqlx::AssertSqlSafe;

use crate::sql::{Statement, sql};
use crate::{Result, Store, sessions};

const OWNED: [&str; 6] = ["conversations", "files", "workloads", "memories", "layouts", "spending"];

/// This node's copy. Nobody acts as a new user before the node has asked for the latest version of
/// the configuration, so that is when it is brought up to date.
#[derive(Default)]
pub(crate) struct Tenures(RwLock<Known>);

#[derive(Default)]
struct Known {
    as_of: u64,
    /// By name: the versions that gave it out, in rising order.
    starts: HashMap<String, Vec<u64>>,
}

fn former(name: &str, version: u64) -> String {
    format!("{name} (before version {version})")
}

pub(crate) fn begin(name: &str, version: u64) -> Vec<Statement> {
    let moved = OWNED.map(|table| {
        let text = format!("UPDATE {table} SET user_name = $2 WHERE user_name = $1");
        sql!(AssertSqlSafe(text), name, &*former(name, version))
    });
    let own = [
        sql!("INSERT INTO tenures (name, version) VALUES ($1, $2)", name, version),
        sql!("DELETE FROM tokens WHERE holder = $1", name),
    ];
    moved.into_iter().chain(own).chain(sessions::forget(name)).collect()
}

impl Tenures {
    fn known(&self) -> RwLockReadGuard<'_, Known> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn rename_former_users(&self, entry: &mut RunEntry) {
        let (known, version) = (self.known(), entry.context.configuration);
        if version < known.as_of {
            entry.each_user(|name| {
                let mut starts = known.starts.get(name).into_iter().flatten();
                if let Some(next) = starts.find(|start| **start > version) {
                    *name = former(name, *next);
                }
            });
        }
    }
}

impl Store {
    pub(crate) async fn learn_tenures(&self, version: u64) -> Result<()> {
        if self.tenures.known().as_of >= version {
            return Ok(());
        }
        let query = sql!("SELECT name, version FROM tenures ORDER BY version");
        let mut starts: HashMap<String, Vec<u64>> = HashMap::new();
        for (name, start) in self.readers.all(query, |row| Ok((row.get(0)?, row.get(1)?))).await? {
            starts.entry(name).or_default().push(start);
        }
        let mut known = self.tenures.0.write().unwrap_or_else(PoisonError::into_inner);
        if known.as_of < version {
            *known = Known { as_of: version, starts };
        }
        Ok(())
    }

    /// Whether the name has gone to a new user since that version of the configuration.
    pub fn is_given_out_after(&self, name: &str, version: u64) -> bool {
        self.tenures.known().starts.get(name).is_some_and(|it| it.last() > Some(&version))
    }
}
