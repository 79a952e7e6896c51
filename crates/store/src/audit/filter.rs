//! Which part of the record is wanted.

use std::collections::BTreeSet;

use countersign_journal::{CallStatus, RunId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::CallRecord;
use crate::sql::Value;
use crate::writes::document;
use crate::{Result, Store};

/// Every part that is given must hold.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter {
    /// At or after this.
    pub from: Option<Timestamp>,
    /// Before this.
    pub to: Option<Timestamp>,
    /// Whose run it is.
    pub user: Option<String>,
    pub agent: Option<String>,
    pub run: Option<RunId>,
    /// Runs that wrote to the record with this number or key, or to its lines, under any of the
    /// numbers that it has had.
    pub document: Option<String>,
    /// Calls that ended so. Evidence gives runs whole, and so all that may hold such a call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<CallStatus>,
}

impl Filter {
    /// For a record of a run that meets [`Self::condition`].
    pub(super) fn admits(&self, record: &CallRecord) -> bool {
        self.covers(record.time) && self.outcome.is_none_or(|it| it == record.outcome)
    }

    pub(super) fn covers(&self, at: Timestamp) -> bool {
        self.from.is_none_or(|from| from <= at) && self.to.is_none_or(|to| at < to)
    }

    /// Whether it asks for certain runs, and not just for a period.
    pub(super) fn names_runs(&self) -> bool {
        *self != Self { from: self.from, to: self.to, ..Self::default() }
    }

    /// A condition on the run `r`, and its values from `$2` on.
    pub(super) async fn condition(&self, store: &Store) -> Result<(String, Vec<Value>)> {
        let linked = match &self.document {
            Some(name) => store.document(name).await?.runs,
            None => BTreeSet::new(),
        };
        // Ids need no escaping.
        let linked: String = linked.iter().map(|run| format!(", ('{run}')")).collect();
        let of_document = format!(
            "r.id IN (SELECT run FROM documents WHERE document = ? UNION VALUES (''){linked})"
        );
        let tests = [
            ("r.updated >= ?", self.from.map(Value::from)),
            ("r.started < ?", self.to.map(Value::from)),
            ("r.user_name = ?", self.user.as_deref().map(Value::from)),
            ("r.agent = ?", self.agent.as_deref().map(Value::from)),
            ("r.id = ?", self.run.map(Value::from)),
            (of_document.as_str(), self.document.as_deref().map(|name| document(name).into())),
        ];
        let mut text = format!("r.status <> 'erased' AND {}", may_hold(self.outcome));
        let mut values = Vec::new();
        for (test, value) in tests.into_iter().filter_map(|(test, value)| Some((test, value?))) {
            values.push(value);
            text = format!("{text} AND {}", test.replace('?', &format!("${}", values.len() + 1)));
        }
        Ok((text, values))
    }
}

/// A condition on the run `r` that spares replaying the runs that lack the outcome.
fn may_hold(outcome: Option<CallStatus>) -> String {
    match outcome {
        None | Some(CallStatus::Ok) => "TRUE".to_owned(),
        Some(CallStatus::Pending) => "r.status IN ('running', 'waiting')".to_owned(),
        Some(other) => format!("r.id IN (SELECT run FROM outcomes WHERE status = '{other}')"),
    }
}
