//! Which part of the record is wanted.

use countersign_journal::RunId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sql::Value;
use crate::writes::document;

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
    /// Runs that wrote to the record with this number or key, or to its lines.
    pub document: Option<String>,
}

impl Filter {
    pub(super) fn covers(&self, at: Timestamp) -> bool {
        self.from.is_none_or(|from| from <= at) && self.to.is_none_or(|to| at < to)
    }

    /// Whether it asks for certain runs, and not just for a period.
    pub(super) fn names_runs(&self) -> bool {
        self.user.is_some() || self.agent.is_some() || self.run.is_some() || self.document.is_some()
    }

    /// A condition on the run `r`, and its values from `$2` on.
    pub(super) fn condition(&self) -> (String, Vec<Value>) {
        let tests = [
            ("r.updated >= ?", self.from.map(Value::from)),
            ("r.started < ?", self.to.map(Value::from)),
            ("r.user_name = ?", self.user.as_deref().map(Value::from)),
            ("r.agent = ?", self.agent.as_deref().map(Value::from)),
            ("r.id = ?", self.run.map(Value::from)),
            (
                "r.id IN (SELECT run FROM documents WHERE document = ?)",
                self.document.as_deref().map(|name| document(name).into()),
            ),
        ];
        let (mut text, mut values) = (String::from("r.status <> 'erased'"), Vec::new());
        for (test, value) in tests.into_iter().filter_map(|(test, value)| Some((test, value?))) {
            values.push(value);
            text = format!("{text} AND {}", test.replace('?', &format!("${}", values.len() + 1)));
        }
        (text, values)
    }
}
