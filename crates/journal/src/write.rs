//! A write from the model's wish to the request: change, plan, intent.

use std::fmt;

use indexmap::IndexMap;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::{CallId, File, Undoing, Use, WriteId, is_default};

/// Field names and values as text; the field's type says how to read each.
pub type Values = IndexMap<String, String>;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Operation {
    Create,
    Modify,
    Delete,
    Action(String),
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Create => "create",
            Self::Modify => "modify",
            Self::Delete => "delete",
            Self::Action(name) => name,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Key {
    /// The record's id, number or code.
    Text(String),
    Fields(Values),
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Fields(fields) => {
                f.write_str(&fields.values().map(String::as_str).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

/// A write as it was asked for, before any rule has seen it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub tool: String,
    pub operation: Operation,
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Option<Key>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Option<Key>,
    /// Fields, or an action's parameters.
    #[serde(default, skip_serializing_if = "is_default")]
    pub values: Values,
    /// By the child's service name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub children: IndexMap<String, Vec<Child>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub attachments: Vec<File>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub undoes: Option<Box<Undoing>>,
    /// It is a journal line that other rows of the call balance, whatever account its batch has.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_one_sided: bool,
    /// The position of the journal line in this call that it reverses on a later day.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reverses: Option<usize>,
}

impl Change {
    pub fn new(tool: impl Into<String>, operation: Operation) -> Self {
        Self {
            tool: tool.into(),
            operation,
            key: None,
            parent: None,
            values: Values::new(),
            children: IndexMap::new(),
            attachments: Vec::new(),
            undoes: None,
            is_one_sided: false,
            reverses: None,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Child {
    pub values: Values,
    #[serde(default, skip_serializing_if = "is_default")]
    pub children: IndexMap<String, Vec<Child>>,
}

/// A write exactly as it would be sent. The gate makes it again after an approval, and the
/// approval holds only if the two are equal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub connection: String,
    pub company: String,
    pub operation: Operation,
    /// It goes to the MCP server at `connection`, in no company, and its outcome is untrusted.
    #[serde(rename = "foreign", default, skip_serializing_if = "is_default")]
    pub is_mcp: bool,
    /// Key fields of the record acted on; empty for a create or an unbound action.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Values,
    /// Key fields of its parent, if it is a line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Values,
    pub draft: Draft,
    #[serde(default, skip_serializing_if = "is_default")]
    pub attachments: Vec<File>,
    /// ETags of the record and its lines when the plan was made.
    #[serde(rename = "basis", default, skip_serializing_if = "is_default")]
    pub etags: Vec<String>,
    /// Values that no record had before sending, by which a lost create can be found.
    #[serde(rename = "witness", default, skip_serializing_if = "is_default")]
    pub unique_values: Values,
    /// Equal for writes of the same kind to the same record, or under the same parent.
    pub target: String,
    /// Equal for writes that would have the same effect, whatever their markers.
    pub effect: String,
}

/// The values of one record, with defaults filled, and the records to create under it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub tool: String,
    pub object: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub values: Values,
    #[serde(default, skip_serializing_if = "is_default")]
    pub children: Vec<Draft>,
}

/// What a write adds to a document's total. Later writes of the run count it, so that
/// splitting an amount does not slip under an approval rule.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Movement {
    /// The header's object, qualified by connection and company.
    pub object: String,
    /// The header's key; absent while it is being created.
    pub document: Option<String>,
    /// The number of its customer or vendor, where it has one that is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub party: Option<String>,
    /// Its total after the write, in local currency; absent when that is not known.
    pub amount: Option<Decimal>,
    /// By how much the write raises that total; absent when that is not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub growth: Option<Decimal>,
}

impl Movement {
    /// Equal for the writes to one document that exists.
    pub fn name_of(object: &str, document: &str) -> String {
        format!("{object} {document}")
    }
}

/// On disk before the request leaves. An intent without an outcome is never sent again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Intent {
    pub id: WriteId,
    pub call: CallId,
    /// Its position among the call's changes.
    pub row: usize,
    pub plan: Plan,
    /// The record as it was, hidden fields included.
    #[serde(default, skip_serializing_if = "is_default")]
    pub before: Values,
    /// The keys of the records that already looked like the one it creates or makes. Absent where
    /// that was not asked, as for a create with unique values.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lookalikes: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub approvers: Vec<String>,
    /// On whose rights it is sent, where its last approver may only read the record.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sent_as: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub movement: Option<Movement>,
    /// The effect that the agent proposed, where a person has edited it into another.
    #[serde(default, skip_serializing_if = "is_default")]
    pub proposed_effect: Option<String>,
    pub uses: Vec<Use>,
    /// The earlier write that it takes back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub undoes: Option<WriteId>,
}

impl Intent {
    /// On whose rights it is sent, if a person approved it.
    pub fn sender(&self) -> Option<&str> {
        self.sent_as.as_ref().or(self.approvers.last()).map(String::as_str)
    }
}

/// What other calls have done that a write might duplicate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SimilarWrites {
    /// A write of the last 24 hours with the same effect is ok, unknown or on its way.
    pub repeated: bool,
    /// A write with the same target has an unknown outcome that nobody has settled.
    pub unsettled: bool,
}
