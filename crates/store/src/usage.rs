//! Tokens and cost, summed over runs.

use countersign_journal::{RunId, Usage};
use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Serialize;

use crate::sql::sql;
use crate::{Result, Store};

/// What one user spent through one agent on one day, in UTC.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Spending {
    pub day: Date,
    pub user: String,
    pub agent: String,
    pub runs: u64,
    pub usage: Usage,
}

/// Costs are kept as whole numbers, which both engines sum exactly.
pub(crate) fn billionths(cost: Decimal) -> u64 {
    cost.saturating_mul(Decimal::from(1_000_000_000)).round().try_into().unwrap_or(0)
}

impl Store {
    /// Of the runs begun from `since` on, by day.
    pub async fn spending(&self, since: Timestamp) -> Result<Vec<Spending>> {
        let query = sql!(
            "SELECT MIN(started), user_name, agent, COUNT(*), CAST(SUM(input) AS BIGINT),
                 CAST(SUM(cached) AS BIGINT), CAST(SUM(output) AS BIGINT), CAST(SUM(cost) AS BIGINT)
             FROM runs WHERE id >= $1
             GROUP BY started / 86400000000000, user_name, agent ORDER BY 1",
            RunId::first_at(since)
        );
        let spending = self.readers.all(query, |row| {
            let cost =
                (Decimal::from(row.get::<u64>(7)?) / Decimal::from(1_000_000_000)).normalize();
            Ok(Spending {
                day: jiff::tz::Offset::UTC.to_datetime(row.get(0)?).date(),
                user: row.get(1)?,
                agent: row.get(2)?,
                runs: row.get(3)?,
                usage: Usage { input: row.get(4)?, cached: row.get(5)?, output: row.get(6)?, cost },
            })
        });
        spending.await
    }
}
