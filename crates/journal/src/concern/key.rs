//! The stored spelling of each kind of concern. Parts of it look like English, but stored approvals
//! are matched on it, so none of it may change.

use serde::{Deserialize, Serialize};

use super::ConcernKind;

const ALWAYS: &str = "always";
const ANYONE: &str = "confirmation";
const SECOND_PERSON: &str = "a second person";
const AS_SECOND_PERSON: &str = ", as a second person";
const OR: &str = " or ";
const OUT_OF_REACH: &str = "an invoice outside the agent's rows";

impl ConcernKind {
    pub fn key(&self) -> String {
        match self {
            Self::OnConfirmation { tool, operation } => format!("setting:{tool}:{operation}"),
            Self::ApprovalRule { object, when, approvers, second_person } => {
                let who = match (&approvers[..], second_person) {
                    ([], false) => ANYONE.to_owned(),
                    ([], true) => SECOND_PERSON.to_owned(),
                    (approvers, false) => approvers.join(OR),
                    (approvers, true) => approvers.join(OR) + AS_SECOND_PERSON,
                };
                format!("rule:{object}:{}:{who}", when.as_deref().unwrap_or(ALWAYS))
            }
            Self::AskedValue { field } => format!("ask:{field}"),
            Self::OutsideText => "check:untrusted".to_owned(),
            Self::RepeatedCreate => "check:repeated".to_owned(),
            Self::UnsettledWrite => "check:unsettled".to_owned(),
            Self::EarlierAttempt => "check:attempted".to_owned(),
            Self::BankDetails => "check:bank".to_owned(),
            Self::StockAdjustment => "check:inventory".to_owned(),
            Self::PostedDocument => "check:posted".to_owned(),
            Self::OtherLinesInBatch => "check:batch".to_owned(),
            Self::DuplicateInvoice { existing } => {
                format!("check:invoice:{}", existing.as_deref().unwrap_or(OUT_OF_REACH))
            }
            Self::NearDuplicate { existing } => {
                format!("near:{}", existing.as_deref().unwrap_or_default())
            }
            Self::DiffersFromFile { row, part } => format!("file:{row}:{part}"),
            Self::NotComparedWithFile { row } => format!("file-unread:{row}"),
            Self::DuplicateInvoiceInCall => "check:invoice-twice".to_owned(),
            Self::OrderedGoods { order } => {
                format!("order:{}", order.as_deref().unwrap_or_default())
            }
            Self::OrdersUnread => "check:orders-unread".to_owned(),
            Self::UnknownInvoice { number } => format!("check:applies-to:{number}"),
            Self::PaymentCurrency { invoice } => format!("check:currency:{invoice}"),
            Self::PaymentUnchecked => "check:payment-unchecked".to_owned(),
            Self::PaymentSign => "check:payment-sign".to_owned(),
            Self::Overpayment { invoice } => format!("check:overpaid:{invoice}"),
            Self::RepeatedReference { reference } => format!("check:reference:{reference}"),
            Self::SilentBankAccount => "check:silent-bank".to_owned(),
            Self::DuplicatesNotChecked => "check:invoices-unlisted".to_owned(),
            Self::Undo => "check:undo".to_owned(),
        }
    }

    /// The result always has `key` as its key. Its parts can differ from those that the key was
    /// made of, if a name holds a colon or one of the words above, so approvals compare keys.
    fn from_key(key: &str) -> Option<Self> {
        Some(match key.split_once(':')? {
            ("setting", rest) => {
                let (tool, operation) = rest.split_once(':')?;
                Self::OnConfirmation { tool: tool.to_owned(), operation: operation.to_owned() }
            }
            ("rule", rest) => approval_rule(rest)?,
            ("ask", field) => Self::AskedValue { field: field.to_owned() },
            ("check", "untrusted") => Self::OutsideText,
            ("check", "repeated") => Self::RepeatedCreate,
            ("check", "unsettled") => Self::UnsettledWrite,
            ("check", "attempted") => Self::EarlierAttempt,
            ("check", "bank") => Self::BankDetails,
            ("check", "inventory") => Self::StockAdjustment,
            ("check", "posted") => Self::PostedDocument,
            ("check", "batch") => Self::OtherLinesInBatch,
            ("check", "invoice-twice") => Self::DuplicateInvoiceInCall,
            ("near", number) => {
                Self::NearDuplicate { existing: (!number.is_empty()).then(|| number.to_owned()) }
            }
            ("file", rest) => {
                let (row, part) = rest.split_once(':')?;
                Self::DiffersFromFile { row: row.parse().ok()?, part: part.to_owned() }
            }
            ("file-unread", row) => Self::NotComparedWithFile { row: row.parse().ok()? },
            ("order", number) => {
                Self::OrderedGoods { order: (!number.is_empty()).then(|| number.to_owned()) }
            }
            ("check", "orders-unread") => Self::OrdersUnread,
            ("check", "invoices-unlisted") => Self::DuplicatesNotChecked,
            ("check", "undo") => Self::Undo,
            ("check", "payment-unchecked") => Self::PaymentUnchecked,
            ("check", "payment-sign") => Self::PaymentSign,
            ("check", "silent-bank") => Self::SilentBankAccount,
            ("check", rest) if let Some(invoice) = rest.strip_prefix("overpaid:") => {
                Self::Overpayment { invoice: invoice.to_owned() }
            }
            ("check", rest) if let Some(reference) = rest.strip_prefix("reference:") => {
                Self::RepeatedReference { reference: reference.to_owned() }
            }
            ("check", rest) if let Some(number) = rest.strip_prefix("applies-to:") => {
                Self::UnknownInvoice { number: number.to_owned() }
            }
            ("check", rest) if let Some(invoice) = rest.strip_prefix("currency:") => {
                Self::PaymentCurrency { invoice: invoice.to_owned() }
            }
            ("check", rest) => {
                let existing = rest.strip_prefix("invoice:")?;
                let existing = (existing != OUT_OF_REACH).then(|| existing.to_owned());
                Self::DuplicateInvoice { existing }
            }
            _ => return None,
        })
    }
}

fn approval_rule(parts: &str) -> Option<ConcernKind> {
    // The condition is the part that is likely to hold colons, as in a time of day.
    let (object, rest) = parts.split_once(':')?;
    let (when, who) = rest.rsplit_once(':')?;
    let names = |list: &str| list.split(OR).map(str::to_owned).collect();
    let (approvers, second_person) = match (who, who.strip_suffix(AS_SECOND_PERSON)) {
        (ANYONE, _) => (Vec::new(), false),
        (SECOND_PERSON, _) => (Vec::new(), true),
        (_, Some(list)) => (names(list), true),
        (list, None) => (names(list), false),
    };
    let when = (when != ALWAYS).then(|| when.to_owned());
    Some(ConcernKind::ApprovalRule { object: object.to_owned(), when, approvers, second_person })
}

/// A kind that is serialised as its key.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct Key(pub ConcernKind);

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.0.key()
    }
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        ConcernKind::from_key(&key).map(Self).ok_or_else(|| format!("unknown concern `{key}`"))
    }
}
