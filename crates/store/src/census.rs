//! How much is open in the whole store, on whichever node.

use crate::sql::sql;
use crate::{Result, Store};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Census {
    pub open_approvals: u64,
    /// Whose outcome is unknown, and that nobody has settled.
    pub unsettled_writes: u64,
    /// The length of the audit chain.
    pub entries: u64,
}

impl Store {
    /// Each count comes from an index of just those rows.
    pub async fn census(&self) -> Result<Census> {
        let query = sql!(
            "SELECT (SELECT COUNT(*) FROM approvals WHERE expires IS NOT NULL),
                    (SELECT COUNT(*) FROM writes WHERE status = 'unknown'),
                    (SELECT COALESCE(MAX(position), 0) FROM entries)"
        );
        let census = self.readers.first(query, |row| {
            Ok(Census {
                open_approvals: row.get(0)?,
                unsettled_writes: row.get(1)?,
                entries: row.get(2)?,
            })
        });
        Ok(census.await?.unwrap_or_default())
    }
}
