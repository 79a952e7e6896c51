//! What makes a proposal the undoing of an earlier call.

use countersign_table::Worded;
use serde::{Deserialize, Serialize};

use crate::{CallId, Values, WriteId, is_default};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Undo {
    pub call: CallId,
    /// The rows that are left out, and whatever else stays as it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<Worded>,
    /// It goes to a person even where the tool would allow it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_confirmation: bool,
}

/// The write that a change takes back, and what its record must still hold for that.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Undoing {
    pub write: WriteId,
    /// Hidden fields included.
    pub expected: Values,
    /// The record's lines, in any order. They are compared only if it is to be deleted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expected_lines: Vec<Values>,
}
