//! Tokens and cost, kept as sums by day, since a budget is checked before each request to a model.

use countersign_journal::{RunId, Usage};
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Serialize;

use crate::sql::{Statement, sql};
use crate::{Result, Store};

/// Costs are kept as whole numbers, which both engines add exactly.
const BILLION: u64 = 1_000_000_000;

/// What one commit may add to a sum, so that a provider's absurd count cannot overflow it.
const MOST_ADDED: u64 = 1 << 53;

/// What one user spent through one agent on one day, in UTC.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Spending {
    pub day: Date,
    pub user: String,
    pub agent: String,
    /// Those begun on that day.
    pub runs: u64,
    pub usage: Usage,
}

/// Adds to the sums of a run's user and agent, once the run's row exists.
pub(crate) fn spend(run: RunId, day: Date, runs: u64, usage: Usage) -> Statement {
    let cost = usage.cost.saturating_mul(BILLION.into()).round().min(MOST_ADDED.into());
    let [input, cached, output, cost] =
        [usage.input, usage.cached, usage.output, cost.try_into().unwrap_or(0)]
            .map(|it| it.min(MOST_ADDED));
    sql!(
        "INSERT INTO spending (day, user_name, agent, runs, input, cached, output, cost)
         SELECT $2, user_name, agent, $3, $4, $5, $6, $7 FROM runs WHERE id = $1
         ON CONFLICT (day, user_name, agent) DO UPDATE SET runs = spending.runs + $3,
             input = spending.input + $4, cached = spending.cached + $5,
             output = spending.output + $6, cost = spending.cost + $7",
        run,
        day,
        runs,
        input,
        cached,
        output,
        cost,
    )
}

impl Store {
    /// From the day `since` on, earliest first.
    pub async fn spending(&self, since: Date) -> Result<Vec<Spending>> {
        let query = sql!(
            "SELECT day, user_name, agent, runs, input, cached, output, cost FROM spending
             WHERE day >= $1 ORDER BY day, user_name, agent",
            since
        );
        let spending = self.readers.all(query, |row| {
            let cost = (Decimal::from(row.get::<u64>(7)?) / Decimal::from(BILLION)).normalize();
            Ok(Spending {
                day: row.get(0)?,
                user: row.get(1)?,
                agent: row.get(2)?,
                runs: row.get(3)?,
                usage: Usage { input: row.get(4)?, cached: row.get(5)?, output: row.get(6)?, cost },
            })
        });
        spending.await
    }
}
