//! Why a person is asked. The kind is a concern's identity, and its text may be reworded freely.

mod key;

use countersign_table::Worded;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// The journal holds the key and the words, and the kind is read back from the key. The HTTP API
// gets the kind too, which is what this type's own serialisation gives.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(into = "Shown", from = "Stored")]
#[schemars(with = "Shown")]
pub struct Concern {
    pub kind: ConcernKind,
    /// An MCP client's model is told it, so it holds nothing that a tool hides.
    pub text: String,
    /// The same for a person.
    pub summary: String,
}

impl Concern {
    pub fn new(kind: ConcernKind, words: impl Into<Worded>) -> Self {
        let Worded { for_model, for_people } = words.into();
        Self { kind, text: for_model, summary: for_people }
    }

    pub fn key(&self) -> String {
        self.kind.key()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ConcernKind {
    /// The tool has this operation set to On Confirmation.
    OnConfirmation {
        tool: String,
        /// `create`, `modify`, `delete` or the name of an action.
        operation: String,
    },
    /// An approval rule applies.
    ApprovalRule {
        object: String,
        /// The rule's condition, which is absent if it always applies.
        when: Option<String>,
        /// Empty where anyone with the right to make the change may approve.
        approvers: Vec<String>,
        /// No requester may approve.
        second_person: bool,
    },
    /// A field rule has a person enter or confirm this field.
    AskedValue { field: String },
    /// The agent has read text from outside, which could have misled it.
    OutsideText,
    /// The same record was created within the last day.
    RepeatedCreate,
    /// An earlier write of this kind has an unknown outcome.
    UnsettledWrite,
    /// An earlier attempt at the workload changed this record.
    EarlierAttempt,
    /// The change could redirect a payment.
    BankDetails,
    /// The change posts a stock adjustment.
    StockAdjustment,
    /// The document to be deleted is posted.
    PostedDocument,
    /// Posting the batch would post lines that the run did not write.
    OtherLinesInBatch,
    /// Another invoice of the vendor has this invoice number.
    DuplicateInvoice {
        /// That invoice's number or key, which is absent if it is outside the agent's rows.
        existing: Option<String>,
    },
    /// Another invoice of the vendor has nearly this number, or the same date and amount.
    NearDuplicate {
        /// As for a duplicate.
        existing: Option<String>,
    },
    /// A bill differs from the file that it came with.
    DiffersFromFile {
        /// From 1.
        row: usize,
        /// `number`, `vendor`, `kind`, `date`, `due date`, `currency` or `amount`.
        part: String,
    },
    /// A bill came with a file, and its amount could not be compared with that.
    NotComparedWithFile { row: usize },
    /// Two rows of the call have the same vendor and invoice number.
    DuplicateInvoiceInCall,
    /// A bill may be for what a purchase order has yet to invoice.
    OrderedGoods {
        /// That order's number, which is absent if the agent may not see it.
        order: Option<String>,
    },
    /// A bill could not be compared with its vendor's purchase orders.
    OrdersUnread,
    /// A payment applies to a number that no invoice of the API has.
    UnknownInvoice { number: String },
    /// A payment is booked in another currency than that of the invoice with this number.
    PaymentCurrency { invoice: String },
    /// What a payment had to be checked against could not be read.
    PaymentUnchecked,
    /// A payment has the sign of a refund.
    PaymentSign,
    /// The payments for the invoice with this number come to more than remains of it.
    Overpayment { invoice: String },
    /// Another payment in the journal, or in the call, has this reference.
    RepeatedReference { reference: String },
    /// A journal line names no other side, and so gets its batch's bank or cash account.
    SilentBankAccount,
    /// Business Central does not list all posted bills, so a duplicate could go unseen.
    DuplicatesNotChecked,
    /// Whoever asked for an undo asked to see it first.
    Undo,
}

impl ConcernKind {
    /// Whether something about this very change is suspect. The others hold for any of its kind.
    pub fn is_warning(&self) -> bool {
        !matches!(
            self,
            Self::OnConfirmation { .. }
                | Self::ApprovalRule { .. }
                | Self::AskedValue { .. }
                | Self::OutsideText
                | Self::Undo
        )
    }
}

/// A reason why a person is asked.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Concern")]
struct Shown {
    /// The same for the same cause, whatever figures the text gives.
    key: String,
    /// The cause as data.
    kind: ConcernKind,
    /// Something about this change is suspect, as against a routine reason to ask.
    is_warning: bool,
    /// The cause in words, with the exact names of tools and fields.
    text: String,
    /// The cause in words for a person.
    summary: String,
}

impl From<Concern> for Shown {
    fn from(Concern { kind, text, summary }: Concern) -> Self {
        Self { key: kind.key(), is_warning: kind.is_warning(), kind, text, summary }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    key: key::Key,
    text: String,
    /// Absent where it is the same as the text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
}

impl From<Stored> for Concern {
    fn from(Stored { key, text, summary }: Stored) -> Self {
        Self { kind: key.0, summary: summary.unwrap_or_else(|| text.clone()), text }
    }
}

impl From<&Concern> for Stored {
    fn from(concern: &Concern) -> Self {
        Self {
            key: key::Key(concern.kind.clone()),
            text: concern.text.clone(),
            summary: (concern.summary != concern.text).then(|| concern.summary.clone()),
        }
    }
}

/// Stores a list of kinds as their keys.
pub(crate) mod keys {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::ConcernKind;
    use super::key::Key;

    pub fn serialize<S: Serializer>(kinds: &[ConcernKind], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(kinds.iter().map(ConcernKind::key))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<ConcernKind>, D::Error> {
        Ok(Vec::<Key>::deserialize(from)?.into_iter().map(|key| key.0).collect())
    }
}
