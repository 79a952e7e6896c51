//! Finding a call's writes, and the later writes that took them back.

use std::collections::{HashMap, HashSet};

use countersign_journal::{CallId, RunId, WriteId};

use crate::sql::sql;
use crate::{Result, Store};

impl Store {
    /// `None` unless the call sent something.
    pub async fn call_run(&self, call: CallId) -> Result<Option<RunId>> {
        self.readers.value(sql!("SELECT run FROM writes WHERE call_id = $1 LIMIT 1", call)).await
    }

    /// The call's writes that are undone. One whose undoing was itself undone stands again.
    pub async fn undone(&self, call: CallId) -> Result<HashSet<WriteId>> {
        let mut undoings: HashMap<WriteId, Vec<WriteId>> = HashMap::new();
        let mut own = Vec::new();
        let mut calls = vec![call];
        let mut seen = HashSet::from([call]);
        while let Some(next) = calls.pop() {
            for (write, by, by_call) in self.undoings(next).await? {
                undoings.entry(write).or_default().push(by);
                own.extend((next == call).then_some(write));
                calls.extend(seen.insert(by_call).then_some(by_call));
            }
        }
        Ok(own.into_iter().filter(|write| is_undone(*write, &undoings)).collect())
    }

    /// Each write of the call that another took back, with that one and its call.
    async fn undoings(&self, call: CallId) -> Result<Vec<(WriteId, WriteId, CallId)>> {
        let query = sql!(
            "SELECT earlier.id, later.id, later.call_id
             FROM writes earlier JOIN writes later ON later.undoes = earlier.id
             WHERE earlier.call_id = $1 AND later.status = 'ok'",
            call
        );
        self.readers.all(query, |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?))).await
    }
}

fn is_undone(write: WriteId, undoings: &HashMap<WriteId, Vec<WriteId>>) -> bool {
    undoings.get(&write).into_iter().flatten().any(|by| !is_undone(*by, undoings))
}
