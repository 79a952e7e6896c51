//! How a write ended: in words for the model, and as facts from which a receipt is worded.

use countersign_table::Table;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{CallId, CallStatus, CardField, CardTable, Values, is_default};

/// How one change of a call ended. One that was refused before sending has no intent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub call: CallId,
    pub row: usize,
    pub status: CallStatus,
    /// What the model may be told.
    pub text: String,
    /// The visible fields of the record as BC stored it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub table: Option<Table>,
    /// The record written and then the children created with it, or the document made from it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stored: Vec<Stored>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub differences: Vec<Difference>,
    /// Prices that BC replaced, and that a further request then set to those approved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub restored: Vec<Difference>,
    /// BC's own words, unmasked, for the audit trail.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: Option<String>,
    /// The number of the record, or else of its header, unless a tool hides it. Older outcomes
    /// lack it, so read it through [`visible_number`](Self::visible_number).
    #[serde(default, skip_serializing_if = "is_default")]
    pub document: Option<String>,
    /// The message alone with which BC or an MCP server refused, masked as it is for the model.
    #[serde(default, skip_serializing_if = "is_default")]
    pub refusal: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub remarks: Vec<Remark>,
    /// The record, and then its header if that says more. It is empty where Business Central was
    /// never asked, and in an outcome that release 0.1.0 stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subject: Vec<RecordName>,
    /// What a person should know about the values sent, such as that the approver set one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
    /// Only while the outcome is unknown, so that a person can be shown it when BC is down.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sent: Option<Box<Sent>>,
}

/// What a write sent, without anything hidden.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sent {
    /// Of the record acted on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub number: Option<String>,
    /// A few that identify that record, then those sent.
    pub fields: Vec<CardField>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lines: Vec<CardTable>,
}

impl Outcome {
    pub fn new(call: CallId, row: usize, status: CallStatus, text: impl Into<String>) -> Self {
        Self {
            call,
            row,
            status,
            text: text.into(),
            table: None,
            stored: Vec::new(),
            differences: Vec::new(),
            restored: Vec::new(),
            detail: None,
            document: None,
            refusal: None,
            remarks: Vec::new(),
            subject: Vec::new(),
            notes: Vec::new(),
            sent: None,
        }
    }

    /// As the outcome of a write that was `unknown`, of which what BC and people said is kept.
    #[must_use]
    pub fn in_place_of(self, unknown: &Self) -> Self {
        let Self { detail, refusal, notes, .. } = unknown;
        Self { detail: detail.clone(), refusal: refusal.clone(), notes: notes.clone(), ..self }
    }

    /// Whether a record that was found after its reply was lost may hold other prices than those
    /// approved.
    pub fn may_be_repriced(&self) -> bool {
        !self.differences.is_empty() || self.remarks.contains(&Remark::LinesNotCompared)
    }

    /// The number of the record, or else of its header, if it may be shown.
    pub fn visible_number(&self) -> Option<&str> {
        self.document.as_deref().or_else(|| self.number_proven_visible())
    }

    /// An outcome that was stored before `document` existed does not say whether its number is
    /// hidden. The number counts as visible only where the outcome's other facts prove it.
    fn number_proven_visible(&self) -> Option<&str> {
        let record = self.stored.first()?;
        let is_shown = |field: &str| {
            self.table.iter().flat_map(|table| &table.columns).any(|column| column.name == field)
        };
        let Some(number) = &record.number else {
            // A journal's line repeats the code of its batch in this field.
            const BATCH: &str = "journalDisplayName";
            let batch = record.parent_number.as_ref()?;
            return (is_shown(BATCH) && record.values.get(BATCH) == Some(batch)).then_some(batch);
        };
        // The number's own field is among those that hold it, and a key is never hidden.
        let mut holders = record.values.iter().filter(|(_, value)| *value == number).peekable();
        let is_in_table = holders.peek().is_some() && holders.all(|(field, _)| is_shown(field));
        (is_in_table || record.key == *number).then_some(number)
    }
}

/// A record as it may be shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordName {
    pub tool: String,
    /// Its number, or its key if that is hidden. Absent where it has none worth showing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
}

impl RecordName {
    /// Such as "journalLines in journals DEFAULT", with each tool's name as `name` spells it.
    pub fn join(records: &[Self], name: fn(&str) -> String) -> String {
        let each = records.iter().map(|Self { tool, label }| match label {
            Some(label) => format!("{} {label}", name(tool)),
            None => name(tool),
        });
        each.collect::<Vec<_>>().join(" in ")
    }
}

/// Something about an outcome that its status does not say. None holds anything hidden.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Remark {
    /// The request never left. The cause is in words that suit a person too.
    NotSent {
        cause: String,
        /// Business Central was out of reach or too busy, so that a later try may succeed.
        #[serde(default, skip_serializing_if = "is_default")]
        is_outage: bool,
    },
    /// This line was refused, such as `salesQuoteLines.2`.
    LineRefused {
        line: String,
    },
    /// The refusal quotes a value of this line, so the fault seems to be there.
    LineSuspected {
        line: String,
    },
    /// The header remains, although the rest was refused.
    Incomplete,
    /// The action used the record up, as making an order does a quote.
    RecordGone,
    /// The action made this document. Its number is absent if it is hidden.
    Made {
        tool: String,
        number: Option<String>,
    },
    /// The record is now outside the rows that the tool reaches.
    OutsideRows,
    /// What an action of Business Central gave back, which is cut if it is long.
    Returned {
        value: String,
        is_cut: bool,
    },
    /// The write was accepted, but what was stored could not be read and compared.
    NotReadBack,
    Attached {
        file: String,
    },
    NotAttached {
        file: String,
        #[serde(default, skip_serializing_if = "is_default")]
        cause: String,
    },
    /// It is not known whether the file was attached.
    PerhapsAttached {
        file: String,
    },
    /// The reply was lost, and a look in Business Central confirmed the write.
    ConfirmedByReading,
    /// The record's lines were not compared with those sent.
    LinesNotCompared,
}

/// A record that a write reached.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stored {
    pub object: String,
    /// Its key fields, joined by a space.
    pub key: String,
    /// Its number or code, if it has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub number: Option<String>,
    /// The number that it had before the write, if that was another, as before posting.
    #[serde(default, skip_serializing_if = "is_default")]
    pub former_number: Option<String>,
    /// The number or code of its header, if it is a line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent_number: Option<String>,
    /// As it is after the write, hidden fields included; empty if it is gone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub values: Values,
}

impl Stored {
    /// All that it is found by in the audit trail.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.key]
            .into_iter()
            .chain(&self.number)
            .chain(&self.former_number)
            .chain(&self.parent_number)
    }
}

/// BC stored something other than what was sent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    /// `unitCost`, or on a child `purchaseInvoiceLines.2.unitCost`.
    pub field: String,
    pub sent: String,
    pub stored: String,
    /// The field is hidden, so only the audit trail shows this.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
}
