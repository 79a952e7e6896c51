//! Finding the runs that are waiting out an outage.

use countersign_journal::{CallId, Postponement, RunId};

use crate::sql::{Statement, sql};
use crate::{Result, Store};

pub(crate) fn begun(run: RunId, put_off: &Postponement) -> Vec<Statement> {
    vec![
        sql!(
            "INSERT INTO postponements (call_id, run, retry_at) VALUES ($1, $2, $3)",
            put_off.call,
            run,
            put_off.retry_at
        ),
        // They never left, and their rows will have new intents.
        sql!("DELETE FROM writes WHERE call_id = $1 AND status = 'pending'", put_off.call),
    ]
}

pub(crate) fn ended(call: CallId) -> Statement {
    sql!("DELETE FROM postponements WHERE call_id = $1", call)
}

impl Store {
    /// Runs with a postponed write whose next try is due, the longest due first.
    pub async fn due_for_retry(&self, limit: usize) -> Result<Vec<RunId>> {
        let query = sql!(
            "SELECT run FROM postponements WHERE retry_at <= $1
             GROUP BY run ORDER BY MIN(retry_at) LIMIT $2",
            self.now(),
            limit
        );
        self.readers.column(query).await
    }
}
